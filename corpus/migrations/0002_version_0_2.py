from decimal import Decimal

import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

from corpus.migrations._imports import record_samples

# 0.1.0 stored the path of a job's function.
KINDS = {
    "corpus.importing.jobs.import_files": "import_files",
    "corpus.sampling.jobs.draw_sample": "draw_sample",
    "corpus.sampling.scanning.scan": "scan_shard",
    "corpus.gazetteer.jobs.build_gazetteer": "build_gazetteer",
    "corpus.gazetteer.jobs.load_gazetteer": "load_gazetteer",
    "corpus.gazetteer.jobs.add_local_places": "add_local_places",
    "corpus.gazetteer.jobs.compare_places": "compare_places",
    "corpus.releases.building.make_release": "make_release",
    "corpus.geoparser.stored.train_parser": "train_parser",
    "corpus.scoring.runs.evaluate": "score_parser",
    "annotate.agreement.reopening.apply_rules": "apply_rules",
    "annotate.agreement.learning.refit": "refit_policy",
    "annotate.agreement.explaining.explain_disputes": "explain_disputes",
    "annotate.agreement.analysis.analyse": "analyse_agreement",
    "annotate.geocoding.alternates.find_alternates": "find_candidates",
    "annotate.providers.running.advance": "advance_batch",
    "annotate.providers.running.poll": "poll_batch",
    "annotate.providers.csv_files.load_results": "load_results",
    "annotate.quality.blocking.recount_votes": "recount_votes",
    "locate.jobs.train_model": "train_model",
    "locate.jobs.predict_files": "predict_files",
    "locate.jobs.locate_project": "locate_project",
    "locate.jobs.evaluate_model": "evaluate_model",
    "locate.demo.train_demo": "train_demo_model",
    "locate.training.counting.count_shard": "count_shard",
    "locate.training.merging.merge_block": "merge_block",
    "locate.training.merging.finish_blocks": "finish_blocks",
    "annotate.demo.loading.load_demo": "load_demo",
    "corpus.projects.deleting.delete_project": "delete_project",
}


