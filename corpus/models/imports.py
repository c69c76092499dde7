from django.conf import settings
from django.db import models

from corpus.models.jobs import Job
from corpus.models.projects import Project, Sample


class Import(models.Model):
    """An import or a sample that has begun to store messages. It holds none of their words."""

    class Kind(models.TextChoices):
        IMPORT = "import"
        SAMPLE = "sample"

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    kind = models.CharField(max_length=6, choices=Kind)
    title = models.TextField()
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    sample = models.OneToOneField(Sample, models.SET_NULL, null=True, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    files = models.JSONField(default=list)
    # Whose answers these are, if the user said so.
    team = models.TextField(default="")
    # Written in the same transaction as the rows that they count.
    counts = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)
    undone_at = models.DateTimeField(null=True)


class Weighting(models.Model):
    """A finished sample's own weights, from which its messages' are worked out again whenever
    another sample is drawn or undone.
    """

    sample = models.OneToOneField(Sample, models.CASCADE, related_name="weighting")
    # A `corpus.ingest.sampler.blending.Weights`.
    weights = models.JSONField()
