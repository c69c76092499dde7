"""A logistic model of how likely a worker is to mark each word, learned from the project itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from annotate.adaptive.features import FAINT, WordRates
from annotate.rules.ballots import Ballot
from corpus.base import optimiser
from corpus.geoparser.recogniser.features import WIDTH
from corpus.geoparser.token_features import TokenFeatures

Floats = NDArray[np.float32]
_SHRINKAGE = 1.5
_FITTING_STEPS = 40
# Log odds before anything is learned: about one word in fifty is marked.
_BASE = -4.0


@dataclass(frozen=True, slots=True)
class TextModel:
    weights: Floats

    def rates(self, features: csr_array) -> Floats:
        return logistic(features @ self.weights + _BASE)


def fit_text(features: csr_array, shares: Floats, trust: Floats) -> tuple[TextModel, Floats]:
    """The model, and for each word the rate that it would give had it never seen that word.

    `shares` is the share of answers that marked each word, and `trust` its weight.
    """
    used = np.flatnonzero(np.bincount(features.indices, minlength=features.shape[1]))
    number = np.zeros(features.shape[1], np.int32)
    number[used] = np.arange(len(used))
    parts = (features.data, number[features.indices], features.indptr)
    rows = type(features)(parts, shape=(len(shares), len(used)))

    def loss(weights: NDArray) -> tuple[float, NDArray]:
        odds = rows @ weights.astype(np.float32) + _BASE
        cost = (trust * (np.log1p(np.exp(odds.clip(max=30))) - shares * odds)).sum(dtype=np.float64)
        return cost, rows.T @ (trust * (logistic(odds) - shares))

    scale = (rows.T @ (trust * (shares + 0.01) / 4) + _SHRINKAGE) ** -0.25
    fitted = optimiser.fit_weights(loss, np.zeros(len(used)), _SHRINKAGE, _FITTING_STEPS, scale)
    weights = fitted.astype(np.float32)
    odds = rows @ weights + _BASE
    # One Newton step away from each word's own evidence, so that its votes never count twice.
    rates = logistic(odds)
    curvature = trust * rates * (1 - rates)
    others = (rows.T @ curvature)[rows.indices] - np.repeat(curvature, np.diff(rows.indptr))
    leverage = np.add.reduceat(1 / (others + _SHRINKAGE), rows.indptr[:-1])
    full = np.zeros(features.shape[1], np.float32)
    full[used] = weights
    return TextModel(full), logistic(odds - leverage * trust * (shares - rates))


def logistic(odds: Floats) -> Floats:
    return (1 / (1 + np.exp(-odds.clip(-15, 15)))).astype(np.float32)


# Beyond this a word's rate says more about the model than about the word.
_HIGHEST_RATE = 0.97
_STEPS = np.arange(-6, 4, 0.75)


class Word(NamedTuple):
    start: int
    end: int
    # How likely a worker is to mark it, and the built-in geoparser's log odds that it is in a name.
    rate: float
    parser_odds: float


def words_of(ballots: Sequence[Ballot]) -> "Words":
    return Words([each.text for each in ballots], [each.lang or None for each in ballots])


class Words:
    """A row for each token, with hashtags cut into their words."""

    def __init__(self, texts: Sequence[str], languages: Sequence[str | None] = ()) -> None:
        tokens = TokenFeatures(texts, languages)
        self.counts = np.bincount(tokens.text, minlength=len(texts))
        self._spans = np.c_[tokens.start, tokens.end]
        # Positions through all the texts, laid end to end.
        self._offsets = np.cumsum([0, *map(len, texts)])
        self._starts, self._ends = self._spans.T + self._offsets[tokens.text]

        count, width = tokens.columns.shape
        starts = np.arange(count + 1, dtype=np.int32) * width
        ones = np.ones(count * width, np.float32)
        own = csr_array((ones, tokens.columns.ravel(), starts), shape=(count, WIDTH))
        self._odds = np.maximum(tokens.odds, _STEPS[0])
        # The odds come in steps, so that the answers say how far to trust them.
        hints = csr_array(self._odds[:, None] > _STEPS, dtype=np.float32)
        self.features = hstack([own, hints], format="csr")

    def under(self, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For rows of (text, start, end): each word that one touches, and which one that is."""
        offsets = self._offsets[spans[:, 0]]
        first = np.searchsorted(self._ends, offsets + spans[:, 1], side="right")
        lengths = np.searchsorted(self._starts, offsets + spans[:, 2]) - first
        which = np.repeat(np.arange(len(spans)), lengths)
        return (first + lengths - np.cumsum(lengths))[which] + np.arange(len(which)), which

    def forecasts(self, rates: Floats) -> list[WordRates]:
        where = np.flatnonzero(rates >= FAINT)
        rounded = rates[where].astype(float).clip(0, _HIGHEST_RATE).round(3).tolist()
        kept = list(zip(*self._spans[where].T.tolist(), rounded, strict=True))
        cuts = pairwise(np.searchsorted(where, np.cumsum([0, *self.counts])).tolist())
        return [kept[first:last] for first, last in cuts]

    def described(self, rates: Floats) -> list[list[Word]]:
        """Every word of each text."""
        bounded = rates.astype(float).clip(FAINT / 10, _HIGHEST_RATE).tolist()
        words = list(map(Word, *self._spans.T.tolist(), bounded, self._odds.tolist()))
        return [words[first:last] for first, last in pairwise(np.cumsum([0, *self.counts]))]
