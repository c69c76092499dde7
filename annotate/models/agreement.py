from django.db import models

from corpus.models import Message, Project


class Unexplained(models.Model):
    """A disputed message whose categories are still to be suggested."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")


class Fit(models.Model):
    """What the adaptive policy has learned in a project. It holds numbers, never words."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    # An `annotate.adaptive.policy.PolicyModel` as JSON; empty until there is enough to learn from.
    model = models.TextField(default="")
    # How the policy fared on the messages that it checks itself on.
    audit = models.JSONField(null=True)
    # The weight of each layer that was judged, by its name, and the layers' stamp at that fit.
    layers = models.JSONField(default=dict)
    layers_then = models.TextField(default="")
    at = models.DateTimeField(null=True)
    # How much there is to learn from, and how much there was at the last fit.
    answers = models.PositiveBigIntegerField(default=0)
    adjudications = models.PositiveBigIntegerField(default=0)
    answers_then = models.PositiveBigIntegerField(default=0)
    adjudications_then = models.PositiveBigIntegerField(default=0)
    # The newest answer that has been counted, and the newest message that has a forecast.
    last_answer = models.BigIntegerField(default=0)
    last_message = models.BigIntegerField(default=0)


class Forecast(models.Model):
    """What the adaptive policy expects workers to mark, from the text and the layers alone."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="+")
    # An `annotate.adaptive.features.WordRates` as JSON.
    words = models.TextField()
    # And a list of that module's `Opinion`s.
    opinions = models.TextField(db_default="[]")
    # Made before the message had its full answers, so that the policy chose how many it got.
    ahead = models.BooleanField()


class Analysis(models.Model):
    """A project's latest analysis, and the state of the database that it describes."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    report = models.JSONField()
    fingerprint = models.TextField()
    at = models.DateTimeField(auto_now=True)
