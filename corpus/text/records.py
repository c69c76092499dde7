"""The message record: what every reader yields and every command writes. See docs/formats.md."""

from datetime import datetime
from hashlib import sha256
from typing import Any

import msgspec
from msgspec import UNSET, Struct, UnsetType

Span = tuple[int, int]
"""Start and exclusive end, in code points."""

FLAGS = (
    "uncertain_semantics",
    "vague",
    "overlapping_ambiguous",
    "non_overlapping_ambiguous",
    "not_in_geonames",
)
# The ids of a site's own places start here, far above those of GeoNames.
FIRST_LOCAL_ID = 1_000_000_000
# The `decided_by` of a mention that nobody was asked to find a place for.
SPANS_ONLY = "spans only"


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
    # The mention's type or use, in the words of its project or of the file that it came from.
    label: str | None = None
    # A place is known by `geonames_id`, by `osm_id` ("way/4242") or by this site's `local_id`.
    osm_id: str | None = None
    local_id: int | None = None
    wikidata_id: str | None = None
    # West, south, east and north; GeoJSON; and how far from the point the place may lie.
    box: tuple[float, float, float, float] | None = None
    geometry: dict[str, Any] | None = None
    radius_km: float | None = None
    # Whether Geoloom worked the point out, because the gazetteer's source gives none.
    point_estimated: bool = False
    # The model that put just this span before the expert who accepted it.
    proposed_by: str | None = None
    # Of a prediction: the model's own score, if it gives one.
    confidence: float | None = None

    @property
    def has_place(self) -> bool:
        ids = self.geonames_id is not None or self.local_id is not None
        shown = self.lat is not None or self.box or self.geometry
        return bool(ids or shown or self.osm_id or self.wikidata_id)


class AnswerRecord(Struct, gc=False):
    worker: str | None = None
    spans: list[Span] = []
    # Tells this worker from those of other projects, whose pseudonyms may be the same.
    key: str | UnsetType = UNSET


class Record(Struct, omit_defaults=True, kw_only=True, gc=False):
    """One message. `mentions` is None when unknown and empty when the text names no place."""

    id: str = ""
    text: str
    author: str | None = None
    # The author's screen name, where `author` is an account's id.
    handle: str | None = None
    # Of a retweet or boost: the post whose text this is, and who wrote that.
    original_id: str | None = None
    original_author: str | None = None
    original_handle: str | None = None
    author_location: str | None = None
    created_at: datetime | None = None
    lang: str | None = None
    lat: float | None = None
    lon: float | None = None
    keyword: str | None = None
    # Of a sampled message: how many posts of the pool it stands for.
    weight: float | None = None
    status: str | None = None
    # The user's own fields.
    meta: dict[str, Any] | None = None
    # The program that wrote the mentions. Such mentions are predictions, not gold.
    predicted_by: str | None = None
    # Whether that program was trained on this text.
    seen_in_training: bool = False
    # Of gold: the model whose suggestion the expert had on screen, even if it proposed nothing.
    assisted_by: str | None = None
    mentions: list[MentionRecord] | None = None
    answers: list[AnswerRecord] | None = None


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
    # Each expert's own choices, and what they wrote to one another.
    experts: list[dict[str, Any]] | None = None
    discussion: list[dict[str, Any]] | None = None


def text_hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def anonymous_id(source_id: str) -> str:
    """Bluesky's and Mastodon's ids are addresses that name the author; those become hashes."""
    return f"h-{text_hash(source_id)[:24]}" if "://" in source_id else source_id


decode_spans = msgspec.json.Decoder(list[Span]).decode
