"""Handing tasks to workers, and taking back those they skip or abandon."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.core.exceptions import PermissionDenied
from django.db import connection, transaction

from annotate.models import Lease
from annotate.tagging import assignments, checks
from annotate.tagging.answers import claim
from annotate.tagging.worker_locks import Standing, end_task, lock_worker
from corpus.database import execute, fetch, insert_rows
from corpus.models import Worker
from corpus.models.answers import BEFORE_FRONT

# Each database needs its own wording to seek in the lane's index. Given SQLite's, PostgreSQL would
# walk the primary key through other projects' messages.
_FRESH = {
    "sqlite": "m.reopened = 0 AND m.id > %s",
    "postgresql": "m.reopened <= 0 AND (m.reopened, m.id) > (0, %s)",
}
# Each lane of `annotate.tagging.queue`: its messages beyond a worker's place in it, the column
# that gives such a place, and its order.
_LANES = (
    ("m.front < 0 AND m.reopened > %s", "m.reopened", "m.reopened, m.front"),
    ("m.front < 0 AND m.reopened = 0 AND m.front > %s", "m.front", "m.reopened, m.front"),
    ("m.front = 0 AND m.reopened > %s", "m.reopened", "m.reopened, m.id"),
    (f"m.front = 0 AND {_FRESH[connection.vendor]}", "m.id", "m.reopened, m.id"),
)
_START = (0, BEFORE_FRONT, 0, 0)
_UNSEEN = """SELECT * FROM (
    SELECT m.id, m.source_id, m.text, {lane}, {place} FROM corpus_message m
    WHERE m.project_id = %s AND m.wanted > 0 AND {messages}
    AND NOT EXISTS (SELECT 1 FROM corpus_answer WHERE message_id = m.id AND worker_id = %s)
    AND NOT EXISTS (SELECT 1 FROM annotate_lease
                    WHERE message_id = m.id AND worker_id = %s AND state <> 'expired')
    AND NOT EXISTS (SELECT 1 FROM annotate_check c
                    JOIN annotate_checkanswer a ON a.question_id = c.id
                    WHERE c.message_id = m.id AND a.worker_id = %s)
    ORDER BY {order} LIMIT %s) AS lane{lane}"""
_READS = [
    _UNSEEN.format(lane=lane, messages=messages, place=place, order=order)
    for lane, (messages, place, order) in enumerate(_LANES)
]
# The last limit spares reading the lanes behind the one that fills the task.
_QUEUE = f"{' UNION ALL '.join(_READS)} LIMIT %s"
_REAR_QUEUE = f"{' UNION ALL '.join(_READS[2:])} LIMIT %s"


class _Waiting(NamedTuple):
    pk: int
    source_id: str
    text: str
    lane: int
    place: int


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    # The record id and text of each message.
    messages: list[tuple[str, str]]
    # Messages that the worker has answered: in this assignment, if they have one.
    answered: int


class _Beaten(Exception):
    """Another worker took a message between our look at the queue and our claim."""


def next_task(worker: Worker) -> Task | None:
    """The task that the worker holds, or else a new one. None when nothing is left for them."""
    while True:
        try:
            with transaction.atomic():
                return _next(worker, lock_worker(worker.pk))
        except _Beaten:
            continue


def _next(worker: Worker, standing: Standing) -> Task | None:
    size, answered, assignment = worker.project.per_task, standing.answered, None
    if standing.assignment_id:
        assignment = assignments.load(standing.assignment_id)
        size, answered = min(size, assignments.messages_left(assignment)), assignment.answered
    if standing.blocked or standing.paused or size <= 0:
        return None
    if standing.owes_consent:
        raise PermissionDenied("Agree to the project's consent text first.")
    if found := _held(worker, standing) or _lease(worker, standing, size):
        return Task(*found, answered)
    if assignment:
        assignments.run_dry(assignment)
    return None


def _held(worker: Worker, standing: Standing) -> tuple[str, list[tuple[str, str]]] | None:
    rows = fetch(
        "SELECT l.task, m.source_id, m.text FROM annotate_lease l"
        " JOIN corpus_message m ON m.id = l.message_id"
        " WHERE l.worker_id = %s AND l.state = 'held' AND m.status <> 'withdrawn' ORDER BY m.id",
        [worker.pk],
    )
    if standing.has_checks and (check := checks.asked(worker)) and not check.withdrawn:
        rows.insert(check.position, (check.task, check.source_id, check.text))
    return (rows[0][0], [(source_id, text) for _, source_id, text in rows]) if rows else None


def _lease(
    worker: Worker, standing: Standing, size: int
) -> tuple[str, list[tuple[str, str]]] | None:
    """Each lane is read from where this worker left it, so the cost does not grow with what they
    have answered. Only when all run out are they read from the start.
    """
    places, now = standing.places, time.time()
    rows = _peek(worker, standing, places)
    if len(rows) < size:
        places, rows = _START, _peek(worker, standing, _START)
    if not rows:
        return None
    task, check = secrets.token_hex(16), None
    if standing.has_checks:
        check = checks.choose(worker, standing.answered, size, [row.source_id for row in rows])
    # A check takes the place of a message, so that the task is as long as any other.
    taken = rows[: size - bool(check)]
    rows = sorted(taken)
    if not all(claim(row.pk) for row in rows):
        raise _Beaten
    if rows:
        deadline = now + 60 * worker.project.lease_minutes
        insert_rows(
            "annotate_lease",
            ("message_id", "worker_id", "task", "state", "started", "deadline"),
            [(row.pk, worker.pk, task, "held", now, deadline) for row in rows],
        )
        _advance(worker, places, taken[-1], now)
    if check:
        checks.ask(worker, check, task, len(rows))
        return _held(worker, standing)
    return task, [(row.source_id, row.text) for row in rows]


def _peek(worker: Worker, standing: Standing, places: Sequence[int]) -> list[_Waiting]:
    project, pk = worker.project, worker.pk
    # PostgreSQL plans every lane anew, which costs more than reading it.
    sql, read = (_QUEUE, places) if standing.has_front else (_REAR_QUEUE, places[2:])
    values = [each for place in read for each in (project.pk, place, pk, pk, pk, project.per_task)]
    return [_Waiting(*row) for row in fetch(sql, [*values, project.per_task])]


def _advance(worker: Worker, places: Sequence[int], last: _Waiting, now: float) -> None:
    """The lanes before that of the last message taken hold nothing more for this worker."""
    ends = (int(now * 1e6), 0, int(now * 1e6))
    execute(
        "UPDATE corpus_worker SET last_front_reopened = %s, last_front = %s, last_reopened = %s,"
        " last_message = %s WHERE id = %s",
        [*ends[: last.lane], last.place, *places[last.lane + 1 :], worker.pk],
    )


def skip_task(worker: Worker, task: str) -> None:
    """Give the task's messages to others, and never to this worker again."""
    end_task(worker.pk, task, Lease.State.SKIPPED)


def expire_leases() -> None:
    overdue = Lease.objects.filter(state=Lease.State.HELD, deadline__lt=time.time())
    for worker_id, task in set(overdue.values_list("worker_id", "task")):
        end_task(worker_id, task, Lease.State.EXPIRED)
