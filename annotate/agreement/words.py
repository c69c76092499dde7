"""The words of many texts as rows of features, and back from rates to forecasts."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, hstack

from annotate.agreement.evidence import FAINT, Forecast
from annotate.agreement.textmodel import Floats
from corpus.geoparser.candidates import Candidates
from corpus.geoparser.evidence import Evidence
from corpus.geoparser.features import WIDTH, token_columns
from corpus.geoparser.model import UNTRAINED
from corpus.geoparser.placenames import place_names

# Beyond this a word's rate says more about the model than about the word.
_HIGHEST_RATE = 0.97
_STEPS = np.arange(-6, 4, 0.75)


class Words:
    """A row for each token, with hashtags cut into their words."""

    def __init__(self, texts: Sequence[str]) -> None:
        names = place_names()
        found = Candidates(texts, names)
        passage, at = found.passage, found.passage.real
        self.counts = np.bincount(passage.text[at], minlength=len(texts))
        self._spans = np.c_[passage.start[at], passage.end[at]]
        # Positions through all the texts, laid end to end.
        self._offsets = np.cumsum([0, *map(len, texts)])
        self._starts, self._ends = self._spans.T + self._offsets[passage.text[at]]

        columns = token_columns(passage, passage.runs(names))
        starts = np.arange(len(at) + 1, dtype=np.int32) * columns.shape[1]
        ones = np.ones(columns.size, np.float32)
        own = csr_array((ones, columns.ravel(), starts), shape=(len(at), WIDTH))
        self.features = hstack([own, self._hints(found)], format="csr")

    def _hints(self, found: Candidates) -> csr_array:
        """The built-in geoparser's odds, in steps. The answers say how far to trust them."""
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
