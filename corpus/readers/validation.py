"""Making a record fit to store, or saying why it is not. Free of Django."""

from corpus.base.errors import Refusal
from corpus.readers import limits, points
from corpus.readers.annotations.alignment import align
from corpus.readers.annotations.gathering import AS_A_LAYER
from corpus.readers.file_kinds import UNDECIDED
from corpus.readers.report import Report
from corpus.text.records import AnswerRecord, MentionRecord, Record
from corpus.text.tokens import check_spans


def check(record: Record, report: Report) -> Record:
    """Raises Refusal."""
    if record.status == "withdrawn":
        return Record(id=record.id, text="", status=record.status)
    if not record.text or record.text.isspace():
        raise Refusal("the text is empty")
    if record.mentions is not None and (record.predicted_by or record.status in UNDECIDED):
        _not_gold(record, report)
    if record.mentions:
        record.mentions = _mentions(record.text, record.mentions, report)
    if record.answers:
        record.answers = _answers(record.text, record.answers, report)
    return record


def _not_gold(record: Record, report: Report) -> None:
    insist = "--as gold accepts it all the same"
    if record.predicted_by:
        advice = f"by {record.predicted_by}; {AS_A_LAYER}, and {insist}"
        report.note("A model's output, not taken as gold", advice)
    elif record.mentions:
        report.note("Undecided mentions, not taken as gold", f"it is {record.status}; {insist}")
    record.mentions = record.status = None


def _mentions(text: str, mentions: list[MentionRecord], report: Report) -> list[MentionRecord]:
    _few_enough(len(mentions), "mentions")
    for mention in mentions:
        if not 0 <= (mention.geonames_id or 0) < 2**53:
            raise Refusal(f"{mention.geonames_id} is not a GeoNames id")
        lat, lon = mention.lat, mention.lon
        if lat is None or lon is None or not (-90 <= lat <= 90 and -180 <= lon <= 180):
            try:
                mention.lat, mention.lon = points.point(lat, lon)
            except ValueError as error:
                raise Refusal(f"the mention at {mention.start}: {error}") from None
    # Accepting the others alone would call the text around a lost mention free of places.
    return align(text, mentions, report, lose=False)


def _answers(text: str, answers: list[AnswerRecord], report: Report) -> list[AnswerRecord]:
    _few_enough(len(answers), "answers")
    kept, workers = [], set()
    for answer in answers:
        if answer.spans:
            _few_enough(len(answer.spans), "spans in an answer")
            answer.spans = check_spans(text, answer.spans)
        if worker := answer.key or answer.worker:
            if len(worker) > limits.WORKER_CHARACTERS:
                raise Refusal(f"a worker's name is over {limits.WORKER_CHARACTERS} characters")
            if worker in workers:
                report.note("Second answers left out", f"{worker} answered this message twice")
                continue
            workers.add(worker)
        kept.append(answer)
    return kept


def _few_enough(count: int, what: str) -> None:
    if count > limits.ANNOTATIONS:
        raise Refusal(f"{count:,} {what}; the limit is {limits.ANNOTATIONS:,}")
