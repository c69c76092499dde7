"""Scoring a geoparser for a project, and keeping the result with its errors."""

import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from django.db import transaction

from corpus.errors import Refusal
from corpus.jobs.running import Running
from corpus.models import Project, Release, Status
from corpus.models.releases import Evaluation, Miss
from corpus.records import MentionRecord, Record
from corpus.releases import gold as golds
from corpus.releases.redaction import anonymous_id
from corpus.releases.withdrawing import hold
from corpus.scoring.leaderboard import HEADLINE
from corpus.sources import Report, read

if TYPE_CHECKING:
    from corpus.scoring.judging import Verdict
    from corpus.scoring.matching import Pair

BUILT_IN = {"untrained": "Built-in, untrained", "trained": "Built-in, trained"}
MOST_MISSES = 5000
CONTEXT = 280


def plan(
    project: Project,
    release: Release | None,
    *,
    name: str = "",
    split: str = "test",
    lenient: bool = False,
    predicted: Path | None = None,
    built_in: str = "",
    gold: Path | None = None,
) -> dict[str, Any]:
    """Check what was asked for, and return what `queue.start` and `run_now` need to score it."""
    if bool(predicted) == bool(built_in):
        raise Refusal("Give either a file of predictions or the built-in geoparser to score.")
    if gold and release:
        raise Refusal("Score against either a release or a gold file.")
    if built_in == "trained" and not (release and split in ("dev", "test")):
        raise Refusal("A trained geoparser is scored on a release's dev or test split.")
    name = name or (predicted.name if predicted else BUILT_IN[built_in])
    arguments = {"name": name[:100], "split": split, "lenient": lenient, "built_in": built_in}
    arguments |= {"predicted": str(predicted or ""), "gold": str(gold or "")}
    return {
        "function": evaluate,
        "title": f"Score {arguments['name']}",
        "arguments": {**arguments, "version": release.version if release else ""},
        "project": project,
    }


def evaluate(
    job: Running,
    name: str,
    version: str,
    split: str,
    lenient: bool,
    predicted: str,
    built_in: str,
    gold: str,
) -> dict[str, Any]:
    from corpus.releases.building import find_release
    from corpus.scoring.scoring import score
    from corpus.scoring.uncertainty import pack_counts

    project = job.row.project
    assert project is not None
    release = find_release(project, version) if version else None
    problems = Report()

    def messages(part: str, report: Report) -> Iterable[Record]:
        return (
            golds.labelled(gold, part, report=report)
            if gold
            else golds.stored(project, release, part)
        )

    if built_in:
        from corpus.geoparser.model import UNTRAINED
        from corpus.geoparser.parsing import parse
        from corpus.geoparser.training import train

        model = (
            train(messages("train", problems), job.progress) if built_in == "trained" else UNTRAINED
        )
        answers: Iterable[Record] = parse(messages(split, Report()), model, job.progress)
    else:
        answers = read(predicted, report=problems)

    misses = _Misses()
    scored = score(
        messages(split, problems), answers, lenient=lenient, on_error=misses, progress=job.progress
    )
    unreadable = [f"{Path(p.file).name}, line {p.line}: {p.reason}" for p in problems.refusals]
    Evaluation.objects.filter(job_key=job.row.key).delete()
    evaluation = Evaluation.objects.create(
        project=project,
        release=release,
        split=split if release else "",
        gold=f"release {version}, {split}" if release else Path(gold).name or "the project",
        name=name,
        lenient=lenient,
        job_key=job.row.key,
        report={**scored.report, "unreadable": problems.refused, "unreadable_lines": unreadable},
        headline={name: scored.report[name] for name in HEADLINE},
        counts=pack_counts(scored.counts),
        user=job.row.user,
    )
    misses.store(evaluation)
    Evaluation.objects.filter(pk=evaluation.pk).update(ready=True)
    return {"evaluation": evaluation.pk, "url": evaluation.get_absolute_url()}


class _Misses:
    """The first errors of each kind, with the text around them."""

    def __init__(self) -> None:
        self.rows: list[Miss] = []
        self._kept: Counter[str] = Counter()

    def __call__(self, record: Record, pair: "Pair", verdict: "Verdict") -> None:
        if self._kept[verdict.kind] == MOST_MISSES:
            return
        self._kept[verdict.kind] += 1
        mentions = [each for each in (pair.gold, pair.predicted) if each]
        start = min(max(min(each.start for each in mentions) - CONTEXT, 0), len(record.text))
        end = max(start, min(max(each.end for each in mentions) + CONTEXT, start + 4 * CONTEXT))
        self.rows.append(
            Miss(
                source_id=record.id,
                kind=verdict.kind,
                excerpt=record.text[start:end],
                offset=start,
                gold=_shown(pair.gold),
                predicted=_shown(pair.predicted),
                error_km=verdict.error_km,
            )
        )

    def store(self, evaluation: Evaluation) -> None:
        project = evaluation.project
        withdrawn = project.messages.filter(status=Status.WITHDRAWN)
        for at in range(0, len(self.rows), 300):
            with transaction.atomic():
                hold(project)
                gone = set(withdrawn.values_list("source_id", flat=True))
                gone |= set(map(anonymous_id, gone))
                rows = [row for row in self.rows[at : at + 300] if row.source_id not in gone]
                for row in rows:
                    row.evaluation = evaluation
                Miss.objects.bulk_create(rows)
            time.sleep(0.02)


def _shown(mention: MentionRecord | None) -> dict[str, Any] | None:
    if mention is None:
        return None
    fields = msgspec.structs.asdict(mention)
    shown = {name: fields[name] for name in ("start", "end", "geonames_id", "lat", "lon")}
    return {**shown, "name": (mention.name or "")[:200].replace("\0", "")}
