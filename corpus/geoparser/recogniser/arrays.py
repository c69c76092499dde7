"""Operations on runs of tokens and tables of hashes."""

from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpus.gazetteer.index.place_arrays import ranges as ranges
from corpus.text.hashes import Hashes

Indices = NDArray[np.intp]
Singles = NDArray[np.float32]


def positions(table: Hashes, hashes: Hashes) -> Indices:
    """Where each hash is in a sorted table, or -1."""
    if not len(table):
        return np.full(len(hashes), -1)
    # Searching in order keeps the table in the processor's cache.
    order = np.argsort(hashes)
    at = np.empty(len(hashes), np.intp)
    at[order] = table.searchsorted(hashes[order])
    return np.where(table.take(at, mode="clip") == hashes, at, -1)


class HashTable:
    """Sorted hashes, for look-ups of which most find nothing."""

    def __init__(self, hashes: Hashes) -> None:
        self._hashes = hashes
        # Whether any hash begins with these bits. That answers most look-ups without a search.
        bits = min(len(hashes).bit_length() + 4, 24)
        self._shift, self._begun = np.uint64(64 - bits), np.zeros(2**bits, bool)
        self._begun[(hashes >> self._shift).view(np.intp)] = True

    def find(self, hashes: Hashes) -> Indices:
        """Where each hash is, or -1."""
        possible = self._begun.take((hashes >> self._shift).view(np.intp)).nonzero()[0]
        at = np.full(len(hashes), -1)
        at[possible] = positions(self._hashes, hashes[possible])
        return at


def total(values: NDArray[Any], first: Indices, last: Indices) -> NDArray[np.float64]:
    """The sum of a value a token over each run."""
    sums = np.concatenate([[0.0], np.cumsum(values, dtype=np.float64)])
    return sums[last + 1] - sums[first]


def highest(at: Indices, values: NDArray[Any], size: int) -> Singles:
    """For each position, the highest of the values at it, or 0."""
    found = np.zeros(size, np.float32)
    np.maximum.at(found, at, values.astype(np.float32))
    return found


def columns(*values: NDArray[Any]) -> Singles:
    """One matrix, of arrays that each have an entry or a row for the same things."""
    blocks: list[NDArray[Any]] = []
    for flat, group in groupby(values, lambda each: each.ndim == 1):
        some = list(group)
        # Writing one narrow column after another would walk the whole matrix for each.
        blocks += [np.array(some, np.float32).T] if flat else some
    return np.concatenate(blocks, 1, dtype=np.float32, casting="unsafe")


def logistic(odds: NDArray[Any]) -> NDArray[Any]:
    return 1 / (1 + np.exp(-odds.clip(-30, 30)))
