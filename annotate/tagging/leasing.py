"""Handing tasks to workers, and taking back those they skip or abandon."""

import secrets
import time
from dataclasses import dataclass

from django.db import transaction

from annotate.models.tagging import Lease
from annotate.tagging.answers import claim, release
from corpus.database import execute, fetch, insert_rows
from corpus.models import Worker

_UNSEEN = """
    SELECT m.id, m.source_id, m.text, m.reopened FROM corpus_message m
    WHERE m.project_id = %s AND m.wanted > 0 AND {lane}
    AND NOT EXISTS (SELECT 1 FROM corpus_answer WHERE message_id = m.id AND worker_id = %s)
    AND NOT EXISTS (SELECT 1 FROM annotate_lease
                    WHERE message_id = m.id AND worker_id = %s AND state <> 'expired')
    ORDER BY m.reopened, m.id LIMIT %s"""
_QUEUE = (
    f"SELECT * FROM ({_UNSEEN.format(lane='m.reopened > %s')}) AS reopened UNION ALL "
    f"SELECT * FROM ({_UNSEEN.format(lane='m.reopened = 0 AND m.id > %s')}) AS fresh"
)


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    # The record id and text of each message.
    messages: list[tuple[str, str]]


class _Beaten(Exception):
    """Another worker took a message between our look at the queue and our claim."""


def next_task(worker: Worker) -> Task | None:
    """The task that the worker holds, or else a new one. None when nothing is left for them."""
    while True:
        try:
            with transaction.atomic():
                places = lock_worker(worker.pk)
                return _held(worker) or _lease(worker, *places)
        except _Beaten:
            continue


def lock_worker(worker_id: int) -> tuple[int, int]:
    """Make one worker's requests take turns. Returns their places in the two lanes."""
    sql = "UPDATE corpus_worker SET answered = answered WHERE id = %s"
    return fetch(f"{sql} RETURNING last_reopened, last_message", worker_id)[0]


def _held(worker: Worker) -> Task | None:
    rows = fetch(
        "SELECT l.task, m.source_id, m.text FROM annotate_lease l"
        " JOIN corpus_message m ON m.id = l.message_id"
        " WHERE l.worker_id = %s AND l.state = 'held' AND m.status <> 'withdrawn' ORDER BY m.id",
        worker.pk,
    )
    return Task(rows[0][0], [(source_id, text) for _, source_id, text in rows]) if rows else None


def _lease(worker: Worker, last_reopened: int, last_message: int) -> Task | None:
    """Reopened messages go first, so that they finish; then fresh ones, in order.

    Each lane is read from where this worker left it, so the cost does not grow with what they
    have answered. Only when both run out are they read from the start.
    """
    project, now = worker.project, time.time()
    size = project.per_task
    rows = _peek(worker, last_reopened, last_message)
    if len(rows) < size:
        last_message, rows = 0, _peek(worker, 0, 0)
    if not rows:
        return None
    rows = sorted(rows[:size])
    if not all(claim(pk) for pk, *_ in rows):
        raise _Beaten
    task = secrets.token_hex(16)
    insert_rows(
        "annotate_lease",
        ("message_id", "worker_id", "task", "state", "started", "deadline"),
        [(pk, worker.pk, task, "held", now, now + 60 * project.lease_minutes) for pk, *_ in rows],
    )
    fresh = [pk for pk, _, _, reopened in rows if not reopened]
    execute(
        "UPDATE corpus_worker SET last_reopened = %s, last_message = %s WHERE id = %s",
        int(now * 1e6) if fresh else max(row[3] for row in rows),
        max(fresh, default=last_message),
        worker.pk,
    )
    return Task(task, [(source_id, text) for _, source_id, text, _ in rows])


def _peek(worker: Worker, *places: int) -> list[tuple[int, str, str, int]]:
    project, pk = worker.project, worker.pk
    lanes = [(project.pk, place, pk, pk, project.per_task) for place in places]
    return fetch(_QUEUE, *lanes[0], *lanes[1])


def skip_task(worker: Worker, task: str) -> None:
    """Give the task's messages to others, and never to this worker again."""
    end_task(worker.pk, task, Lease.State.SKIPPED)


def expire_leases() -> None:
    overdue = Lease.objects.filter(state=Lease.State.HELD, deadline__lt=time.time())
    for worker_id, task in set(overdue.values_list("worker_id", "task")):
        end_task(worker_id, task, Lease.State.EXPIRED)


@transaction.atomic
def end_task(worker_id: int, task: str, state: Lease.State) -> None:
    lock_worker(worker_id)
    for (message_id,) in sorted(
        fetch(
            "UPDATE annotate_lease SET state = %s"
            " WHERE worker_id = %s AND task = %s AND state = 'held' RETURNING message_id",
            *(state.value, worker_id, task),
        )
    ):
        release(message_id, reopened=time.time_ns() // 1000)
