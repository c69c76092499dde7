from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from corpus.models.projects import Project


class Job(models.Model):
    """Background work. This row is the truth; the broker only carries its id."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)

    title = models.TextField()
    # A key of `Pipeline.jobs`.
    kind = models.TextField()
    arguments = models.JSONField()
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="jobs")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="shards")
    # No two active jobs share a key.
    key = models.TextField()
    # Routine jobs, which nobody asked for by hand, are forgotten once they succeed.
    routine = models.BooleanField(default=False)
    # A command's job ends with the command. Any other is resumed when its process dies.
    by_command = models.BooleanField(db_default=False)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    attempt = models.PositiveIntegerField(default=0)
    # The host and process of the latest attempt.
    runner = models.TextField(default="")
    crashes = models.PositiveIntegerField(default=0)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(null=True)
    note = models.TextField(default="")
    report = models.JSONField(null=True)
    # The page's form that started it, if one did: a `corpus.web.refills.SentForm`.
    form = models.JSONField(null=True)
    error = models.TextField(default="")
    created_at = models.DateTimeField(auto_now_add=True)
    # When a queued job is next handed to the broker.
    due_at = models.DateTimeField(default=timezone.now)
    heartbeat = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["key"], condition=Q(state__in=["queued", "running"]), name="one_active_job"
            )
        ]

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])
