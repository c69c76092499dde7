"""How common a word is in a language, by a cut of wordfreq's lists."""

import lzma
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path

import msgspec

FOLDER = Path(__file__).with_name("language_data") / "words"
# A search reads through this many keys.
_BLOCK = 32


class WordList(msgspec.Struct):
    """As `scripts/derive_language_frequencies.py` stores it."""

    # Keys in order, a line each, and a byte for each: its Zipf value in tenths.
    keys: str
    tenths: bytes


class ZipfValues(Mapping[str, float]):
    """A list's keys with their Zipf values.

    A worldwide input touches dozens of lists, most of them for a few words. So a list is searched
    as it is stored, until it has been asked often enough for a dictionary to pay.
    """

    def __init__(self, stored: WordList) -> None:
        self._tenths, self._lines = stored.tenths, f"\n{stored.keys}\n".encode()
        # Reading a file needs this package, and should not wait for NumPy.
        import numpy as np

        breaks = np.flatnonzero(np.frombuffer(self._lines, np.uint8) == ord("\n"))
        self._starts: list[int] = [*breaks[:-1:_BLOCK].tolist(), len(self._lines) - 1]
        ends = zip(self._starts, breaks[1::_BLOCK].tolist(), strict=False)
        self._firsts = [self._lines[start + 1 : end] for start, end in ends]
        self._searches_left = len(stored.tenths) // 5
        # Gives a key's value, or else its second argument.
        self.look_up: Callable[[str, float], float] = self._search
        self.least = min(set(stored.tenths), default=0) / 10

    def _search(self, key: str, missing: float) -> float:
        self._searches_left -= 1
        if self._searches_left == -1:
            values = [tenths / 10 for tenths in range(256)]
            self.look_up = dict(zip(self, map(values.__getitem__, self._tenths), strict=True)).get
        wanted = key.encode(errors="replace")
        block = bisect_right(self._firsts, wanted) - 1
        if block < 0 or not self._tenths or "\n" in key:
            return missing
        start = self._starts[block]
        at = self._lines.find(b"\n%b\n" % wanted, start, self._starts[block + 1] + 1)
        if at < 0:
            return missing
        return self._tenths[block * _BLOCK + self._lines.count(b"\n", start, at)] / 10

    def __getitem__(self, key: str) -> float:
        if (value := self.look_up(key, -1)) < 0:
            raise KeyError(key)
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self._lines[1:-1].decode().split("\n")[: len(self)])

    def __len__(self) -> int:
        return len(self._tenths)


@cache
def zipf_values(name: str) -> ZipfValues:
    """A language that has no list gets an empty one."""
    path = FOLDER / f"{name}.xz"
    if not path.exists():
        return ZipfValues(WordList("", b""))
    return ZipfValues(msgspec.msgpack.decode(lzma.decompress(path.read_bytes()), type=WordList))
