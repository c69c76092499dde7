"""Accepted messages in the order of their doubt, and what looking at them has yielded."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from annotate.doubt import survey, versions
from annotate.models import AuditItem, Doubt, DoubtSurvey, Edit
from annotate.review import history, payloads
from corpus.models import ACCEPTED, Project

HELD_FOR = timedelta(minutes=5)
_HUNDRED = 100


def waiting(project: Project) -> QuerySet[Doubt]:
    since = versions.looks().filter(message=OuterRef("message"), pk__gt=OuterRef("last_edit"))
    # Whoever reviewed one of these could no longer label it blind.
    to_audit = AuditItem.objects.filter(message=OuterRef("message"), labelled_at=None)
    doubts = Doubt.objects.filter(project=project, waiting=True, message__status__in=ACCEPTED)
    return doubts.filter(~Exists(since), ~Exists(to_audit)).order_by("-chance", "message_id")


def listing(project: Project, limit: int) -> list[dict[str, Any]]:
    most_doubted = waiting(project).select_related("message")[:limit]
    return [payloads.editable(doubt.message) for doubt in most_doubted]


def next_task(project: Project, reviewer: User, skipped: Sequence[int] = ()) -> dict[str, Any]:
    """The most doubted message that nobody else has on screen, and the queue's figures."""
    doubt = _take(project, reviewer, skipped)
    own = versions.looks().filter(project=project, user=reviewer, queued=True)
    last = own.order_by("pk").last()
    return {
        "message": doubt and payloads.editable(doubt.message),
        "last": last and history.last_look(last),
        **status(project),
    }


def _take(project: Project, reviewer: User, skipped: Sequence[int]) -> Doubt | None:
    now = timezone.now()
    free = Q(held_by=None) | Q(held_by=reviewer) | Q(held_until__lt=now)
    while doubt := waiting(project).filter(free).exclude(message__in=skipped).first():
        if Doubt.objects.filter(free, pk=doubt.pk).update(
            held_by=reviewer, held_until=now + HELD_FOR
        ):
            return doubt
    return None


def status(project: Project) -> dict[str, Any]:
    stored, is_stale, problem = survey.latest(project)
    return {
        "figures": stored and figures(project, stored),
        "assessing": is_stale,
        "problem": problem,
    }


def figures(project: Project, stored: DoubtSurvey) -> dict[str, Any]:
    """Counts of messages. What is expected comes from the doubts, as recalibrated so far."""
    looks = versions.looks().filter(project=project)
    queued = looks.filter(queued=True)
    recent = list(queued.order_by("-pk").values_list("kind", flat=True)[:_HUNDRED])
    found = queued.aggregate(
        looks=Count("pk"), errors=Count("pk", filter=Q(kind=Edit.Kind.CORRECTED))
    )
    settled = looks.filter(pk__gt=stored.last_edit).aggregate(doubt=Sum("doubt"))["doubt"] or 0
    coming = list(waiting(project).values_list("chance", flat=True)[:_HUNDRED])
    return {
        **found,
        "recent_looks": len(recent),
        "errors_per_hundred": _per_hundred([kind == Edit.Kind.CORRECTED for kind in recent]),
        "expected_per_hundred": _per_hundred(coming),
        "expected_remaining": round(max(stored.expected_wrong - settled, 0), 1),
        "accepted": stored.messages,
        "checks": stored.checks,
    }


def _per_hundred(chances: Sequence[float]) -> float | None:
    return round(_HUNDRED * sum(chances) / len(chances), 1) if chances else None
