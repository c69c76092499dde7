"""All that the page shows between two keystrokes."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, Q, QuerySet

from annotate.correction import suggestions, turns
from annotate.models import Edit
from annotate.review import history, snapshots
from corpus.base.errors import Refusal
from corpus.layers.store import find_layer
from corpus.models import Layer, Message, Project, Status
from corpus.text.segments import segment

# The map asks for them all.
_CANDIDATES = 5


def chosen_layer(project: Project, expert: User, name: str = "") -> Layer:
    """The one named, or else the one that the expert last worked with, or else the newest."""
    if name:
        return find_layer(project, name)
    last = _settled(project).filter(user=expert).order_by("pk").values_list("detail").last()
    used = last and project.layers.filter(name=last[0]).first()
    if layer := used or project.layers.order_by("pk").last():
        return layer
    raise Refusal(f"{project} has no layer of predictions yet. A manager can add one.")


def next_task(
    layer: Layer, expert: User, skipped: Sequence[int] = (), first: int | None = None
) -> dict[str, Any]:
    message = turns.take(layer, expert, skipped, first)
    last = _settled(layer.project).filter(user=expert).order_by("pk").last()
    return {
        "layer": layer.name,
        "message": message and _shown(layer, message),
        "last": last and history.last_look(last),
        "figures": _figures(layer),
    }


def _shown(layer: Layer, message: Message) -> dict[str, Any]:
    state = snapshots.state(message)
    spans = list(suggestions.suggested(layer, message))
    placing = None
    if spans and layer.project.experts:
        placing = suggestions.placing(layer, message, spans)
        for mention in placing["message"]["mentions"]:
            del mention["candidates"][_CANDIDATES:]
    return {
        "number": message.pk,
        "id": message.source_id,
        "state": state,
        "text": message.text,
        "tokens": segment(message.text),
        "spans": spans,
        "placing": placing,
    }


def _figures(layer: Layer) -> dict[str, int]:
    own = _settled(layer.project).filter(detail=layer.name)
    counts = own.aggregate(
        accepted=Count("pk", filter=Q(kind=Edit.Kind.ACCEPTED)),
        corrected=Count("pk", filter=Q(kind=Edit.Kind.AMENDED)),
    )
    left = turns.waiting(layer).count()
    untagged = layer.project.messages.filter(status=Status.TAGGING).count()
    return {**counts, "left": left, "unpredicted": max(untagged - left, 0)}


def _settled(project: Project) -> QuerySet[Edit]:
    return Edit.objects.filter(project=project, kind__in=Edit.ASSISTED, undone_at=None)
