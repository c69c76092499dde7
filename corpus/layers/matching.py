"""Finding the message that each row of a model's output is about."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from hashlib import blake2b

from corpus.base.errors import Refusal
from corpus.geoparser.external.entities import tidy_spans
from corpus.layers import store
from corpus.models import Project, Status
from corpus.readers import limits, points
from corpus.readers.annotations.alignment import align
from corpus.readers.report import Report
from corpus.readers.values import unescape
from corpus.text.records import MentionRecord, Record, anonymous_id

# Why a row that could be read is not taken.
NO_PREDICTION = "Rows without a prediction"
UNKNOWN = "Rows about no message of the project"
OTHER_TEXT = "Rows whose text is not their message's"
WITHDRAWN = "Rows about withdrawn messages"
REPEATED = "Rows about a message that an earlier row is about"
PRESENT = "Rows about messages that the layer has already"
TRIMMED = "Mentions trimmed of spaces and signs"

Place = tuple[str, int]
"""A row's file and line."""


class Matcher:
    """A row is matched by its id, and failing that by its text, since many tools keep no ids."""

    def __init__(self, project: Project, covered: set[int], report: Report) -> None:
        self._covered, self._report = covered, report
        self._by_id: dict[str, int] = {}
        self._by_text: dict[bytes, list[int]] = defaultdict(list)
        self._withdrawn: set[int] = set()
        rows = project.messages.order_by("pk").values_list("pk", "source_id", "text", "status")
        for pk, source_id, text, status in rows.iterator(5000):
            self._by_id[anonymous_id(source_id)] = pk
            if status == Status.WITHDRAWN:
                self._withdrawn.add(pk)
            else:
                self._by_text[_digest(text)].append(pk)
        self.found: dict[int, list[MentionRecord]] = {}
        self.learnt: set[int] = set()
        self.models: Counter[str] = Counter()
        self.taken = 0
        # Messages that were matched by text alone, whose own row may still come.
        self._borrowed: set[int] = set()

    def add(self, rows: Iterable[tuple[Place, Record]]) -> None:
        """Up to some hundreds at a time."""
        rows, report = list(rows), self._report
        keys = sorted({pk for _, each in rows for pk in self._candidates(each)})
        texts = {pk: each.text for pk, each in store.texts_of(keys).items()}
        reading_at = report.file, report.line
        for (report.file, report.line), record in rows:
            try:
                if reason := self._take(record, texts):
                    report.leave_out(reason, f"the id is {record.id!r}")
            except Refusal as refusal:
                report.refuse(str(refusal))
        report.file, report.line = reading_at

    def _candidates(self, record: Record) -> list[int]:
        """The message with its id, and then the first with its text."""
        own = self._by_id.get(anonymous_id(record.id))
        return [*([own] if own else []), *self._by_text.get(_digest(record.text), ())[:1]]

    def _take(self, record: Record, texts: dict[int, str]) -> str | None:
        """Returns why the row is left out, if it is."""
        if record.mentions is None:
            return NO_PREDICTION
        own = self._by_id.get(anonymous_id(record.id))
        if own in texts and _is_same(record.text, texts[own]):
            keys, text, by_id = [own], texts[own], True
        elif (keys := self._by_text.get(_digest(record.text), [])) and keys[0] in texts:
            text, by_id = texts[keys[0]], False
        else:
            return WITHDRAWN if own in self._withdrawn else OTHER_TEXT if own else UNKNOWN
        if by_id:
            fresh = keys if own not in self.found or own in self._borrowed else []
        else:
            # One row covers all the copies of a text, so a tool's rows for the others add nothing.
            fresh = [] if keys[-1] in self._borrowed else [k for k in keys if k not in self.found]
        if not fresh:
            return REPEATED
        if not (fresh := [pk for pk in fresh if pk not in self._covered]):
            return PRESENT
        mentions = self._fitted(record, text)
        for pk in fresh:
            self.found[pk] = mentions
            (self._borrowed.discard if by_id else self._borrowed.add)(pk)
            (self.learnt.add if record.seen_in_training else self.learnt.discard)(pk)
        self.models[record.predicted_by or ""] += 1
        self.taken += 1
        return None

    def _fitted(self, record: Record, text: str) -> list[MentionRecord]:
        """Raises a Refusal if a mention has no place in the message's own text."""
        if not (mentions := record.mentions or []):
            return []
        if len(mentions) > limits.ANNOTATIONS:
            raise Refusal(f"{len(mentions):,} mentions; the limit is {limits.ANNOTATIONS:,}")
        if record.text not in ("", text):
            mentions = align(record.text, mentions, self._report, lose=False)
        mentions = align(text, mentions, self._report, lose=False)
        kept = []
        spans = tidy_spans(text, [(each.start, each.end) for each in mentions])
        for mention, span in zip(mentions, spans, strict=True):
            if span != (mention.start, mention.end):
                self._report.note(TRIMMED, f"{mention.text!r} at {mention.start}")
            if span:
                mention.start, mention.end, mention.text = *span, text[span[0] : span[1]]
                kept.append(_as_prediction(mention))
        return kept


def _as_prediction(mention: MentionRecord) -> MentionRecord:
    """Without what only people decide, and with a place that could be stored as gold."""
    mention.decided_by = mention.proposed_by = None
    mention.flags, mention.stand_ins = [], []
    if not 0 <= (mention.geonames_id or 0) < 2**53:
        raise Refusal(f"{mention.geonames_id} is not a GeoNames id")
    try:
        mention.lat, mention.lon = points.point(mention.lat, mention.lon)
    except ValueError as error:
        raise Refusal(f"the mention at {mention.start}: {error}") from None
    return mention


def _is_same(given: str, text: str) -> bool:
    """A model may have been given the text with Twitter's escapes, or with its spaces tidied."""
    return given in ("", text) or unescape(given).split() == unescape(text).split()


def _digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=12).digest()
