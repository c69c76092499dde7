"""Texts that several people may have annotated. What they are is clear only at their file's end."""

from collections.abc import Iterable, Iterator

from corpus.readers.annotations.alignment import align
from corpus.readers.annotations.mentions import places_among
from corpus.readers.context import Annotation, ReadContext
from corpus.text.records import AnswerRecord, MentionRecord, Record, Span

LEFT_OUT = "Annotations left out"
AS_A_LAYER = "the Layers page or `geoloom layer add` keeps it as a layer"


def marked_places(
    text: str, marks: Iterable[MentionRecord], context: ReadContext
) -> list[MentionRecord]:
    return align(text, places_among(marks, context), context.report)


def hold(record: Record, annotations: Iterable[Annotation], context: ReadContext) -> None:
    key = record.id, record.text
    context.held.setdefault(key, (context.report.line, record, []))[2].extend(annotations)


def release(context: ReadContext) -> Iterator[Record]:
    """The texts that were held, each once, with its annotations as answers or as gold."""
    held, context.held = context.held.values(), {}
    # In a project about something else, such as topics, an annotation without spans says nothing.
    every = [each for _, _, annotations in held for each in annotations]
    about_spans = any(each.marks is not None for each in every)
    alone = all(len(annotations) < 2 for _, _, annotations in held)
    for context.report.line, record, annotations in held:
        if about_spans:
            _settle(record, _latest(annotations, context), alone, context)
        elif annotations and context.wants_labels:
            context.report.note(LEFT_OUT, "no annotation in this file marks a span")
        yield record


def _latest(annotations: list[Annotation], context: ReadContext) -> list[Annotation]:
    """A person who annotated a text twice meant the later one."""
    latest: dict[object, Annotation] = {}
    for number, each in enumerate(annotations):
        who = each.key or each.worker or number
        earlier = latest.get(who)
        if earlier:
            context.report.note(LEFT_OUT, f"{each.worker} annotated this text again")
        if not earlier or earlier.role != "gold" or each.role == "gold":
            latest[who] = each
    return list(latest.values())


def _settle(record: Record, given: list[Annotation], alone: bool, context: ReadContext) -> None:
    answers = []
    for each in given:
        is_gold = each.role == "gold" or (each.role == "lone" and alone)
        if is_gold:
            record.mentions = each.marks or []
        if not is_gold or (each.worker and each.role == "gold"):
            answers.append(AnswerRecord(each.worker, _spans(each), each.key))
    record.answers = answers or None
    if given and record.mentions is None and context.read_as in ("gold", "review"):
        if all(_spans(each) == _spans(given[0]) for each in given):
            record.mentions = given[0].marks or []
        else:
            detail = "they stay answers, and the project's rule decides"
            context.report.note("Annotators who disagree, not taken as gold", detail)


def _spans(annotation: Annotation) -> list[Span]:
    return [(mark.start, mark.end) for mark in annotation.marks or ()]
