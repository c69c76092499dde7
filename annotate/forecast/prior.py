"""What is expected of a message before its project has a record, by how it looks.

A message's score is the number of places that the built-in recogniser expects in it.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from annotate.rules.majority import Rules, Votes, find_consensus

Floats = NDArray[np.float64]

PRIOR_FILE = Path(__file__).with_name("prior.json")
# Scores fall in four bands: no sign of a place, a faint one, about one place, and several.
_EDGES = (0.05, 0.4, 1.3)
BANDS = len(_EDGES) + 1
# How many answers each message of the fitted data has.
FITTED_ANSWERS = 5
FITTED_RULES = Rules(max_answers=FITTED_ANSWERS)
# The chance that a worker takes the commoner side on a message's most contested word.
ACCORDS = np.linspace(0.5, 1, 11)
# A band borrows this many messages' worth from all bands together.
_BORROWED = 10


class Prior(msgspec.Struct, frozen=True):
    """The lists have a row for each band."""

    # Places in the finished corpus: this many in any message, and these for each unit of score.
    least_places: float
    places_a_score: float
    # The same for each span that a worker marks on average, in any message and in a disputed one.
    places_a_mark: float
    places_a_disputed_mark: float
    # The share of messages with each of `ACCORDS`.
    accords: list[list[float]]
    # The share that the adaptive policy accepts, and disputes, after one to five answers.
    accepted: list[list[float]]
    disputed: list[list[float]]

    def places(self, scores: Floats) -> Floats:
        return self.least_places + self.places_a_score * scores


class Finished(NamedTuple):
    """A message with recorded answers, and what became of it."""

    score: float
    votes: Votes
    places: int
    # Under the adaptive policy. None while that was still warming up.
    answers: int | None
    disputed: bool


@cache
def shipped_prior() -> Prior:
    """Written by `scripts/fit_forecast.py`."""
    return msgspec.json.decode(PRIOR_FILE.read_bytes(), type=Prior)


def band_of(scores: Floats) -> NDArray[np.intp]:
    return np.digitize(scores, _EDGES)


def mean_marks(votes: Votes) -> float:
    return sum(map(len, votes)) / len(votes)


def fit_prior(messages: Sequence[Finished]) -> Prior:
    scores = np.array([each.score for each in messages])
    places = np.array([each.places for each in messages])
    marks = np.array([mean_marks(each.votes) for each in messages])
    disputed = np.array([each.disputed for each in messages])
    bands = band_of(scores)
    least = places[bands == 0].mean()

    dissent = np.array([_dissent(each.votes[:FITTED_ANSWERS]) for each in messages])
    answers = np.array([each.answers or 0 for each in messages]).clip(max=FITTED_ANSWERS)
    chosen = answers > 0
    endings = (answers - 1 + FITTED_ANSWERS * disputed)[chosen]
    shares = _shares(bands[chosen], endings, 2 * FITTED_ANSWERS).round(4)
    return Prior(
        least_places=round(float(least), 4),
        places_a_score=round(float((places.mean() - least) / scores.mean()), 4),
        places_a_mark=round(float(places.sum() / marks.sum()), 4),
        places_a_disputed_mark=round(float(places[disputed].sum() / marks[disputed].sum()), 4),
        accords=[_accords(row).round(4).tolist() for row in _shares(bands, dissent, 3)],
        accepted=shares[:, :FITTED_ANSWERS].tolist(),
        disputed=shares[:, FITTED_ANSWERS:].tolist(),
    )


def _dissent(votes: Votes) -> int:
    """How many of five workers are outvoted on the most contested word: 0, 1, or 2 and more."""
    return sum(find_consensus(votes, needed) is None for needed in (5, 4))


def _shares(bands: NDArray[np.intp], kinds: NDArray[np.intp], count: int) -> Floats:
    counts = np.zeros((BANDS, count))
    np.add.at(counts, (bands, kinds), 1)
    counts += _BORROWED * counts.sum(0) / counts.sum()
    return counts / counts.sum(1, keepdims=True)


def _accords(dissent_shares: Floats) -> Floats:
    """A mixture of accords that gives these splits of five votes, by EM from an even one."""
    p, q = ACCORDS, 1 - ACCORDS
    splits = np.array([p**5 + q**5, 5 * p * q * (p**3 + q**3), 10 * (p * q) ** 2])
    mixture = np.full(len(ACCORDS), 1 / len(ACCORDS))
    for _ in range(500):
        mixture *= (dissent_shares / (splits @ mixture)) @ splits
    return mixture
