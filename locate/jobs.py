"""Training, predicting and evaluating as jobs. NumPy loads only once one runs.

A job's `model` is the primary key of a project's Locator, or a folder named on the command line.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from zlib import crc32

import msgspec
from django.urls import reverse

from corpus.base.console import open_output
from corpus.base.errors import Refusal
from corpus.base.home import home
from corpus.base.processes import CORES
from corpus.jobs.runner import RunningJob
from corpus.jobs.shards import run_shards
from corpus.models import Job, Project, Status
from corpus.readers.post_kinds import duplicate_key
from corpus.readers.reader import listed_files, read
from corpus.readers.report import Report
from corpus.readers.shards import plan_shards
from corpus.store.messages import EVERY, pages, records
from corpus.text.records import Record
from locate.models import Locator
from locate.options import GuessOptions
from locate.store.folder import Settings

# Less than this is counted in about the time that more processes would cost to start.
SHARD_BYTES = 64 * 1024**2
# One in this many of a project's messages is kept out of training, for evaluation.
KEPT_BACK = 5
ESTIMATES = "estimates.npy"
STANDING = [status for status in EVERY if status != Status.WITHDRAWN]

# Locating needs no place names marked, so it asks no questions about them.
LABELS = ("mentions", "answers")


def locator_of(model: int) -> Locator:
    if found := Locator.objects.filter(pk=model).first():
        return found
    raise Refusal("That model has been deleted.")


def folder_of(model: int | str) -> Path:
    return Path(model) if isinstance(model, str) else locator_of(model).folder


def train_model(
    job: RunningJob,
    model: int | str,
    paths: list[str],
    columns: dict[str, str] | None = None,
    update: bool = False,
    settings: dict[str, Any] | None = None,
    shards: int | None = None,
    gazetteer: bool = True,
) -> dict[str, Any]:
    """Without paths, learn from the complete messages of the job's project."""
    from locate.training.trainer import Runner, train

    with work_folder(job) as work, _without_forgotten(model) as barred:
        paths = paths or [_write_corpus(job, work / "corpus.jsonl")]
        size = sum(Path(path).stat().st_size for path, _ in listed_files(paths))
        count = shards or max(CORES, size // SHARD_BYTES)
        smallest = None if shards else SHARD_BYTES
        report = train(
            plan_shards(paths, count, columns=columns, share_packed=CORES, smallest_bytes=smallest),
            folder_of(model),
            work,
            columns=columns,
            update=update,
            given=Settings(**settings or {}),
            gazetteer=gazetteer,
            barred=barred,
            runner=Runner(partial(run_shards, job), job.progress),
        )
    if isinstance(model, int):
        if report["learned"]:
            shutil.rmtree(locator_of(model).results, ignore_errors=True)
        report["page"] = locator_of(model).get_absolute_url()
    return report


@contextmanager
def _without_forgotten(model: int | str) -> Iterator[list[str]]:
    """The authors whom a project has forgotten so far. Those forgotten meanwhile go afterwards."""
    from locate.store import erasure

    if isinstance(model, str):
        yield []
        return
    locator = locator_of(model)
    erasure.prepare_key(locator.folder)
    try:
        yield list(locator.project.forgotten_authors.values_list("digest", flat=True))
    finally:
        erasure.erase_pending(locator.folder)


@contextmanager
def work_folder(job: RunningJob) -> Iterator[Path]:
    """It holds raw texts and points, so it goes as soon as no other process may carry on in it."""
    work = home("cache", "locate-work", str(job.row.pk))
    try:
        yield work
    finally:
        row = Job.objects.filter(pk=job.row.pk, state__in=Job.ACTIVE)
        if not row.exclude(attempt=job.row.attempt, state=Job.State.RUNNING).exists():
            job.row.shards.all().delete()
            shutil.rmtree(work, ignore_errors=True)


def _write_corpus(job: RunningJob, path: Path) -> str:
    """Each message at its geotag or else at the first town, or other place, that it names."""
    assert job.row.project
    if path.exists():
        return str(path)
    written = 0
    with open_output(str(path)) as stream:
        for number, record in enumerate(records(job.row.project)):
            job.progress(number, None, "Reading the corpus")
            named = [mention for mention in record.mentions or () if mention.lat is not None]
            towns = [mention for mention in named if mention.feature_class != "A"]
            at = record if record.lat is not None else next(iter(towns + named), None)
            # Near-duplicates fall on the same side, so that none gives another away.
            if at and crc32(duplicate_key(record.text).encode()) % KEPT_BACK:
                fields = {"text": record.text, "author": record.author, "id": record.id}
                kept = Record(**fields, created_at=record.created_at, lat=at.lat, lon=at.lon)  # type: ignore[arg-type]
                written += stream.write(msgspec.json.encode(kept) + b"\n")
        if not written:
            raise Refusal("The project has too few complete messages with a geotag or a place.")
    return str(path)


def predict_files(
    job: RunningJob,
    model: int | str | None,
    paths: list[str],
    asking: dict[str, Any],
    columns: dict[str, str] | None = None,
    output: str | None = None,
    ending: str = "jsonl",
) -> dict[str, Any]:
    """Without an output, which only a command may name, the result waits to be downloaded."""
    from locate.results import write_estimates
    from locate.store.model import open_model

    report: dict[str, Any] = {}
    if output is None:
        assert job.row.project
        folder = results_folder(job.row)
        folder.mkdir(mode=0o700, exist_ok=True)
        output = str(folder / f"{job.row.pk}.{ending}")
        route = {"slug": job.row.project.slug, "job": job.row.pk} | ({"pk": model} if model else {})
        report["download"] = reverse("api_locate_prediction", kwargs=route)
    problems, opened = Report(), open_model(folder_of(model)) if model else None
    messages = read(paths, columns=columns, report=problems, ignore=("lat", "lon", *LABELS))
    options = GuessOptions(**asking)
    with open_output(output) as stream:
        report |= write_estimates(opened, messages, options, stream, ending, job.progress)
    if model and opened:
        _discard_if_outdated(model, opened.version, Path(output))
    return report | {"refused": problems.refused, "problems": problems.summary()}


def results_folder(job: Job) -> Path:
    locator = Locator.objects.filter(pk=job.arguments.get("model")).first()
    return locator.results if locator else home("cache", "locate-results") / "without-model"


def result_of(job: Job) -> Path | None:
    """A finished prediction's file, unless it has expired or its model has changed."""
    if isinstance(job.arguments.get("model"), str):
        return None
    return next(results_folder(job).glob(f"{job.pk}.*"), None)


def locate_project(job: RunningJob, model: int) -> dict[str, Any]:
    """Estimate every message of the project, so that they can be retrieved by area."""
    import numpy as np

    from locate.explorer import estimate_rows
    from locate.store.model import open_model

    locator = locator_of(model)
    opened, total = open_model(locator.folder), locator.project.messages.count()
    numbered = (
        Record(id=str(pk), text=record.text, author=record.author, created_at=record.created_at)
        for page in pages(locator.project, statuses=STANDING)
        for pk, record in page.items()
    )
    rows = estimate_rows(opened, numbered, lambda done: job.progress(done, total))
    locator.results.mkdir(mode=0o700, exist_ok=True)
    with open_output(str(locator.results / ESTIMATES)) as stream:
        np.save(stream, rows)
    _discard_if_outdated(model, opened.version, locator.results / ESTIMATES)
    return {"placed": len(rows), "url": f"{locator.get_absolute_url()}explore/#area"}


def _discard_if_outdated(model: int | str, version: object, output: Path) -> None:
    """An author who was forgotten while the job ran must not live on in its result."""
    from locate.store.model import open_model

    if isinstance(model, int) and open_model(folder_of(model)).version != version:
        output.unlink(missing_ok=True)
        raise Refusal("The model changed while this ran. Try again.")


def evaluate_model(
    job: RunningJob,
    model: int | str,
    paths: list[str],
    areas: list[str],
    radius_km: int = 161,
    columns: dict[str, str] | None = None,
) -> dict[str, Any]:
    """Without paths, score on the complete messages of the job's project."""
    from locate.evaluation.areas import parse_area
    from locate.evaluation.evaluator import evaluate
    from locate.store.model import open_model

    project: Project | None = job.row.project
    problems = Report()
    if paths:
        messages: Iterator[Record] = read(
            paths, columns=columns, report=problems, strict=True, ignore=LABELS
        )
    else:
        assert project
        messages = records(project)
    opened, parsed = open_model(folder_of(model)), list(map(parse_area, areas))
    report = evaluate(opened, messages, parsed, radius_km, job.progress)
    source = ", ".join(Path(path).name for path in paths) or "the project's complete messages"
    about = {"source": source, "model": msgspec.to_builtins(opened.manifest)}
    return report | about | {"problems": problems.summary()}
