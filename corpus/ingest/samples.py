"""The sampling job: scan the shards, draw from what they kept, and store it."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import QuerySet

from corpus.base.errors import Refusal
from corpus.base.home import home
from corpus.base.processes import CORES
from corpus.ingest.drawing import draw
from corpus.ingest.history import Recorder, title
from corpus.ingest.imports import (
    held_ids,
    honour_deletions,
    keeping_questions,
    lead_back,
    refuse_review_without_experts,
)
from corpus.ingest.sampler import scanner
from corpus.ingest.sampler.accounts import in_words
from corpus.ingest.sampler.design import Design
from corpus.ingest.sampler.register import Register, registered
from corpus.ingest.storage import Storage, checked
from corpus.ingest.weights import weigh
from corpus.jobs.queue import JobRequest
from corpus.jobs.runner import RunningJob
from corpus.jobs.shards import run_shards
from corpus.models import Message, Project, Sample
from corpus.pipeline import pipeline
from corpus.readers.context import Columns
from corpus.readers.labels import Labels
from corpus.readers.post_kinds import duplicate_key
from corpus.readers.report import Report
from corpus.readers.shards import Shard, merge_reports, pipe_shard, plan_shards
from corpus.readers.streams import expand, is_pipe, shown_name
from corpus.store import uploads
from corpus.text.records import Record

SHARD_BYTES = 2 * 1024**3
MOST_SHARDS = 512
OWN_WEIGHT = "weight_in_file"


def sample_job(project: Project, paths: list[str], design: Design, columns: Columns) -> JobRequest:
    refuse_review_without_experts(project, columns)
    plain = msgspec.json.decode(msgspec.json.encode(design))
    arguments = {"paths": paths, "design": plain, "columns": columns}
    return JobRequest(draw_sample, title("Sample", paths), arguments, project)


def draw_sample(
    job: RunningJob, paths: list[str], design: dict[str, Any], columns: Columns
) -> dict[str, Any]:
    project, plan = job.row.project, msgspec.convert(design, Design)
    assert project is not None
    scratch = home("uploads", uploads.scratch_handle(job.row))
    if job.row.user:
        lead_back(job, "sample", "Back to the form")
    if not any(scratch.iterdir()):
        job.row.shards.all().delete()
    sizes = {path: 0 if is_pipe(path) else Path(path).stat().st_size for path, _ in expand(paths)}
    # The language of a text that states none. Where none is given, it is detected.
    language = plan.languages[0] if len(plan.languages) == 1 else project.language
    rater = pipeline().rater(project, job.progress) if plan.prefer else None
    # A trained model has learnt the posts that earlier tickets chose, so those are not fair to it.
    salt = f"{rater.model} " if rater and rater.trained_on else ""
    how = {"design": design, "columns": columns, "language": language, "salt": salt}
    results = _scan(job, paths, sum(sizes.values()), how, scratch)
    report = merge_reports([piece for result in results.values() for piece in result["reports"]])
    labels = Labels(columns, report)
    with keeping_questions(job, lambda: labels):
        labels.check()
    read = report.sifted + sum(result["read"] for result in results.values())
    if not (read or report.left_out or any(scanner.deleted(list(results)))):
        first = f" Refused {report.refusals[0]}" if report.refusals else ""
        raise Refusal(f"No messages were found in {', '.join(map(shown_name, paths[:3]))}.{first}")

    drawn = draw(plan, results, rater, language)
    summary = {"read": read, **drawn.summary}
    files = [{"name": Path(shown_name(path)).name, "bytes": size} for path, size in sizes.items()]
    recorded = {"version": 1, **design, "columns": columns, "files": files}
    earlier = project.imports.filter(job=job.row, undone_at=None).first()
    with transaction.atomic():
        sample = earlier and earlier.sample
        sample = sample or Sample.objects.create(project=project, design=recorded, report=summary)
        recorder = Recorder(job, paths, sample=sample)
    report.file, report.line = "the sample", 0
    records = [each.record for each in drawn.picks]
    _account_for_extras(records, columns, report)
    storage = Storage(
        project, report, recorder.record, for_review=columns.get("read_as") == "review"
    )
    stored = recorder.total(
        storage.add(
            checked(records, report),
            recorder.checkpoint,
            lambda so_far: job.progress(so_far.added + so_far.present, len(records), "Storing"),
        )
    )
    # Only now, so that a sample which stops midway leaves no weights that do not add up.
    in_pool = partial(_in_pool, scanner.Tickets(plan, salt), drawn.registers)
    summary["replaced"] = weigh(sample, drawn.picks, drawn.pool, drawn.scheme, in_pool)
    summary["account"] = list(in_words(summary))
    sample.report = {**summary, "added": stored["added"], "present": stored["present"]}
    sample.save(update_fields=["report"])
    withdrawn = honour_deletions(project, _deleted_in(project, list(results)))
    shutil.rmtree(scratch, ignore_errors=True)
    return {
        **summary,
        **stored,
        **report.problems(),
        "import": recorder.record.pk,
        "sample": sample.pk,
        "design": recorded,
        "labels": labels.table(),
        "withdrawn": withdrawn,
    }


def _account_for_extras(records: Sequence[Record], columns: Columns, report: Report) -> None:
    """Say what becomes of the weights and the labels that the pool's own files held."""
    if weighted := [record for record in records if record.weight is not None]:
        for record in weighted:
            record.meta, record.weight = {**(record.meta or {}), OWN_WEIGHT: record.weight}, None
        # In place of the reader's remark, which is meant for an import.
        report.notes.pop("Sampling weights", None)
        detail = f'those in the files became your field "{OWN_WEIGHT}", and the sample has its own'
        report.remark("Sampling weights", detail)
    labelled = any(each.answers or each.mentions is not None for each in records)
    if labelled and not columns.get("read_as"):
        report.remark(
            "Labels that came with the files",
            "they played no part in the draw, and are taken as an import takes them. To have the"
            " messages tagged anew, undo the sample and draw it with --as text",
        )


