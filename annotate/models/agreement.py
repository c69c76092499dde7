from django.db import models

from corpus.models import Message, Project


class Unexplained(models.Model):
    """A disputed message whose categories are still to be suggested."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")


class Fit(models.Model):
    """What the adaptive policy has learned in a project. It holds numbers, never words."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    # An `annotate.agreement.reading.Model` as JSON; empty until there is enough to learn from.
    model = models.TextField(default="")
    # How many answers and adjudications there were to learn from.
    answers = models.PositiveIntegerField(default=0)
    adjudicated = models.PositiveIntegerField(default=0)
    # How the policy fared on the messages that it checks itself on.
    audit = models.JSONField(null=True)
    at = models.DateTimeField(auto_now=True)


class Forecast(models.Model):
    """What the adaptive policy expects workers to mark, from the message's text alone."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="+")
    # An `annotate.agreement.reading.Forecast` as JSON.
    words = models.TextField()
    # Made before the message had its full answers, so that the policy chose how many it got.
    ahead = models.BooleanField()


class Analysis(models.Model):
    """A project's latest analysis, and the state of the database that it describes."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    report = models.JSONField()
    fingerprint = models.TextField()
    at = models.DateTimeField(auto_now=True)
