"""The one reader behind import, sampling, locating and scoring."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import chain
from operator import attrgetter
from pathlib import Path, PurePath
from typing import Any

import msgspec

from corpus.base.errors import Refusal
from corpus.readers import limits
from corpus.readers.annotations import gathering
from corpus.readers.blocks import Cut, scrub
from corpus.readers.columns import Columns, NoText
from corpus.readers.context import Post, ReadContext
from corpus.readers.deletions import deleted_ids
from corpus.readers.file_kinds import UNDECIDED
from corpus.readers.formats import recognise
from corpus.readers.meta import fitted, leave_columns
from corpus.readers.post_kinds import is_withheld
from corpus.readers.questions import Question
from corpus.readers.report import Report
from corpus.readers.streams import File, expand, is_pipe, open_file, unpack
from corpus.text.records import AnswerRecord, MentionRecord, Record

Paths = Iterable[str | os.PathLike[str]] | str | os.PathLike[str]
_WORDS = """id text author handle original_id original_author original_handle author_location lang
    keyword predicted_by assisted_by""".split()
_words_of = attrgetter(*_WORDS)
GENERATED = "g-"


def listed_files(paths: Paths) -> list[tuple[str, bool]]:
    return expand([paths] if isinstance(paths, str | os.PathLike) else paths)


def read(
    paths: Paths,
    *,
    columns: Columns | None = None,
    report: Report | None = None,
    ignore: Iterable[str] = (),
    strict: bool = False,
    deleted: set[str] | None = None,
) -> Iterator[Record]:
    """Every message of some files, folders or "-", in order, less those the files say are deleted.

    Bad lines go to the report, or to standard error without one. A time or point that cannot be
    read is reported and left out of its message. With `strict`, ambiguous dates and points are
    asked about instead. Fields in `ignore` are left out. `deleted` gains the ids of the deleted
    posts. Unknown labels are asked about at the end, when all are counted.
    """
    columns = {**(columns or {}), **dict.fromkeys(ignore, "")}
    return read_all(paths, ReadContext(columns, report or Report(echo=True), strict), deleted)


def read_all(
    paths: Paths, context: ReadContext, deleted: set[str] | None = None, look_ahead: bool = True
) -> Iterator[Record]:
    """As `read`, for a caller that wants to see the context. Deletions need a `look_ahead`."""
    files = listed_files(paths)
    deleted = set() if deleted is None else deleted
    if look_ahead:
        deleted |= deleted_ids(path for path, _ in files)
    sizes = [0 if is_pipe(path) else Path(path).stat().st_size for path, _ in files]
    before, total = 0, sum(sizes) or None
    for (path, found), size in zip(files, sizes, strict=True):
        with open_file(path, found=found) as file:
            for count, record in enumerate(read_once(file, context, deleted)):
                if size and not count % 256:
                    context.report.bytes = before + file.stream.tell(), total
                # Past an unknown label, nothing is sure.
                if not context.labels.open:
                    yield record
        before += size
    context.labels.check()


def read_once(file: File, context: ReadContext, deleted: set[str]) -> Iterator[Record]:
    """A whole file. Messages that are alike and have no id are numbered apart."""
    seen: Counter[str] = Counter()
    for record in read_file(file, context, Cut()):
        if context.generated:
            seen[record.id] += 1
            if (count := seen[record.id]) > 1:
                record.id += f"-{count}"
        if record.id in deleted:
            context.report.leave_out("Deleted posts left out", "its author deleted it")
        else:
            yield record


def read_file(outer: File, context: ReadContext, cut: Cut) -> Iterator[Record]:
    report = context.report
    report.file, report.line = outer.name, 0
    try:
        for file in unpack(outer):
            report.file, report.line = file.name, 0
            context.header, context.mapping, context.sheets, context.held = (), {}, [], {}
            try:
                found = recognise(file, context, cut)
                if found.divisible or not cut.part:
                    yield from _finished(chain(found.read(), gathering.release(context)), context)
                context.lines = found.text.lines if found.text else 0
            except Refusal as refusal:
                _skip(file, refusal, context, cut)
    except Refusal as refusal:
        _skip(outer, refusal, context, cut)


def _skip(file: File, refusal: Refusal, context: ReadContext, cut: Cut) -> None:
    """A folder or archive may hold other things, which must not stop the rest."""
    if not file.found or (isinstance(refusal, Question) and not isinstance(refusal, NoText)):
        raise refusal
    if not (cut.part or cut.start):
        context.report.refuse(str(refusal).removeprefix(file.name).lstrip(",: "), (file.name, 0))


def _finished(records: Iterator[Record], context: ReadContext) -> Iterator[Record]:
    ignored = [
        f for f, name in context.columns.items() if name == "" and f in Record.__struct_fields__
    ]
    for record in records:
        if context.insists:
            _as_the_user_says(record, context)
        if record.meta and "meta" in ignored:
            leave_columns(context, record.meta, "as you asked")
        for field in ignored:
            setattr(record, field, "" if field in ("id", "text") else None)
        withheld = "@" in record.text[:20] and record.mentions is None and is_withheld(record.text)
        if withheld and not context.keeps_withheld:
            context.report.leave_out("Notices of withheld posts left out", "X hid the post's text")
            continue
        words = "".join(filter(None, _words_of(record)))
        if type(record) is Post:
            words += record.client or ""
        try:
            if _has_bad_characters(record, words):
                _scrub(record, context)
            if record.meta is not None:
                record.meta = fitted(record.meta, context)
        except RecursionError:
            context.report.refuse("nested too deeply")
            continue
        if len(words) > limits.ID_CHARACTERS and (problem := _too_long(record)):
            context.report.refuse(problem)
            continue
        context.generated = not record.id
        if not record.id:
            record.id = generated_id(record)
        yield record


def _as_the_user_says(record: Record, context: ReadContext) -> None:
    if record.mentions is None or context.wants_predictions:
        return
    if record.status in UNDECIDED:
        record.status = None
    if context.read_as != "answers":
        scored = any(each.confidence is not None for each in record.mentions)
        if model := record.predicted_by or (scored and PurePath(context.report.file).name):
            # A model's output that is taken as gold still says where it came from.
            record.predicted_by, record.assisted_by = None, model
            for mention in record.mentions:
                mention.proposed_by = model
    elif not record.predicted_by:
        spans = [(each.start, each.end) for each in record.mentions]
        own = AnswerRecord(PurePath(context.report.file).name.partition(".")[0], spans)
        record.answers, record.mentions, record.status = record.answers or [own], None, None


def _has_bad_characters(record: Record, words: str) -> bool:
    try:
        if record.mentions or record.answers or record.meta:
            return b"\\u0000" in msgspec.json.encode(record, enc_hook=str)
        return "\0" in words or not (words.isascii() or words.encode())
    except UnicodeError:
        return True


def _scrub(record: Record, context: ReadContext) -> None:
    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return {cleaned(key): cleaned(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [cleaned(inner) for inner in value]
        return scrub(value, context) if isinstance(value, str) else value

    for field in (*_WORDS, "meta"):
        setattr(record, field, cleaned(getattr(record, field)))
    if isinstance(record, Post):
        record.client = cleaned(record.client)
    mentions, answers = cleaned(msgspec.to_builtins([record.mentions, record.answers]))
    record.mentions = msgspec.convert(mentions, list[MentionRecord] | None)
    record.answers = msgspec.convert(answers, list[AnswerRecord] | None)


def _too_long(record: Record) -> str | None:
    for field in _WORDS:
        most = limits.ID_CHARACTERS if field == "id" else limits.MESSAGE_CHARACTERS
        if (length := len(getattr(record, field) or "")) > most:
            return f"the {field} has {length:,} characters; the limit is {most:,}"
    return None


def generated_id(record: Record) -> str:
    """The same for the same message, wherever in whichever file it stands."""
    content = f"{record.text}\0{record.author}\0{record.created_at}"
    return GENERATED + blake2b(content.encode(), digest_size=10).hexdigest()
