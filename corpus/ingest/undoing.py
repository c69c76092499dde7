"""Undoing an import or sample: what it added is removed, and nothing else."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from corpus.base.chunks import chunks
from corpus.base.errors import Refusal
from corpus.database import give_way
from corpus.ingest import weights
from corpus.jobs.queue import JobRequest, requeue_stale
from corpus.jobs.runner import RunningJob
from corpus.models import (
    ACCEPTED,
    Answer,
    Import,
    Job,
    Mention,
    Message,
    Miss,
    Revision,
    Sample,
    Status,
    Weighting,
)
from corpus.pipeline import pipeline
from corpus.store import status_machine
from corpus.store.withdrawal import hold, unpack_keys
from corpus.text.records import anonymous_id

CHUNK = 500


class WorkedOn(Refusal):
    status = 409


@dataclass(frozen=True, slots=True)
class Consequences:
    messages: int
    # Those of them that someone has worked on, or is working on.
    worked_on: int
    # Answers that it added to messages which stay.
    answers: int


def consequences(record: Import) -> Consequences:
    """Raises a Refusal if the import cannot be undone now."""
    project = record.project
    if record.undone_at:
        raise Refusal(f"“{record.title}” has been undone already.")
    requeue_stale()
    if Job.objects.filter(pk=record.job_id or 0, state__in=Job.ACTIVE).exists():
        raise Refusal(f"“{record.title}” is still running. Cancel it on the Jobs page first.")
    staying = weights.drawn_by_others(project, record.sample_id)
    keys = set(_added(record).values_list("pk", flat=True)) - staying.keys()
    _refuse_released(record, keys)
    # Whatever happens to a message raises its version.
    touched = _added(record).filter(Q(version__gt=0) | Q(claimed__gt=0))
    worked_on = sum(len(_worked_on(record, ids) & keys) for ids in _pages(touched))
    if worked_on and pipeline().has_unsettled_work(project):
        raise Refusal(
            "People have worked on these messages, and a batch is still live or has unpaid work."
            " Stop it and settle it first."
        )
    return Consequences(len(keys), worked_on, _merged_answers(record).count())


def undo_job(record: Import, confirmed: bool) -> JobRequest:
    """Raises WorkedOn unless it is `confirmed` that people's work may go."""
    if (count := consequences(record).worked_on) and not confirmed:
        raise WorkedOn(
            f"People have worked on {count:,} of the messages that “{record.title}” added."
            " Undoing it deletes their work for good."
        )
    arguments = {"import_id": record.pk, "confirmed": confirmed}
    key = f"undo:{record.pk}"
    return JobRequest(undo_import, f"Undo “{record.title}”", arguments, record.project, key)


def undo_import(job: RunningJob, import_id: int, confirmed: bool) -> dict[str, Any]:
    record = Import.objects.get(pk=import_id)
    shared = _hand_over(record)
    project, total = record.project, _added(record).count()
    removed = answers = reopened = 0
    released = _released(record)
    for ids in _pages(_added(record)):
        with transaction.atomic():
            hold(project)
            # A withdrawal may have come between, and a withdrawn id must stay.
            doomed = _added(record).filter(pk__in=ids).order_by("pk").select_for_update()
            source_ids = dict(doomed.values_list("pk", "source_id"))
            if not confirmed and _worked_on(record, ids):
                raise WorkedOn(
                    f"Someone has just begun to work on these messages, so only {removed:,} were"
                    " removed. Undo the import again to remove the rest."
                )
            if project.releases.exclude(pk__in=released).exists():
                _refuse_released(record, set(ids))
            weights.unweigh(project, record.sample_id)
            names = [*source_ids.values(), *map(anonymous_id, source_ids.values())]
            Miss.objects.filter(evaluation__project=project, source_id__in=set(names)).delete()
            Message.objects.filter(pk__in=list(source_ids)).only("pk").delete()
        removed += len(source_ids)
        job.progress(removed, total, "Removing")
        give_way()

    others = project.messages.exclude(added_by=record).exclude(status=Status.WITHDRAWN)
    given = Q(answers__added_by=record) | Q(revisions__added_by=record)
    merged = record.counts.get("answers_merged") or record.counts.get("gold_merged")
    # Messages that were handed over, now or by an earlier try, have its labels too.
    merged = merged or Weighting.objects.filter(sample__project=project).exists()
    for ids in _pages(others.filter(given).distinct()) if merged else ():
        with transaction.atomic():
            statuses = {pk: status_machine.lock(pk) for pk in ids}
            answers += record.answers.filter(message__in=ids).delete()[1].get("corpus.Answer", 0)
            reopened += _take_back_gold(record, statuses)
            pipeline().recount(project, ids)
        job.progress(removed, total, "Taking back answers")
        give_way()

    with transaction.atomic():
        hold(project)
        weights.unweigh(project, record.sample_id)
        project.workers.filter(provider="import", blocked=False, answers=None).delete()
        Import.objects.filter(pk=record.pk).update(undone_at=timezone.now())
        Sample.objects.filter(pk=record.sample_id or 0).delete()
    kept = project.messages.filter(added_by=record).count()
    counts = {"removed": removed, "answers": answers, "reopened": reopened}
    return {**counts, "withdrawn": kept, "shared": shared}


