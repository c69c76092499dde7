"""Which message an expert gets next, clear of other experts and of the crowd."""

from collections.abc import Sequence
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotate.models import Turn
from corpus.models import Answer, Layer, Message, Status
from corpus.store import status_machine

HELD_FOR = timedelta(minutes=5)


def waiting(layer: Layer) -> QuerySet[Message]:
    """The untagged messages for which the layer has a suggestion, which may be "no places"."""
    predicted = layer.predictions.filter(message=OuterRef("pk"))
    return layer.project.messages.filter(Exists(predicted), status=Status.TAGGING)


def take(
    layer: Layer, expert: User, skipped: Sequence[int] = (), first: int | None = None
) -> Message | None:
    """The message that the expert has on screen, or else the next. `first` goes before both."""
    while True:
        message = _choose(layer, expert, skipped, first)
        with transaction.atomic():
            if message and not _hold(message, expert):
                continue
            own = Turn.objects.filter(project=layer.project, expert=expert)
            own.exclude(pk=message and message.pk).delete()
            return message


def _choose(
    layer: Layer, expert: User, skipped: Sequence[int], first: int | None
) -> Message | None:
    project = layer.project
    free = waiting(layer).exclude(pk__in=_held_by_others(expert).values("pk"))
    if first and (wanted := free.filter(pk=first).first()):
        return wanted
    free = free.exclude(pk__in=skipped)
    own = Turn.objects.filter(project=project, expert=expert).values("pk")
    if held := free.filter(pk__in=own).first():
        return held
    # Workers go from the front. Starting there too would pay them for what the expert settles.
    has_crowd = project.workers.exclude(provider="import").exists() or project.batches.exists()
    unclaimed = free.filter(claimed=0).order_by("-pk" if has_crowd else "pk")
    untouched = unclaimed.filter(~Exists(Answer.objects.filter(message=OuterRef("pk"))))
    urgent = None if has_crowd else untouched.filter(front__lt=0).order_by("front").first()
    return urgent or untouched.first() or unclaimed.first()


def _held_by_others(expert: User) -> QuerySet[Turn]:
    return Turn.objects.filter(until__gt=timezone.now()).exclude(expert=expert)


def _hold(message: Message, expert: User) -> bool:
    is_open = status_machine.lock(message.pk) == Status.TAGGING
    if not is_open or _held_by_others(expert).filter(pk=message.pk).exists():
        return False
    until = timezone.now() + HELD_FOR
    Turn(message=message, project_id=message.project_id, expert=expert, until=until).save()
    return True
