"""Where terms were used, reduced from a row for each cell to what the model's tables are made of.

A common word has millions of cells. Its rows are read where they lie on disk, and what comes of
them is no longer than the list of leaves.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from locate.methods.counts import COUNT
from locate.methods.regions import Regions
from locate.methods.tables import KeyedRows, frozen, offsets
from locate.methods.term_stats import DRAWN, SAMPLE

# The search for a cell's leaf starts from a table of the quadkeys that are shorter by these bits.
_SHIFT = 14


@dataclass(frozen=True)
class Usage:
    # For each term, in how many cells.
    cells: NDArray[np.int64]
    # Counts, with leaves in place of cells.
    by_leaf: KeyedRows
    # For each row of `by_leaf`. Many uses in one cell are mostly one author's habit, so a cell
    # weighs the square root of its count.
    weights: NDArray[np.float32]
    drawn: KeyedRows


def usage_of(keys: NDArray, counts: KeyedRows, less: KeyedRows, atlas: Regions) -> Usage:
    """Of these terms, each of which has a use left once `less` is taken from `counts`."""
    spans = counts.spans(keys)
    sizes = spans[:, 1] - spans[:, 0]
    firsts = np.append(atlas.leaves["first"], 2**32).astype(np.int64)
    index = offsets(np.bincount(firsts >> _SHIFT)).astype(np.int32)
    by_leaf = np.empty(np.minimum(sizes, len(atlas.leaves)).sum(), COUNT)
    weights = np.empty(len(by_leaf), np.float32)
    drawn = np.empty(np.minimum(sizes, SAMPLE).sum(), DRAWN)
    cells, starts = np.empty(len(keys), np.int64), np.zeros((2, len(keys) + 1), np.int64)
    given = frozen(counts.rows), spans, frozen(less.rows), less.spans(keys)
    _reduce(*given, firsts, index, cells, by_leaf, weights, drawn, starts)
    leaves_end, drawn_end = starts[:, -1]
    return Usage(
        cells,
        KeyedRows(keys, starts[0], by_leaf[:leaves_end]),
        weights[:leaves_end],
        KeyedRows(keys, starts[1], drawn[:drawn_end]),
    )


@njit(cache=True, nogil=True, error_model="numpy")
def _reduce(
    rows: NDArray,
    spans: NDArray,
    less: NDArray,
    less_spans: NDArray,
    firsts: NDArray,
    index: NDArray,
    cells: NDArray,
    by_leaf: NDArray,
    weights: NDArray,
    drawn: NDArray,
    starts: NDArray,
) -> None:
    leaves = draws = 0
    for term in range(len(spans)):
        total, size, leaf_end, at = 0.0, 0, 0, leaves
        # The first pass sums by leaf. The second keeps every cell of a term that has few, and of
        # any other draws some evenly along the quadkey curve.
        for drawing in (False, True):
            taken, last_taken = less_spans[term, 0], less_spans[term, 1]
            reached, given = 0.0, 0
            for row in range(np.uint64(spans[term, 0]), np.uint64(spans[term, 1])):
                cell, count = np.int64(rows[row]["cell"]), np.int64(rows[row]["count"])
                if taken < last_taken and less[taken]["cell"] == cell:
                    count -= less[taken]["count"]
                    taken += 1
                    if count == 0:
                        continue
                weight = np.sqrt(np.float32(count))
                if not drawing:
                    if cell >= leaf_end:
                        leaf = max(index[cell >> _SHIFT] - 1, 0)
                        left = index[(cell >> _SHIFT) + 1] - leaf
                        while left > 1:
                            leaf += (left >> 1) * (firsts[np.uint64(leaf + (left >> 1))] <= cell)
                            left -= left >> 1
                        by_leaf[leaves]["cell"], by_leaf[leaves]["count"] = leaf, 0
                        weights[leaves], leaf_end = 0, firsts[leaf + 1]
                        leaves += 1
                    by_leaf[leaves - 1]["count"] += count
                    weights[leaves - 1] += weight
                    total, size = total + weight, size + 1
                    continue
                share = weight / total
                if size > SAMPLE:
                    reached += share
                    due = min(int(reached * SAMPLE + 0.5), SAMPLE)
                    share, given = (due - given) / SAMPLE, due
                if share > 0:
                    while cell >= firsts[by_leaf[at]["cell"] + 1]:
                        at += 1
                    drawn[draws]["cell"], drawn[draws]["share"] = cell, share
                    drawn[draws]["leaf"] = by_leaf[at]["cell"]
                    draws += 1
        cells[term], starts[0, term + 1], starts[1, term + 1] = size, leaves, draws
