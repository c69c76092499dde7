"""Scoring a geoparser for a project, and keeping the result with its errors."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from django.db import transaction
from django.utils import timezone

from corpus.base.chunks import chunks
from corpus.base.errors import Refusal
from corpus.base.options import build
from corpus.database import give_way
from corpus.jobs.queue import JobRequest
from corpus.jobs.runner import RunningJob
from corpus.layers import store as layers
from corpus.layers.influence import HelpWithGold
from corpus.models import Evaluation, Miss, Project, Release, Status
from corpus.publish import labelled_sources
from corpus.publish.releases.stored import find_release
from corpus.readers.context import Columns
from corpus.readers.predictions import read_predictions
from corpus.readers.report import Report
from corpus.scoring.leaderboard import headline
from corpus.scoring.options import ScoreOptions
from corpus.store.withdrawal import hold
from corpus.text.records import MentionRecord, Record, anonymous_id

if TYPE_CHECKING:
    from corpus.scoring.errors import Judgement
    from corpus.scoring.pairs import Pair


BUILT_IN = {"untrained": "Built-in, as shipped", "trained": "Built-in, trained"}
MOST_MISSES = 50_000
CONTEXT = 280


def scoring_job(
    project: Project,
    release: Release | None,
    *,
    predicted: Path | None = None,
    built_in: str = "",
    layer: str = "",
    gold: Path | None = None,
    columns: Columns | None = None,
    **given: Any,
) -> JobRequest:
    asked = build(ScoreOptions, given)
    if sum(map(bool, (predicted, built_in, layer))) != 1:
        raise Refusal("Give either a file of predictions, a layer or the built-in geoparser.")
    if layer:
        layers.find_layer(project, layer)
    if gold and release:
        raise Refusal("Score against either a release or a gold file.")
    held_out = asked.split in ("dev", "test") or asked.allow_training
    if built_in == "trained" and not (release and held_out):
        raise Refusal("A trained geoparser is scored on a release's dev or test split.")
    name = asked.name or layer or (predicted.name if predicted else BUILT_IN[built_in])
    arguments = {
        "name": name[:100],
        "version": release.version if release else "",
        "split": asked.split,
        "lenient": asked.lenient,
        "predicted": str(predicted or ""),
        "built_in": built_in,
        "layer": layer,
        "gold": str(gold or ""),
        "by": asked.by,
        "allow_training": asked.allow_training,
        "columns": columns or {},
    }
    return JobRequest(evaluate, f"Score {name[:100]}", arguments, project)


def evaluate(
    job: RunningJob,
    name: str,
    version: str,
    split: str,
    lenient: bool,
    predicted: str,
    built_in: str,
    gold: str,
    by: Sequence[str] = (),
    allow_training: bool = False,
    columns: Columns | None = None,
    layer: str = "",
) -> dict[str, Any]:
    from corpus.scoring.metrics import pack_counts
    from corpus.scoring.scorer import score

    project = job.row.project
    assert project is not None
    release = find_release(project, version) if version else None
    problems, helped = Report(), HelpWithGold(project)

    def messages(part: str, report: Report) -> Iterable[Record]:
        return (
            labelled_sources.labelled(gold, part, report=report, columns=columns)
            if gold
            else labelled_sources.stored(project, release, part)
        )

    if built_in:
        from corpus.geoparser.model import UNTRAINED
        from corpus.geoparser.parser import parse
        from corpus.geoparser.trainer import train

        model = (
            train(messages("train", problems), job.progress, project.language)
            if built_in == "trained"
            else UNTRAINED
        )
        answers: Iterable[Record] = parse(
            messages(split, Report()), model, job.progress, language=project.language
        )
    elif layer:
        found = layers.find_layer(project, layer)
        helped.add_model(found.model)
        answers = _about(layers.records(found), {each.id for each in messages(split, Report())})
    else:
        # A layer of a file that names no model is known by that file's name.
        helped.add_model(Path(predicted).name)
        answers = read_predictions(predicted, report=problems, columns=columns)

    misses = _Misses()
    scored = score(
        helped.watch_gold(messages(split, problems)),
        helped.watch_predictions(answers),
        lenient=lenient,
        by=by,
        allow_training=allow_training,
        on_error=misses,
        progress=job.progress,
    )
    until = release.created_at if release else None if gold else timezone.now()
    scored.report["helped_make_gold"] = helped.ways(until)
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
        headline=headline(scored.report),
        counts=pack_counts(scored.counts),
        user=job.row.user,
    )
    misses.store(evaluation)
    Evaluation.objects.filter(pk=evaluation.pk).update(ready=True)
    return {"evaluation": evaluation.pk, "url": evaluation.get_absolute_url()}


def _about(predicted: Iterable[Record], gold_ids: set[str]) -> list[Record]:
    """A layer covers more than any one split, and a release may have hashed its ids."""
    found = []
    for record in predicted:
        if record.id not in gold_ids:
            record.id = anonymous_id(record.id)
        if record.id in gold_ids:
            found.append(record)
    if gold_ids and not found:
        raise Refusal("The layer has not looked at any of the gold's messages.")
    return found


class _Misses:
    """The first errors of each kind, with the text around them."""

    def __init__(self) -> None:
        self.rows: list[Miss] = []
        self._kept: Counter[str] = Counter()

    def __call__(self, record: Record, pair: "Pair", verdict: "Judgement") -> None:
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
        for chunk in chunks(self.rows, 300):
            with transaction.atomic():
                hold(project)
                gone = set(map(anonymous_id, withdrawn.values_list("source_id", flat=True)))
                rows = [row for row in chunk if anonymous_id(row.source_id) not in gone]
                for row in rows:
                    row.evaluation = evaluation
                Miss.objects.bulk_create(rows)
            give_way()


def _shown(mention: MentionRecord | None) -> dict[str, Any] | None:
    if mention is None:
        return None
    fields = msgspec.structs.asdict(mention)
    shown = {
        name: fields[name]
        for name in ("start", "end", "geonames_id", "osm_id", "lat", "lon", "box")
    }
    return {**shown, "name": (mention.name or "")[:200].replace("\0", "")}
