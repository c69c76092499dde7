import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

from annotate.migrations._local_places import name_local_places


class Migration(migrations.Migration):
    dependencies = [("annotate", "0001_initial"), ("corpus", "0002_version_0_2")]

    operations = [
        migrations.RenameModel("Alternates", "Candidates"),
        migrations.RenameField("batch", "places", "slots"),
        migrations.RenameField("hit", "places", "slots"),
        migrations.CreateModel(
            name="AreaSetting",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="corpus.project",
                    ),
                ),
                ("written", models.TextField(default="")),
                ("given", models.JSONField(default=list)),
                ("learns", models.BooleanField(default=True)),
                ("learnt", models.JSONField(default=list)),
                ("topics", models.JSONField(default=list)),
                ("learnt_at", models.DateTimeField(null=True)),
                ("messages", models.PositiveIntegerField(default=0)),
                ("answers", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Audit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("seed", models.BigIntegerField()),
                ("strata", models.JSONField()),
                ("posts", models.JSONField(null=True)),
                ("with_places", models.BooleanField()),
                ("drawn_at", models.DateTimeField()),
                ("finished_at", models.DateTimeField(null=True)),
                ("report", models.JSONField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="AuditItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stratum", models.TextField()),
                ("weight", models.FloatField(db_default=0)),
                ("drawn", models.JSONField()),
                ("policy", models.CharField(max_length=12)),
                ("labelled", models.JSONField(null=True)),
                ("labelled_at", models.DateTimeField(null=True)),
                ("held_until", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Corrections",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("language", models.CharField(max_length=40)),
                ("texts", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Doubt",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="corpus.message",
                    ),
                ),
                ("chance", models.FloatField()),
                ("reasons", models.JSONField()),
                ("revision", models.PositiveIntegerField()),
                ("last_edit", models.BigIntegerField()),
                ("waiting", models.BooleanField()),
                ("held_until", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="DoubtSurvey",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="corpus.project",
                    ),
                ),
                ("fingerprint", models.TextField()),
                ("last_edit", models.BigIntegerField()),
                ("messages", models.PositiveBigIntegerField()),
                ("expected_wrong", models.FloatField()),
                ("checks", models.PositiveIntegerField()),
                ("adaptive_accuracy", models.FloatField(null=True)),
                ("layers", models.JSONField(default=dict)),
                ("seconds", models.FloatField()),
                ("at", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name="Edit",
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
                        choices=[
                            ("confirmed", "Confirmed"),
                            ("corrected", "Corrected"),
                            ("reopened", "Reopened"),
                            ("excluded", "Excluded"),
                            ("included", "Included"),
                            ("accepted", "Accepted"),
                            ("amended", "Amended"),
                        ],
                        max_length=10,
                    ),
                ),
                ("detail", models.TextField(default="")),
                ("note", models.TextField(default="")),
                ("queued", models.BooleanField(default=False)),
                ("doubt", models.FloatField(null=True)),
                ("given", models.JSONField(null=True)),
                ("result", models.JSONField(null=True)),
                ("policy", models.CharField(default="", max_length=12)),
                ("snapshot", models.JSONField(null=True)),
                ("request", models.CharField(max_length=32)),
                ("outcome", models.CharField(max_length=32)),
                ("at", models.DateTimeField(auto_now_add=True)),
                ("undone_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Original",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="original",
                        serialize=False,
                        to="corpus.message",
                    ),
                ),
                ("choices", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Pause",
            fields=[
                (
                    "worker",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="pause",
                        serialize=False,
                        to="corpus.worker",
                    ),
                ),
                ("active", models.BooleanField(default=True)),
                ("last_check", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Reopening",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="corpus.message",
                    ),
                ),
                ("answers", models.PositiveSmallIntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="corpus.message",
                    ),
                ),
                ("until", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="assignment",
            name="address",
            field=models.CharField(db_default="", max_length=16),
        ),
        migrations.AddField(
            model_name="assignment",
            name="irregularity",
            field=models.CharField(
                choices=[
                    ("duplicate", "The worker had already answered these messages."),
                    ("surplus", "Its HIT already has all the assignments that were ordered."),
                    ("timed out", "Its time ran out, but the work is finished and stored."),
                    ("returned", "It was returned on Prolific after the work was finished."),
                    ("unfinished", "The worker left before the end. You may still pay them."),
                    (
                        "unconfirmed",
                        "It was sent as a bonus, and Prolific did not confirm it. Look there before you approve it again.",
                    ),
                ],
                db_default="",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="owing",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="assignment",
            name="problem",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="assignment",
            name="username",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="candidates",
            name="basis",
            field=models.TextField(db_default=""),
        ),
        migrations.AddField(
            model_name="case",
            name="front",
            field=models.BigIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="crowdsettings",
            name="pause_after",
            field=models.PositiveSmallIntegerField(
                default=4,
                help_text="A worker who fails this many, and most of their recent ones, waits for your decision. 0 pauses nobody.",
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(100),
                ],
                verbose_name="failed checks before a pause",
            ),
        ),
        migrations.AddField(
            model_name="fit",
            name="layers",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="fit",
            name="layers_then",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="forecast",
            name="opinions",
            field=models.TextField(db_default="[]"),
        ),
        migrations.AlterField(
            model_name="assignment",
            name="work",
            field=models.CharField(
                choices=[
                    ("working", "Working"),
                    ("done", "Done"),
                    ("abandoned", "Abandoned"),
                    ("incomplete", "Incomplete"),
                    ("unused", "Unused"),
                    ("declined", "Declined"),
                ],
                default="working",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="batch",
            name="per_assignment",
            field=models.PositiveSmallIntegerField(
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(500),
                ],
                verbose_name="messages in an assignment",
            ),
        ),
        migrations.AlterField(
            model_name="batch",
            name="return_url",
            field=models.URLField(
                blank=True,
                help_text="Offered at the end. {participant} and {code} are filled in.",
                max_length=500,
                verbose_name="return address",
            ),
        ),
        migrations.AlterField(
            model_name="batch",
            name="reward_cents",
            field=models.PositiveIntegerField(
                help_text="Pay for one assignment, before fees.",
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(100000),
                ],
            ),
        ),
        migrations.AlterField(
            model_name="batch",
            name="slots",
            field=models.PositiveIntegerField(
                default=0,
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(1000000),
                ],
                verbose_name="participants",
            ),
        ),
        migrations.AlterField(
            model_name="batch",
            name="state",
            field=models.CharField(
                choices=[
                    ("draft", "Draft"),
                    ("publishing", "Publishing"),
                    ("halted", "Halted"),
                    ("open", "Open"),
                    ("stopping", "Stopping"),
                    ("closed", "Closed"),
                ],
                default="draft",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="candidates",
            name="mention",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                primary_key=True,
                related_name="candidates",
                serialize=False,
                to="corpus.mention",
            ),
        ),
        migrations.AddIndex(
            model_name="case",
            index=models.Index(
                condition=models.Q(("front__lt", 0)),
                fields=["project", "waiting", "front"],
                name="case_front",
            ),
        ),
        migrations.AddField(
            model_name="audit",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="audits",
                to="corpus.project",
            ),
        ),
        migrations.AddField(
            model_name="audititem",
            name="audit",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="items",
                to="annotate.audit",
            ),
        ),
        migrations.AddField(
            model_name="audititem",
            name="auditor",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="audititem",
            name="message",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="corpus.message"
            ),
        ),
        migrations.AddField(
            model_name="corrections",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="corpus.project",
            ),
        ),
        migrations.AddField(
            model_name="doubt",
            name="held_by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="doubt",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="corpus.project",
            ),
        ),
        migrations.AddField(
            model_name="edit",
            name="message",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="edits",
                to="corpus.message",
            ),
        ),
        migrations.AddField(
            model_name="edit",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="corpus.project",
            ),
        ),
        migrations.AddField(
            model_name="edit",
            name="undone_by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="edit",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="expert",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="corpus.project"
            ),
        ),
        migrations.AddConstraint(
            model_name="audit",
            constraint=models.UniqueConstraint(
                condition=models.Q(("finished_at", None)),
                fields=("project",),
                name="one_open_audit",
            ),
        ),
        migrations.AddConstraint(
            model_name="corrections",
            constraint=models.UniqueConstraint(fields=("project", "language"), name="one_wording"),
        ),
        migrations.AddIndex(
            model_name="doubt",
            index=models.Index(
                fields=["project", "waiting", "-chance", "message"], name="doubt_queue"
            ),
        ),
        migrations.AddIndex(
            model_name="edit",
            index=models.Index(
                condition=models.Q(("undone_at", None)), fields=["project", "id"], name="edit_order"
            ),
        ),
        migrations.RunPython(name_local_places),
    ]
