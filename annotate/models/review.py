from django.conf import settings
from django.db import models
from django.db.models import Q

from corpus.models import Message, Project


class Doubt(models.Model):
    """The chance that an accepted message is wrong, and its place in the review queue."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    chance = models.FloatField()
    # The likeliest few `annotate.doubt.weights.Reason`s.
    reasons = models.JSONField()
    # The revision that was judged, and the newest edit that was known then.
    revision = models.PositiveIntegerField()
    last_edit = models.BigIntegerField()
    # False once an expert has checked all that the message now says.
    waiting = models.BooleanField()
    held_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    held_until = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["project", "waiting", "-chance", "message"], name="doubt_queue")
        ]


class DoubtSurvey(models.Model):
    """A project's latest assessment of doubt, and the state of the database that it describes."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    fingerprint = models.TextField()
    last_edit = models.BigIntegerField()
    messages = models.PositiveBigIntegerField()
    expected_wrong = models.FloatField()
    # How many reviews and audit labels the chances were fitted to.
    checks = models.PositiveIntegerField()
    # The share of the adaptive policy's decisions that were right, as far as those tell.
    adaptive_accuracy = models.FloatField(null=True)
    # By each layer's name, its `annotate.doubt.layer_records`.
    layers = models.JSONField(default=dict)
    seconds = models.FloatField()
    at = models.DateTimeField(auto_now=True)


class Edit(models.Model):
    """Something that an expert or a manager did to one message, with all that undoing it needs."""

    class Kind(models.TextChoices):
        CONFIRMED = "confirmed"
        CORRECTED = "corrected"
        REOPENED = "reopened"
        EXCLUDED = "excluded"
        INCLUDED = "included"
        # An untagged message was settled with the spans that a layer suggested, or with others.
        ACCEPTED = "accepted"
        AMENDED = "amended"

    # The kinds in which someone vouches for the message's mentions.
    LOOKS = (Kind.CONFIRMED, Kind.CORRECTED)
    # These are a message's first reading, so they are no check of it.
    ASSISTED = (Kind.ACCEPTED, Kind.AMENDED)

    message = models.ForeignKey(Message, models.CASCADE, related_name="edits")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    # To whom the message was reopened, whose answer it was, or which layer made the suggestion.
    detail = models.TextField(default="")
    note = models.TextField(default="")
    # Whether the review queue chose the message, and its doubt at the time.
    queued = models.BooleanField(default=False)
    doubt = models.FloatField(null=True)
    # The mention records before and after, or null while undecided, and the policy before.
    given = models.JSONField(null=True)
    result = models.JSONField(null=True)
    policy = models.CharField(max_length=12, default="")
    # See `annotate.review.snapshots`: the rows before, and digests of the request and its outcome.
    snapshot = models.JSONField(null=True)
    request = models.CharField(max_length=32)
    outcome = models.CharField(max_length=32)
    at = models.DateTimeField(auto_now_add=True)
    undone_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    undone_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["project", "id"], condition=Q(undone_at=None), name="edit_order")
        ]


class Turn(models.Model):
    """An untagged message that an expert has on screen with a layer's suggestion."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    expert = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    until = models.DateTimeField()


class Reopening(models.Model):
    """Keeps the policy from accepting again, on the same votes, what a person has reopened."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="+")
    # How many answers the message needs first. Null leaves the decision to an expert.
    answers = models.PositiveSmallIntegerField(null=True)
