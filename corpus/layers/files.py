"""Adding a layer from files that hold a model's output."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import msgspec

from corpus.base.chunks import chunks
from corpus.base.errors import Refusal
from corpus.database import give_way
from corpus.geoparser import project_models
from corpus.jobs.queue import JobRequest
from corpus.jobs.runner import RunningJob
from corpus.layers import catalogue, store
from corpus.layers.influence import model_behind
from corpus.layers.matching import NO_PREDICTION, PRESENT, Matcher
from corpus.models import Layer, Project
from corpus.readers.columns import Columns, listed
from corpus.readers.predictions import read_predictions
from corpus.readers.report import Report
from corpus.readers.streams import expand, shown_name
from corpus.text.records import MentionRecord

_SHOWN = 3


def file_job(project: Project, name: str, paths: Sequence[str], columns: Columns) -> JobRequest:
    """Without a name, the layer is called after the first file."""
    expand(paths)
    first = PurePath(shown_name(paths[0])).name.partition(".")[0]
    name = catalogue.checked_name(name or catalogue.name_after(first))
    catalogue.check_room(project, name)
    catalogue.check_no_file_waits(project, name)
    if (layer := project.layers.filter(name=name).first()) and layer.recipe:
        catalogue.check_same(layer, layer.model, from_files=True)
    arguments = {"name": name, "paths": list(paths), "columns": dict(columns)}
    key = catalogue.job_key(project, name)
    return JobRequest(add_layer, f"Add the layer {name}", arguments, project, key)


def add_layer(job: RunningJob, name: str, paths: list[str], columns: Columns) -> dict[str, Any]:
    """The files are read to their end first, so that a question leaves nothing half stored."""
    project = job.row.project
    assert project is not None
    existing = project.layers.filter(name=name).first()
    covered = set(existing.predictions.values_list("message", flat=True)) if existing else set()
    report = Report()
    matcher = Matcher(project, covered, report)
    records = read_predictions(paths, columns=columns, report=report)
    for rows in chunks((((report.file, report.line), each) for each in records), store.PAGE):
        matcher.add(rows)
        job.progress(*report.bytes, "Reading")
    if not (matcher.found or PRESENT in report.left_out):
        raise Refusal(_why_nothing(report))
    layer = catalogue.layer_for(job, name, _model(matcher, paths, existing), None)
    added = placed = 0
    for ids in chunks(sorted(matcher.found), store.PAGE):
        found = {pk: _copies(matcher.found.pop(pk)) for pk in ids}
        placed += _give_places(project, found, job)
        added += store.write(layer, found, matcher.learnt)
        job.progress(added, added + len(matcher.found), "Finding places")
        give_way()
    left_out = sum(report.left_out.values())
    return {
        "layer": catalogue.reported(layer),
        "format": report.format,
        "read": matcher.taken + left_out + report.refused,
        "taken": matcher.taken,
        "left_out": left_out,
        "added": added,
        "placed": placed,
        **report.problems(),
    }


def _why_nothing(report: Report) -> str:
    if set(report.left_out) == {NO_PREDICTION} and not report.refused:
        return (
            "No row holds a model's predictions. Give message records with mentions, or the output"
            " of spaCy, Prodigy, Label Studio (its predictions), Mordecai 3 or the Irchel"
            " geoparser."
        )
    reasons = [f"{kind} ({count:,})." for kind, count in report.left_out.items()]
    reasons += [f"Refused {problem}." for problem in report.refusals[:_SHOWN]]
    return " ".join(["No row could be taken.", *(reasons or ["The files are empty."])])


def _model(matcher: Matcher, paths: Sequence[str], existing: Layer | None) -> str:
    """Files that do not say which model wrote them are taken to be the layer's own."""
    stated = sorted(filter(None, (model_behind(each) for each in matcher.models)))
    if len(stated) > 1:
        raise Refusal(
            f"The files hold the predictions of several models: {listed(stated)}."
            " A layer holds those of one."
        )
    if existing and stated:
        catalogue.check_same(existing, stated[0], from_files=True)
    return stated[0] if stated else PurePath(shown_name(paths[0])).name


def _copies(mentions: list[MentionRecord]) -> list[store.PredictedMention]:
    return [store.PredictedMention(*msgspec.structs.astuple(each)) for each in mentions]


def _give_places(
    project: Project, found: dict[int, list[store.PredictedMention]], job: RunningJob
) -> int:
    """To the mentions that have none. Returns how many got one. The model's own places stay."""
    from corpus.gazetteer.places import PLACE_FIELDS, put_place
    from corpus.gazetteer.rank.ranker import trusted_place
    from corpus.gazetteer.service import open_gazetteer
    from corpus.geoparser.placing import FoundSpans, rank_spans
    from corpus.text.detection import language_of

    if not (naming := [pk for pk, mentions in found.items() if mentions]):
        return 0
    given = [each for pk in naming for each in found[pk] if each.has_place]
    for mention, place in zip(given, open_gazetteer(job.progress).find(given), strict=True):
        if place:
            mention.hierarchy = place.hierarchy
            for field in PLACE_FIELDS:
                if getattr(mention, field) is None:
                    setattr(mention, field, None if (v := getattr(place, field)) == "" else v)
    wanting = [pk for pk in naming if not all(each.has_place for each in found[pk])]
    records = store.texts_of(wanting)
    spans = [
        FoundSpans(
            record,
            language_of(record.text, record.lang, project.language),
            [(each.start, each.end, 1.0) for each in found[pk]],
        )
        for pk, record in records.items()
    ]
    placed = 0
    for pk, ranked in zip(
        records, rank_spans(spans, area=project_models.area_of(project)), strict=True
    ):
        for mention, each in zip(found[pk], ranked, strict=True):
            if not mention.has_place and (place := trusted_place(each.candidates)):
                put_place(mention, place).hierarchy = place.hierarchy
                placed += 1
    return placed
