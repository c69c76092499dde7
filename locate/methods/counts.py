"""How many messages used each term in each cell. Integers, so shards add up exactly."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numba import njit
from numpy.typing import NDArray

from locate.methods.tables import KeyedRows, joined, offsets, run_starts
from locate.methods.terms import TermKeys

COUNT = np.dtype([("cell", "<u4"), ("count", "<i4")])
# Terms are counted by cell, and again by voice: one of a few buckets into which authors fall.
# That tells a term that many use from one person's habit, without saying who used it.
TABLES = ("counts", "voices")
VOICES = 32
# Read as one integer, a row has its cell in these bits and its count above them.
_CELL_BITS = 2**32 - 1


def count_terms(terms: TermKeys, messages: NDArray) -> dict[str, KeyedRows]:
    """Both tables of counts, from messages that have a cell and a voice."""
    keys = np.sort(terms.keys)
    firsts = run_starts(keys)
    keys = keys[firsts]
    shift = np.uint64(63 - len(keys).bit_length())
    buckets = offsets(np.bincount((keys >> shift).astype(np.int64))).astype(np.uint32)
    ranks = np.empty(len(terms.keys), np.uint32)
    _rank(keys, buckets, shift, terms.keys, ranks)
    order, users = np.argsort(messages["cell"]), np.empty_like(ranks)
    _list_users(terms.starts, ranks, order, firsts.astype(np.uint32), users)
    cells, voices = (messages[field][order].astype(np.int64) for field in ("cell", "voice"))
    rows, starts = np.empty((2, len(users)), COUNT), np.zeros((2, len(keys) + 1), np.int64)
    _tally(np.append(firsts, len(users)), users, cells, voices, rows.view(np.int64), starts)
    return {
        name: KeyedRows(keys, starts[number], rows[number, : starts[number, -1]])
        for number, name in enumerate(TABLES)
    }


def count_cells(cells: NDArray) -> KeyedRows:
    """All messages, as the uses of a single term."""
    distinct, counts = np.unique(cells, return_counts=True)
    rows = np.empty(len(distinct), COUNT)
    rows["cell"], rows["count"] = distinct, counts
    return KeyedRows.sized(np.zeros(1, np.uint64), np.array([len(rows)]), rows)


def add(tables: Sequence[KeyedRows]) -> KeyedRows:
    """Rows and terms that come to nothing are left out."""
    every = joined(tables)
    # The stable sort merges runs that are already in order.
    order = np.argsort(every.keys, kind="stable")
    keys = every.keys[order]
    firsts = run_starts(keys)
    rows, sizes = np.empty_like(every.rows), np.empty(len(firsts), np.int64)
    groups = np.append(firsts, len(keys))
    _merge(every.starts, every.rows.view(np.int64), order, groups, rows.view(np.int64), sizes)
    return KeyedRows.sized(keys[firsts], sizes, rows[: sizes.sum()])


def add_in_pieces(tables: Sequence[KeyedRows], most_rows: int) -> Iterator[KeyedRows]:
    """The sum, from so many rows at a time. A term of many cells may run on into the next piece."""
    largest = max(tables, key=lambda table: len(table.rows))
    if sum(len(table.rows) for table in tables) <= most_rows or len(largest.rows) < 2:
        yield add(tables)
        return
    middle = len(largest.rows) // 2
    key = largest.keys[largest.starts.searchsorted(middle, "right") - 1]
    halves = [_cut(table, key, largest.rows["cell"][middle]) for table in tables]
    for half in zip(*halves, strict=True):
        yield from add_in_pieces(half, most_rows)


def _cut(table: KeyedRows, key: np.uint64, cell: int) -> tuple[KeyedRows, KeyedRows]:
    """The rows before this term's row for this cell, and the rest."""
    first, end = table.starts[[table.keys.searchsorted(key, side) for side in ("left", "right")]]
    row = bisect_left(table.rows["cell"], cell, first, end)
    return table.row_range(0, row), table.row_range(row, len(table.rows))


def negated(table: KeyedRows) -> KeyedRows:
    rows = table.rows.copy()
    rows["count"] *= -1
    return replace(table, rows=rows)


def uses(table: KeyedRows) -> NDArray[np.int64]:
    return np.add.reduceat(table.rows["count"], table.starts[:-1], dtype=np.int64)


