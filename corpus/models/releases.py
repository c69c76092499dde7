from django.db import models

from corpus.models.projects import Project


class Release(models.Model):
    """A frozen copy of a corpus."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="releases")
    version = models.SlugField()
    sha256 = models.CharField(max_length=64)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="one_release")]
