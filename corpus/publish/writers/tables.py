"""Writers of the formats made of rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from corpus.publish.writers.documents import json_text
from corpus.publish.writers.tags import Tagger, as_place
from corpus.text.records import FLAGS, MentionRecord, Record
from corpus.text.tokens import split_tokens, tokenize

_CSV_COLUMNS = """id text author author_location lang keyword status places created_at lat lon
    mentions answers disputes guarded meta experts discussion handle original_id original_author
    original_handle predicted_by assisted_by weight""".split()
_GEOCORPORA_COLUMNS = (
    """feature_id tweet_id_str tweet_text tweet_created_at tweet_user_location tweet_user_timezone
    tweet_coordinates_latitude tweet_coordinates_longitude tweet_placeid char_position text
    geoNameId toponym country_code longitude latitude surrogate_geojson""".split()
    + list(FLAGS)
)
# What the published columns have no room for comes after them.
_ADDED_TO_MENTION = """label osm_id local_id wikidata_id box geometry radius_km point_estimated
    proposed_by""".split()
_ADDED_TO_MESSAGE = ["meta", "predicted_by", "assisted_by", "weight"]
_NO_MENTION = [None] * (8 + len(FLAGS) + len(_ADDED_TO_MENTION))
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r]")
# A formula that can do something: the rest merely start with a handle or a dash.
_LIVE_FORMULA = re.compile(r"\s*(?:=|[-+@].*[(|])", re.DOTALL)


class _Line:
    """A file for `csv.writer` that hands each row back instead of keeping it."""

    write = staticmethod(str.encode)


def spreadsheet(records: Iterable[Record]) -> Iterator[bytes]:
    """A cell that would run as a formula gets an apostrophe, and `guarded` names its column."""
    line = csv.writer(_Line).writerow
    # The mark makes Excel read UTF-8.
    yield "\ufeff".encode() + line(_CSV_COLUMNS)
    for record in records:
        row = {column: getattr(record, column, None) for column in _CSV_COLUMNS}
        row["places"] = "; ".join(each.name or each.text for each in record.mentions or ())
        row["created_at"] = record.created_at and record.created_at.isoformat()
        guarded = []
        for column, cell in row.items():
            if isinstance(cell, list | dict):
                row[column] = json_text(cell)
            elif cell and (safe := as_text(cell)) is not cell:
                row[column] = safe
                guarded.append(column)
        row["guarded"] = " ".join(guarded)
        yield line(row.values())


def as_text(cell: Any) -> Any:
    """The same cell, after an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def geocorpora(records: Iterable[Record]) -> Iterator[bytes]:
    line = csv.writer(_Line, delimiter="\t").writerow
    yield line([*_GEOCORPORA_COLUMNS, *_ADDED_TO_MENTION, *_ADDED_TO_MESSAGE])
    number = 0
    for record in records:
        created_at = record.created_at and f"{record.created_at:%a %b %d %H:%M:%S +0000 %Y}"
        # As Twitter sent it: `char_position` counts in the unescaped text.
        tweet = [_inert(record.id), _inert(escape(record.text, quote=False)), created_at]
        tweet += [_inert(record.author_location), None]
        origin = [record.lat, record.lon, None]
        added = [json_text(record.meta), _inert(record.predicted_by), _inert(record.assisted_by)]
        for cells in [*map(_mention_cells, record.mentions or ())] or [_NO_MENTION]:
            number += 1
            yield line([number, *tweet, *origin, *cells, *added, record.weight])


def _inert(cell: str | None) -> str | None:
    """A formula's first sign as a character reference, which no spreadsheet runs."""
    return f"&#{ord(cell[0])};{cell[1:]}" if cell and _LIVE_FORMULA.match(cell) else cell


def _mention_cells(mention: MentionRecord) -> list[Any]:
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [place.get("lon"), place.get("lat")]},
            "properties": {
                "geoNameId": place.get("geonames_id"),
                "toponym": place.get("name"),
                "countryCode": place.get("country"),
                "positions": [mention.start],
                **{key: place[key] for key in ("osm_id", "local_id") if place.get(key)},
            },
        }
        for place in mention.stand_ins
    ]
    return [
        *(mention.start, _inert(mention.text), mention.geonames_id, _inert(mention.name)),
        *(_inert(mention.country), mention.lon, mention.lat),
        json_text({"type": "FeatureCollection", "features": features} if features else None),
        *("true" if flag in mention.flags else None for flag in FLAGS),
        *(_inert(mention.label), _inert(mention.osm_id), mention.local_id),
        *(_inert(mention.wikidata_id), json_text(mention.box), json_text(mention.geometry)),
        *(mention.radius_km, "true" if mention.point_estimated else None),
        _inert(mention.proposed_by),
    ]


def conll(records: Iterable[Record], tag: Tagger = as_place) -> Iterator[bytes]:
    """A blank line ends each message. Tokens are cut wherever a mention starts or ends."""
    for number, record in enumerate(records):
        if record.predicted_by and not number:
            yield f"# predicted_by = {' '.join(record.predicted_by.split())}\n".encode()
        mentions = record.mentions or ()
        spans = [(each.start, each.end) for each in mentions]
        tokens = tokenize(record.text)
        lines, ahead, begun = [], 0, -1
        for start, end in split_tokens(tokens, spans) if spans else tokens:
            while ahead < len(spans) and spans[ahead][1] <= start:
                ahead += 1
            # A space with a combining mark is one grapheme, but readers split lines at spaces.
            if word := "".join(record.text[start:end].split()):
                if ahead < len(spans) and spans[ahead][0] <= start:
                    lines.append(
                        f"{word}\t{'I' if begun == ahead else 'B'}-{tag(mentions[ahead])}\n"
                    )
                    begun = ahead
                else:
                    lines.append(f"{word}\tO\n")
        if lines:
            yield f"{''.join(lines)}\n".encode()
