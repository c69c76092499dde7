"""A marked span with its label and place, under the names that different tools give them."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from corpus.base.errors import Refusal
from corpus.readers import limits
from corpus.readers.columns import plain
from corpus.readers.context import ReadContext
from corpus.readers.meta import leave_columns
from corpus.readers.report import BadLine
from corpus.readers.values import label, locate, structure
from corpus.text.records import FIRST_LOCAL_ID, MentionRecord

NOT_PLACES = "Spans that are not places, left out"
_FIELDS = frozenset(MentionRecord.__struct_fields__)
_SYNONYMS = {
    "start": "startoffset startchar begin",
    "end": "endoffset endchar",
    "label": "labels type entity entitygroup entitytype",
    "geonames_id": "geonameid geonames geoname",
    "lat": "latitude",
    "lon": "lng long longitude",
    "osm_id": "osm osmurl",
    "wikidata_id": "wikidata qid",
    "box": "bbox",
    "confidence": "score probability",
    "osm_type": "osmtype",
}
_NAMES = {name: field for field, names in _SYNONYMS.items() for name in names.split()}
_NAMES |= {plain(field): field for field in _FIELDS}
_USER_KEYS = {"username", "screenname", "userid", "handle", "did", "acct", "idstr", "user"}
_TOKEN_KEYS = {"entity", "index", "word"}
_OSM_TYPES = {"n": "node", "w": "way", "r": "relation"}
_OSM_ID = re.compile(
    r"(?i)(?:.*openstreetmap\.org/)?(node|way|relation|[nwr])[/ :]?([1-9]\d{0,11})/?"
)
_WIKIDATA_ID = re.compile(r"(?i)(?:.*wikidata\.org/\w+/)?q([1-9]\d{0,11})")


def is_span(given: Any) -> bool:
    """Whether it has a start and an end, and is not a user whom a post names."""
    if isinstance(given, list | tuple):
        return len(given) in (2, 3) and type(given[0]) is int and type(given[1]) is int
    if not isinstance(given, dict):
        return False
    keys = {plain(str(key)) for key in given}
    named = {_NAMES.get(key) for key in keys}
    return "start" in named and "end" in named and _USER_KEYS.isdisjoint(keys)


def read_mentions(given: Any, context: ReadContext) -> list[MentionRecord]:
    """Raises ValueError for what is no list of spans. A part of a place that is wrong is noted."""
    if not isinstance(given, list | tuple):
        raise ValueError("it is not a list")
    return [read_mention(each, context) for each in given] if given else []


def read_marks(cell: Any, context: ReadContext) -> list[MentionRecord]:
    """The spans in one of a tool's cells. Raises BadLine."""
    try:
        return read_mentions(structure(cell) or [], context)
    except ValueError as error:
        raise BadLine(f"the spans cannot be read: {error}") from None


def read_mention(given: Any, context: ReadContext) -> MentionRecord:
    if type(given) is not dict:
        if not is_span(given):
            raise ValueError(f"{str(given)[:40]} is not a span")
        given = dict(zip(("start", "end", "label"), given, strict=False))
    elif not given.keys() <= _FIELDS:
        given = _renamed(given, context)
    try:
        mention = msgspec.convert(given, MentionRecord, strict=False)
    except ValueError:
        mention = _salvaged(given, context)
    for field, checked in () if _CHECKED.isdisjoint(given) else _CHECKS:
        if (value := getattr(mention, field)) is not None:
            try:
                setattr(mention, field, checked(value) if value != "" else None)
            except (ValueError, TypeError, OverflowError, Refusal) as error:
                setattr(mention, field, None)
                said = f"the {field} of the mention at {mention.start}: {error}"
                context.report.note("Parts of places left out", said)
    # The first release gave a site's own places made-up GeoNames ids.
    if mention.geonames_id and _is_local(mention.geonames_id):
        mention.local_id, mention.geonames_id = mention.geonames_id, None
    for place in mention.stand_ins:
        if _is_local(place.get("geonames_id")):
            place["local_id"], place["geonames_id"] = place["geonames_id"], None
    return mention


def places_among(marks: Iterable[MentionRecord], context: ReadContext) -> list[MentionRecord]:
    """Those of a tool's spans whose labels mark places."""
    return [mark for mark in marks if _is_place(mark, context, context.labels.on_span)]


def mentions_among(
    mentions: list[MentionRecord], context: ReadContext, settled: bool = False
) -> list[MentionRecord]:
    """The same for spans that their file calls place mentions. See `Labels.on_mention`."""
    for mention in mentions:
        if mention.label:
            break
    else:
        return mentions

    def rule(mention: MentionRecord) -> Callable[[str], bool]:
        return lambda name: context.labels.on_mention(name, settled or mention.has_place)

    return [mention for mention in mentions if _is_place(mention, context, rule(mention))]


