"""64-bit hashes of strings that are the same in every process, and can be joined.

`hash(a + b) == hash(a) + shift(a) * hash(b)`, so a run of words is looked up without ever
building its text.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]
BASE = 0x9E3779B97F4A7C15
_BASE = np.uint64(BASE)
_INVERSE = np.uint64(pow(BASE, -1, 2**64))
_SCATTER = np.uint64(0xBF58476D1CE4E5B9)


class Letters:
    """Strings laid end to end, so that the hash of any part of any of them takes constant time."""

    def __init__(self, strings: Sequence[str]) -> None:
        self.lengths = np.fromiter(map(len, strings), np.int64, len(strings))
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.points = np.frombuffer("".join(strings).encode("utf-32-le", "replace"), np.uint32)
        self.powers = _powers(_BASE, len(self.points))
        self._inverses = _powers(_INVERSE, len(self.points))
        self._sums = np.zeros(len(self.points) + 1, np.uint64)
        np.cumsum(mix(self.points, 1) * self.powers[:-1], out=self._sums[1:])

    def between(self, start: NDArray[np.integer], end: NDArray[np.integer]) -> Hashes:
        """By offsets into `points`."""
        return (self._sums[end] - self._sums[start]) * self._inverses[start]

    def whole(self) -> Hashes:
        return self.between(self.starts, self.starts + self.lengths)

    def beginnings(self, size: int) -> Hashes:
        return self.between(self.starts, self.starts + np.minimum(self.lengths, size))

    def endings(self, size: int) -> Hashes:
        ends = self.starts + self.lengths
        return self.between(ends - np.minimum(self.lengths, size), ends)


def _powers(base: np.uint64, highest: int) -> Hashes:
    powers = np.full(highest + 1, base)
    powers[0] = 1
    return np.cumprod(powers, out=powers)


def hash_strings(strings: Sequence[str]) -> tuple[Hashes, Hashes]:
    """Each string's hash and shift. The empty string's are 0 and 1."""
    letters = Letters(strings)
    return letters.whole(), letters.powers[letters.lengths]


def prefixed(points: NDArray[np.integer], hashes: Hashes) -> Hashes:
    """The hash of each string with a code point put in front of it."""
    return mix(points, 1) + _BASE * hashes


def mix(values: NDArray[np.integer], salt: NDArray[np.integer] | int) -> Hashes:
    """A well-spread hash of each pair."""
    mixed = (values.astype(np.uint64) * _BASE + np.asarray(salt, np.uint64)) * _SCATTER
    return (mixed ^ (mixed >> np.uint64(31))) * _BASE
