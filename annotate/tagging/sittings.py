"""A sitting: the set number of messages that a participant answers for one completion code."""

import time
from collections.abc import Sequence

from django.db import transaction
from django.db.models import F

from annotate.models import Assignment, Batch, Lease
from annotate.tagging.holding import end_task, lock_worker
from corpus.models import Project, Worker

Work, Pay = Assignment.Work, Assignment.Pay


def load(sitting_id: int) -> Assignment:
    return Assignment.objects.select_related("batch").get(pk=sitting_id)


def current(worker: Worker) -> Assignment | None:
    """The sitting that the worker's token opens."""
    own = Assignment.objects.filter(worker_id=worker.pk).select_related("batch", "worker")
    return own.filter(token_digest=F("worker__token_digest")).first()


def messages_left(sitting: Assignment) -> int:
    return sitting.batch.per_assignment - sitting.answered if sitting.work == Work.WORKING else 0


def has_work(project: Project, worker: Worker | None = None) -> bool:
    """Whether any message wants an answer, from this worker if one is given."""
    wanting = project.messages.filter(wanted__gt=0)
    return (wanting.exclude(answers__worker=worker) if worker else wanting).exists()


def credit(sitting: Assignment, message_ids: Sequence[int], answered: int) -> None:
    """Count a task towards the sitting. The caller holds the worker's lock."""
    sitting.message_ids += message_ids
    sitting.answered += answered
    sitting.save(update_fields=["message_ids", "answered"])
    if messages_left(sitting) <= 0:
        end(sitting, Work.DONE)


def run_dry(sitting: Assignment) -> None:
    """End a sitting early for want of messages, which is no fault of one who did not skip them."""
    leases = Lease.objects.filter(worker_id=sitting.worker_id, started__gte=sitting.started)
    skipped = leases.filter(state=Lease.State.SKIPPED).count()
    end(sitting, Work.DONE if skipped <= sitting.answered else Work.INCOMPLETE)


def end(sitting: Assignment, work: Assignment.Work) -> None:
    """End a sitting that is under way, and free the messages that it holds."""
    if sitting.work != Work.WORKING:
        return
    changes: dict[str, object] = {"work": work}
    if work != Work.ABANDONED:
        changes["seconds"] = sitting.started and time.time() - sitting.started
        # Prolific says for itself when a participant has handed in.
        if sitting.batch.provider == Batch.Provider.LINK:
            changes["pay"] = Pay.DUE
    with transaction.atomic():
        is_current = lock_worker(sitting.worker_id).sitting_id == sitting.pk
        ended = Assignment.objects.filter(pk=sitting.pk, work=Work.WORKING).update(**changes)
        if ended and is_current:
            end_task(sitting.worker_id, None, Lease.State.EXPIRED)
    sitting.work = work
