"""Recognising a file by its content."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from corpus.base.errors import Refusal
from corpus.readers import json_files, plain_text, tables
from corpus.readers.blocks import Cut, TextFile
from corpus.readers.columns import fields_named
from corpus.readers.context import ReadContext
from corpus.readers.delimited import Layout, find_layout
from corpus.readers.labelled import articles, brat, conll, doc_bin, geocorpora
from corpus.readers.streams import File
from corpus.readers.workbooks import is_workbook
from corpus.text.records import Record

_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r\f\x1b"))
_JSON_NAME = re.compile(r"(?i)\.(jsonl?|ndjson)(\.(gz|bz2|xz|zst))?$")
_LIKE_JSON = re.compile(rb"(?m)^\s*[\[{]")


@dataclass(frozen=True, slots=True)
class Recognised:
    read: Callable[[], Iterator[Record]]
    # Whether shards can share the file.
    divisible: bool = False
    text: TextFile | None = None
    layout: Layout | None = None


def recognise(file: File, context: ReadContext, cut: Cut) -> Recognised:
    if file.head.startswith(b"PAR1\x15"):
        return Recognised(partial(tables.read_parquet, file, context, cut), True)
    if is_workbook(file):
        return Recognised(partial(tables.read_workbook, file, context))
    if doc_bin.recognise(file):
        return Recognised(partial(doc_bin.read, file, context))
    text = TextFile(file, context, cut)
    start = text.head[:4096]
    if start.startswith(b"%PDF-") or len(start) - len(start.translate(None, _CONTROLS)) > max(
        8, len(start) / 20
    ):
        raise Refusal(f"{file.name} is not text, a workbook, Parquet or an archive of those.")
    if brat.recognise(file):
        return Recognised(partial(brat.read, text))
    if json_files.is_lines(text.head):
        return Recognised(partial(json_files.read_lines, text), True, text)
    if json_files.is_document(text.head):
        return Recognised(partial(json_files.read_document, text))
    if start.lstrip().startswith(b"```"):
        raise Refusal(f"{file.name} begins with a Markdown fence (```). Take the fences out.")
    if _JSON_NAME.search(file.name) and _LIKE_JSON.search(start):
        # Too broken to tell, but its lines are certainly not messages.
        return Recognised(partial(json_files.read_lines, text), True, text)
    if articles.recognise(text.head):
        return Recognised(partial(articles.read, text))
    if conll.is_conll(text.head) and not context.columns.get("text"):
        return Recognised(partial(conll.read_conll, text))
    score = partial(fields_named, context.columns)
    if layout := find_layout(text, score, is_table=bool(context.columns.get("text"))):
        divisible = not geocorpora.recognise(layout.header.names)
        return Recognised(partial(tables.read_delimited, text, layout), divisible, text, layout)
    return Recognised(partial(plain_text.read_plain, text), True, text)
