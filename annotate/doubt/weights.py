"""From a suspect's features to its chance of being an error: a logistic model."""

from collections.abc import Container, Iterable, Mapping
from functools import cache
from math import exp, prod
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from annotate.adaptive.features import Features
from annotate.adaptive.policy import Weights
from corpus.base import optimiser

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# No public data shows how much an expert's attention lowers the odds of an error. These are
# assumptions, which hold only until a project's reviews and audits move them.
_ASSUMED = {
    "spans geocoded": -0.4,
    "spans assisted": -0.5,
    "spans expert": -1.0,
    "spans checked": -2.5,
    "place checked": -2.5,
}
# How firmly a project's reviews are held to the first weights.
STIFFNESS = 8
# The value of a feature that stands for a rate of errors. The fit can move a large one further.
LOOSE = 3

Lesson = tuple[Features, bool]
"""A suspect's features, and whether it turned out to be an error."""


class Reason(NamedTuple):
    """One possible error. `wording` follows the span's words, and never quotes the message."""

    start: int
    end: int
    chance: float
    wording: str
    about_place: bool = False
    # The model that points to these words, where no person has marked them.
    proposer: str = ""


@cache
def first_weights() -> Weights:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=Weights) | _ASSUMED


def chance(features: Features, weights: Mapping[str, float]) -> float:
    odds = sum(weights.get(name, 0) * value for name, value in features.items())
    return 1 / (1 + exp(-min(max(odds, -30), 30)))


def doubt(reasons: Iterable[Reason]) -> float:
    """The chance that a message is wrong in any of these ways."""
    return 1 - prod(1 - reason.chance for reason in reasons)


def fit(
    lessons: Iterable[Lesson],
    prior: Weights,
    stiffness: float = STIFFNESS,
    fixed: Container[str] = (),
) -> Weights:
    """The likeliest weights, pulled towards `prior`. Features that it lacks start from nothing."""
    columns = {name: number for number, name in enumerate(prior)}
    values, indices, starts, errors = list[float](), list[int](), [0], list[bool]()
    for features, is_error in lessons:
        values += features.values()
        indices += (columns.setdefault(name, len(columns)) for name in features)
        starts.append(len(values))
        errors.append(is_error)
    if not errors:
        return prior
    rows = csr_array((values, indices, starts), shape=(len(errors), len(columns)), dtype=float)
    outcomes = np.array(errors, float)

    def loss(weights: NDArray) -> tuple[float, NDArray]:
        odds = (rows @ weights).clip(-30, 30)
        cost = (np.logaddexp(0, odds) - outcomes * odds).sum()
        return cost, rows.T @ (1 / (1 + np.exp(-odds)) - outcomes)

    centre = np.array([prior.get(name, 0) for name in columns], float)
    free = np.array([name not in fixed for name in columns])
    scale = free / np.sqrt(rows.power(2).sum(0) / 50 + stiffness)
    fitted = optimiser.fit_weights(loss, centre, stiffness, 500, scale)
    return dict(zip(columns, fitted.round(3).tolist(), strict=True))
