"""Making records of a table's rows, or of JSON objects with the same names."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from operator import itemgetter
from typing import Any

import msgspec

from corpus.readers import points
from corpus.readers.annotations.mentions import mentions_among, read_mentions
from corpus.readers.annotations.tools import refuse_textless
from corpus.readers.columns import USUAL, find_columns, numbered_name, plain
from corpus.readers.context import Post, ReadContext
from corpus.readers.dates import AmbiguousDate, date_order, parse_time
from corpus.readers.file_kinds import FileKind
from corpus.readers.meta import leave_columns, platform_columns
from corpus.readers.report import BadLine
from corpus.readers.values import label, locate, sampling_weight, structure, unescape
from corpus.text.records import AnswerRecord, Record

_DAMAGED_ID = re.compile(r"\d([.,]\d+)?[eE]\+\d\d")
# As a data frame writes a whole number, and as spreadsheet users keep a long one intact.
_DRESSED_ID = re.compile(r'(\d+)\.0|="(.+)"')
_NO = {"false", "no", "f", "0", "0.0", *points.MISSING}
_NOT_PUBLIC = {"false", "private", "direct", "unlisted"}
_TWARC = ("referenced_tweets.", "referenced_posts.", "public_metrics.", "__twarc.", "geo.geo.")
_TWARC_AUTHOR = {"author_id", "author.username"}
_COMMON = ("text", "id", "author", "author_location", "created_at", "lang", "lat", "lon")
_ACCOUNTS = ("handle", "original_id", "original_author", "original_handle")
# Sampling reads these. A message has no field for them, so they stay among the user's own.
_ALSO_KEPT = ("retweet", "client", "public")
_LAT_FIRST = {"geocoords", "geocoordinates", "latlon", "latlng", "latlong"}
_LON_FIRST = {"geocoordinatescoordinates", "coordinatescoordinates", "coordscoords", "lonlat"}
_LON_FIRST |= {"lnglat", "longlat"}


def table_kind(
    header: Sequence[str], first_rows: Sequence[Sequence[Any]], context: ReadContext, **facts: bool
) -> FileKind:
    def values(name: str) -> list[Any]:
        return _column(first_rows, header.index(name))

    return FileKind(header, values, context, **facts)


def _column(rows: Sequence[Sequence[Any]], position: int) -> list[Any]:
    return [row[position] if position < len(row) else None for row in rows]


class Rows:
    """Converts the rows under one header. `first_rows` settle how dates and points are written."""

    def __init__(
        self,
        header: Sequence[str],
        context: ReadContext,
        kind: FileKind,
        first_rows: Sequence[Sequence[Any]] = (),
    ) -> None:
        self.context, self.report, self.kind = context, context.report, kind
        self.names = _distinct(header)
        self.at = at = self._fields(header)
        self.mapping = {field: self.names[position] for field, position in at.items()}
        plains = {plain(name): position for position, name in enumerate(header)}
        # twarc-csv writes a line break as two characters and leaves Twitter's escapes in.
        self.twarc = any(name.lower().startswith(_TWARC) for name in header)
        self.twarc |= _TWARC_AUTHOR.issubset(header)
        self.clock = None
        if "created_at" in at and at["created_at"] == plains.get("date"):
            self.clock = plains.get("time")
        self.order = context.columns.get("date_order")
        if "created_at" in at and not self.order:
            self.order = date_order(_column(first_rows, at["created_at"]))
        if "lat" in at:
            self._check_swap(first_rows)
        if "point" in at:
            self.point_order = self._point_order(plains, _column(first_rows, at["point"]))
        self.own = self._own_columns(header)
        self.weight_is_explained = bool(kind.derived)
        self.guarded = at.pop("guarded", None)
        self.rare = [(field, at[field]) for field in at if field not in _COMMON]
        self.type = Post if set(_ALSO_KEPT) & set(at) else Record
        # An absent field is read from a last, empty cell.
        self.pick: Callable[..., Any] = itemgetter(*(at.get(field, -1) for field in _COMMON))

    def _fields(self, header: Sequence[str]) -> dict[str, int]:
        columns, tool = self.context.columns, self.kind.tool
        # Labels are looked at even when they are left out, since they show whose file this is.
        named = {key: name for key, name in columns.items() if key not in ("mentions", "answers")}
        if tool:
            claimed = {*tool.claimed, "mentions", "answers", "status"} - set(
                map(str, named.values())
            )
            header = ["" if name in claimed else name for name in header]
        at = find_columns(header, named)
        if "lat" not in at or "lon" not in at:
            at.pop("lat", None)
            at.pop("lon", None)
        if columns.get("lat") or not self.context.wants("lat"):
            at.pop("point", None)
        for field in _ACCOUNTS[1:]:
            # In a file that Geoloom did not write, an "original id" may be anything.
            if field in at and plain(header[at[field]]) == plain(field) and not self.kind.derived:
                del at[field]
        return at

    def _own_columns(self, header: Sequence[str]) -> list[tuple[str, int]]:
        """The names and positions of the columns that become `meta`. The report names the rest."""
        context = self.context
        used = {position for field, position in self.at.items() if field not in _ALSO_KEPT}
        others = {self.names[n]: n for n in range(len(header)) if n not in used and n != self.clock}
        ignored = {
            name
            for field in USUAL
            if not context.wants(field)
            and not (self.kind.tool and field in ("mentions", "answers"))
            for name in USUAL[field]
        }
        if not context.wants("lat"):
            ignored.update(USUAL["point"])
        for reason, names in (
            ("as you asked", {name for name in others if plain(name) in ignored}),
            ("Geoloom works them out again", self.kind.derived),
            ("the platform's own", platform_columns(header)),
        ):
            leave_columns(context, [name for name in others if name in names], reason)
            others = {name: n for name, n in others.items() if name not in names}
        return list(others.items())

    def _check_swap(self, first_rows: Sequence[Sequence[Any]]) -> None:
        lat, lon = self.at["lat"], self.at["lon"]
        if points.look_swapped(
            zip(_column(first_rows, lat), _column(first_rows, lon), strict=True)
        ):
            self.context.doubt(
                "Coordinates left out",
                f'"{self.names[lat]}" has values beyond 90 and "{self.names[lon]}" has none,'
                " so latitude and longitude look swapped",
                "lat_field",
                "Name the right columns (--lat-field, --lon-field).",
                line=False,
            )
            del self.at["lat"], self.at["lon"]

    def _point_order(self, plains: dict[str, int], cells: list[Any]) -> str | None:
        name = plain(self.names[self.at["point"]])
        by_twarc = name == "coordinates" and {"tweeturl", "parsedcreatedat"} <= plains.keys()
        known = "latlon" if name in _LAT_FIRST else "lonlat" if name in _LON_FIRST else None
        given = self.context.columns.get("point_order")
        return given or known or ("lonlat" if by_twarc else points.point_order(filter(None, cells)))

    def record(self, row: list[Any]) -> Record | None:
        """Takes the row over. None if it waits for its file's end. Raises BadLine."""
        if self.guarded is not None and row[self.guarded]:
            for position in map(self.at.get, str(row[self.guarded]).split()):
                if position is not None and isinstance(row[position], str):
                    row[position] = row[position].removeprefix("'")
        row.append(None)
        text, id_, author, location, time, lang, lat, lon = self.pick(row)
        if type(text) is not str:
            text = _text(text)
        if type(id_) is not str or not id_.isalnum():
            id_ = self._id(id_)
        record = self.type(id=id_, text=text)
        if author is not None:
            record.author = label(author)
        if location is not None:
            record.author_location = label(location)
        if lang is not None:
            record.lang = label(lang)
        if time:
            if self.clock is not None and row[self.clock]:
                time = f"{time} {row[self.clock]}"
            try:
                moment = datetime.fromisoformat(time)
                record.created_at = moment if moment.tzinfo is UTC else self._time(time)
            except (ValueError, TypeError):
                record.created_at = self._time(time)
        if lat is not None or lon is not None:
            try:
                north, east = float(lat), float(lon)
            except (ValueError, TypeError, OverflowError):
                north = east = 999
            if -90 <= north <= 90 and -180 <= east <= 180 and (north or east):
                record.lat, record.lon = north, east
            elif lat != "" or lon != "":
                locate(record, lat, lon, self.context)
        if self.own:
            record.meta = {
                name: value for name, n in self.own if (value := row[n]) is not None and value != ""
            }
        for field, position in self.rare:
            value = row[position]
            if value is not None and value != "" and not self._set_rare(record, field, value):
                record.meta = {**(record.meta or {}), self.names[position]: value}
        if self.twarc:
            record.text = unescape(text.replace("\\n", "\n"))
        if tool := self.kind.tool:
            self.report.format = tool.name
            refuse_textless(record, self.context)
            record.meta = record.meta or {}
            return record if tool.read(record, record.meta, self.context) else None
        if record.mentions:
            written_here = bool(record.status or record.predicted_by)
            record.mentions = mentions_among(record.mentions, self.context, written_here)
        return record

    def _id(self, value: Any) -> str:
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
            value = int(value)
        text = label(value) or ""
        if _DAMAGED_ID.fullmatch(text) or (isinstance(value, float) and abs(value) >= 1e15):
            self.report.note(
                "Ids that a spreadsheet damaged, replaced by generated ones",
                f"the id {text} has lost digits; format the column as text to keep them",
            )
            return ""
        return match[1] or match[2] if (match := _DRESSED_ID.fullmatch(text)) else text

    def _time(self, value: Any) -> datetime | None:
        try:
            return parse_time(value, self.order)
        except AmbiguousDate:
            self.context.doubt(
                "Times left out",
                f"the date {value!r} is ambiguous",
                "date_order",
                "Say whether the day or the month comes first (--date-order dmy or mdy).",
            )
        except ValueError:
            if str(value).strip().lower() not in points.MISSING:
                self.report.note("Times left out", f"{value!r} is not a date")
        return None

    def _set_rare(self, record: Any, field: str, value: Any) -> bool:
        """False if the value is not what its column's name suggests, and so the user's own."""
        if field in ("mentions", "answers"):
            return self._set_labels(record, field, value)
        if field == "status":
            labelled = record.mentions is not None or record.answers is not None
            if not self.kind.is_status(value, labelled, bool(record.text)):
                return False
            record.status = value
        elif field == "meta":
            if not isinstance(given := structure(value), dict):
                return False
            record.meta = {str(key): each for key, each in given.items()} | (record.meta or {})
        elif field == "weight":
            return self._set_weight(record, value)
        elif field == "point":
            return record.lat is None and self._set_point(record, value)
        elif field in ("retweet", "seen_in_training"):
            setattr(record, field, str(value).strip().lower() not in _NO)
        elif field == "public":
            record.public = str(value).strip().lower() not in _NOT_PUBLIC
        elif field in _ACCOUNTS[1:]:
            if str(value).strip().lower() not in _NO:
                setattr(record, field, (label(value) or "").removesuffix(".0") or None)
        elif isinstance(value, dict | list) and field not in _ALSO_KEPT:
            return False
        else:
            setattr(record, field, label(value))
        return True

    def _set_weight(self, record: Record, cell: Any) -> bool:
        record.weight = sampling_weight(cell)
        if record.weight is None:
            detail = f"{str(cell)[:60]!r} is not a plain number of posts"
            self.report.note("Weights kept as your own field", detail)
        elif not self.weight_is_explained:
            self.weight_is_explained = True
            self.report.remark(
                "Sampling weights",
                f'"{self.mapping["weight"]}" is read as how many posts of a pool each message'
                " stands for. If it means something else, leave it out (--ignore weight)",
            )
        return record.weight is not None

    def _set_point(self, record: Record, cell: Any) -> bool:
        # Twitter's first API has a point called "geo" that looks like GeoJSON, and is not.
        typed = "latlon" if self.mapping["point"] == "geo" else "lonlat"
        try:
            locate(record, *points.split_point(cell, self.point_order, typed), self.context)
        except points.AmbiguousPoint:
            self.context.doubt(
                "Coordinates left out",
                f"nothing says which number of the point {cell!r} is the latitude",
                "point_order",
                "Say which comes first (--point-order latlon or lonlat).",
            )
        except ValueError as error:
            if re.search(r"\d", str(cell)[:300]):
                self.report.note("Coordinates left out", str(error))
            return False
        return True

    def _set_labels(self, record: Record, field: str, value: Any) -> bool:
        counts = self.kind.counts(field, value)
        if not self.context.wants(field):
            # Reading as text says that the column is no label. Ignoring it leaves it out anyhow.
            if not counts and self.context.read_as == "text":
                return False
            leave_columns(self.context, [self.mapping[field]], "as you asked")
            if counts:
                setattr(record, field, [])
            return True
        if not counts:
            return False
        try:
            if field == "mentions":
                record.mentions = read_mentions(structure(value), self.context)
                record.predicted_by = record.predicted_by or self.kind.predicted_by
            else:
                record.answers = _answers(structure(value))
        except (ValueError, TypeError, AttributeError) as error:
            raise BadLine(f'"{field}" is not a list of {field}: {error}') from None
        return True


def _answers(given: Any) -> list[AnswerRecord]:
    try:
        return msgspec.convert(given, list[AnswerRecord], strict=False)
    except ValueError:
        tidy = [{key: value for key, value in each.items() if value is not None} for each in given]
        named = [{**each, "worker": label(each.get("worker"))} for each in tidy]
        return msgspec.convert(named, list[AnswerRecord], strict=False)


def _distinct(header: Sequence[str]) -> list[str]:
    """A name for every column, so that none hides another."""
    names: dict[str, None] = {}
    for position, name in enumerate(header):
        number = numbered_name(position)
        names[f"{name} ({number})" if name in names else name or number] = None
        if len(names) <= position:
            names[f"{number} ({len(header)})"] = None
    return list(names)


def _text(value: Any) -> str:
    if isinstance(value, dict | list | bytes):
        raise BadLine(f"the text is a {type(value).__name__}, not a string")
    return label(value) or ""
