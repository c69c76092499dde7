"""A worker's answers to a task."""

import time
from collections.abc import Mapping, Sequence

from django.db import transaction

from annotate.tagging.answers import Delivery, deliver
from annotate.tagging.leasing import lock_worker
from corpus.database import execute, fetch
from corpus.errors import Refusal
from corpus.models import Status, Worker
from corpus.records import Span
from corpus.tokens import check_spans


@transaction.atomic
def submit_task(worker: Worker, task: str, answers: Mapping[str, Sequence[Span]]) -> None:
    """Store all the answers or none. A repeat changes nothing; late work is kept."""
    lock_worker(worker.pk)
    leases = fetch(
        "SELECT m.id, m.source_id, m.text, m.status, l.state, l.started FROM annotate_lease l"
        " JOIN corpus_message m ON m.id = l.message_id WHERE l.worker_id = %s AND l.task = %s",
        *(worker.pk, task),
    )
    if not leases:
        raise Refusal("You were given no such task. Ask for the next one.")
    if strays := answers.keys() - {source_id for _, source_id, *_ in leases}:
        raise Refusal(f"Message {min(strays)[:100]} is not part of this task.")
    deliveries = []
    for pk, source_id, text, status, state, started in leases:
        if status == Status.WITHDRAWN:
            continue
        if source_id not in answers:
            raise Refusal(f"Message {source_id} has no answer. Send [] for no place names.")
        spans = check_spans(text, answers[source_id])
        if state in ("held", "expired"):
            seconds = (time.time() - started) / len(leases)
            deliveries.append(Delivery(pk, worker.pk, spans, state == "held", seconds))
    if deliveries:
        sql = "UPDATE annotate_lease SET state = 'answered' WHERE worker_id = %s AND task = %s"
        execute(sql, worker.pk, task)
        sql = "UPDATE corpus_worker SET answered = answered + %s WHERE id = %s"
        execute(sql, len(deliveries), worker.pk)
        deliver(worker.project, deliveries)