@njit(cache=True, nogil=True)
def _rank(
    keys: NDArray, buckets: NDArray, shift: np.uint64, wanted: NDArray, ranks: NDArray
) -> None:
    """Each wanted key's position. A key's top bits name its bucket."""
    # Separate loops, so that the processor can wait for many misses of its cache at once.
    for number in range(len(wanted)):
        ranks[number] = buckets[wanted[number] >> shift]
    for number in range(len(wanted)):
        ranks[number] += keys[ranks[number]] != wanted[number]
    for number in range(len(wanted)):
        while keys[ranks[number]] != wanted[number]:
            ranks[number] += 1


@njit(cache=True, nogil=True)
def _list_users(
    starts: NDArray, ranks: NDArray, order: NDArray, ends: NDArray, users: NDArray
) -> None:
    """For each term in turn, the messages that used it, by their places in `order`."""
    for place in range(len(order)):
        for term in range(starts[order[place]], starts[order[place] + 1]):
            users[ends[ranks[term]]] = place
            ends[ranks[term]] += 1


@njit(cache=True, nogil=True)
def _tally(
    firsts: NDArray, users: NDArray, cells: NDArray, voices: NDArray, rows: NDArray, starts: NDArray
) -> None:
    heard = np.zeros(VOICES, np.int64)
    by_cell = by_voice = 0
    for term in range(len(firsts) - 1):
        last, lowest, highest = -1, VOICES, 0
        for use in range(firsts[term], firsts[term + 1]):
            cell, voice = cells[users[use]], voices[users[use]]
            if cell != last:
                rows[0, by_cell], last = cell, cell
                by_cell += 1
            rows[0, by_cell - 1] += 1 << 32
            heard[voice] += 1
            lowest, highest = min(lowest, voice), max(highest, voice)
        for voice in range(lowest, highest + 1):
            rows[1, by_voice] = heard[voice] << 32 | voice
            by_voice += heard[voice] > 0
            heard[voice] = 0
        starts[0, term + 1], starts[1, term + 1] = by_cell, by_voice


@njit(cache=True, nogil=True)
def _merge(
    starts: NDArray, rows: NDArray, order: NDArray, groups: NDArray, sums: NDArray, sizes: NDArray
) -> None:
    """Term i has the runs `order[groups[i]:groups[i + 1]]`, which are merged two at a time.

    The rounds go back and forth between the free end of `sums` and a spare array.
    """
    spare, edges = np.empty(len(rows), np.int64), np.zeros(len(order) + 2, np.int64)
    written = 0
    for term in range(len(sizes)):
        runs, size = groups[term + 1] - groups[term], 0
        for run in range(runs):
            source = order[groups[term] + run]
            for row in range(starts[source], starts[source + 1]):
                sums[written + size] = rows[row]
                size += 1
            edges[run + 1] = size
        in_spare = False
        while runs > 1:
            edges[runs + 1], size = edges[runs], 0
            a = 0
            for pair in range((runs + 1) // 2):
                b, end = edges[2 * pair + 1], edges[2 * pair + 2]
                if in_spare:
                    size = _merge_two(spare, a, b, end, sums, written + size) - written
                else:
                    size = _merge_two(sums, written + a, written + b, written + end, spare, size)
                a, edges[pair + 1] = end, size
            runs, in_spare = (runs + 1) // 2, not in_spare
        first = written
        for row in range(size):
            value = spare[row] if in_spare else sums[first + row]
            sums[written] = value
            written += value > _CELL_BITS
        sizes[term] = written - first


@njit(cache=True, nogil=True, inline="always")
def _merge_two(rows: NDArray, a: int, middle: int, end: int, into: NDArray, at: int) -> int:
    b = middle
    # Without branches, whose outcomes nothing could predict. Unsigned indices skip Numba's check
    # for negative ones.
    while a < middle and b < end:
        left, right = rows[np.uint64(a)], rows[np.uint64(b)]
        cell = min(left & _CELL_BITS, right & _CELL_BITS)
        from_left, from_right = left & _CELL_BITS == cell, right & _CELL_BITS == cell
        into[np.uint64(at)] = ((left >> 32) * from_left + (right >> 32) * from_right) << 32 | cell
        a, b, at = a + from_left, b + from_right, at + 1
    if a == middle:
        a, middle = b, end
    for row in range(a, middle):
        into[at + row - a] = rows[row]
    return at + middle - a
