"""The order in which messages are handed out, and moving some of them to the front."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import F, Min, Q, QuerySet
from django.template.defaultfilters import pluralize

from annotate.decisions import lock_messages
from annotate.models import Batch, Case
from corpus.base.chunks import chunks
from corpus.database import give_way
from corpus.models import UNDECIDED, WITH_EXPERTS, Message, Project, Status
from corpus.models.answers import BEFORE_FRONT

# The statuses in which a message still waits for somebody.
UNFINISHED = (*UNDECIDED, *WITH_EXPERTS)
AT_FRONT = Q(front__lt=0, status__in=UNFINISHED)
# The lanes of the workers' queue, each with its order. At the front and behind it, messages that
# were asked for again come first, so that they finish. `leases` reads the same lanes in plain SQL.
_LANES = (
    (Q(front__lt=0, reopened__gt=0), ("reopened", "front")),
    (Q(front__lt=0, reopened=0), ("front",)),
    (Q(front=0, reopened__gt=0), ("reopened", "pk")),
    (Q(front=0, reopened=0), ("pk",)),
)
_CHUNK = 5000


@dataclass(frozen=True, slots=True)
class Move:
    moved: int
    # Those that are complete or withdrawn or, on the way back, were not at the front.
    left: int
    # How many are at the front now.
    at_front: int
    summary: str


def next_in_queue(wanting: QuerySet[Message], size: int | None, *fields: str) -> list[Any]:
    """Some fields of the messages that workers come to next; of all, without a size."""
    rows: list[Any] = []
    for lane, order in _LANES:
        room = None if size is None else size - len(rows)
        rows += wanting.filter(lane).order_by(*order).values_list(*fields)[:room]
    return rows


def at_front(project: Project) -> QuerySet[Message]:
    """The unfinished messages at the front, the latest move first."""
    return project.messages.filter(AT_FRONT).order_by("front")


def move_to_front(project: Project, chosen: QuerySet[Message]) -> Move:
    """Put messages before all others, those of earlier moves included, in the order of import."""
    ids = list(chosen.filter(status__in=UNFINISHED).order_by("pk").values_list("pk", flat=True))
    if ids:
        project.reordered = True
        project.save(update_fields=["reordered"])
        lowest = project.messages.filter(front__lt=0).aggregate(front=Min("front", default=0))
        _place(project, ids, lowest["front"] - ids[-1] - 1)
        _rewind_workers(project)
    left = chosen.count() - len(ids)
    sentences = [f"Moved {_messages(len(ids))} to the front of the queue."]
    if left:
        verb = pluralize(left, "is,are")
        sentences.append(f"{_messages(left)} {verb} complete or withdrawn, and in no queue.")
    return _report(project, len(ids), left, sentences)


def move_back(project: Project, chosen: QuerySet[Message]) -> Move:
    """Return messages to where they stood before they were moved."""
    # Finished ones too, or they would jump the queue if they were reopened.
    rows = list(chosen.filter(front__lt=0).order_by("pk").values_list("pk", "status"))
    moved = sum(status in UNFINISHED for _, status in rows)
    left = chosen.count() - moved
    _place(project, [pk for pk, _ in rows], None)
    sentences = [f"Moved {_messages(moved)} back from the front of the queue."]
    if left:
        sentences.append(f"{_messages(left)} {pluralize(left, 'was,were')} not at the front.")
    return _report(project, moved, left, sentences)


def _place(project: Project, ids: Sequence[int], shift: int | None) -> None:
    """Set each message's `front` to its id plus `shift`, or clear it."""
    for chunk in chunks(ids, _CHUNK):
        with transaction.atomic():
            statuses = lock_messages(project, chunk)
            messages = Message.objects.filter(pk__in=chunk)
            messages.update(front=0 if shift is None else F("pk") + shift)
            begun = [pk for pk, status in statuses.items() if status != Status.TAGGING]
            cases = Case.objects.filter(message__in=begun)
            cases.update(front=0 if shift is None else F("message") + shift)
        give_way()


@transaction.atomic
def _rewind_workers(project: Project) -> None:
    """Workers have passed the place where the messages now stand, so they start the front again.

    This waits for any worker who is taking a task from the queue as it was.
    """
    workers = project.workers.exclude(token_digest=None)
    list(workers.select_for_update(no_key=True).order_by("pk").values_list("pk"))
    workers.update(last_front=BEFORE_FRONT, last_front_reopened=0)


def _report(project: Project, moved: int, left: int, sentences: list[str]) -> Move:
    drafts = project.batches.filter(state=Batch.State.DRAFT).order_by("pk")
    if moved and (reserving := next((each for each in drafts if not each.hosted), None)):
        sentences.append(
            f"{reserving} is a draft that has already reserved its messages."
            " Discard it and draft it again for the new order."
        )
    return Move(moved, left, at_front(project).count(), " ".join(sentences))


def _messages(count: int) -> str:
    return f"{count:,} message{pluralize(count)}"
