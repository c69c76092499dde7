from django.conf import settings
from django.db import models

from corpus.models.imports import Import
from corpus.models.messages import Message
from corpus.models.projects import Project

# Lower than any `Message.front`.
BEFORE_FRONT = -(2**62)


class Worker(models.Model):
    """Someone who tags. Not a Django user: on our own pages a token stands for them."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="workers", db_index=False)
    # invitation, import, or the name of a crowd provider
    provider = models.CharField(max_length=12)
    # Never exported.
    external_id = models.CharField(max_length=200)
    # Null for a worker who has no link, or whose link was revoked.
    token_digest = models.CharField(max_length=64, null=True, unique=True)
    blocked = models.BooleanField(db_default=False)
    # How far this worker has come in each lane of the queue; see `annotate.tagging.queue`.
    last_front = models.BigIntegerField(db_default=BEFORE_FRONT)
    last_front_reopened = models.BigIntegerField(db_default=0)
    last_message = models.BigIntegerField(db_default=0)
    last_reopened = models.BigIntegerField(db_default=0)
    answered = models.PositiveIntegerField(db_default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "provider", "external_id"], name="one_worker"
            )
        ]


class Answer(models.Model):
    """The spans that one worker marked, as given. Only `excluded` ever changes."""

    message = models.ForeignKey(Message, models.CASCADE, related_name="answers", db_index=False)
    # Null for an imported answer from a person who gave no other.
    worker = models.ForeignKey(Worker, models.CASCADE, null=True, related_name="answers")
    spans = models.JSONField()
    seconds = models.FloatField(null=True)
    # Why the answer is no vote, such as "late" or "blocked"; empty when it counts.
    excluded = models.TextField(db_default="")
    added_by = models.ForeignKey(
        Import, models.SET_NULL, null=True, related_name="answers", db_index=False
    )
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["message", "worker"], name="one_answer")]


class Dispute(models.Model):
    """A span that workers disagreed on, and one cause of it (Wallgrün et al. 2014, §3.2)."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    message = models.ForeignKey(Message, models.CASCADE, related_name="disputes")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    category = models.CharField(max_length=3)
    reason = models.TextField()
    # The program suggests and a person confirms; a label may be either or both.
    suggested = models.BooleanField()
    confirmed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    # Whether the message is in the adjudication queue, which is read from the index below.
    waiting = models.BooleanField(db_default=False)

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "category", "message"],
                condition=models.Q(waiting=True),
                name="dispute_queue",
            )
        ]
