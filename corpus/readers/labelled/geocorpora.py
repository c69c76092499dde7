"""The GeoCorpora table: a row a mention, and one row with empty cells for a tweet without any."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from corpus.base.errors import Refusal
from corpus.readers.annotations.alignment import LOST, align
from corpus.readers.annotations.mentions import mentions_among, read_mention
from corpus.readers.columns import plain
from corpus.readers.context import ReadContext
from corpus.readers.meta import leave_columns
from corpus.readers.report import BadLine
from corpus.readers.rows import Rows, table_kind
from corpus.readers.values import label, locate, unescape
from corpus.text.records import FLAGS, MentionRecord, Record

_TWEET = {
    "text": "tweettext",
    "id": "tweetidstr",
    "author_location": "tweetuserlocation",
    "created_at": "tweetcreatedat",
    "lat": "tweetcoordinateslatitude",
    "lon": "tweetcoordinateslongitude",
    "meta": "meta",
    "predicted_by": "predictedby",
    "assisted_by": "assistedby",
}
# Geoloom's export adds these to the published columns.
_ADDED = """label osm_id local_id wikidata_id box geometry radius_km point_estimated
    proposed_by""".split()
_OF_A_MENTION = """charposition text geonameid toponym countrycode longitude latitude
    surrogategeojson""".split()
_UNUSED = ("featureid", "tweetusertimezone", "tweetplaceid")
_GUARD = re.compile(r"&#(\d{1,5});")


def recognise(header: Sequence[str]) -> bool:
    return {"charposition", "text", "geonameid"} <= set(map(plain, header))


def read(header: list[str], rows: Iterable[list[Any]], context: ReadContext) -> Iterator[Record]:
    report = context.report
    report.format = "GeoCorpora"
    names = list(map(plain, header))
    known = {*_TWEET.values(), *_OF_A_MENTION, *_UNUSED, *map(plain, (*_ADDED, *FLAGS))}
    read_from = _TWEET | {name: plain(name) for name in header if plain(name) not in known}
    fields = list(read_from)
    converter = Rows(fields, context, table_kind(fields, [], context, labelled=True))
    leave_columns(context, [name for name in header if plain(name) in _UNUSED], "the corpus's own")
    if "tweettext" not in names:
        raise Refusal(f"{report.file} has the columns of GeoCorpora, but not tweet_text.")
    # A sorted sheet scatters a tweet's rows, so all are gathered first.
    tweets: dict[Any, tuple[int, Record, list[MentionRecord]]] = {}
    for row in rows:
        cell = dict(zip(names, map(_unguarded, row), strict=True))
        key = cell.get("tweetidstr"), cell["tweettext"]
        if key not in tweets:
            try:
                tweet = converter.record([cell.get(name) for name in read_from.values()])
            except BadLine as error:
                report.refuse(str(error))
                continue
            assert tweet
            tweets[key] = report.line, tweet, []
        if label(cell["text"]) and context.wants_labels:
            surface = str(cell["text"])
            try:
                tweets[key][2].append(_mention(surface, cell, context))
            except ValueError:
                report.note(LOST, f"the position or GeoNames id of {surface!r} is not a number")
    for report.line, tweet, mentions in tweets.values():
        tweet.text = unescape(tweet.text)
        tweet.mentions = align(tweet.text, mentions_among(mentions, context, settled=True), report)
        yield tweet


def _unguarded(cell: Any) -> Any:
    """Geoloom writes the first sign of a formula as a character reference."""
    match = isinstance(cell, str) and cell.startswith("&#") and _GUARD.match(cell)
    return chr(int(match[1])) + cell[match.end() :] if match else cell


def _whole(cell: Any) -> int:
    return int((label(cell) or "").removesuffix(".0"))


def _stand_ins(cell: Any) -> list[dict[str, Any]]:
    return [
        {
            "geonames_id": feature["properties"].get("geoNameId"),
            "name": feature["properties"].get("toponym"),
            "lat": feature["geometry"]["coordinates"][1],
            "lon": feature["geometry"]["coordinates"][0],
            "country": feature["properties"].get("countryCode"),
        }
        for feature in (json.loads(cell)["features"] if label(cell) else ())
    ]


def _mention(surface: str, cell: dict[str, Any], context: ReadContext) -> MentionRecord:
    start, place = _whole(cell["charposition"]), label(cell.get("geonameid"))
    given: dict[str, Any] = {
        "start": start,
        "end": start + len(surface),
        "text": surface,
        "geonames_id": _whole(place) if place else None,
        "name": label(cell.get("toponym")),
        "country": label(cell.get("countrycode")),
        "flags": [flag for flag in FLAGS if str(cell.get(plain(flag))).strip().lower() == "true"],
        **{field: label(cell.get(plain(field))) for field in _ADDED},
    }
    try:
        given["stand_ins"] = _stand_ins(cell.get("surrogategeojson"))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        context.report.note("Stand-in places left out", "surrogate_geojson is not GeoJSON")
    mention = read_mention({key: each for key, each in given.items() if each is not None}, context)
    locate(mention, cell.get("latitude"), cell.get("longitude"), context)
    return mention
