"""Layers: named sets of a model's output. They are never votes, and never gold."""

from django.conf import settings
from django.db import models

from corpus.models.messages import Message
from corpus.models.projects import Project


class Layer(models.Model):
    """It gains predictions and, on a withdrawal, loses them. None of them ever changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="layers", db_index=False)
    name = models.CharField(max_length=50)
    # What made the predictions, such as "spacy:en_core_web_sm", or what a file says did.
    model = models.TextField()
    # How to run that model on further messages. Null if the predictions came from files.
    recipe = models.JSONField(null=True)
    # Whether doubt and the adaptive policy may weigh it.
    evidence = models.BooleanField(default=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_layer")]

    def __str__(self) -> str:
        return self.name


class Prediction(models.Model):
    """What a layer found in a message, which may be nothing. Without a row, it has not looked."""

    layer = models.ForeignKey(Layer, models.CASCADE, related_name="predictions", db_index=False)
    message = models.ForeignKey(Message, models.CASCADE, related_name="predictions")
    # Start, end and the model's confidence or null, in order and without overlaps.
    spans = models.JSONField()
    # The same spans as whole mentions, with their places. Null if there are none.
    mentions = models.JSONField(null=True)
    # Whether the model was trained on this message, or was shown it as an example.
    learnt = models.BooleanField(db_default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["layer", "message"], name="one_prediction")]


class Influence(models.Model):
    """That a model has had a part in a project's gold. It outlives the layer that it names."""

    class Way(models.TextChoices):
        SUGGESTIONS = "suggestions", "experts accepted or corrected its suggestions"
        POLICY = "policy", "the adaptive policy weighed it"
        DOUBT = "doubt", "it helped to choose the messages that experts reviewed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="influences", db_index=False)
    # As the layer had them.
    name = models.CharField(max_length=50)
    model = models.TextField()
    way = models.CharField(max_length=12, choices=Way)
    since = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "name", "model", "way"], name="one_influence"
            )
        ]
