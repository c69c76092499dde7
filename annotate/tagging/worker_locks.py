"""Taking turns on one worker, and taking back the tasks that they hold."""

import time
from typing import NamedTuple

from django.db import transaction

from annotate.models import Lease
from annotate.tagging.answers import release
from corpus.database import execute, fetch

# One statement, because every request of the worker's loop makes it.
_LOCK = """
    UPDATE corpus_worker SET answered = answered WHERE id = %s
    RETURNING last_front_reopened, last_front, last_reopened, last_message, answered, blocked,
    (SELECT m.front FROM corpus_message m
     WHERE m.project_id = corpus_worker.project_id AND m.front < 0 AND m.wanted > 0
     ORDER BY m.reopened, m.front LIMIT 1) IS NOT NULL,
    EXISTS (SELECT 1 FROM annotate_pause p WHERE p.worker_id = corpus_worker.id AND p.active),
    EXISTS (SELECT 1 FROM annotate_check c WHERE c.project_id = corpus_worker.project_id),
    EXISTS (SELECT 1 FROM annotate_crowdsettings s
            WHERE s.project_id = corpus_worker.project_id AND s.consent <> '' AND NOT EXISTS (
                SELECT 1 FROM annotate_consent c
                WHERE c.worker_id = corpus_worker.id AND c.text = s.consent)),
    (SELECT a.id FROM annotate_assignment a
     WHERE a.worker_id = corpus_worker.id AND a.token_digest = corpus_worker.token_digest)"""


class Standing(NamedTuple):
    # How far the worker has come in each lane of the queue.
    last_front_reopened: int
    last_front: int
    last_reopened: int
    last_message: int
    answered: int
    blocked: bool
    # Whether any message at the front wants an answer.
    has_front: bool
    paused: bool
    has_checks: bool
    owes_consent: bool
    # None for an invited worker, who may go on for as long as there are messages.
    assignment_id: int | None

    @property
    def places(self) -> tuple[int, ...]:
        return self[:4]


def lock_worker(worker_id: int) -> Standing:
    """Make one worker's requests take turns, until the transaction ends."""
    return Standing(*fetch(_LOCK, [worker_id])[0])


@transaction.atomic
def end_task(worker_id: int, task: str | None, state: Lease.State) -> None:
    """Give back the messages of a task, or of whichever task the worker holds."""
    lock_worker(worker_id)
    held = "SET state = %s WHERE worker_id = %s AND task = COALESCE(%s, task) AND state = 'held'"
    which = (state.value, worker_id, task)
    execute(f"UPDATE annotate_checkanswer {held}", which)
    for (message_id,) in sorted(fetch(f"UPDATE annotate_lease {held} RETURNING message_id", which)):
        release(message_id, reopened=time.time_ns() // 1000)
