"""The grid of a model, from the messages of each cell, without holding every cell at once."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from locate.methods import counts, grid
from locate.methods.regions import Regions, leaf_limit, survey
from locate.methods.tables import KeyedRows, run_starts
from locate.store.arrays import Arrays

CELLS_AT_ONCE = 250_000


def pieces_of(source: Arrays, less: KeyedRows | None = None) -> Iterator[NDArray]:
    """The rows of the source's totals, in order."""
    for first in range(0, len(source.array("totals.rows")), CELLS_AT_ONCE):
        piece = source.table("totals").row_range(first, first + CELLS_AT_ONCE)
        # Cells of other pieces come out below zero, and are left out.
        yield (counts.add([piece, counts.negated(less)]) if less else piece).rows


def atlas_of(pieces: Iterable[NDArray], messages: int) -> Regions:
    most = leaf_limit(messages)
    groups = [_groups(rows, most) for rows in pieces if len(rows)]
    rows, sums = (np.concatenate(parts) for parts in zip(*groups, strict=True))
    return survey(KeyedRows(np.zeros(1, np.uint64), np.array([0, len(rows)]), rows), most, sums)


def _groups(rows: NDArray, most: int) -> tuple[NDArray, NDArray]:
    """One row for each run of cells that no leaf's edge can part, and the sum of its vectors."""
    cells, crowded = np.ascontiguousarray(rows["cell"]), rows["count"].astype(np.int64)
    # A node at either end may hold messages of other pieces too, so it is split all the way.
    crowded[[0, -1]] += most
    firsts = run_starts(grid.split(cells, crowded, most)[0].searchsorted(cells, "right"))
    groups = rows[firsts]
    groups["count"] = np.add.reduceat(rows["count"], firsts)
    return groups, np.add.reduceat(grid.centres(cells) * rows["count"][:, None], firsts)