def _is_place(mark: MentionRecord, context: ReadContext, rule: Callable[[str], bool]) -> bool:
    if not mark.label or rule(mark.label):
        return True
    context.report.note_quietly(NOT_PLACES, f"{mark.label} at {mark.start}")
    return False


def _renamed(given: dict[str, Any], context: ReadContext) -> dict[str, Any]:
    if given.keys() >= _TOKEN_KEYS:
        raise ValueError(
            "they are pieces of words from a transformers pipeline; run it with"
            ' aggregation_strategy="first"'
        )
    renamed, unknown = {}, []
    for key, value in given.items():
        if (field := _NAMES.get(plain(str(key)))) and (key == field or field not in given):
            renamed[field] = value
        else:
            unknown.append(f"a span's {key}")
    leave_columns(context, unknown, "Geoloom has no such field")
    if (kind := renamed.pop("osm_type", None)) and str(renamed.get("osm_id")).isdigit():
        renamed["osm_id"] = f"{kind}/{renamed['osm_id']}"
    if isinstance(names := renamed.get("label"), list):
        # A span with several labels is a place if any of them says so, or might.
        names = [str(name)[: limits.LABEL_CHARACTERS] for name in names]
        order = {True: 0, None: 1, False: 2}
        renamed["label"] = min(names, key=lambda n: order[context.labels.verdict(n)], default=None)
    return renamed


def _salvaged(given: dict[str, Any], context: ReadContext) -> MentionRecord:
    """With the values that are checked one by one set aside, so that they cost only themselves."""
    given = {key: value for key, value in given.items() if value not in (None, "")}
    apart = {field: given.pop(field) for field, _ in _CHECKS if field in given}
    lat, lon = given.pop("lat", None), given.pop("lon", None)
    mention = msgspec.convert(given, MentionRecord, strict=False)
    locate(mention, lat, lon, context)
    for field, value in apart.items():
        setattr(mention, field, value)
    return mention


def _is_local(number: Any) -> bool:
    return type(number) is int and FIRST_LOCAL_ID <= number < 2**40


def _label(value: Any) -> str | None:
    name = label(value)
    if name and len(name) > limits.LABEL_CHARACTERS:
        return name[: limits.LABEL_CHARACTERS - 1] + "…"
    return name


def _osm_id(value: Any) -> str:
    if not (match := _OSM_ID.fullmatch(str(value)[:200].strip())):
        raise ValueError(f"{str(value)[:40]!r} is not like way/4242")
    return f"{_OSM_TYPES[match[1][0].lower()]}/{int(match[2])}"


def _wikidata_id(value: Any) -> str:
    if not (match := _WIKIDATA_ID.fullmatch(str(value)[:200].strip())):
        raise ValueError(f"{str(value)[:40]!r} is not like Q90")
    return f"Q{int(match[1])}"


def _local_id(value: Any) -> int:
    if not _is_local(number := int(value)):
        raise ValueError(f"{number} is no id of a local place")
    return number


def _box(value: Any) -> tuple[float, float, float, float]:
    value = structure(value)
    numbers = value.replace(",", " ").split() if isinstance(value, str) else value
    if len(numbers) == 4:
        west, south, east, north = map(float, numbers)
        if -90 <= south <= north <= 90 and abs(west) <= 180 and abs(east) <= 180:
            return west, south, east, north
    raise ValueError("it is not west, south, east and north in degrees")


def _geometry(value: Any) -> dict[str, Any]:
    from corpus.geo import shapes

    value = structure(value)
    is_feature = isinstance(value, dict) and value.get("type") == "Feature"
    return shapes.checked(value.get("geometry") if is_feature else value)


def _radius(value: Any) -> float:
    if not 0 <= (radius := float(value)) <= limits.RADIUS_KM:
        raise ValueError(f"it is not between 0 and {limits.RADIUS_KM:,}")
    return radius


def _confidence(value: Any) -> float:
    if not 0 <= (confidence := float(value)) <= 1:
        raise ValueError("it is not between 0 and 1")
    return confidence


_CHECKS: tuple[tuple[str, Callable[[Any], Any]], ...] = (
    ("label", _label),
    ("osm_id", _osm_id),
    ("wikidata_id", _wikidata_id),
    ("local_id", _local_id),
    ("box", _box),
    ("geometry", _geometry),
    ("radius_km", _radius),
    ("confidence", _confidence),
)
_CHECKED = frozenset(field for field, _ in _CHECKS)
