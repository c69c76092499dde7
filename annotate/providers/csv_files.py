"""A template and an input file out, a results file back: Turkle, and Mechanical Turk's old site."""

import csv
import io
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

import msgspec
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from annotate.models import Batch
from annotate.providers import questions
from annotate.providers.base import Provider, check_hit_terms
from annotate.providers.chunks import chunks
from annotate.providers.results import Result, Tally, close_hits, store_results
from annotate.providers.results_files import read_results
from annotate.providers.running import advance
from corpus import uploads
from corpus.errors import Refusal
from corpus.home import lock
from corpus.jobs import queue
from corpus.jobs.running import Progress, Running
from corpus.models import Job, Project

FILES = ("template.html", "input.csv")
_ANSWERS_A_TRANSACTION = 1000
_ROWS_SORTED_AT_ONCE = 50_000


class CsvFiles(Provider):
    polled = False

    def defaults(self, terms: dict[str, Any]) -> dict[str, Any]:
        return {"per_assignment": self.batch.project.per_task, "reward_cents": 0, "minutes": 10}

    def check_terms(self) -> None:
        check_hit_terms(self.batch)

    def stop(self, progress: Progress) -> None:
        close_hits(self.batch, list(self.batch.hits.values_list("pk", flat=True)))

    def collect(self, progress: Progress) -> bool:
        return not self.batch.hits.filter(owed__gt=0).exists()


def places_a_hit(batch: Batch) -> int:
    return batch.hits.values_list("places", flat=True).first() or 0


def write_file(batch: Batch, name: str) -> bytes:
    if batch.provider != Batch.Provider.CSV or name not in FILES:
        raise Refusal(f"Only a batch for Turkle has files: {' and '.join(FILES)}.")
    if batch.published_at is None:
        raise Refusal(f"{batch} is a draft. Publish it to get its files.")
    if name == "template.html":
        return questions.template(batch.project).encode()
    table = io.StringIO()
    hits = questions.encode_hits(batch, list(batch.hits.order_by("pk")))
    csv.writer(table).writerows([("hit", "messages"), *((hit.key, shown) for hit, shown in hits)])
    return table.getvalue().encode()


def start_loading(project: Project, upload: UploadedFile, user: User) -> Job:
    arguments = {"paths": [str(uploads.store(upload))]}
    return queue.start(load_results, "Load results", arguments, project=project, user=user)


def load_results(job: Running, paths: list[str]) -> dict[str, Any]:
    """Store the assignments of results files, whichever of the project's batches they are from."""
    project, tally, touched = job.row.project, Tally(), set()
    assert project
    for batch, results in _by_batch(project, paths, tally):
        with lock(f"batch-{batch.pk}"):
            store_results(batch, results, tally)
        touched.add(batch.pk)
        # Should this process die, a background worker still closes the batch.
        Batch.objects.filter(pk=batch.pk).update(due_at=timezone.now())
        job.progress(tally.assignments, None, f"{tally.answers:,} answers stored")
        # Lets in the workers who are waiting to submit.
        time.sleep(0.005)
    for pk in touched:
        advance(job, pk)
    if not (tally.assignments or tally.known or tally.rejected):
        reasons = tally.report.summary(3) or ["It is empty, or has only its header."]
        raise Refusal("\n".join(["The file holds no assignment that could be used.", *reasons]))
    counts = {name: value for name, value in asdict(tally).items() if name != "report"}
    refusals = msgspec.to_builtins(
        sorted(tally.report.refusals, key=lambda each: (each.file, each.line))
    )
    return counts | {"refused": tally.report.refused, "refusals": refusals}


def _by_batch(
    project: Project, paths: list[str], tally: Tally
) -> Iterator[tuple[Batch, Sequence[Result]]]:
    published = project.batches.filter(provider=Batch.Provider.CSV).exclude(published_at=None)
    batches = {batch.key: batch for batch in published}
    rows = read_results(paths, tally.report)
    while window := list(islice(rows, _ROWS_SORTED_AT_ONCE)):
        # With a HIT's assignments side by side, each message is locked and reviewed just once.
        window.sort(key=lambda row: (row[0], row[1].hit_id))
        for key, group in groupby(window, itemgetter(0)):
            results = [result for _, result in group]
            if batch := batches.get(key):
                size = _ANSWERS_A_TRANSACTION // batch.per_assignment
                yield from ((batch, part) for part in chunks(results, size))
            else:
                for each in results:
                    tally.report.refuse(f"Input.hit names no batch of {project.slug}.", each.at)
