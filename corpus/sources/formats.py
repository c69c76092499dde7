"""Recognising a file by its content."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from corpus.errors import Refusal
from corpus.records import Record
from corpus.sources import articles, geocorpora, json_files, lines, tables
from corpus.sources.columns import fields_named
from corpus.sources.delimited import Layout, find_layout
from corpus.sources.files import File
from corpus.sources.posts import Reading
from corpus.sources.text import Cut, Text

_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r\f\x1b"))


@dataclass(frozen=True, slots=True)
class Format:
    read: Callable[[], Iterator[Record]]
    # Whether shards can share the file.
    divisible: bool = False
    text: Text | None = None
    layout: Layout | None = None


def recognise(file: File, reading: Reading, cut: Cut) -> Format:
    if file.head.startswith(b"PAR1\x15"):
        return Format(partial(tables.read_parquet, file, reading, cut), True)
    if tables.is_workbook(file):
        return Format(partial(tables.read_workbook, file, reading))
    text = Text(file, reading, cut)
    start = text.head[:4096]
    if start.startswith(b"%PDF-") or len(start) - len(start.translate(None, _CONTROLS)) > max(
        8, len(start) / 20
    ):
        raise Refusal(f"{file.name} is not text, a workbook, Parquet or an archive of those.")
    if json_files.is_lines(text.head):
        return Format(partial(json_files.read_lines, text), True, text)
    if json_files.is_document(text.head):
        return Format(partial(json_files.read_document, text))
    if re.search(r"(?i)\.(jsonl?|ndjson)(\.(gz|bz2|xz|zst))?$", file.name) and re.match(
        rb"\s*[\[{]", start
    ):
        # Too broken to tell, but its lines are certainly not messages.
        return Format(partial(json_files.read_lines, text), True, text)
    if articles.recognise(text.head):
        return Format(partial(articles.read, text))
    if lines.is_conll(text.head) and not reading.columns.get("text"):
        return Format(partial(lines.read_conll, text))
    score = partial(fields_named, reading.columns)
    if layout := find_layout(text, score, is_table=bool(reading.columns.get("text"))):
        divisible = not geocorpora.recognise(layout.header)
        return Format(partial(tables.read_delimited, text, layout), divisible, text, layout)
    return Format(partial(lines.read_plain, text), True, text)
