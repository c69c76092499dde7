"""Merging sorted tables on disk, a block at a time, and many chunks into a few long runs.

Every block of hashes opens every source. Without the runs both would grow with the input, and the
openings with its square. With them, each round reads the counts once and leaves FAN_IN times fewer.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from corpus.base.progress import Progress, unwatched
from locate.methods import counts
from locate.methods.network import prepare_process
from locate.methods.tables import KeyedRows, distinct, gathered, key_range
from locate.store.arrays import Appender, Arrays, let_go
from locate.training.work import made_once

FAN_IN = 32
BLOCK_ROWS = 1_000_000
# A visit takes the memory of several rows of counts.
VISIT_ROWS = 8
MERGING = "Merging counts"


class Hashes(NamedTuple):
    """A range of keys, with both its ends."""

    low: int = 0
    high: int = 2**64 - 1

    def cut(self, parts: int) -> list["Hashes"]:
        edges = [self.low + (self.high + 1 - self.low) * part // parts for part in range(parts + 1)]
        return [Hashes(low, end - 1) for low, end in pairwise(edges)]

    def blocks(self, rows: int) -> list["Hashes"]:
        """Ranges of about a block each, for tables that have so many rows over all hashes."""
        return self.cut((rows * (self.high + 1 - self.low) >> 64) // BLOCK_ROWS + 1)


def rows_in(sources: Sequence[Arrays], array: str) -> int:
    return sum(len(source.array(array)) for source in sources)


def summed(sources: Sequence[Arrays], name: str, hashes: Hashes) -> Iterator[KeyedRows]:
    """The sum of the sources' tables of counts, in pieces for an `Appender`."""
    tables = [source.table(name).between(*hashes) for source in sources]
    for piece in counts.add_in_pieces(tables, BLOCK_ROWS * 3 // 2):
        for table in tables:
            let_go(table.rows)
        yield piece


def merge_counts(
    sources: Sequence[Arrays], hashes: Hashes, into: Appender, progress: Progress = unwatched
) -> None:
    """Both tables of the terms, and the fingerprints of the messages."""
    blocks = [
        (name, block)
        for name in counts.TABLES
        for block in hashes.blocks(rows_in(sources, f"{name}.rows"))
    ]
    for done, (name, block) in enumerate(blocks):
        progress(done, len(blocks), MERGING)
        for piece in summed(sources, name, block):
            into.add(**{name: piece})
    for block in hashes.blocks(rows_in(sources, "seen")):
        prints = [source.array("seen") for source in sources]
        into.add(seen=distinct(np.concatenate([some[key_range(some, *block)] for some in prints])))


def merge_run(work: str, folders: list[str], progress: Progress = unwatched) -> str:
    """Merge some chunks or runs into a new run, and delete the tables that it replaces."""
    prepare_process()
    sources = [Arrays(Path(folder)) for folder in folders]

    def fill(run: Arrays) -> None:
        with run.appending() as into:
            merge_counts(sources, Hashes(), into, progress)
            for piece in summed(sources, "totals", Hashes()):
                into.add(totals=piece)
            for block in Hashes().blocks(VISIT_ROWS * rows_in(sources, "visits.rows")):
                into.add(visits=gathered([s.table("visits").between(*block) for s in sources]))

    run = made_once(Arrays(Path(work)), "run", folders, fill)
    for source in sources:
        source.delete(*counts.TABLES, "seen", "totals", "visits")
    return str(run.folder)
