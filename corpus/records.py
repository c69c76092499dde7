"""The message record: what every reader yields and every command writes. See docs/formats.md."""

from datetime import datetime
from typing import Any

from msgspec import Struct

Span = tuple[int, int]
"""Start and exclusive end, in code points."""

FLAGS = (
    "uncertain_semantics",
    "vague",
    "overlapping_ambiguous",
    "non_overlapping_ambiguous",
    "not_in_geonames",
)


class MentionRecord(Struct, omit_defaults=True, gc=False):
    start: int
    end: int
    text: str = ""
    geonames_id: int | None = None
    name: str | None = None
    lat: float | None = None
    lon: float | None = None
    flags: list[str] = []
    feature_class: str | None = None
    feature_code: str | None = None
    country: str | None = None
    qualifier: str | None = None
    kind: str | None = None
    decided_by: str | None = None
    stand_ins: list[dict[str, Any]] = []


class AnswerRecord(Struct, gc=False):
    worker: str | None = None
    spans: list[Span] = []


class Record(Struct, omit_defaults=True, kw_only=True, gc=False):
    """One message. `mentions` is None when unknown and empty when the text names no place."""

    id: str = ""
    text: str
    author: str | None = None
    author_location: str | None = None
    created_at: datetime | None = None
    lang: str | None = None
    lat: float | None = None
    lon: float | None = None
    keyword: str | None = None
    status: str | None = None
    mentions: list[MentionRecord] | None = None
    answers: list[AnswerRecord] | None = None
