from decimal import Decimal

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models

from corpus.projects import guidelines
from corpus.validation import between


class Project(models.Model):
    class Policy(models.TextChoices):
        MAJORITY = "majority", "Majority"
        ADAPTIVE = "adaptive", "Adaptive"

    slug = models.SlugField("short name", unique=True, help_text="Used in links and commands.")
    name = models.CharField(max_length=120, blank=True)
    min_answers = models.PositiveSmallIntegerField(
        "answers a message", default=5, validators=between(1, 50)
    )
    max_answers = models.PositiveSmallIntegerField(
        "most answers",
        default=9,
        validators=between(1, 50),
        help_text="A message with no majority after this many is disputed.",
    )
    agreement = models.DecimalField(
        max_digits=5,
        decimal_places=4,
        default=Decimal("0.7"),
        validators=between(Decimal("0.51"), 1),
        help_text="The share of workers who must agree on every word.",
    )
    per_task = models.PositiveSmallIntegerField(
        "messages a task", default=2, validators=between(1, 20)
    )
    policy = models.CharField(
        max_length=10,
        choices=Policy,
        default=Policy.MAJORITY,
        help_text="Adaptive buys another answer only where the reading is unsure.",
    )
    lease_minutes = models.PositiveIntegerField(
        "minutes to answer",
        default=30,
        validators=between(1, 10080),
        help_text="After this long, an unanswered task goes to someone else.",
    )
    experts = models.PositiveSmallIntegerField(
        "experts a message", default=2, choices=[(2, "Two, blind"), (1, "One")]
    )
    # Names of the automatic resolutions in force; null leaves the choice to the defaults.
    resolutions = models.JSONField(null=True, blank=True)
    tag = models.TextField("mark these", default=guidelines.TAG, blank=True, max_length=5000)
    do_not_tag = models.TextField(
        "do not mark these", default=guidelines.DO_NOT_TAG, blank=True, max_length=5000
    )
    hard_cases = models.TextField(default=guidelines.HARD_CASES, blank=True, max_length=5000)
    demo = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name or self.slug

    def clean(self) -> None:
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
    """See `corpus.rate_limits`."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.IntegerField()
    # Seconds since the epoch.
    ends = models.FloatField()
