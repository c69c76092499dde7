"""The words of many texts as rows of features, and back from rates to forecasts."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from scipy.sparse import csr_array, hstack

from annotate.agreement.evidence import FAINT, Forecast
from annotate.agreement.textmodel import Floats
from corpus.geoparser.candidates import Candidates
from corpus.geoparser.evidence import Evidence
from corpus.geoparser.features import token_features
from corpus.geoparser.model import UNTRAINED
from corpus.geoparser.placenames import place_names
from corpus.tokens import tokenize

# Beyond this a word's rate says more about the model than about the word.
_HIGHEST_RATE = 0.97
_STEPS = np.arange(-6, 4, 0.75)


class Words:
    """A row for each token. Positions count through all the texts, laid end to end."""

    def __init__(self, texts: Sequence[str]) -> None:
        tokens = [tokenize(text) for text in texts]
        self.counts = np.fromiter(map(len, tokens), np.int64)
        self._offsets = np.cumsum([0, *map(len, texts)])
        edges = np.fromiter(chain.from_iterable(chain.from_iterable(tokens)), np.int64)
        self._spans = edges.reshape(-1, 2)
        self._starts, self._ends = (
            self._spans + np.repeat(self._offsets[:-1], self.counts)[:, None]
        ).T
        self.features = hstack([token_features(texts, tokens), self._hints(texts)], format="csr")

    def _hints(self, texts: Sequence[str]) -> csr_array:
        """The built-in geoparser's odds, in steps. The answers say how far to trust them."""
        found = Candidates(texts, place_names())
        odds = np.full(len(self._spans), -np.inf)
        rows, which = self.under(np.c_[found.text, found.start, found.end])
        np.maximum.at(odds, rows, UNTRAINED.log_odds(Evidence(found))[which])
        return csr_array(odds[:, None] > _STEPS, dtype=np.float32)

    def under(self, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For rows of (text, start, end): each word that one touches, and which one that is."""
        offsets = self._offsets[spans[:, 0]]
        first = np.searchsorted(self._ends, offsets + spans[:, 1], side="right")
        lengths = np.searchsorted(self._starts, offsets + spans[:, 2]) - first
        which = np.repeat(np.arange(len(spans)), lengths)
        return (first + lengths - np.cumsum(lengths))[which] + np.arange(len(which)), which

    def forecasts(self, rates: Floats) -> list[Forecast]:
        where = np.flatnonzero(rates >= FAINT)
        rounded = rates[where].astype(float).clip(0, _HIGHEST_RATE).round(3).tolist()
        kept = list(zip(*self._spans[where].T.tolist(), rounded, strict=True))
        cuts = pairwise(np.searchsorted(where, np.cumsum([0, *self.counts])).tolist())
        return [kept[first:last] for first, last in cuts]
