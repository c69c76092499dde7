"""Cutting inputs into shards that processes or machines read independently."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import msgspec

from corpus.base.errors import Refusal
from corpus.base.home import home
from corpus.readers import limits
from corpus.readers.blocks import BLOCK_BYTES, Cut, whole_records
from corpus.readers.context import Columns, ReadContext
from corpus.readers.formats import recognise
from corpus.readers.reader import Paths, listed_files, read_file
from corpus.readers.report import Report
from corpus.readers.streams import File, is_pipe, open_file, packing
from corpus.text.records import Record

Shard = list[dict[str, Any]]
"""Pieces of files, as JSON: an absolute path, a name for reports, and the fields of a `Cut`."""

SMALLEST_BYTES = 8 * 1024**2
# Text packs to about a quarter of its size.
_PACKED_WEIGHT = 4


def plan_shards(
    paths: Paths,
    count: int,
    *,
    columns: Columns | None = None,
    share_packed: int = 1,
    smallest_bytes: int | None = None,
) -> list[Shard]:
    """About `count` shards of like size, fewer for small inputs, that hold each message once.

    A packed file cannot be entered midway. Up to `share_packed` shards share a large one, each
    unpacking all of it and reading its own blocks. Pipes must be `spooled` first.
    """
    files = listed_files(paths)
    sizes = []
    for path, _ in files:
        with open_file(path) as file:
            sizes.append(Path(path).stat().st_size * (_PACKED_WEIGHT if packing(file) else 1))
    target = max(smallest_bytes or SMALLEST_BYTES, sum(sizes) / count)
    shards: list[Shard] = []
    filled = target
    for (path, found), size in zip(files, sizes, strict=True):
        cuts = [Cut()]
        if (pieces := round(size / target)) > 1:
            # A file that cannot be read says so when its turn comes.
            with suppress(Refusal), open_file(path) as file:
                cuts = _cuts(file, pieces, columns or {}, share_packed)
        for cut in cuts:
            if not shards or filled + size / len(cuts) / 2 > target or len(cuts) > 1:
                shards.append([])
                filled = 0
            filled += size / len(cuts)
            where = {"path": str(Path(path).resolve()), "name": path, "found": found}
            shards[-1].append({**where, "cut": msgspec.to_builtins(cut)})
    return shards


def pipe_shard(path: str) -> Shard:
    """A pipe as a shard, which only this process can read, and only once."""
    return [{"path": path, "name": "", "found": False, "cut": {}}]


def _cuts(file: File, pieces: int, columns: Columns, share_packed: int) -> list[Cut]:
    if not packing(file):
        found = recognise(file, ReadContext(columns, Report()), Cut())
        if not found.divisible:
            return [Cut()]
        if found.text and found.text.divisible:
            size = os.fstat(file.stream.fileno()).st_size
            wanted = [size * number // pieces for number in range(1, pieces)]
            edges = (
                _row_starts(file, wanted, found.layout) if found.layout else _lines(file, wanted)
            )
            return [Cut(start, end) for start, end in pairwise(sorted({0, *edges, size}))]
        share_packed = pieces if found.text is None else share_packed
    parts = min(pieces, share_packed)
    return [Cut(part=part, parts=parts) for part in range(parts)]


def _lines(file: File, wanted: list[int]) -> Iterator[int]:
    for offset in wanted:
        file.stream.seek(offset)
        if file.stream.readline(limits.LINE_BYTES).endswith(b"\n"):
            yield file.stream.tell()


def _row_starts(file: File, wanted: list[int], layout: Any) -> Iterator[int]:
    """Only a pass from the top tells a line break in a quoted cell from the end of a row."""
    stream, whole, held, reached = file.seekable(), layout.whole, b"", 0
    for offset in wanted:
        while reached < offset and (data := stream.read(BLOCK_BYTES)):
            block = held + data + stream.readline(limits.LINE_BYTES)
            if not block.endswith(b"\n"):
                return
            length = whole_records(whole, block)
            held, reached = block[length:], reached + length
        yield reached


def read_shard(
    shard: Shard,
    *,
    columns: Columns | None = None,
    reports: list[Any] | None = None,
    strict: bool = False,
    reached: Callable[[int, int], object] | None = None,
    **hooks: Any,
) -> Iterator[Record]:
    """The shard's messages. `reports` gains JSON values for `merge_reports`.

    Unlike `read`, it leaves deleted posts in and gives identical messages the same generated id.
    `reached` is told now and then how far into its files it is, and of how many bytes.
    """
    sizes = (Path(piece["path"]).stat().st_size for piece in shard)
    starts = [0, *accumulate(sizes)] if reached else []
    for number, piece in enumerate(shard):
        cut = Cut(**piece["cut"])
        context = ReadContext(columns or {}, Report(), strict, **hooks)
        with open_file(piece["path"], piece["name"], piece["found"]) as file:
            records = read_file(file, context, cut)
            if reached:
                for count, record in enumerate(records):
                    if not count % 256:
                        reached(starts[number] + file.stream.tell(), starts[-1])
                    yield record
            else:
                yield from records
        if reports is not None:
            report = msgspec.to_builtins(context.report)
            reports.append({"start": cut.start, "lines": context.lines, "report": report})


def merge_reports(reports: Sequence[Any]) -> Report:
    """One report, with true line numbers, from those of all the shards in order."""
    merged, before = Report(), 0
    for piece in reports:
        before = before if piece["start"] else 0
        merged.absorb(msgspec.convert(piece["report"], Report), before)
        before += piece["lines"]
    return merged


@contextmanager
def spooled(paths: Sequence[str]) -> Iterator[list[str]]:
    """The paths made absolute, with standard input and pipes kept as uploads for the while."""
    listed_files(paths)
    with ExitStack() as copies:
        kept = []
        for path in paths:
            if Path(path).is_dir() or not is_pipe(path):
                kept.append(str(Path(path).absolute()))
                continue
            folder = home("uploads", os.urandom(16).hex())
            copies.callback(shutil.rmtree, folder, ignore_errors=True)
            kept.append(str(folder / ("standard input" if path == "-" else "pipe")))
            with open_file(path) as file, Path(kept[-1]).open("wb") as stream:
                stream.write(file.head)
                shutil.copyfileobj(file.stream, stream)
        yield kept
