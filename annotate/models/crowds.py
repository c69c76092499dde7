from django.db import models

from corpus.models import Project


class Batch(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    provider = models.CharField(max_length=12)
    created_at = models.DateTimeField(auto_now_add=True)
