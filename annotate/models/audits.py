from django.conf import settings
from django.db import models
from django.db.models import Q

from corpus.models import Message, Project


class Audit(models.Model):
    """A stratified random sample of the finished corpus, and what labelling it blind showed."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="audits")
    seed = models.BigIntegerField()
    # How many complete messages each stratum had at the draw, by its name.
    strata = models.JSONField()
    # How many posts of the pool each stratum stood for, if any message had a weight.
    posts = models.JSONField(null=True)
    # Whether the corpus had places, so that the auditor chooses them too.
    with_places = models.BooleanField()
    drawn_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True)
    # Figures alone, which stay as they are whatever becomes of the messages.
    report = models.JSONField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=Q(finished_at=None), name="one_open_audit"
            )
        ]

    @property
    def population(self) -> int:
        return sum(self.strata.values())


class AuditItem(models.Model):
    """One message of an audit. Items are labelled in the order of their ids, which is random."""

    audit = models.ForeignKey(Audit, models.CASCADE, related_name="items")
    message = models.ForeignKey(Message, models.CASCADE, related_name="+")
    stratum = models.TextField()
    # The message's weight at the draw.
    weight = models.FloatField(db_default=0)
    # The mention records and the policy at the draw. The audit scores these, so that no later
    # correction can flatter it.
    drawn = models.JSONField()
    policy = models.CharField(max_length=12)
    # The auditor's mention records.
    labelled = models.JSONField(null=True)
    labelled_at = models.DateTimeField(null=True)
    # Who labelled it or, until `held_until`, has it on screen.
    auditor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    held_until = models.DateTimeField(null=True)
