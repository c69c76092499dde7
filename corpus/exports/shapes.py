"""What an export adds to the message record. Free of Django, so that writers are too."""

from msgspec import Struct

from corpus.records import MentionRecord, Record


class PlacedMention(MentionRecord):
    """Written with its place's fields even when they are null, so that every line has one shape."""

    text: str
    geonames_id: int | None
    name: str | None
    lat: float | None
    lon: float | None
    flags: list[str]


class DisputeRecord(Struct, gc=False):
    start: int
    end: int
    category: str
    confirmed: bool


class Exported(Record, kw_only=True):
    disputes: list[DisputeRecord] | None = None
