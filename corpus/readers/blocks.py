"""From a byte stream to blocks of whole lines in UTF-8."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from corpus.base.errors import Refusal
from corpus.readers import limits
from corpus.readers.context import ReadContext
from corpus.readers.streams import HEAD_BYTES, Damaged, File

# Small enough to stay in a processor's cache from reading to decoding.
BLOCK_BYTES = 128 * 1024
# No row is longer, unless a quote is never closed.
_ROW_BYTES = 2 * 1024**2
_INVISIBLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Cut:
    """The share of a file that one shard reads: a range of bytes, or every nth block."""

    start: int = 0
    end: int | None = None
    part: int = 0
    parts: int = 1


def detect_encoding(data: bytes) -> str:
    # Most files are plainly UTF-8, and the detector costs 50 MB and a tenth of a second to load.
    if b"\0" not in data and b"\x1b$" not in data:
        with suppress(UnicodeDecodeError):
            if not codecs.getincrementaldecoder("utf-8")().decode(data).isascii():
                return "utf-8"
    import chardet

    found = chardet.detect(data, max_bytes=len(data), prefer_superset=True)
    # It names none for what is not text, which is refused once the format is looked for.
    return codecs.lookup(found["encoding"] or "utf-8").name


def _is_ascii(data: bytes) -> bool:
    """Not counting UTF-16 and ISO 2022, which use only its bytes."""
    # One byte is found many times as fast as two.
    return data.isascii() and b"\0" not in data and not (b"\x1b" in data and b"\x1b$" in data)


def scrub(text: str, context: ReadContext) -> str:
    """Replace what no database stores: NUL and halves of surrogate pairs."""
    text, count = _INVISIBLE.subn("\ufffd", text)
    for _ in range(count):
        context.report.note("Bad characters replaced by U+FFFD", "a bad character became U+FFFD")
    return text


def decode(data: bytes) -> str:
    """Undecodable bytes become lone surrogates, which `scrub` counts in the fields kept."""
    return data.decode("utf-8", "surrogateescape")


class TextFile:
    def __init__(self, file: File, context: ReadContext, cut: Cut) -> None:
        self.file, self.context, self.cut = file, context, cut
        self.encoding = _named(context.columns.get("encoding"))
        self._decoder: codecs.IncrementalDecoder | None = None
        self._returns_only = False
        head = self._transcode(file.head).removeprefix(codecs.BOM_UTF8)
        self._returns_only = b"\r" in head and head.count(b"\n") * 2 < head.count(b"\r")
        self._head = self._line_ends(head)
        # Whole lines from the start of the file, by which its format is told.
        whole = len(file.head) < HEAD_BYTES or b"\n" not in head
        self.head = self._head if whole else self._head[: self._head.rfind(b"\n") + 1]
        # Whether a byte range that starts after a line feed can be read alone.
        wide = (self.encoding or "").startswith(("utf-16", "utf-32"))
        self.divisible = file.on_disk and not self._returns_only and not wide
        # Lines that have gone by, counted from the start of the cut.
        self.lines = 0

    def _transcode(self, data: bytes) -> bytes:
        # ASCII reads the same in all the encodings, so the question waits for the first other byte.
        if self.encoding is None and not _is_ascii(data):
            self.encoding = detect_encoding(data)
            if not self.encoding.startswith(("utf", "ascii")):
                self.context.report.note(
                    "Files that are not UTF-8",
                    f"read as {self.encoding}; if that is wrong, name the encoding (--encoding)",
                    (self.file.name, 0),
                )
        if self.encoding in (None, "ascii", "utf-8", "utf-8-sig"):
            return data
        self._decoder = self._decoder or codecs.getincrementaldecoder(self.encoding)("replace")
        try:
            return self._decoder.decode(data).encode("utf-8", "replace")
        except UnicodeError as error:
            raise Refusal(f"{self.file.name} is not in {self.encoding}: {error}.") from None

    def _line_ends(self, data: bytes) -> bytes:
        return data.replace(b"\r", b"\n") if self._returns_only else data

    def chunks(self) -> Iterator[bytes]:
        """The cut's bytes in pieces of any length."""
        stream: IO[bytes] = self.file.stream
        start, end = self.cut.start, self.cut.end
        if end is None:
            yield self._head
        else:
            stream.seek(start or 3 * self.file.head.startswith(codecs.BOM_UTF8))
        while data := stream.read(min(BLOCK_BYTES, end - stream.tell()) if end else BLOCK_BYTES):
            self.context.watch()
            yield self._line_ends(self._transcode(data))

    def all_blocks(self) -> Iterator[bytes]:
        """Whole lines. One that is too long is reported and comes as an empty line."""
        pieces: list[bytes] = []
        held = 0
        try:
            for chunk in self.chunks():
                last = chunk.rfind(b"\n") + 1
                first = chunk.find(b"\n") if last else len(chunk)
                if held + first > limits.LINE_BYTES:
                    if held <= limits.LINE_BYTES and not self.cut.part:
                        reason = f"longer than the limit of {limits.LINE_BYTES >> 20} MB a line"
                        self.context.report.refuse(reason, (self.file.name, self.lines + 1))
                    pieces, chunk, last = [], chunk[first:], last and last - first
                if last:
                    yield b"".join([*pieces, memoryview(chunk)[:last]])
                    pieces, held = [chunk[last:]], len(chunk) - last
                else:
                    pieces.append(chunk)
                    held += first
        except Damaged as damage:
            # The line at the damage may look whole, and is not.
            if not self.cut.part:
                self.context.report.refuse(str(damage), (self.file.name, self.lines + 1))
        else:
            if any(pieces):
                yield b"".join([*pieces, b"\n"])

    def blocks(self, whole: "re.Pattern[bytes] | None" = None) -> Iterator[tuple[int, list[bytes]]]:
        """This cut's lines, a block at a time, each block with the number of its first line.

        With `whole`, a block ends only where that pattern, matched from its start, can end.
        """
        held = b""
        for number, block in enumerate(self.all_blocks()):
            block, held = held + block, b""
            if whole and (reached := whole_records(whole, block)) < len(block):
                block, held = block[:reached], block[reached:]
            first = self.lines + 1
            if number % self.cut.parts == self.cut.part and not block.isspace():
                # Several times as fast as `split` and `count`, which look at every byte.
                lines = io.BytesIO(block).readlines()
                self.lines += len(lines)
                yield first, lines
            else:
                self.lines += block.count(b"\n")
        if held and not self.cut.part:
            yield self.lines + 1, io.BytesIO(held).readlines()
        self.lines += held.count(b"\n")


def whole_records(pattern: "re.Pattern[bytes]", block: bytes) -> int:
    """How much of a block is whole records. One that never ends is left to the reader to refuse."""
    reached = match.end() if (match := pattern.match(block)) else 0
    return reached if len(block) - reached <= _ROW_BYTES else len(block)


def _named(encoding: str | None) -> str | None:
    if not encoding:
        return None
    try:
        b"a".decode(encoding, "replace")
    except (LookupError, ValueError):
        raise Refusal(f"{encoding!r} is no encoding. Try utf-8, cp1251 or shift_jis.") from None
    return codecs.lookup(encoding).name
