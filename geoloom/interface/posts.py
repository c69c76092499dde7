"""Records from whatever a caller has: texts, dicts, tables or files.

Posts in memory go through the readers as JSON Lines, so they are read as a file of them would be.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from io import BytesIO
from numbers import Real
from operator import itemgetter
from typing import Any

import msgspec

from corpus.base.errors import Refusal
from corpus.base.options import options_of
from corpus.publish import labelled_sources
from corpus.readers.columns import Columns, find_columns
from corpus.readers.context import ReadContext
from corpus.readers.options import FileOptions, GoldOptions, columns_given
from corpus.readers.predictions import AS_PREDICTIONS, read_predictions
from corpus.readers.reader import listed_files, read, read_once
from corpus.readers.report import Problem, Report
from corpus.readers.streams import HEAD_BYTES, File
from corpus.scoring.options import ScoreOptions
from corpus.text.records import Record
from geoloom.interface.arguments import checked, checked_value, path_of, reworded
from geoloom.interface.problems import warn
from geoloom.interface.types import Posts, Reading

Check = Callable[[Iterable[Record], Report], Iterable[Record]]
"""Passes on the records that it accepts, and refuses the others in the report."""

_IN_MEMORY = "The input"
_SHOWN = 5
_WIDEST_ROW = 1000


class _Problems(Report):
    """Keeps only what a command would say."""

    def note_quietly(self, kind: str, detail: str) -> None:
        pass

    def remark(self, kind: str, detail: str) -> None:
        pass


def read_posts(
    posts: Posts,
    reading: Reading,
    *,
    split: str = "test",
    ignore: Sequence[str] = (),
    predicted: bool = False,
    check: Check = lambda records, report: records,
    of_text: Callable[[Any], dict[str, Any]] = lambda text: {"text": text},
) -> list[Record]:
    """`split` is the part of a release to read by default. `of_text` makes a row of a bare text."""
    given = dict(reading)
    split = checked_value(options_of(ScoreOptions, "split")[0], given.pop("split", split))
    columns = columns_given(checked([FileOptions, GoldOptions], given))
    columns |= dict.fromkeys(ignore, "") | (AS_PREDICTIONS if predicted else {})
    report = _Problems()
    if (table := _table_rows(posts, columns)) is not None:
        items = table
        # Naming the text's column keeps a row from being taken for a platform's post.
        header = list(table[0]) if table else []
        if (at := find_columns(header, columns).get("text")) is not None:
            columns["text"] = header[at]
    else:
        items = _listed(posts)
    if not items:
        return []
    if all(isinstance(item, os.PathLike) for item in items):
        records = list(check(_from_files(items, split, columns, report), report))
        _report_refusals(report, any_read=bool(records))
    else:
        lines = _as_lines(items, of_text)
        records = _from_memory(lines, len(items), columns, report, check)
    for kind, note in report.notes.items():
        warn(reworded(f"{kind} ({note.count:,}). First: {_placed(note.examples[0])}"))
    return records


def _table_rows(posts: Any, columns: Columns) -> list[dict[str, Any]] | None:
    if _is_frame_row(posts, columns):
        return [{str(name): value for name, value in posts.items()}]
    if not hasattr(type(posts), "columns"):
        return None
    if hasattr(type(posts), "itertuples"):
        # A named index, such as a post's id, is one of the columns.
        named = [name for name in posts.index.names if name and name not in posts.columns]
        frame = posts.reset_index(named) if named else posts
        names = list(map(str, frame.columns))
        if len(set(names)) < len(names):
            raise Refusal("Two columns of the table have the same name. Rename or drop one.")
        return [dict(zip(names, row, strict=True)) for row in frame.itertuples(False, None)]
    return posts.to_dicts() if hasattr(posts, "to_dicts") else posts.to_pylist()


def _is_frame_row(posts: Any, columns: Columns) -> bool:
    """In pandas, a row is a Series just as a column is. Its labels are the names of columns."""
    if type(posts).__name__ != "Series" or not hasattr(posts, "iloc") or len(posts) > _WIDEST_ROW:
        return False
    return "text" in find_columns([name for name in posts.index if isinstance(name, str)], columns)


def _listed(posts: Any) -> list[Any]:
    if hasattr(type(posts), "to_pylist"):
        return posts.to_pylist()
    is_one = isinstance(posts, str | bytes | Mapping) or not isinstance(posts, Iterable)
    return [posts] if is_one else list(posts)


def _from_files(paths: list[Any], split: str, columns: Columns, report: Report) -> Iterator[Record]:
    names = [str(path_of(path)) for path in paths]
    if AS_PREDICTIONS.items() <= columns.items():
        return read_predictions(names, columns=columns, report=report)
    if len(names) > 1:
        return read(names, columns=columns, report=report)
    # This refuses a missing file, whose name would otherwise be looked up among the projects.
    listed_files(names)
    return labelled_sources.labelled(names[0], split, columns=columns, report=report)


def _report_refusals(report: Report, any_read: bool) -> None:
    if report.refused:
        first = "\n".join(map(str, report.refusals[:_SHOWN]))
        if not any_read:
            raise Refusal(f"No message could be read.\n{first}")
        warn(f"Lines that were refused and have no result ({report.refused:,}):\n{first}")


def _from_memory(
    lines: BytesIO, count: int, columns: Columns, report: Report, check: Check
) -> list[Record]:
    """A refused item stops the call, since the results would no longer line up with the input."""
    deleted: set[str] = set()
    columns = {**columns, "encoding": "utf-8"}
    context = ReadContext(columns, report, deleted=deleted.add, keeps_withheld=True)
    head = lines.read(HEAD_BYTES) + lines.readline()
    file = File(_IN_MEMORY, head, lines, on_disk=False, beside=lambda name: None)
    numbered = [(report.line, each) for each in check(read_once(file, context, set()), report)]
    context.labels.check()
    if report.refused:
        more = f" ({report.refused - 1:,} more were refused.)" if report.refused > 1 else ""
        raise Refusal(f"{_placed(report.refusals[0])}.{more}")
    kept = sorted((pair for pair in numbered if pair[1].id not in deleted), key=itemgetter(0))
    if lost := count - len({line for line, _ in kept}):
        warn(
            f"Items that have no result of their own ({lost:,}): notices, deleted posts or further"
            " annotations of a text. Match the results to the input by id."
        )
    return [record for _, record in kept]


def _placed(problem: Problem) -> str:
    if problem.file == _IN_MEMORY and problem.line:
        return f"Item {problem.line - 1}: {problem.reason}"
    return str(problem)


def _as_lines(items: list[Any], of_text: Callable[[Any], dict[str, Any]]) -> BytesIO:
    lines, encode = BytesIO(), msgspec.json.Encoder(enc_hook=_plain).encode
    for position, item in enumerate(items):
        try:
            row = of_text(item) if isinstance(item, str) else _row(item)
            try:
                line = encode(row)
            except UnicodeEncodeError:
                # Half a surrogate pair, which the readers replace and report.
                line = json.dumps(row, default=_plain).encode()
        except (TypeError, ValueError, RecursionError) as error:
            raise Refusal(f"Item {position}: {error}.") from None
        lines.write(line + b"\n")
    lines.seek(0)
    return lines


def _row(item: Any) -> dict[str, Any]:
    if isinstance(item, Real) or _is_missing(item):
        return {"text": item}
    if not isinstance(item, Mapping):
        raise TypeError(f"a post is a string or a dict, not of type {type(item).__name__}")
    if not item:
        raise ValueError("the dict is empty")
    if bytes in map(type, item.values()):
        name = next(name for name, value in item.items() if type(value) is bytes)
        raise TypeError(f"{name!r} holds bytes. Decode it or leave it out")
    row = dict(item)
    if isinstance(mentions := row.get("mentions"), list):
        row["mentions"] = [
            dict(zip(("start", "end", "label"), each, strict=False))
            if type(each) is tuple
            else each
            for each in mentions
        ]
    return row


def _is_missing(value: Any) -> bool:
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _plain(value: Any) -> Any:
    """A value of pandas, NumPy or Shapely as JSON can hold it."""
    if _is_missing(value):
        return None
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    return getattr(value, "__geo_interface__", None) or str(value)
