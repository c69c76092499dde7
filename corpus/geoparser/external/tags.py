"""From a tag for each token, such as B-LOC, to entities."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from corpus.geoparser.external.entities import Entity
from corpus.text import scripts
from corpus.text.records import Span

_TAG = re.compile(r"(?:([BIESLUM])[-_])?(.*)", re.DOTALL)
_OUTSIDE = {"O", "0", "", "X", "PAD", "[PAD]", "<pad>", "[CLS]", "[SEP]"}
_OPENING, _CLOSING = {"B", "S", "U"}, {"E", "L", "S", "U"}
_WITHIN_A_WORD = regex.compile(rf"(?:(?![{scripts.UNSPACED}])[\p{{L}}\p{{N}}\p{{M}}]){{2}}")


class TagSet:
    """A model's tags, in any of the schemes IO, BIO, BIOES and BILOU."""

    def __init__(self, tags: Sequence[str]) -> None:
        parts = [_parts(tag) for tag in tags]
        self._positions = [position for position, _ in parts]
        self._labels = [label for _, label in parts]
        self.labels = set(filter(None, self._labels))
        self._kin = np.array([[a == b for b in self._labels] for a in self._labels])

    def entities(
        self, text: str, tokens: Sequence[Span], chances: NDArray[np.float32]
    ) -> list[Entity]:
        """`chances` has a row for each token. An entity's chance is the mean of its words'."""
        best = chances.argmax(1)
        sureness = (chances * self._kin[best]).sum(1).tolist()
        runs: list[tuple[str, list[tuple[int, int, float]]]] = []
        open_label = ""
        for first, start, end in _words(text, tokens):
            position, label = self._positions[best[first]], self._labels[best[first]]
            if label and (label != open_label or position in _OPENING):
                runs.append((label, []))
            if label:
                runs[-1][1].append((start, end, sureness[first]))
            open_label = "" if position in _CLOSING else label
        return [
            Entity(
                words[0][0], words[-1][1], label, round(sum(w[2] for w in words) / len(words), 3)
            )
            for label, words in runs
        ]


def _parts(tag: str) -> tuple[str, str]:
    match = _TAG.fullmatch(tag)
    assert match
    return match[1] or "I", "" if tag in _OUTSIDE else match[2]


def _words(text: str, tokens: Sequence[Span]) -> Iterator[tuple[int, int, int]]:
    """Each word's first token, on whose tag models are trained, and the word's start and end.

    A tokenizer's own words will not do: for many, they run from one space to the next.
    """
    word = None
    for number, (start, end) in enumerate(tokens):
        while start < end and text[start].isspace():
            start += 1
        if start == end:
            continue
        if word and (
            start < word[2] or (start == word[2] and _WITHIN_A_WORD.match(text, start - 1))
        ):
            word = word[0], word[1], max(end, word[2])
        else:
            if word:
                yield word
            word = number, start, end
    if word:
        yield word
