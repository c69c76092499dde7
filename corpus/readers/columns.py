"""Which column holds which field."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from corpus.base.errors import Refusal
from corpus.readers.questions import Question

Columns = Mapping[str, Any]
"""Record fields with the user's name for their column, or "" to leave the field out.

The other keys are options in `corpus.readers.options`, which say how a file is to be read.
"""

# The usual names of each field's column, best first, with capitals and signs dropped.
_USUAL = {
    "text": "notetweettext fulltext text tweettext tweet posttext messagetext rawcontent content"
    " message body post statustext sentence comment caption selftext doctext",
    "id": "idstr id tweetidstr tweetid statusid postid messageid uri docid",
    "author": "author authorid useridstr userid authorusername username userscreenname screenname"
    " user handle",
    "handle": "handle authorusername username userscreenname screenname",
    "original_id": "originalid referencedtweetsretweetedid referencedpostsretweetedid"
    " retweetedstatusid retweetstatusid",
    "original_author": "originalauthor retweeteduserid retweetuserid",
    "original_handle": "originalhandle retweetedusername retweetscreenname",
    "author_location": "authorlocation userlocation tweetuserlocation profilelocation",
    "created_at": "createdat tweetcreatedat created createdutc datetime timestamp postedat"
    " date time",
    "lang": "lang language tweetlang",
    "lat": "lat latitude tweetlat tweetlatitude geolat",
    "lon": "lon lng long longitude tweetlon tweetlongitude geolon",
    "point": "geocoordinatescoordinates coordinatescoordinates geometry geom wkt coordscoords"
    " geocoords coordinates coords geocoordinates latlon latlng latlong lonlat lnglat longlat geo"
    " geopoint geolocation gps point",
    "retweet": "retweet isretweet referencedtweetsretweetedid referencedpostsretweetedid"
    " retweetedstatusid",
    "client": "client source",
    "public": "public visibility",
    "keyword": "keyword",
    "weight": "weight",
    "meta": "meta",
    "predicted_by": "predictedby",
    "assisted_by": "assistedby",
    "seen_in_training": "seenintraining",
    "mentions": "mentions",
    "answers": "answers",
    "status": "status",
    # Geoloom's own CSV lists here the cells that it kept from running as formulas.
    "guarded": "guarded",
}
USUAL = {field: names.split() for field, names in _USUAL.items()}
NAMEABLE = {
    "text": "Text",
    "id": "Id",
    "author": "Author",
    "author_location": "Author's location",
    "created_at": "Time",
    "lang": "Language",
    "lat": "Latitude",
    "lon": "Longitude",
}
_NUMBERED = re.compile(r"(?:column)?([0-9]{1,5})")
_SIGNS = re.compile(r"[\W_]+")


class NoText(Question):
    def __init__(self, file: str, found: Sequence[str], columns: Columns) -> None:
        self.found = [name for name in found if name]
        wanted = f'"{columns["text"]}"' if columns.get("text") else "text"
        super().__init__(
            f"{file} has no {wanted} column (found: {listed(self.found)}).",
            "text_field",
            "Name the column that holds the messages with --text-field.",
        )


@lru_cache(4096)
def plain(name: str) -> str:
    return _SIGNS.sub("", name.casefold())


def numbered_name(position: int) -> str:
    """What a column without a name of its own is called."""
    return f"column {position + 1}"


def listed(names: Sequence[str]) -> str:
    shown = [repr(name[:40])[1:-1] for name in names if name]
    return ", ".join([*shown[:30], "…"] if len(shown) > 30 else shown)


def find_columns(header: Sequence[str], columns: Columns) -> dict[str, int]:
    """The position of each field that the header has."""
    positions: dict[str, int] = {}
    for position, name in enumerate(header):
        positions.setdefault(plain(name), position)
    found: dict[str, int] = {}
    for field in USUAL:
        name = columns.get(field, "")
        if name and (name in header or plain(name) in positions):
            found[field] = header.index(name) if name in header else positions[plain(name)]
        elif number := column_number(name, len(header)):
            found[field] = number - 1
    taken = set(found.values())
    for field, names in USUAL.items():
        free = (positions[n] for n in names if n in positions and positions[n] not in taken)
        if field not in columns and (first := next(free, None)) is not None:
            found[field] = first
            if field == "author":
                taken.add(first)
    return found


def column_number(name: str, width: int) -> int | None:
    """Of a column that is named as "2" or "column 2"."""
    match = _NUMBERED.fullmatch(plain(name))
    return int(match[1]) if match and 0 < int(match[1]) <= width else None


def fields_named(columns: Columns, header: Sequence[str]) -> int:
    """How many fields a row names if it is a header. None, unless one is the text."""
    found = find_columns(header, columns)
    # Any row has a second column, so a number is no sign of a header.
    by_number = "text" in found and column_number(columns.get("text", ""), len(header))
    if by_number and plain(header[found["text"]]) != plain(columns["text"]):
        return len(found) - 1
    return len(found) if "text" in found or _are_predictions(found, header) else 0


def _are_predictions(found: Mapping[str, int], header: Sequence[str]) -> bool:
    """A geoparser's output may leave the texts out. Any unknown column might hold them, though."""
    return "id" in found and "mentions" in found and len(found) == len(header)


def check_named(file: str, header: Sequence[str], columns: Columns) -> None:
    """Refuse a header without text, or without a column that the user named."""
    found = find_columns(header, columns)
    if "text" not in found and not _are_predictions(found, header):
        raise NoText(file, header, columns)
    for field in NAMEABLE:
        if columns.get(field) and field not in found:
            raise Refusal(f'{file} has no column "{columns[field]}" (found: {listed(header)}).')
