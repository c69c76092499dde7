"""Handing messages to experts. Every change of seats happens under the message's lock."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotate.geocoding import alternates, cases
from annotate.models import Case, Seat
from corpus.errors import Refusal
from corpus.models import Project, Role, Status

State = Seat.State
UNDO_WITHIN = timedelta(minutes=1)
MOST_HELD = 3
SKIPS_TO_FLAG = 2


def next_seat(project: Project, expert: User, holding: Collection[str] = ()) -> Seat | None:
    """The task the expert holds, else a difference to look at again, else a new message.

    `holding` names tasks that the caller already has, to get the one after them.
    """
    _expire(project)
    own = Seat.objects.filter(project=project, expert=expert).select_related("case__message")
    held = [seat for seat in own.filter(state=State.HELD) if cases.is_live(seat.case)]
    for seat in sorted(held, key=lambda seat: seat.deadline):
        if seat.task not in holding:
            return seat
    if len(held) >= MOST_HELD:
        return None

    returned = own.filter(state=State.RETURNED, case__message__status=Status.RECONCILING)
    if holding:
        # Seeing the other choice ends the chance to undo, so reading ahead must not do it.
        returned = returned.filter(answered_at__lt=timezone.now() - UNDO_WITHIN)
    while waiting := returned.order_by("pk").first():
        if opened := _open_again(waiting):
            return opened
    while case := _open_case(project, expert):
        if taken := _take(case, expert):
            return taken
        project.refresh_from_db(fields=["experts"])
    return None


def awaiting(project: Project, expert: User) -> dict[str, int]:
    """How many messages this expert could geocode now, and how many have come back to them."""
    own = Seat.objects.filter(project=project, expert=expert)
    returned = own.filter(state=State.RETURNED).count()
    rounds = list(own.filter(state=State.HELD).values_list("round", flat=True))
    skipped = own.filter(state=State.SKIPPED).values_list("case__waiting", flat=True)
    passed_over = sum(w == Case.NOBODY or (w is not None and project.experts == 2) for w in skipped)
    free = sum(queue.count() for queue in _queues(project, expert)) - passed_over
    return {"geocoding": free + rounds.count(1), "reconciling": returned + rounds.count(2)}


def find_seat(project: Project, expert: User, task: str) -> tuple[Seat, int]:
    """The seat that a task belongs to, and the task's round."""
    number, _, round_ = task.partition("-")
    if number.isascii() and number.isdecimal() and len(number) < 18 and round_ in ("1", "2"):
        seats = Seat.objects.filter(pk=number, project=project, expert=expert, round__gte=round_)
        for seat in seats.select_related("case__message"):
            return seat, int(round_)
    raise gone()


def gone() -> Refusal:
    return Refusal(
        "You hold no such task. Its message may have been settled, withdrawn or sent back to "
        "tagging. Ask for the next one."
    )


@contextmanager
def locked(seat: Seat) -> Iterator[Seat]:
    """The seat as it is once its message is locked."""
    with cases.locked(seat.case.message_id) as case:
        fresh = case and next(iter(case.seats.filter(pk=seat.pk)), None)
        if not fresh:
            raise gone()
        yield fresh


def sit(seat: Seat) -> bool:
    """Give the seat a free ordinal and a new deadline, if the case still needs an expert."""
    case = seat.case
    taken = set(case.seats.filter(ordinal__isnull=False).values_list("ordinal", flat=True))
    if case.message.status != Status.GEOCODING or len(taken) >= case.project.experts:
        return False
    seat.ordinal = min({1, 2} - taken)
    hold(seat)
    return True


def hold(seat: Seat) -> None:
    seat.state = State.HELD
    seat.deadline = timezone.now() + timedelta(minutes=seat.case.project.lease_minutes)
    seat.save()


def skip(project: Project, expert: User, task: str, reason: str) -> None:
    """Pass a message on. One with no hope of two answers is flagged rather than stranded."""
    found, round_ = find_seat(project, expert, task)
    with locked(found) as seat:
        case = seat.case
        if seat.state == State.SKIPPED or case.message.status == Status.COMPLETE:
            return
        if seat.round != round_ or seat.state == State.ANSWERED:
            raise Refusal("This task is already answered.")
        seat.state, seat.skip_reason = State.SKIPPED, reason
        seat.ordinal = seat.ordinal if seat.first is not None else None
        seat.save()
        if seat.round == 2 or _stranded(case):
            cases.move(case, Status.FLAGGED, "skipped by an expert")
            case.seats.filter(state=State.RETURNED).update(state=State.EXPIRED)
        cases.advance(case)


def _stranded(case: Case) -> bool:
    seats = case.seats.exclude(state=State.EXPIRED)
    skips = seats.filter(state=State.SKIPPED).count()
    others = case.project.memberships.filter(role=Role.EXPERT, user__is_active=True)
    available = seats.count() - skips + others.exclude(user__in=seats.values("expert")).count()
    return skips >= SKIPS_TO_FLAG or available < case.project.experts


def _queues(project: Project, expert: User) -> list[QuerySet[Case]]:
    """Ranges of one index: cases that a colleague has begun, to finish pairs, then new ones."""
    queue = Case.objects.filter(project=project).order_by("waiting", "pk")
    begun = [
        queue.filter(waiting__gt=Case.NOBODY, waiting__lt=expert.pk),
        queue.filter(waiting__gt=expert.pk),
    ]
    return [*(begun if project.experts == 2 else []), queue.filter(waiting=Case.NOBODY)]


def _open_case(project: Project, expert: User) -> Case | None:
    skipped = Seat.objects.filter(case=OuterRef("pk"), expert=expert, state=State.SKIPPED)
    for queue in _queues(project, expert):
        if case := queue.filter(~Exists(skipped)).select_related("message").first():
            return case
    return None


def _take(wanted: Case, expert: User) -> Seat | None:
    # Outside the transaction, since it may call Solr.
    mentions = alternates.refreshed(wanted.message)
    with cases.locked(wanted.message_id) as case:
        if not case:
            Case.objects.filter(pk=wanted.pk).delete()
            return None
        if case.pk != wanted.pk:
            return None
        seat = next(iter(case.seats.filter(expert=expert)), None)
        if seat and seat.state != State.EXPIRED:
            return seat if seat.state == State.HELD else None
        seat = seat or Seat(case=case, project_id=case.project_id, expert=expert)
        seat.defaults = [
            [each["start"], each["end"], each["candidates"][0]["geonames_id"]]
            for each in mentions
            if each["candidates"]
        ]
        seated = sit(seat)
        cases.advance(case)
        return seat if seated else None


def _open_again(waiting: Seat) -> Seat | None:
    with cases.locked(waiting.case.message_id) as case:
        seat = case and case.seats.filter(pk=waiting.pk, state=State.RETURNED).first()
        if not seat:
            return None
        seat.has_seen_other = True
        hold(seat)
        return seat


def _expire(project: Project) -> None:
    overdue = Seat.objects.filter(project=project, state=State.HELD, deadline__lt=timezone.now())
    for message_id in set(overdue.values_list("case__message", flat=True)):
        with cases.locked(message_id) as case:
            seats = overdue.filter(case__message=message_id)
            if case and case.message.status == Status.RECONCILING:
                seats.update(state=State.RETURNED)
            else:
                seats.filter(round=1).update(state=State.EXPIRED, ordinal=None)
                seats.update(state=State.EXPIRED)
            if case:
                cases.advance(case)
