"""The one structure that models are made of: sorted 64-bit hashes, each with a run of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import NDArray


@dataclass(frozen=True)
class KeyedRows:
    keys: NDArray[np.uint64]
    # The rows of key i are `rows[starts[i]:starts[i + 1]]`.
    starts: NDArray[np.int64]
    rows: NDArray

    @classmethod
    def sized(cls, keys: NDArray, sizes: NDArray, rows: NDArray) -> Self:
        """Keys without rows are left out."""
        if not sizes.all():
            keys, sizes = keys[sizes > 0], sizes[sizes > 0]
        return cls(keys, offsets(sizes), rows)

    @classmethod
    def grouped(cls, keys: NDArray, rows: NDArray) -> Self:
        """From one sorted key a row."""
        firsts = run_starts(keys)
        return cls(keys[firsts], np.append(firsts, len(keys)), rows)

    @classmethod
    def collected(cls, keys: NDArray, rows: NDArray) -> Self:
        """From one key a row, in any order."""
        order = np.argsort(keys, kind="stable")
        return cls.grouped(keys[order], rows.take(order, 0))

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    @property
    def owners(self) -> NDArray[np.int64]:
        """For each row, the position of its key."""
        return np.repeat(np.arange(len(self.keys)), self.sizes)

    def spans(self, keys: NDArray) -> NDArray[np.int64]:
        """The first row and the end of each key's run; both 0 where it is absent."""
        spans = np.zeros((len(keys), 2), np.int64)
        _find(frozen(self.keys), frozen(self.starts), frozen(keys), spans)
        return spans

    def only(self, keys: NDArray) -> Self:
        """A copy with just these keys, which are sorted and distinct."""
        if len(self.keys):
            keys = keys[key_range(keys, self.keys[0], self.keys[-1])]
        spans = self.spans(keys)
        return self.sized(keys, spans[:, 1] - spans[:, 0], self.rows.take(expand(spans), 0))

    def between(self, low: int, high: int) -> "KeyedRows":
        """A view of the keys from `low` to `high`, inclusive."""
        keys = key_range(self.keys, low, high)
        return self.key_slice(keys.start, keys.stop)

    def key_slice(self, first: int, end: int) -> "KeyedRows":
        """A view of the keys at these positions."""
        starts = self.starts[first : end + 1]
        rows = self.rows[starts[0] : starts[-1]]
        return KeyedRows(self.keys[first:end], starts - starts[0], rows)

    def row_range(self, first: int, end: int) -> "KeyedRows":
        """A view of the rows at these positions, which may begin and end within a key's run."""
        rows = self.rows[first:end]
        if not len(rows):
            return self.key_slice(0, 0)
        low, high = self.starts.searchsorted([first, first + len(rows) - 1], "right")
        starts = np.clip(self.starts[low - 1 : high + 1] - first, 0, len(rows))
        return KeyedRows(self.keys[low - 1 : high], starts, rows)

    def where(self, kept: NDArray[np.bool_]) -> Self:
        sizes = self.sizes
        return self.sized(self.keys[kept], sizes[kept], self.rows.compress(kept.repeat(sizes), 0))


def joined(tables: Sequence[KeyedRows]) -> KeyedRows:
    """Tables one after another. The keys are in order only if each table follows the last."""
    return KeyedRows(
        np.concatenate([table.keys for table in tables]),
        offsets(np.concatenate([table.sizes for table in tables])),
        _end_to_end([table.rows for table in tables]),
    )


def _end_to_end(parts: Sequence[NDArray]) -> NDArray:
    # As plain bytes, since NumPy would copy records field by field.
    whole = np.concatenate([np.ascontiguousarray(part).view(np.uint8) for part in parts])
    return whole.view(parts[0].dtype)


def gathered(tables: Sequence[KeyedRows]) -> KeyedRows:
    """One table with all the rows of each key."""
    every = joined(tables)
    return KeyedRows.collected(np.repeat(every.keys, every.sizes), every.rows)


def empty(dtype: np.dtype) -> KeyedRows:
    return KeyedRows(np.zeros(0, np.uint64), np.zeros(1, np.int64), np.zeros(0, dtype))


def key_range(keys: NDArray, low: int, high: int) -> slice:
    return slice(keys.searchsorted(np.uint64(low)), keys.searchsorted(np.uint64(high), "right"))


def offsets(sizes: NDArray) -> NDArray[np.int64]:
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def run_starts(values: NDArray) -> NDArray[np.int64]:
    fresh = np.ones(len(values), bool)
    fresh[1:] = values[1:] != values[:-1]
    return np.flatnonzero(fresh)


def distinct(values: NDArray) -> NDArray:
    """As `np.unique`, which is several times slower on hashes."""
    values = np.sort(values)
    return values[run_starts(values)]


def places_in_runs(values: NDArray) -> NDArray[np.int64]:
    """0, 1, 2, ... along each run of equal values."""
    firsts = run_starts(values)
    return np.arange(len(values)) - np.repeat(firsts, np.diff(firsts, append=len(values)))


def expand(spans: NDArray) -> NDArray[np.int64]:
    """Every position in the spans, in order."""
    sizes = spans[:, 1] - spans[:, 0]
    return np.arange(sizes.sum()) + np.repeat(spans[:, 0] - offsets(sizes)[:-1], sizes)


def frozen(array: NDArray) -> NDArray:
    """A read-only view, so that Numba compiles once for arrays in memory and arrays on disk."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


@njit(cache=True, nogil=True)
def _find(keys: NDArray, starts: NDArray, wanted: NDArray, spans: NDArray) -> None:
    size = len(keys)
    if size == 0:
        return
    # Hashes are evenly spread, so a few interpolations land within a cache line or two.
    scale = size / (float(keys[-1] - keys[0]) + 1)
    # Each is made for all keys in turn, so that the processor can wait for many misses at once.
    for _ in range(4):
        for number in range(len(wanted)):
            low = spans[number, 0]
            gap = float(wanted[number]) - float(keys[low])
            spans[number, 0] = int(min(max(low + gap * scale, 0), size - 1))
    for number in range(len(wanted)):
        key, low = wanted[number], spans[number, 0]
        high, step = low, 2
        while low > 0 and keys[low] > key:
            high, low, step = low, max(low - step, 0), step * 2
        while high < size - 1 and keys[high] < key:
            low, high, step = high, min(high + step, size - 1), step * 2
        while low < high:
            middle = (low + high) // 2
            if keys[middle] < key:
                low = middle + 1
            else:
                high = middle
        spans[number, 0] = low if keys[low] == key else -1
    for number in range(len(wanted)):
        low = spans[number, 0]
        spans[number, 0], spans[number, 1] = (starts[low], starts[low + 1]) if low >= 0 else (0, 0)
