"""Handing messages to experts. Every change of seats happens under the message's lock."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Count
from django.utils import timezone

from annotate.geocoding import candidates, cases, originals, threads
from annotate.geocoding.ranking import is_trusted
from annotate.models import Case, Seat
from corpus.base.errors import Refusal
from corpus.database import fetch
from corpus.models import Message, Project, Role, Status

State = Seat.State
MOST_HELD = 3
SKIPS_TO_FLAG = 2


def next_seat(project: Project, expert: User, holding: Collection[str] = ()) -> Seat | None:
    """The task the expert holds, else a difference to look at again, else a new message.

    `holding` names tasks that the caller already has, to get the one after them.
    """
    cases.expire(project)
    held = _own(project, expert, "held", MOST_HELD)
    for task, message_id in held:
        if task not in holding and (seat := _seat_in(cases.find(message_id), expert.pk)):
            seat.case.message.project = project
            return seat
    if len(held) == MOST_HELD:
        return None
    while returned := _own(project, expert, "returned", 1):
        if opened := _open_again(project, returned[0][1], expert):
            return opened
    while unseated := _first_free(project, expert):
        if taken := _take(project, unseated, expert):
            return taken
    return None


def awaiting(project: Project, expert: User) -> dict[str, int]:
    """How many messages this expert could geocode now, has got back, and has passed on."""
    own = Seat.objects.filter(project=project, expert=expert)
    due = own.filter(state__in=[State.HELD, State.RETURNED]).values_list("round")
    rounds = dict(due.annotate(seats=Count("*")))
    counts = [f"SELECT COUNT(*) {queue}" for queue in _queues(project, expert)]
    return {
        "geocoding": sum(fetch(sql)[0][0] for sql in counts) + rounds.get(1, 0),
        "reconciling": rounds.get(2, 0),
        "with_colleagues": Case.objects.filter(project=project, waiting=expert.pk).count(),
    }


def find_seat(project: Project, expert: User, task: str) -> tuple[Seat, int]:
    """The seat that a task belongs to, and the task's round."""
    if not (parts := re.fullmatch(r"([0-9]{1,17})-([12])", task)):
        raise Refusal("That is not the id of a task. Ask for the next one.")
    number, round_ = map(int, parts.groups())
    for (message_id,) in fetch(
        "SELECT c.message_id FROM annotate_seat s JOIN annotate_case c ON c.id = s.case_id"
        " WHERE s.id = %s AND s.project_id = %s AND s.expert_id = %s AND s.round >= %s",
        [number, project.pk, expert.pk, round_],
    ):
        if (seat := _seat_in(cases.find(message_id), expert.pk)) and seat.pk == number:
            seat.case.project = seat.case.message.project = project
            return seat, round_
    raise gone()


def gone() -> Refusal:
    return Refusal(
        "This message is no longer yours to geocode, so your answer is not needed. While you had "
        "it open, someone ruled on it, corrected it, withdrew it or sent it back to tagging."
    )


@contextmanager
def locked(seat: Seat) -> Iterator[Seat]:
    """The seat as it is once its message is locked."""
    with cases.locked(seat.case.project, seat.case.message_id) as case:
        fresh = _seat_in(case, seat.expert_id)
        if not fresh or fresh.pk != seat.pk:
            raise gone()
        yield fresh


def sit(seat: Seat) -> bool:
    """Give the seat a free ordinal and a new deadline, if the case still needs an expert."""
    case = seat.case
    taken = {each.ordinal for each in cases.seats_of(case) if each.ordinal}
    if case.message.status != Status.GEOCODING or len(taken) >= case.project.experts:
        return False
    seat.ordinal = min({1, 2} - taken)
    hold(seat)
    return True


def hold(seat: Seat) -> None:
    seat.state = State.HELD
    seat.deadline = timezone.now() + timedelta(minutes=seat.case.project.lease_minutes)
    seat.save()


def skip(project: Project, expert: User, task: str, reason: str, comment: str = "") -> None:
    """Pass a message on. One with no hope of two answers is flagged rather than stranded."""
    found, round_ = find_seat(project, expert, task)
    with locked(found) as seat:
        case = seat.case
        threads.add(case, expert, comment)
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


def _seat_in(case: Case | None, expert_id: int) -> Seat | None:
    seats = cases.seats_of(case) if case else []
    return next((seat for seat in seats if seat.expert_id == expert_id), None)


def _own(project: Project, expert: User, state: str, most: int) -> list[tuple[str, int]]:
    """Task and message id of the expert's seats in one state, oldest first."""
    rows = fetch(
        "SELECT s.id, s.round, m.id FROM annotate_seat s JOIN annotate_case c ON c.id = s.case_id"
        " JOIN corpus_message m ON m.id = c.message_id"
        " WHERE s.project_id = %s AND s.state = %s AND s.expert_id = %s"
        f" AND m.status IN {cases.LIVE} ORDER BY s.deadline LIMIT %s",
        [project.pk, state, expert.pk, most],
    )
    return [(f"{seat}-{round_}", message_id) for seat, round_, message_id in rows]


def _queues(project: Project, expert: User) -> list[str]:
    """Ranges of one index: cases that a colleague has begun, to finish pairs, then new ones."""
    begun = [f"BETWEEN 1 AND {expert.pk - 1:d}", f"> {expert.pk:d}"] if project.experts == 2 else []
    return [
        f"FROM annotate_case WHERE project_id = {project.pk:d} AND waiting {waiting}"
        f" AND id NOT IN (SELECT case_id FROM annotate_seat WHERE project_id = {project.pk:d}"
        f" AND state = 'skipped' AND expert_id = {expert.pk:d})"
        for waiting in (*begun, f"= {Case.NOBODY}")
    ]


def _first_free(project: Project, expert: User) -> int | None:
    """Those that a manager moved to the front come before all others."""
    for lane in ("AND front < 0 ORDER BY waiting, front", "ORDER BY waiting, id"):
        for queue in _queues(project, expert):
            for (message_id,) in fetch(f"SELECT message_id {queue} {lane} LIMIT 1"):
                return message_id
    return None


def _take(project: Project, message_id: int, expert: User) -> Seat | None:
    defaults = []
    if wanted := cases.find(message_id):
        wanted.message.project = project
        # Outside the transaction, since it may call Solr.
        defaults = _defaults(wanted.message)
    with cases.locked(project, message_id) as case:
        if not case:
            cases.discard([message_id])
        if not case or case != wanted:
            return None
        seat = _seat_in(case, expert.pk)
        if seat and seat.state != State.EXPIRED:
            return seat if seat.state == State.HELD else None
        seat = seat or Seat(case=case, project=project, expert=expert)
        seat.defaults = defaults
        seated = sit(seat)
        cases.advance(case)
        return seat if seated else None


def _defaults(message: Message) -> list[list[int | None]]:
    mentions = candidates.refreshed(message, by_precedents=True)
    tops = {
        (m["start"], m["end"]): m["candidates"][0]["id"]
        for m in mentions
        if is_trusted(m["candidates"]) and m["candidates"]
    }
    imported = {choice.span: choice.place_id for choice in originals.of(message.pk) or ()}
    return [[*span, place_id] for span, place_id in (tops | imported).items()]


def _open_again(project: Project, message_id: int, expert: User) -> Seat | None:
    with cases.locked(project, message_id) as case:
        seat = _seat_in(case, expert.pk)
        if not seat or seat.state != State.RETURNED:
            return None
        hold(seat)
        return seat