def name_jobs(apps, schema_editor):
    jobs = apps.get_model("corpus", "Job").objects.using(schema_editor.connection.alias)
    for function, kind in KINDS.items():
        jobs.filter(kind=function).update(kind=kind)


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0001_initial"),
    ]

    operations = [
        migrations.RenameField("job", "function", "kind"),
        migrations.CreateModel(
            name="Influence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=50)),
                ("model", models.TextField()),
                (
                    "way",
                    models.CharField(
                        choices=[
                            ("suggestions", "experts accepted or corrected its suggestions"),
                            ("policy", "the adaptive policy weighed it"),
                            ("doubt", "it helped to choose the messages that experts reviewed"),
                        ],
                        max_length=12,
                    ),
                ),
                ("since", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Layer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=50)),
                ("model", models.TextField()),
                ("recipe", models.JSONField(null=True)),
                ("evidence", models.BooleanField(default=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Prediction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("spans", models.JSONField()),
                ("mentions", models.JSONField(null=True)),
                ("learnt", models.BooleanField(db_default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Weighting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("weights", models.JSONField()),
            ],
        ),
        migrations.AddField(
            model_name="job",
            name="by_command",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="job",
            name="form",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="mention",
            name="box",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="mention",
            name="geometry",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="mention",
            name="label",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="mention",
            name="local_id",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="mention",
            name="osm_id",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="mention",
            name="point_estimated",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="mention",
            name="proposed_by",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="mention",
            name="radius_km",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="mention",
            name="wikidata_id",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="message",
            name="assisted_by",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="message",
            name="front",
            field=models.BigIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="message",
            name="handle",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="message",
            name="meta",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="message",
            name="original_author",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="message",
            name="original_handle",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="message",
            name="original_id",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="message",
            name="weight",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="project",
            name="labels",
            field=models.CharField(
                blank=True,
                default="",
                help_text="Experts give each mention one. List yours with commas, or write “types” for country, town, road and so on, or “uses” for literal, metonymic and demonym.",
                max_length=1000,
                verbose_name="mention labels",
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="language",
            field=models.CharField(
                blank=True,
                default="",
                help_text="Workers are addressed in it, and a message that states no language is taken to be in it.",
                max_length=40,
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="reordered",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="worker",
            name="last_front",
            field=models.BigIntegerField(db_default=-4611686018427387904),
        ),
        migrations.AddField(
            model_name="worker",
            name="last_front_reopened",
            field=models.BigIntegerField(db_default=0),
        ),
        migrations.AlterField(
            model_name="message",
            name="status",
            field=models.CharField(
                choices=[
                    ("tagging", "With the crowd"),
                    ("disputed", "No majority"),
                    ("alternates", "Finding candidates"),
                    ("geocoding", "With the experts"),
                    ("reconciling", "Experts differ"),
                    ("flagged", "For a ruling"),
                    ("complete", "In the corpus"),
                    ("withdrawn", "Withdrawn"),
                ],
                default="tagging",
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="project",
            name="agreement",
            field=models.DecimalField(
                decimal_places=4,
                default=Decimal("0.7"),
                help_text="The share of workers who must agree on every word.",
                max_digits=5,
                validators=[
                    django.core.validators.MinValueValidator(Decimal("0.5001")),
                    django.core.validators.MaxValueValidator(1),
                ],
            ),
        ),
        migrations.AlterField(
            model_name="project",
            name="experts",
            field=models.PositiveSmallIntegerField(
                choices=[(2, "Two, blind"), (1, "One"), (0, "None: spans only")],
                default=2,
                help_text="With 0, the corpus holds spans only, without places.",
                verbose_name="experts per message",
            ),
        ),
        migrations.AlterField(
            model_name="project",
            name="min_answers",
            field=models.PositiveSmallIntegerField(
                default=5,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(50),
                ],
                verbose_name="answers per message",
            ),
        ),
        migrations.AlterField(
            model_name="project",
            name="name",
            field=models.CharField(blank=True, default="", max_length=120),
        ),
        migrations.AlterField(
            model_name="project",
            name="per_task",
            field=models.PositiveSmallIntegerField(
                default=2,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(20),
                ],
                verbose_name="messages per task",
            ),
        ),
        migrations.AlterField(
            model_name="project",
            name="slug",
            field=models.SlugField(
                error_messages={"invalid": "Use only letters, digits, - and _, as in floods-2026."},
                help_text="Used in links and commands.",
                unique=True,
                verbose_name="short name",
            ),
        ),
        migrations.AlterField(
            model_name="statuschange",
            name="new",
            field=models.CharField(
                choices=[
                    ("tagging", "With the crowd"),
                    ("disputed", "No majority"),
                    ("alternates", "Finding candidates"),
                    ("geocoding", "With the experts"),
                    ("reconciling", "Experts differ"),
                    ("flagged", "For a ruling"),
                    ("complete", "In the corpus"),
                    ("withdrawn", "Withdrawn"),
                ],
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="statuschange",
            name="old",
            field=models.CharField(
                choices=[
                    ("tagging", "With the crowd"),
                    ("disputed", "No majority"),
                    ("alternates", "Finding candidates"),
                    ("geocoding", "With the experts"),
                    ("reconciling", "Experts differ"),
                    ("flagged", "For a ruling"),
                    ("complete", "In the corpus"),
                    ("withdrawn", "Withdrawn"),
                ],
                max_length=12,
            ),
        ),
        migrations.CreateModel(
            name="Bar",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=32)),
                (
                    "message",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="corpus.message",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="bars",
                        to="corpus.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("import", "Import"), ("sample", "Sample")], max_length=6
                    ),
                ),
                ("title", models.TextField()),
                ("files", models.JSONField(default=list)),
                ("team", models.TextField(default="")),
                ("counts", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "job",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="corpus.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="imports",
                        to="corpus.project",
                    ),
                ),
                (
                    "sample",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="corpus.sample",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="answer",
            name="added_by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="answers",
                to="corpus.import",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="added_by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="messages",
                to="corpus.import",
            ),
        ),
        migrations.AddField(
            model_name="revision",
            name="added_by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="corpus.import",
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("front__lt", 0), ("wanted__gt", 0)),
                fields=["project", "reopened", "front"],
                name="message_open_front",
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("front__lt", 0)),
                fields=["project", "status", "front"],
                name="message_front",
            ),
        ),
        migrations.AddField(
            model_name="influence",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="influences",
                to="corpus.project",
            ),
        ),
        migrations.AddField(
            model_name="layer",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="layers",
                to="corpus.project",
            ),
        ),
        migrations.AddField(
            model_name="layer",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="prediction",
            name="layer",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="predictions",
                to="corpus.layer",
            ),
        ),
        migrations.AddField(
            model_name="prediction",
            name="message",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="predictions",
                to="corpus.message",
            ),
        ),
        migrations.AddField(
            model_name="weighting",
            name="sample",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="weighting",
                to="corpus.sample",
            ),
        ),
        migrations.AddIndex(
            model_name="bar",
            index=models.Index(fields=["project", "id"], name="bar_order"),
        ),
        migrations.AddConstraint(
            model_name="influence",
            constraint=models.UniqueConstraint(
                fields=("project", "name", "model", "way"), name="one_influence"
            ),
        ),
        migrations.AddConstraint(
            model_name="layer",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_layer"),
        ),
        migrations.AddConstraint(
            model_name="prediction",
            constraint=models.UniqueConstraint(fields=("layer", "message"), name="one_prediction"),
        ),
        migrations.RunPython(name_jobs),
        migrations.RunPython(record_samples),
    ]
