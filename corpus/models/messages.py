from django.conf import settings
from django.db import models
from django.db.models import F, Q

from corpus.models.imports import Import
from corpus.models.projects import Project, Sample


class Status(models.TextChoices):
    TAGGING = "tagging", "With the crowd"
    DISPUTED = "disputed", "No majority"
    ALTERNATES = "alternates", "Finding candidates"
    GEOCODING = "geocoding", "With the experts"
    RECONCILING = "reconciling", "Experts differ"
    FLAGGED = "flagged", "For a ruling"
    COMPLETE = "complete", "In the corpus"
    WITHDRAWN = "withdrawn"


# The statuses in which a message's spans are still open, and those in which they are settled.
UNDECIDED = (Status.TAGGING, Status.DISPUTED)
WITH_EXPERTS = (Status.ALTERNATES, Status.GEOCODING, Status.RECONCILING, Status.FLAGGED)
ACCEPTED = (*WITH_EXPERTS, Status.COMPLETE)


class Message(models.Model):
    """A post. Its text never changes, and only `corpus.store.status_machine` moves its status."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="messages", db_index=False)
    source_id = models.CharField(max_length=500)
    text = models.TextField()
    author = models.TextField(db_default="")
    # These four are explained in `corpus.text.records.Record`.
    handle = models.TextField(db_default="")
    original_id = models.TextField(db_default="")
    original_author = models.TextField(db_default="")
    original_handle = models.TextField(db_default="")
    author_location = models.TextField(db_default="")
    created_at = models.DateTimeField(null=True)
    lang = models.TextField(db_default="")
    lat = models.FloatField(null=True)
    lon = models.FloatField(null=True)
    keyword = models.TextField(db_default="")
    # How many posts of the pool it stands for; null if its chance of being drawn is not known.
    weight = models.FloatField(null=True)
    # The user's own fields.
    meta = models.JSONField(null=True)
    sample = models.ForeignKey(
        Sample, models.SET_NULL, null=True, related_name="messages", db_index=False
    )
    added_by = models.ForeignKey(
        Import, models.SET_NULL, null=True, related_name="messages", db_index=False
    )
    status = models.CharField(max_length=12, choices=Status, default=Status.TAGGING)
    # Of an accepted message: the layer whose suggestion the expert who settled it had on screen.
    assisted_by = models.TextField(db_default="")
    # Bumped to lock the row; see `corpus.store.status_machine.lock`.
    version = models.IntegerField(db_default=0)
    # Answers that nobody has taken on yet, and answers that a worker or a batch still owes.
    wanted = models.PositiveSmallIntegerField(db_default=0)
    claimed = models.PositiveSmallIntegerField(db_default=0)
    # When answers were last asked for again, in microseconds; such messages are served first.
    reopened = models.BigIntegerField(db_default=0)
    # Below 0 once a manager has moved it to the front of the queue. The lowest goes first.
    front = models.BigIntegerField(db_default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "source_id"], name="one_message")]
        indexes = [
            models.Index(fields=["project", "id"], name="message_order"),
            models.Index(fields=["project", "status", "id"], name="message_stage"),
            models.Index(
                fields=["project", "reopened", "id"], condition=Q(wanted__gt=0), name="message_open"
            ),
            models.Index(
                fields=["project", "reopened", "front"],
                condition=Q(wanted__gt=0, front__lt=0),
                name="message_open_front",
            ),
            models.Index(
                fields=["project", "status", "front"],
                condition=Q(front__lt=0),
                name="message_front",
            ),
        ]


class StatusChange(models.Model):
    message = models.ForeignKey(Message, models.CASCADE, related_name="changes")
    old = models.CharField(max_length=12, choices=Status)
    new = models.CharField(max_length=12, choices=Status)
    reason = models.TextField()
    at = models.DateTimeField()


class Revision(models.Model):
    """An accepted set of spans, with the rule or person behind it. Stored, never recomputed."""

    message = models.ForeignKey(Message, models.CASCADE, related_name="revisions", db_index=False)
    number = models.PositiveIntegerField()
    spans = models.JSONField()
    # majority, adaptive, adjudicated, assisted, expert, corrected or imported
    policy = models.CharField(max_length=12)
    confidence = models.FloatField(null=True)
    answers = models.PositiveSmallIntegerField(db_default=0)
    # For each span, how many of the answers marked exactly it.
    votes = models.JSONField(null=True)
    # The automatic resolutions that rewrote a vote.
    resolutions = models.JSONField(null=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    note = models.TextField(db_default="")
    # The import that brought this as gold for a message that was already there.
    added_by = models.ForeignKey(
        Import, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["message", "number"], name="one_revision")]


class Mention(models.Model):
    """A span of the newest revision and, once geocoded, the corpus's own copy of its place."""

    message = models.ForeignKey(Message, models.CASCADE, related_name="mentions", db_index=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    text = models.TextField()
    # "upper" in "upper Manhattan" and "island of" in "island of Sabang".
    qualifier = models.TextField(db_default="")
    kind = models.TextField(db_default="")
    label = models.TextField(db_default="")
    # The model that proposed this span, by name, so that the record outlives a deleted layer.
    proposed_by = models.TextField(db_default="")

    geonames_id = models.BigIntegerField(null=True)
    osm_id = models.TextField(db_default="")
    local_id = models.BigIntegerField(null=True)
    wikidata_id = models.TextField(db_default="")
    name = models.TextField(db_default="")
    lat = models.FloatField(null=True)
    lon = models.FloatField(null=True)
    point_estimated = models.BooleanField(db_default=False)
    box = models.JSONField(null=True)
    geometry = models.JSONField(null=True)
    radius_km = models.FloatField(null=True)
    feature_class = models.TextField(db_default="")
    feature_code = models.TextField(db_default="")
    country = models.TextField(db_default="")
    hierarchy = models.TextField(db_default="")
    edition = models.TextField(db_default="")
    # one expert, two experts, reconciled or ruling
    decided_by = models.TextField(db_default="")
    flags = models.JSONField(null=True)
    stand_ins = models.JSONField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["message", "start", "end"], name="one_mention"),
            models.CheckConstraint(condition=Q(start__lt=F("end")), name="mention_has_length"),
        ]
        indexes = [models.Index(fields=["lat"], name="mention_latitude")]
