"""What kind of word a word is, in any of a hundred languages: a person's name, a kind of street...

The table lists words and parts of words. `scripts/derive_word_classes.py` makes it.
"""

import lzma
from enum import IntEnum
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from corpus.base.chunks import chunks
from corpus.geoparser.recogniser.arrays import HashTable, Indices, Singles, ranges
from corpus.text.hashes import Hashes, Letters, hash_strings, prefixed

TABLE = Path(__file__).parent / "data/word_classes.xz"
# Precedes an entry that begins a word.
WORD_START = "▁"
_START = np.array([ord(WORD_START)])
LONGEST_ENTRY = 16
# The table gives each entry's membership of each class as a whole number up to this.
LEVELS = 7


class WordClass(IntEnum):
    PLACE = 0
    PERSON = 1
    BRAND = 2
    # "French", "Texan".
    PEOPLE = 3
    CALENDAR = 4
    # Common nouns for kinds of place: "county", "river", "street", "airport".
    AREA = 5
    NATURE = 6
    STREET = 7
    BUILDING = 8
    ORGANISATION = 9
    TITLE = 10
    # "Northern", "upper".
    PART = 11
    IN = 12
    TOWARDS = 13
    OF = 14
    AND = 15
    VERB = 16
    THING = 17


KINDS_OF_PLACE = slice(WordClass.AREA, WordClass.BUILDING + 1)


class StoredVocabulary(msgspec.Struct):
    # An entry a line. The first is empty, and stands for no entry.
    entries: str
    # A byte an entry: minus twice the log of its probability.
    rarity: bytes
    # A signed byte an entry: twice the log odds that the word is written with a capital.
    proper: bytes
    # For each class, a byte an entry.
    classes: bytes


class Vocabulary:
    def __init__(self, stored: StoredVocabulary) -> None:
        entries = chunks(stored.entries.split("\n"), 5000)
        hashes = np.concatenate([hash_strings(some)[0] for some in entries])
        order = np.argsort(hashes)
        self._table, self._rows = HashTable(hashes[order]), np.append(order, 0)
        self.rarity = np.frombuffer(stored.rarity, np.uint8)
        self.proper = np.frombuffer(stored.proper, np.int8)
        self.classes = np.frombuffer(stored.classes, np.uint8).reshape(len(WordClass), -1).T.copy()

    def heads(self, words: Letters, spaced: NDArray[np.bool_] | bool) -> tuple[Indices, Singles]:
        """For each word, the row of the longest entry that begins it and is half of it or more.

        Also the entry's share of the word. Both are 0 if there is none.
        """
        shortest = (words.lengths + 1) // 2
        counts = (np.minimum(words.lengths, LONGEST_ENTRY) + 1 - shortest).clip(0)
        word, size = ranges(shortest, counts)
        hashes = words.between(words.starts[word], words.starts[word] + size)
        marked = np.broadcast_to(spaced, len(counts))[word]
        row = self._find(np.where(marked, prefixed(_START, hashes), hashes))
        rows, shares = np.zeros(len(counts), np.intp), np.zeros(len(counts), np.float32)
        # The longest comes last, and so stays.
        word, size, row = word[row > 0], size[row > 0], row[row > 0]
        rows[word], shares[word] = row, size / words.lengths[word]
        return rows, shares

    def tails(self, lowers: Letters, shortest: Indices) -> Indices:
        """For each compound, the row of the longest entry that ends it: the straße of Hauptstraße.

        A word whose `shortest` is 0 is no compound.
        """
        counts = (np.minimum(lowers.lengths - 1, LONGEST_ENTRY) + 1 - shortest).clip(0)
        word, size = ranges(shortest, counts * (shortest > 0))
        end = (lowers.starts + lowers.lengths)[word]
        plain = lowers.between(end - size, end)
        initials, which = np.unique(lowers.points[end - size], return_inverse=True)
        capitals = np.array([ord(chr(point).title()[0]) for point in initials.tolist()], np.uint32)
        titled = prefixed(capitals[which], lowers.between(end - size + 1, end))
        row = self._find(plain)
        for hashes in (titled, plain):
            whole_word = self._find(prefixed(_START, hashes))
            row = np.where(whole_word, whole_word, row)
        rows = np.zeros(len(counts), np.intp)
        rows[word[row > 0]] = row[row > 0]
        return rows

    def _find(self, hashes: Hashes) -> Indices:
        return self._rows[self._table.find(hashes)]


@cache
def vocabulary() -> Vocabulary:
    packed = lzma.decompress(TABLE.read_bytes())
    return Vocabulary(msgspec.msgpack.decode(packed, type=StoredVocabulary))