def _in_pool(
    tickets: scanner.Tickets, registers: Sequence[Register], messages: QuerySet[Message]
) -> list[int]:
    held = {
        key: tickets.issue(source_id, duplicate_key(text))[1]
        for key, source_id, text in messages.values_list("pk", "source_id", "text").iterator()
    }
    found = registered(registers, held.values())
    return [key for key, ticket in held.items() if ticket in found]


def _scan(
    job: RunningJob, paths: list[str], size: int, how: dict[str, Any], scratch: Path
) -> dict[str, Any]:
    """Each shard's counts, by the file that holds its candidates."""
    pipes = [path for path in paths if not Path(path).is_dir() and is_pipe(path)]
    if pipes and job.row.attempt > 1:
        raise Refusal("This sample was being read from a pipe. Run the command again.")
    count = min(CORES * (1 + size // (CORES * SHARD_BYTES)), MOST_SHARDS)
    files = [path for path in paths if path not in pipes]
    shards = plan_shards(files, count, columns=how["columns"], share_packed=min(CORES, 4))

    def arguments(number: int, shard: Shard) -> dict[str, Any]:
        return {"shard": shard, **how, "output": str(scratch / str(number))}

    calls = [arguments(*each) for each in enumerate([*shards, *map(pipe_shard, pipes)])]
    # A small input is read before another process could start.
    shared = calls[: len(shards)] if len(shards) > 1 else []
    results = run_shards(job, scanner.scan, shared, "Reading") if shared else []
    for call in calls[len(shared) :]:
        results.append(scanner.scan(**call, progress=lambda: job.progress(0, None, "Reading")))
    return {call["output"]: result for call, result in zip(calls, results, strict=True)}


def _deleted_in(project: Project, outputs: list[str]) -> set[str]:
    if not any(scanner.deleted(outputs)):
        return set()
    return set(held_ids(project)).intersection(scanner.deleted(outputs))
