"""A mention's record as a row of `corpus_mention`, and back, for the paths that use plain SQL."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import msgspec

from corpus.text.records import MentionRecord, PlacedMention

# Stored as they are; stored as "" when absent; and stored as JSON, or null when empty.
_PLAIN = "start end text geonames_id local_id lat lon radius_km point_estimated".split()
_TEXTS = """qualifier kind label osm_id wikidata_id name feature_class feature_code country
    decided_by proposed_by""".split()
_JSON = "flags stand_ins box geometry".split()

COLUMNS = (*_PLAIN, *_TEXTS, *_JSON)
# The same columns for a SELECT in which the table is called `n`.
SELECTED = ", ".join(f"CAST(n.{c} AS TEXT)" if c in _JSON else f'n."{c}"' for c in COLUMNS)

_plain, _texts, _json = attrgetter(*_PLAIN), attrgetter(*_TEXTS), attrgetter(*_JSON)


def as_row(mention: MentionRecord) -> tuple[Any, ...]:
    return (
        *_plain(mention),
        *[text or "" for text in _texts(mention)],
        *[msgspec.json.encode(value).decode() if value else None for value in _json(mention)],
    )


def from_row(row: Sequence[Any]) -> PlacedMention:
    start, end, text, geonames_id, local_id, lat, lon, radius_km, estimated = row[: len(_PLAIN)]
    mention = PlacedMention(start, end, text, geonames_id, None, lat, lon, [])
    mention.local_id, mention.radius_km = local_id, radius_km
    mention.point_estimated = bool(estimated)
    for name, stored in zip(COLUMNS[len(_PLAIN) :], row[len(_PLAIN) :], strict=True):
        if stored:
            value = msgspec.json.decode(stored) if name in _JSON else stored
            setattr(mention, name, tuple(value) if name == "box" else value)
    return mention
