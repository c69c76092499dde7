"""Telling what a JSON value is, and making records of it."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from corpus.base.errors import Refusal
from corpus.readers import points
from corpus.readers.annotations import geoparsers, label_studio
from corpus.readers.columns import find_columns, listed
from corpus.readers.context import ReadContext
from corpus.readers.file_kinds import FileKind
from corpus.readers.platforms import bluesky, mastodon, twitter
from corpus.readers.report import BadLine
from corpus.readers.rows import Rows
from corpus.readers.values import label, locate
from corpus.text.records import Record

# The keys under which an object holds a list of posts.
LISTS = tuple(
    """statuses feed posts tweets messages results records features orderedItems ancestors
    descendants documents""".split()
)
# Lines of a stream that are not posts.
_NOTICES = {"limit", "warning", "disconnect", "scrub_geo", "status_withheld", "user_withheld"}
_NO_DATA = {"meta", "errors", "__twarc", "includes"}
# Keys whose values, not just their presence, tell a platform's post from a plain row.
_PLATFORM_KEYS = {"user", "author_id", "post", "account", "geoloom"}
_MALFORMED = (ValueError, TypeError, AttributeError, LookupError, OverflowError)
_NO_INCLUDES = twitter.Includes({})
_FIRST_ROWS = 2000


class Objects:
    """Each value is told by its own fields, so a file may mix platforms."""

    def __init__(self, context: ReadContext, first: list[Any]) -> None:
        self.context, self.report = context, context.report
        self._first = list(islice(_rows_in(first), _FIRST_ROWS))
        self._tables: dict[tuple[str, ...], Rows] = {}
        # The shapes that are plain rows whatever their values are.
        self._plain: dict[tuple[str, ...], Rows] = {}
        self._named = bool(context.columns.get("text"))
        self._nested = [
            name for name in context.columns.values() if isinstance(name, str) and "." in name
        ]
        names = list(islice(dict.fromkeys(name for row in self._first for name in row), 1000))
        tasks = [
            item for item in first if isinstance(item, dict) and label_studio.is_annotated(item)
        ]
        # Label Studio numbers its tasks, and Geoloom's export for it does not.
        exported = bool(tasks) and "id" not in tasks[0]
        self.kind = FileKind(
            names, self._values, context, typed=True, labelled=bool(tasks), exported=exported
        )
        # Labelled posts are rows, or their labels would be lost with the platform's fields.
        self.takes_platforms = not (self._named or self.kind.tool or self.kind.has_labels)

    def _values(self, name: str) -> list[Any]:
        return [row.get(name) for row in self._first]

    def records(self, item: Any) -> list[Record]:
        """What cannot be read is reported."""
        try:
            rows = self._plain.get(tuple(item)) if type(item) is dict else None
            if rows and type(item.get("author")) is not dict:
                return [record] if (record := rows.record(list(item.values()))) else []
            return [record for record in self._records(item) if record]
        except BadLine as error:
            self.report.refuse(str(error))
        except _MALFORMED as error:
            what = f"{error} is missing" if isinstance(error, KeyError) else error
            self.report.refuse(f"not a well-formed post: {what}")
        except RecursionError:
            self.report.refuse("nested too deeply")
        return []

    def field_names(self) -> list[str]:
        """Of the plain objects met so far."""
        return list(dict.fromkeys(name for header in self._tables for name in header))

    def _each(self, items: list[Any]) -> Iterator[Record]:
        for item in items:
            yield from self.records(item)

    def _records(self, item: Any) -> Iterator[Record | None]:
        context, report = self.context, self.report
        if isinstance(item, list):
            yield from self._each(item)
        elif isinstance(item, str) and not self._first:
            yield Record(text=item)
        elif not isinstance(item, dict):
            raise BadLine("not a JSON object")
        elif not self.takes_platforms and self._has_text(item):
            yield self.row(item)
        elif twitter.is_v1(item):
            report.format = "Twitter v1.1"
            yield twitter.read_v1(item, context)
        elif twitter.is_v2(item):
            report.format = "Twitter v2"
            yield twitter.read_v2(item, _NO_INCLUDES, context)
        elif bluesky.is_event(item):
            report.format = "Bluesky Jetstream"
            yield bluesky.read_event(item, context)
        elif bluesky.is_view(item):
            report.format = "Bluesky"
            yield from bluesky.read_views(item, context)
        elif "content" in item and isinstance(item.get("account"), dict):
            report.format = "Mastodon"
            yield mastodon.read_status(item, context)
        elif mastodon.is_activity(item):
            report.format = "Mastodon archive"
            yield mastodon.read_activity(item, context)
        elif "text" in item:
            yield self.row(item)
        else:
            yield from self._unwrap(item)

    def _unwrap(self, item: dict[str, Any]) -> Iterator[Record | None]:
        context, data = self.context, item.get("data")
        if isinstance(data, dict) and _is_task(item):
            if record := self.row(data):
                self.report.format = "Label Studio"
                label_studio.read_task(record, item, context)
        elif isinstance(data, dict | list):
            includes = twitter.Includes(item.get("includes") or {})
            for each in data if isinstance(data, list) else [data]:
                if twitter.is_v2_data(each, item):
                    self.report.format = "Twitter v2"
                    yield twitter.read_v2(each, includes, context)
                else:
                    yield from self.records(each)
        elif isinstance(item.get("tweet"), dict):
            self.report.format = "X archive"
            yield twitter.read_v1(item["tweet"], context)
        elif item.get("type") == "Feature":
            yield self._feature(item)
        elif lists := [item[name] for name in LISTS if isinstance(item.get(name), list)]:
            if any(isinstance(each, str) for each in item.get("orderedItems") or ()):
                raise Refusal(f"{self.report.file} is not the part of an archive that holds posts.")
            geoparsers.check_gazetteer(item, context)
            for posts in lists:
                yield from self._each(posts)
        elif isinstance(item.get("delete"), dict):
            context.deleted(deleted_tweet(item))
        elif item and (set(item) <= _NOTICES or set(item) <= _NO_DATA):
            self.report.note_quietly("Lines that are not posts", f"a notice ({listed(list(item))})")
        else:
            yield self.row(item)

    def _feature(self, feature: dict[str, Any]) -> Record | None:
        if {"message_id", "start", "end"} <= feature["properties"].keys():
            raise Refusal(
                f"{self.report.file} is a map of mentions, which lacks the messages without any."
                " Export the project as message records instead."
            )
        record = self.row({"id": feature.get("id"), **feature["properties"]})
        if record and record.lat is None and feature.get("geometry"):
            try:
                locate(record, *points.split_point(feature["geometry"]), self.context)
            except ValueError:
                self.report.note("Coordinates left out", "the geometry is not a point")
        return record

    def _has_text(self, item: dict[str, Any]) -> bool:
        header = tuple(self._flat(item))
        at = self._tables[header].at if header in self._tables else None
        return "text" in (at or find_columns(header, self.context.columns))

    def _flat(self, item: dict[str, Any]) -> dict[str, Any]:
        """With the nested values that the user named, as in `user.name`."""
        for name in self._nested:
            value: Any = item
            for key in name.split("."):
                value = value.get(key) if isinstance(value, dict) else None
            if value is not None:
                item = {**item, name: value}
        return item

    def row(self, item: dict[str, Any]) -> Record | None:
        given, item = item, self._flat(_as_row(item))
        header = tuple(item)
        if not (rows := self._tables.get(header)):
            if len(self._tables) > 500:
                self._tables, self._plain = {}, {}
            # Building the first rows anew for each of many shapes would take longer than reading.
            known = self._first if len(self._tables) < 20 else self._first[:20]
            first = [[other.get(key) for key in header] for other in known]
            rows = self._tables[header] = Rows(header, self.context, self.kind, first)
            if "text" in item and item is given and _PLATFORM_KEYS.isdisjoint(item):
                self._plain[header] = rows
        self.context.header, self.context.mapping = header, rows.mapping
        # A withdrawn record has no text, and a prediction may leave it out.
        bare = "id" in rows.at and ("mentions" in rows.at or item.get("status") == "withdrawn")
        if "text" not in rows.at and not bare:
            raise BadLine(f'no "text" field (found: {listed(header)})')
        return rows.record(list(item.values()))


def _rows_in(items: list[Any], depth: int = 0) -> Iterator[dict[str, Any]]:
    """The objects that may be rows, out of whatever holds them."""
    for item in items if depth < 4 else ():
        if isinstance(item, list):
            yield from _rows_in(item, depth + 1)
        elif isinstance(item, dict):
            held = (item.get(name) for name in ("data", "properties", *LISTS))
            inner = [] if "text" in item else [v for v in held if isinstance(v, dict | list)]
            yield from _rows_in(inner, depth + 1) if inner else [_as_row(item)]


def _as_row(item: dict[str, Any]) -> dict[str, Any]:
    # Older versions of doccano call the text "data".
    if "text" not in item and "label" in item and isinstance(item.get("data"), str):
        return {"text" if key == "data" else key: value for key, value in item.items()}
    # Geoloom's export for spaCy carries the whole record, whose places stand where the spans do.
    record = item.get("geoloom")
    if not isinstance(record, dict):
        return item
    row = {**record, "text": item.get("text")}
    if _spans(item.get("ents")) == _spans(record.get("mentions")):
        return row
    row.pop("mentions", None)
    return row | {"ents": item.get("ents"), "tokens": item.get("tokens")}


def _spans(marks: Any) -> list[tuple[Any, Any]]:
    given = marks if isinstance(marks, list) else ()
    return [(each.get("start"), each.get("end")) for each in given if isinstance(each, dict)]


def _is_task(item: dict[str, Any]) -> bool:
    marked = not {"annotations", "completions", "predictions"}.isdisjoint(item)
    return marked or not twitter.is_v2_data(item["data"], item)


def deleted_tweet(notice: dict[str, Any]) -> str:
    status = notice["delete"]["status"]
    return label(status.get("id_str") or status["id"]) or ""
