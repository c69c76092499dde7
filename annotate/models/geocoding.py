from django.conf import settings
from django.db import models

from corpus.models import Message


class Seat(models.Model):
    """An expert's claim on a message."""

    message = models.ForeignKey(Message, models.CASCADE, related_name="seats")
    expert = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="seats")
    ordinal = models.PositiveSmallIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["message", "expert"], name="one_seat_an_expert"),
            models.UniqueConstraint(fields=["message", "ordinal"], name="one_expert_a_seat"),
        ]
