"""The first messages of a file, as an import would read them."""

from contextlib import suppress
from typing import Any

from msgspec import Struct

from corpus.errors import Refusal
from corpus.records import Record
from corpus.sources.columns import NAMEABLE, NoText, find_columns
from corpus.sources.files import expand, open_file, shown_name
from corpus.sources.posts import Columns, Reading
from corpus.sources.reading import read_once
from corpus.sources.report import Report

ROWS = 8


class Preview(Struct):
    file: str
    format: str = ""
    # A table's column names, and which of them each field is read from.
    columns: list[str] = []
    mapping: dict[str, str] = {}
    messages: list[Record] = []
    problems: list[str] = []
    # Why the file cannot be read as it is.
    error: str = ""


class _Enough(BaseException):
    """Ends the look at a file that gives nothing but refusals."""


class _Impatient(Report):
    def refuse(self, *arguments: Any, **options: Any) -> None:
        super().refuse(*arguments, **options)
        if self.refused > 100:
            raise _Enough


def preview(path: str, columns: Columns) -> Preview:
    shown, reading = Preview(shown_name(path)), Reading(columns, _Impatient(), strict=True)
    try:
        with suppress(_Enough), open_file(expand([path])[0][0]) as file:
            for record in read_once(file, reading, set()):
                shown.messages.append(record)
                if len(shown.messages) == ROWS:
                    break
    except Refusal as refusal:
        shown.error = str(refusal)
        reading.header = refusal.found if isinstance(refusal, NoText) else reading.header
    shown.format, shown.problems = reading.report.format, reading.report.summary(3, 1)
    header = [name.encode(errors="replace").decode() for name in reading.header]
    shown.columns = [name for name in header[:500] if name]
    found = find_columns(header, columns)
    shown.mapping = {field: header[found[field]] for field in NAMEABLE if field in found}
    return shown
