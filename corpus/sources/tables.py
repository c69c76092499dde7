"""Tables: delimited text, workbooks and Parquet."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from corpus.errors import Refusal
from corpus.records import Record
from corpus.sources import geocorpora, limits
from corpus.sources.columns import NoText, check_named, fields_named, find_columns, listed, plain
from corpus.sources.delimited import TITLE_ROWS, Layout, Score, cells, find_header, find_layout
from corpus.sources.files import File, open_file, unpack
from corpus.sources.posts import Reading
from corpus.sources.report import BadLine, Report
from corpus.sources.rows import Rows, label
from corpus.sources.text import Cut, Text, scrub


def read_delimited(text: Text, layout: Layout) -> Iterator[Record]:
    text.reading.report.format = "TSV" if layout.delimiter == "\t" else "CSV"
    return _records(layout.header, layout.first_rows, cells(text, layout), text.reading)


def _records(
    header: list[str], first: Sequence[Sequence[Any]], rows: Iterable[list[Any]], reading: Reading
) -> Iterator[Record]:
    report = reading.report
    if geocorpora.recognise(header):
        yield from geocorpora.read(header, rows, reading)
        return
    reading.header = header
    check_named(report.file, header, reading.columns)
    converter = Rows(header, reading, first)
    if converter.twarc:
        report.format = "twarc-csv"
    convert = converter.record
    for row in rows:
        try:
            yield convert(row)
        except BadLine as error:
            report.refuse(str(error))


def is_workbook(file: File) -> bool:
    """Of the files that `unpack` yields."""
    return file.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_workbook(file: File, reading: Reading) -> Iterator[Record]:
    reading.report.format = "workbook"
    for header, first, rows in _sheets(file, reading, partial(fields_named, reading.columns)):
        yield from _records(header, first, rows, reading)


def _sheets(
    file: File, reading: Reading, score: Score
) -> Iterator[tuple[list[str], list[list[Any]], Iterator[list[Any]]]]:
    """Of each sheet with a header: that, the rows under it, and those that are not blank."""
    from python_calamine import CalamineError, CalamineWorkbook

    report, read_any = reading.report, False
    found: list[str] = []

    def numbered(rows: list[list[Any]], first: int) -> Iterator[list[Any]]:
        for report.line, row in enumerate(rows, first):
            if any(cell != "" for cell in row):
                yield row

    try:
        book = CalamineWorkbook.from_filelike(file.seekable())
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.total_height * sheet.total_width > limits.SHEET_CELLS:
                most = f"{limits.SHEET_CELLS:,} cells, empty ones included"
                raise Refusal(f"{file.name} has a sheet of over {most}. Save it as CSV.")
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
            fields, at = find_header(rows, score)
            report.file = f"{file.name}, sheet {name}" if len(book.sheet_names) > 1 else file.name
            if fields:
                header, under = [str(cell).strip() for cell in rows[at]], rows[at + 1 :]
                read_any = True
                yield header, under, numbered(under, at + 2)
            elif rows:
                found += map(str, max(rows[:TITLE_ROWS], key=lambda row: sum(map(bool, row))))
                report.note("Sheets left out", "no column of text", (report.file, 0))
    except CalamineError as error:
        raise Refusal(f"{file.name} is not a workbook that can be read: {error}.") from None
    if not read_any:
        raise NoText(file.name, found, reading.columns)


def read_table(
    path: str | Path, names: Sequence[str], report: Report | None = None
) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows of any delimited file or workbook, each with its line, as cells by column name.

    The header is the row that has most of `names`, whatever their capitals and signs.
    """
    reading, wanted = Reading({}, report or Report(echo=True)), set(map(plain, names))

    def score(row: Sequence[str]) -> int:
        return len(wanted.intersection(map(plain, row)))

    def tables(file: File) -> Iterator[tuple[list[str], Iterator[list[Any]]]]:
        if is_workbook(file):
            yield from ((header, rows) for header, _, rows in _sheets(file, reading, score))
        elif layout := find_layout(text := Text(file, reading, Cut()), score, is_table=True):
            yield layout.header, cells(text, layout)

    with open_file(str(path)) as outer:
        for file in unpack(outer):
            reading.report.file = file.name
            try:
                for header, rows in tables(file):
                    for row in rows:
                        words = (c if isinstance(c, str) else label(c) or "" for c in row)
                        clean = (scrub(word, reading) for word in words)
                        yield reading.report.line, dict(zip(header, clean, strict=True))
            except NoText as error:
                sought, found = listed(names), listed(error.found)
                raise Refusal(f"{file.name} has no column {sought} (found: {found}).") from None


def read_parquet(file: File, reading: Reading, cut: Cut) -> Iterator[Record]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    report = reading.report
    report.format = "Parquet"

    def rows(batch: Any) -> Iterator[list[Any]]:
        columns = []
        for column in batch.columns:
            if pyarrow.types.is_timestamp(column.type):
                column = column.cast(pyarrow.timestamp("us", "UTC"), safe=False)
            columns.append(column.to_pylist())
        return map(list, zip(*columns, strict=True))

    def numbered() -> Iterator[list[Any]]:
        for number, batch in enumerate(table.iter_batches(8192, columns=header)):
            if number % cut.parts == cut.part:
                for report.line, row in enumerate(rows(batch), number * 8192 + 1):
                    yield row

    try:
        table = ParquetFile(file.seekable())
        names = table.schema_arrow.names
        check_named(file.name, names, reading.columns)
        used = set(find_columns(names, reading.columns).values())
        header = [name for n, name in enumerate(names) if n in used]
        head = next(table.iter_batches(8192, columns=header), None)
        for record in _records(header, list(rows(head)) if head else [], numbered(), reading):
            reading.header = names
            yield record
    except (pyarrow.ArrowException, OSError, OverflowError, UnicodeError) as error:
        raise Refusal(f"{file.name} is not a Parquet file that can be read: {error}") from None
