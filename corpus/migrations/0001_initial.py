from decimal import Decimal

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Attempts",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("count", models.IntegerField()),
                ("ends", models.FloatField()),
            ],
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "slug",
                    models.SlugField(
                        help_text="Used in links and commands.",
                        unique=True,
                        verbose_name="short name",
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=120)),
                (
                    "min_answers",
                    models.PositiveSmallIntegerField(
                        default=5,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(50),
                        ],
                        verbose_name="answers a message",
                    ),
                ),
                (
                    "max_answers",
                    models.PositiveSmallIntegerField(
                        default=9,
                        help_text="A message with no majority after this many is disputed.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(50),
                        ],
                        verbose_name="most answers",
                    ),
                ),
                (
                    "agreement",
                    models.DecimalField(
                        decimal_places=4,
                        default=Decimal("0.7"),
                        help_text="The share of workers who must agree on every word.",
                        max_digits=5,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0.51")),
                            django.core.validators.MaxValueValidator(1),
                        ],
                    ),
                ),
                (
                    "per_task",
                    models.PositiveSmallIntegerField(
                        default=2,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(20),
                        ],
                        verbose_name="messages a task",
                    ),
                ),
                (
                    "policy",
                    models.CharField(
                        choices=[("majority", "Majority"), ("adaptive", "Adaptive")],
                        default="majority",
                        help_text="Adaptive buys another answer only where the reading is unsure.",
                        max_length=10,
                    ),
                ),
                (
                    "lease_minutes",
                    models.PositiveIntegerField(
                        default=30,
                        help_text="After this long, an unanswered task goes to someone else.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10080),
                        ],
                        verbose_name="minutes to answer",
                    ),
                ),
                (
                    "experts",
                    models.PositiveSmallIntegerField(
                        choices=[(2, "Two, blind"), (1, "One")],
                        default=2,
                        verbose_name="experts a message",
                    ),
                ),
                ("resolutions", models.JSONField(blank=True, null=True)),
                (
                    "tag",
                    models.TextField(
                        blank=True,
                        default="Towns, cities, counties, states and countries: Los Angeles, Jefferson County, NY, Italy\nBuildings with a name: Eiffel Tower, Alcatraz\nAreas with a name: Grand Canyon, Pacific Ocean, Hyde Park\nStreets and highways: Atherton Street, I-70\nPlace names inside hashtags: #newyork",
                        max_length=5000,
                        verbose_name="mark these",
                    ),
                ),
                (
                    "do_not_tag",
                    models.TextField(
                        blank=True,
                        default="Businesses and teams: Starbucks, Texas Steak House, Baltimore Ravens\nOrganisations: Red Cross, Grand Canyon Historical Society\nPlace names that describe something else: U.S. dollar, Philadelphia cheesesteak",
                        max_length=5000,
                        verbose_name="do not mark these",
                    ),
                ),
                (
                    "hard_cases",
                    models.TextField(
                        blank=True,
                        default="Join the words of one name: “New York” is one place, not two.\nMark a place every time it appears, even when it is misspelled.\nMark a town and its state apart: “Hartford, CT” is two places.\nLeave out vague words before a name: in “upper Manhattan”, mark only “Manhattan”.\nKeep the word for the kind of place: “Lake Michigan”, “Ganges River”, “City of London”.\nSkip places without a proper name, such as “the south shore”.\nIn a longer hashtag, mark only the place: “Serbia” and “Bosnia” in #PrayForSerbiaAndBosnia.",
                        max_length=5000,
                    ),
                ),
                ("demo", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source_id", models.CharField(max_length=500)),
                ("text", models.TextField()),
                ("author", models.TextField(db_default="")),
                ("author_location", models.TextField(db_default="")),
                ("created_at", models.DateTimeField(null=True)),
                ("lang", models.TextField(db_default="")),
                ("lat", models.FloatField(null=True)),
                ("lon", models.FloatField(null=True)),
                ("keyword", models.TextField(db_default="")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("tagging", "Tagging"),
                            ("disputed", "Disputed"),
                            ("alternates", "Alternates"),
                            ("geocoding", "Geocoding"),
                            ("reconciling", "Reconciling"),
                            ("flagged", "Flagged"),
                            ("complete", "Complete"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="tagging",
                        max_length=12,
                    ),
                ),
                ("version", models.IntegerField(db_default=0)),
                ("wanted", models.PositiveSmallIntegerField(db_default=0)),
                ("claimed", models.PositiveSmallIntegerField(db_default=0)),
                ("reopened", models.BigIntegerField(db_default=0)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="corpus.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.CharField(max_length=50)),
                ("sha256", models.CharField(max_length=64)),
                ("size", models.BigIntegerField(default=0)),
                ("manifest", models.JSONField(default=dict)),
                ("datasheet", models.JSONField(default=list)),
                ("held", models.BinaryField(default=b"")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="releases",
                        to="corpus.project",
                    ),
                ),
                ("withdrawn", models.ManyToManyField(related_name="+", to="corpus.message")),
            ],
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("split", models.CharField(default="", max_length=5)),
                ("gold", models.TextField()),
                ("name", models.CharField(max_length=100)),
                ("lenient", models.BooleanField()),
                ("job_key", models.TextField(unique=True)),
                ("report", models.JSONField()),
                ("headline", models.JSONField(default=dict)),
                ("counts", models.BinaryField()),
                ("ready", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evaluations",
                        to="corpus.project",
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evaluations",
                        to="corpus.release",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("spans", models.JSONField()),
                ("policy", models.CharField(max_length=12)),
                ("confidence", models.FloatField(null=True)),
                ("answers", models.PositiveSmallIntegerField(db_default=0)),
                ("votes", models.JSONField(null=True)),
                ("resolutions", models.JSONField(null=True)),
                ("note", models.TextField(db_default="")),
                ("at", models.DateTimeField()),
                (
                    "message",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="corpus.message",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("design", models.JSONField()),
                ("report", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="samples",
                        to="corpus.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="message",
            name="sample",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="messages",
                to="corpus.sample",
            ),
        ),
        migrations.CreateModel(
            name="StatusChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "old",
                    models.CharField(
                        choices=[
                            ("tagging", "Tagging"),
                            ("disputed", "Disputed"),
                            ("alternates", "Alternates"),
                            ("geocoding", "Geocoding"),
                            ("reconciling", "Reconciling"),
                            ("flagged", "Flagged"),
                            ("complete", "Complete"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "new",
                    models.CharField(
                        choices=[
                            ("tagging", "Tagging"),
                            ("disputed", "Disputed"),
                            ("alternates", "Alternates"),
                            ("geocoding", "Geocoding"),
                            ("reconciling", "Reconciling"),
                            ("flagged", "Flagged"),
                            ("complete", "Complete"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        max_length=12,
                    ),
                ),
                ("reason", models.TextField()),
                ("at", models.DateTimeField()),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="corpus.message",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(choices=[("api", "Api"), ("link", "Link")], max_length=4),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("provider", models.CharField(max_length=12)),
                ("external_id", models.CharField(max_length=200)),
                ("token_digest", models.CharField(max_length=64, null=True, unique=True)),
                ("blocked", models.BooleanField(db_default=False)),
                ("last_message", models.BigIntegerField(db_default=0)),
                ("last_reopened", models.BigIntegerField(db_default=0)),
                ("answered", models.PositiveIntegerField(db_default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="workers",
                        to="corpus.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("spans", models.JSONField()),
                ("seconds", models.FloatField(null=True)),
                ("excluded", models.TextField(db_default="")),
                ("at", models.DateTimeField()),
                (
                    "message",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="corpus.message",
                    ),
                ),
                (
                    "worker",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="corpus.worker",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Mention",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("qualifier", models.TextField(db_default="")),
                ("kind", models.TextField(db_default="")),
                ("geonames_id", models.BigIntegerField(null=True)),
                ("name", models.TextField(db_default="")),
                ("lat", models.FloatField(null=True)),
                ("lon", models.FloatField(null=True)),
                ("feature_class", models.TextField(db_default="")),
                ("feature_code", models.TextField(db_default="")),
                ("country", models.TextField(db_default="")),
                ("hierarchy", models.TextField(db_default="")),
                ("edition", models.TextField(db_default="")),
                ("decided_by", models.TextField(db_default="")),
                ("flags", models.JSONField(null=True)),
                ("stand_ins", models.JSONField(null=True)),
                (
                    "message",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mentions",
                        to="corpus.message",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["lat"], name="mention_latitude")],
                "constraints": [
                    models.UniqueConstraint(fields=("message", "start", "end"), name="one_mention"),
                    models.CheckConstraint(
                        condition=models.Q(("start__lt", models.F("end"))),
                        name="mention_has_length",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Miss",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source_id", models.CharField(db_index=True, max_length=500)),
                ("kind", models.CharField(max_length=10)),
                ("excerpt", models.TextField()),
                ("offset", models.PositiveIntegerField()),
                ("gold", models.JSONField(null=True)),
                ("predicted", models.JSONField(null=True)),
                ("error_km", models.FloatField(null=True)),
                (
                    "evaluation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="misses",
                        to="corpus.evaluation",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["evaluation", "kind", "id"], name="miss_kind")],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("expert", "Expert"), ("manager", "Manager")], max_length=10
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="corpus.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "user"), name="one_role")
                ],
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.TextField()),
                ("function", models.TextField()),
                ("arguments", models.JSONField()),
                ("key", models.TextField()),
                ("routine", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("runner", models.TextField(default="")),
                ("crashes", models.PositiveIntegerField(default=0)),
                ("done", models.BigIntegerField(default=0)),
                ("total", models.BigIntegerField(null=True)),
                ("note", models.TextField(default="")),
                ("report", models.JSONField(null=True)),
                ("error", models.TextField(default="")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("heartbeat", models.DateTimeField(null=True)),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="shards",
                        to="corpus.job",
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
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="corpus.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("state__in", ["queued", "running"])),
                        fields=("key",),
                        name="one_active_job",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Dispute",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("category", models.CharField(max_length=3)),
                ("reason", models.TextField()),
                ("suggested", models.BooleanField()),
                ("waiting", models.BooleanField(db_default=False)),
                (
                    "confirmed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="disputes",
                        to="corpus.message",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="corpus.project",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("waiting", True)),
                        fields=["project", "category", "message"],
                        name="dispute_queue",
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="release",
            constraint=models.UniqueConstraint(fields=("project", "version"), name="one_release"),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("message", "number"), name="one_revision"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["project", "id"], name="message_order"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["project", "status", "id"], name="message_stage"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("wanted__gt", 0)),
                fields=["project", "reopened", "id"],
                name="message_open",
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(fields=("project", "source_id"), name="one_message"),
        ),
        migrations.AddConstraint(
            model_name="worker",
            constraint=models.UniqueConstraint(
                fields=("project", "provider", "external_id"), name="one_worker"
            ),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(fields=("message", "worker"), name="one_answer"),
        ),
    ]