@transaction.atomic
def _hand_over(record: Import) -> int:
    """Give another sample the messages that it drew too, or its weights would not add up."""
    project = record.project
    hold(project)
    if not (drawn := weights.drawn_by_others(project, record.sample_id)):
        return 0
    heirs = defaultdict(list)
    for key in _added(record).order_by("pk").values_list("pk", flat=True):
        if key in drawn:
            heirs[drawn[key]].append(key)
    for sample_id, keys in heirs.items():
        heir = project.imports.get(sample=sample_id)
        for ids in chunks(keys, CHUNK):
            Message.objects.filter(pk__in=ids).update(added_by=heir, sample=sample_id)
            gold = Revision.objects.filter(message__in=ids, policy="imported", added_by=None)
            gold.update(added_by=record)
    return sum(map(len, heirs.values()))


def _added(record: Import) -> QuerySet[Message]:
    """A withdrawn message stays, as the id that keeps its text from coming back."""
    return record.project.messages.filter(added_by=record).exclude(status=Status.WITHDRAWN)


def _merged_answers(record: Import) -> QuerySet[Answer]:
    if not record.counts.get("answers_merged"):
        return Answer.objects.none()
    return record.answers.exclude(message__added_by=record)


def _pages(messages: QuerySet[Message]) -> Iterator[list[int]]:
    keys, last = messages.order_by("pk").values_list("pk", flat=True), 0
    while ids := list(keys.filter(pk__gt=last)[:CHUNK]):
        last = ids[-1]
        yield ids


def _worked_on(record: Import, ids: Sequence[int]) -> set[int]:
    """Answers and gold that a later import brought count too, since they would go as well."""
    answered = Answer.objects.filter(message__in=ids).exclude(added_by=record)
    revised = Revision.objects.filter(message__in=ids).filter(
        Q(user__isnull=False)
        | (Q(added_by__isnull=False, added_by__undone_at=None) & ~Q(added_by=record))
    )
    return {
        *answered.values_list("message", flat=True),
        *revised.values_list("message", flat=True),
        *Message.objects.filter(pk__in=ids, claimed__gt=0).values_list("pk", flat=True),
        *pipeline().with_expert_work(ids),
    }


def _released(record: Import) -> list[int]:
    """The releases that are known to hold none of its messages."""
    known = list(record.project.releases.values_list("pk", flat=True))
    _refuse_released(record, set(_added(record).values_list("pk", flat=True)))
    return known


def _refuse_released(record: Import, keys: set[int]) -> None:
    """A withdrawal finds a release's texts through its messages, so those must stay."""
    for release in record.project.releases.order_by("pk"):
        if not keys.isdisjoint(unpack_keys(release.held)):
            raise Refusal(
                f"Release {release.version} holds messages that “{record.title}” added."
                " Delete the release first."
            )


def _take_back_gold(record: Import, statuses: dict[int, str]) -> int:
    """Reopen the messages that it made gold, unless someone has worked on them since."""
    revisions = Revision.objects.filter(message__in=list(statuses))
    newest = revisions.values("message").annotate(newest=Max("pk")).values_list("newest", flat=True)
    own = set(
        revisions.filter(pk__in=list(newest), added_by=record).values_list("message", flat=True)
    )
    reopening = [
        pk
        for pk in sorted(own - pipeline().with_expert_work(list(own)))
        if statuses[pk] in ACCEPTED
    ]
    Mention.objects.filter(message__in=reopening).delete()
    for pk in reopening:
        status_machine.move([pk], statuses[pk], Status.TAGGING, "its import was undone")
    return len(reopening)
