"""Cutting texts into terms, each known by a 64-bit hash whose lowest bits give its kind.

Words are hashed in lower-case ASCII transliteration, and a pair as its two words run together.
So `São Paulo`, `#SaoPaulo` and the gazetteer's key `saopaulo` differ in kind at most.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex
from anyascii import anyascii
from numba import njit
from numpy.typing import NDArray

from corpus.text import scripts
from corpus.text.hashes import BASE

WORD, PAIR, CHARACTER, STEM, ENDING = KINDS = range(5)
KIND_BITS = np.uint64(7)
# How a term was written, as bits.
CAPITAL, TAGGED, DIGITS, OPENING, AFTER_CAPITAL = STYLES = 1, 2, 4, 8, 16
MOST_TERMS = 400
# A number's stem is short: postal codes and telephone numbers begin with their area.
STEM_LETTERS, STEM_DIGITS, ENDING_LETTERS = 5, 3, 3

_UNKNOWN, _SPACE, _LOWER, _UPPER, _DIGIT, _IDEOGRAPH, _SYMBOL, _ACCENT, _TAG, _STOP = range(10)
# Stored models hash half-width kana as letters.
_IDEOGRAPHS = regex.compile(f"(?![\uff66-\uff9f])[{scripts.IDEOGRAPHIC}]")
_URL = re.compile(r"https?://[^\s\0]+")
# For each code point, filled in when first met: its class, and what it does to a running hash.
_CLASSES = np.zeros(0x110000, np.uint8)
_STEPS = np.zeros((0x110000, 2), np.uint64)


@dataclass(frozen=True)
class TermKeys:
    """The distinct terms of many texts. Those of text i are `starts[i]:starts[i + 1]`."""

    starts: NDArray[np.int64]
    keys: NDArray[np.uint64]


@dataclass(frozen=True)
class Terms(TermKeys):
    """With how each was written."""

    styles: NDArray[np.uint8]
    # Where each term stands in `source`.
    spans: NDArray[np.int32]
    source: str

    @property
    def kinds(self) -> NDArray[np.uint8]:
        return (self.keys & KIND_BITS).astype(np.uint8)

    @property
    def owners(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def spelling(self, term: int) -> str:
        start, end = self.spans[term]
        form = {STEM: "{}…", ENDING: "…{}"}.get(int(self.keys[term] & KIND_BITS), "{}")
        return form.format(self.source[start:end])


def cut(texts: Sequence[str]) -> Terms:
    source = _URL.sub(" ", "".join([text.replace("\0", " ") + "\0" for text in texts]))
    points = np.frombuffer(source.encode("utf-32-le", "replace"), np.uint32)
    rare = points[points > 127]
    for point in np.unique(rare[_CLASSES[rare] == _UNKNOWN]).tolist():
        _learn(point)
    room = min(3 * len(points), (MOST_TERMS + 8) * len(texts))
    starts = np.zeros(len(texts) + 1, np.int64)
    keys, styles = np.empty(room, np.uint64), np.empty(room, np.uint8)
    spans = np.empty((room, 2), np.int32)
    _scan(points, _CLASSES, _STEPS, starts, keys, styles, spans)
    return Terms(starts, keys[: starts[-1]], styles[: starts[-1]], spans[: starts[-1]], source)


def _learn(point: int) -> None:
    character = chr(point)
    category, spelling = unicodedata.category(character), character.lower()
    if category == "Lo" and _IDEOGRAPHS.match(character):
        kind = _IDEOGRAPH
    elif category[0] in "LMN":
        kind = {"Lu": _UPPER, "Nd": _DIGIT}.get(category, _ACCENT if category[0] == "M" else _LOWER)
        spelling = "".join(filter(str.isalnum, anyascii(character).lower()))
    elif character in "#@":
        kind = _TAG
    elif character in "\0.!?\n":
        kind = _STOP
    else:
        kind = _SYMBOL if point > 127 and category[0] in "SP" else _SPACE
    value = sum(ord(letter) * BASE**place for place, letter in enumerate(reversed(spelling)))
    _STEPS[point] = BASE ** len(spelling) % 2**64, value % 2**64
    _CLASSES[point] = kind


for _point in range(128):
    _learn(_point)


@njit(cache=True, nogil=True)
def _scan(
    points: NDArray,
    classes: NDArray,
    steps: NDArray,
    starts: NDArray,
    keys: NDArray,
    styles: NDArray,
    spans: NDArray,
) -> None:
    zero, one = np.uint64(0), np.uint64(1)
    # An open-addressed set of the current text's terms. Entries of earlier texts count as free.
    slots = np.full(2048, -1, np.int64)
    found = np.empty((MOST_TERMS, 4), np.int64)
    text = size = at = last_start = last_style = 0
    last, opening = zero, OPENING
    while at < len(points):
        kind, start, count, style = classes[points[at]], at, 0, 0
        at += 1
        if kind == _STOP:
            opening = OPENING
            if points[start] == 0:
                text += 1
                starts[text], last, last_style = size, zero, 0
        elif _LOWER <= kind <= _IDEOGRAPH:
            while kind != _IDEOGRAPH and (
                _LOWER <= classes[points[at]] <= _DIGIT or classes[points[at]] == _ACCENT
            ):
                at += 1
            style = opening | (kind == _UPPER) * CAPITAL | (kind == _DIGIT) * DIGITS
            style |= (classes[points[start - 1]] == _TAG) * TAGGED
            word, stem, ending, power = zero, zero, zero, one
            stem_end = start + (STEM_DIGITS if kind == _DIGIT else STEM_LETTERS)
            for place in range(start, at):
                times, plus = steps[points[place], 0], steps[points[place], 1]
                word, power = word * times + plus, power * times
                if place < stem_end:
                    stem = word
                if place >= at - ENDING_LETTERS:
                    ending = ending * times + plus
            found[0] = np.int64(word), WORD, start, at
            count = 1
            if last != zero:
                found[count] = np.int64(last * power + word), PAIR, last_start, at
                count += 1
            if at - start >= STEM_LETTERS:
                # Only numbers of one length share a stem.
                length = (at - start) << 32 if kind == _DIGIT else 0
                found[count] = np.int64(stem) ^ length, STEM, start, stem_end
                found[count + 1] = np.int64(ending), ENDING, at - ENDING_LETTERS, at
                count += 1 if kind == _DIGIT else 2
            style |= (last_style & CAPITAL) * AFTER_CAPITAL
            last, last_start, last_style, opening = word, start, style, 0
        if kind != _IDEOGRAPH:
            for place in range(start, at):
                if points[place] > 160 and count < MOST_TERMS:
                    found[count] = np.int64(points[place]), CHARACTER, place, place + 1
                    count += 1
        for number in range(min(count, MOST_TERMS - (size - starts[text]))):
            key = np.uint64(found[number, 0])
            key = (key ^ key >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
            key = (key ^ key >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
            key = (key ^ key >> np.uint64(31)) & ~KIND_BITS | np.uint64(found[number, 1])
            slot = np.int64(key >> np.uint64(53))
            while slots[slot] >= starts[text] and keys[slots[slot]] != key:
                slot = (slot + 1) % len(slots)
            if slots[slot] < starts[text]:
                slots[slot], keys[size], styles[size] = size, key, style
                spans[size, 0], spans[size, 1] = found[number, 2], found[number, 3]
                size += 1
