from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models

from corpus import project_options
from corpus.models.validation import declared
from corpus.project_options import ProjectOptions


class Project(models.Model):
    class Policy(models.TextChoices):
        MAJORITY = "majority"
        ADAPTIVE = "adaptive"

    slug = models.SlugField(
        "short name",
        unique=True,
        help_text="Used in links and commands.",
        error_messages={"invalid": "Use only letters, digits, - and _, as in floods-2026."},
    )
    name = models.CharField(blank=True, **declared(ProjectOptions, "name"))
    # A bare code, or "" to detect each message's language.
    language = models.CharField(blank=True, **declared(ProjectOptions, "language"))
    min_answers = models.PositiveSmallIntegerField(**declared(ProjectOptions, "min_answers"))
    max_answers = models.PositiveSmallIntegerField(**declared(ProjectOptions, "max_answers"))
    agreement = models.DecimalField(
        max_digits=5, decimal_places=4, **declared(ProjectOptions, "agreement")
    )
    per_task = models.PositiveSmallIntegerField(**declared(ProjectOptions, "per_task"))
    policy = models.CharField(max_length=10, **declared(ProjectOptions, "policy"))
    lease_minutes = models.PositiveIntegerField(**declared(ProjectOptions, "lease_minutes"))
    experts = models.PositiveSmallIntegerField(**declared(ProjectOptions, "experts"))
    # With commas between them; see `project_options.label_names`.
    labels = models.CharField(blank=True, **declared(ProjectOptions, "labels"))
    # Names of the automatic resolutions in force; null leaves the choice to the defaults.
    resolutions = models.JSONField(null=True, blank=True)
    tag = models.TextField("mark these", default=project_options.TAG, blank=True, max_length=5000)
    do_not_tag = models.TextField(
        "do not mark these", default=project_options.DO_NOT_TAG, blank=True, max_length=5000
    )
    hard_cases = models.TextField(default=project_options.HARD_CASES, blank=True, max_length=5000)
    # Whether a manager has ever moved messages to the front of the queue.
    reordered = models.BooleanField(default=False)
    demo = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name or self.slug

    def clean(self) -> None:
        try:
            self.language = project_options.parse_language(self.language)
        except ValueError as error:
            raise ValidationError({"language": str(error)}) from None
        try:
            self.labels = ", ".join(project_options.label_names(self.labels))
        except ValueError as error:
            raise ValidationError({"labels": str(error)}) from None
        if self.min_answers and self.max_answers and self.max_answers < self.min_answers:
            raise ValidationError(
                {"max_answers": f"Must be at least the {self.min_answers} answers a message."}
            )


class Role(models.TextChoices):
    EXPERT = "expert"
    MANAGER = "manager"


class Membership(models.Model):
    """A manager may do all that an expert may. An administrator manages every project."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role")]


class Token(models.Model):
    """A user's secret, stored hashed. A link without a user creates the administrator."""

    class Kind(models.TextChoices):
        API = "api"
        LINK = "link"

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="tokens"
    )
    kind = models.CharField(max_length=4, choices=Kind)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Attempts(models.Model):
    """See `corpus.web.rate_limits`."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.IntegerField()
    # Seconds since the epoch.
    ends = models.FloatField()


class Sample(models.Model):
    """How some of a project's messages were drawn, and what the draw found."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="samples")
    design = models.JSONField()
    report = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)
