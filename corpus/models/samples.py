from django.db import models

from corpus.models.projects import Project


class Sample(models.Model):
    """How some of a project's messages were drawn, and what the draw found."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="samples")
    design = models.JSONField()
    report = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)
