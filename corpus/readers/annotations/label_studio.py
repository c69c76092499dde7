"""Label Studio's tasks. Annotations become answers, and one marked as ground truth the mentions."""

from typing import Any

from msgspec import UNSET

from corpus.readers.annotations.alignment import align
from corpus.readers.annotations.gathering import AS_A_LAYER, LEFT_OUT, hold
from corpus.readers.annotations.mentions import mentions_among, places_among, read_mention
from corpus.readers.annotations.tools import refuse_address, refuse_textless
from corpus.readers.context import Annotation, ReadContext
from corpus.readers.report import BadLine
from corpus.readers.values import label
from corpus.text.records import Record

# Stands for the version of a prediction that states none.
UNNAMED = "unnamed"


def is_annotated(item: dict[str, Any]) -> bool:
    return isinstance(item.get("data"), dict) and ("annotations" in item or "completions" in item)


def read_task(record: Record, task: dict[str, Any], context: ReadContext) -> None:
    """The record is the task's data. It is held until the file's end."""
    if context.wants_predictions:
        _read_predictions(record, task.get("predictions") or (), context)
        hold(record, [], context)
        return
    given = task.get("annotations") or task.get("completions") or ()
    refuse_address(record.text, any(each.get("result") for each in given))
    annotations = []
    if context.wants_labels:
        prediction = f"a model's prediction; {AS_A_LAYER}"
        for kind, reason in (("predictions", prediction), ("drafts", "a draft")):
            for _ in task.get(kind) or ():
                context.report.note(LEFT_OUT, reason)
        for each in given:
            if each.get("was_cancelled") or each.get("skipped"):
                context.report.note(LEFT_OUT, "its annotator skipped the task")
            else:
                annotations.append(_annotation(record.text, each, context))
    hold(record, annotations, context)


def _read_predictions(record: Record, given: Any, context: ReadContext) -> None:
    """Of one model, the latest counts. Some exports give a prediction's number alone."""
    refuse_textless(record, context)
    chosen = context.columns.get("model_version")
    for each in given:
        if not isinstance(each, dict):
            raise BadLine("the task has only its predictions' numbers, and not their results")
        version = (label(each.get("model_version")) or UNNAMED)[:200]
        context.model_versions[version] = None
        if chosen in (None, version):
            refuse_address(record.text, bool(each.get("result")))
            record.mentions = _annotation(record.text, each, context).marks
            record.predicted_by = "a model in Label Studio" if version == UNNAMED else version


def _annotation(text: str, given: dict[str, Any], context: ReadContext) -> Annotation:
    results = given.get("result") or ()
    regions = [each for each in results if each.get("type", "labels") == "labels"]
    marks = []
    for region in regions:
        value = region["value"]
        span = {"start": value["start"], "end": value["end"], "text": value.get("text") or ""}
        if (score := region.get("score", value.get("score"))) is not None:
            span["confidence"] = score
        # Geoloom's own export keeps the whole mention here.
        if place := (region.get("meta") or {}).get("place"):
            marks += mentions_among([read_mention(place | span, context)], context, settled=True)
        else:
            mark = read_mention(span | {"labels": value.get("labels") or []}, context)
            marks += places_among([mark], context)
    for other in results:
        if other.get("type", "labels") != "labels":
            context.report.note_quietly(LEFT_OUT, f'a result of the type "{other["type"]}"')
    user = label(given.get("completed_by"))
    return Annotation(
        f"label-studio-{user}" if user else label(given.get("worker")),
        None if results and not regions else align(text, marks, context.report),
        "gold" if given.get("ground_truth") else "answer",
        label(given.get("key")) or UNSET,
    )
