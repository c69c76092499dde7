"""The first pass: for each token, the chances that it opens, lies in and closes a mention."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from corpus.geoparser.recogniser.arrays import (
    Indices,
    Singles,
    columns,
    highest,
    logistic,
    ranges,
)
from corpus.geoparser.recogniser.memory import Memory
from corpus.geoparser.recogniser.network import Network
from corpus.geoparser.recogniser.passage import MARGIN, Passage
from corpus.geoparser.recogniser.runs import Runs
from corpus.geoparser.recogniser.words import Shape, standing

# So few that their inputs stay in the processor's cache.
ROWS_AT_ONCE = 400
_OF_POSTS = (Shape.HASH, Shape.LINK, Shape.HANDLE)
_BEFORE_A_SENTENCE = (Shape.EDGE, Shape.STOP, Shape.DOT, Shape.LINK)


class TokenEvidence:
    def __init__(self, passage: Passage, runs: Runs, memory: Memory) -> None:
        self.passage, self.memory = passage, memory
        # The runs that the gazetteer lists, and those that the training corpus marked.
        self.first, self.last, self.place, self.form = runs.listed()
        recalled = memory.of_names(runs.key)[:, 1] if len(memory.hashes) else np.empty(0, "f4")
        marked = np.flatnonzero(recalled)
        self.recalled = runs.first[marked], runs.last[marked]
        phrase = np.flatnonzero(self.first < self.last)
        self._opening = np.isin(np.roll(passage.shape, 1), _BEFORE_A_SENTENCE)
        self._cased = (passage.capital | (passage.shape == Shape.LOWER)) & ~passage.hashtag
        # The share of the ordinary words in each token's text that have a capital all the same.
        ordinary = self._cased & (passage.proper < -0.1) & ~self._opening
        self.shouting = self._in_text(ordinary & passage.capital) / (self._in_text(ordinary) + 1)
        in_context = columns(
            self._setting(),
            self._cover(self.first[phrase], self.last[phrase], standing(self.place[phrase])),
            self._cover(*self.recalled, recalled[marked]),
            memory.of_words(passage),
        )
        # The traits get room for the rest before they are repeated for each token.
        traits = np.pad(passage.traits, ((0, 0), (0, in_context.shape[1])))
        self.values = traits.take(passage.piece, 0)
        self.values[:, passage.traits.shape[1] :] = in_context

    def _in_text(self, tokens: NDArray[np.bool_]) -> NDArray[np.floating]:
        """For each token, how many of these its text has."""
        return np.bincount(self.passage.text, tokens).astype(np.float32)[self.passage.text]

    def _setting(self) -> Singles:
        """How far a token's case can be trusted: not in headlines, nor at a sentence's start."""
        p = self.passage
        return columns(
            p.capital * ~self._opening * ~p.hashtag * (1 - self.shouting),
            p.capital * self.shouting,
            self._cased & (self._in_text(self._cased & p.capital) == 0),
            p.glued & ~p.unspaced & p.wordy,
            p.hashtag,
            # A post is written more loosely than an article.
            (self._in_text(np.isin(p.shape, _OF_POSTS)) > 0) & (p.shape != Shape.EDGE),
        )

    def _cover(self, first: Indices, last: Indices, worth: Singles) -> Singles:
        """The worth of the best name that each token opens, continues and closes."""
        which, continued = ranges(first + 1, last - first)
        marks = ((first, worth), (continued, worth[which]), (last, worth))
        return columns(*(highest(at, values, self.passage.size) for at, values in marks))

    def chances(self, tagger: Network) -> Singles:
        """A row for each token: that it opens, lies in and closes a mention."""
        chances, real = np.zeros((self.passage.size, 3), np.float32), self.passage.real
        for at in range(0, len(real), ROWS_AT_ONCE):
            tokens = real[at : at + ROWS_AT_ONCE]
            chances[tokens] = logistic(tagger(windows(self.values, tokens)))
        # Nothing is marked in a link or a handle.
        chances[np.isin(self.passage.shape, (Shape.LINK, Shape.HANDLE))] = 0
        return chances


def windows(values: Singles, tokens: Indices) -> Singles:
    """The values of each token and its neighbours, in one row."""
    width = values.shape[1]
    return sliding_window_view(values.ravel(), (2 * MARGIN + 1) * width)[::width][tokens - MARGIN]
