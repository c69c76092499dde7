"""How far a project's own rates may lie from the prior's, given its record.

Each rate is the prior's times a factor: one for messages that show little sign of a place, and one
for the others. A record of ordinary posts therefore still tells about a sample rich in places.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from annotate.forecast.prior import Floats

_PROMISING_SCORE = 0.4
# A crowd that finds more in one group tends to in the other.
_CORRELATION = 0.6
# The logarithms of the factors that are considered.
_STEP = 0.06
_LOGS = np.arange(-4.8, 4.8, _STEP)


class Variation(NamedTuple):
    """Spreads are standard deviations of a factor's logarithm. All are judged, none is fitted."""

    # Between projects, in each group.
    spreads: tuple[float, float]
    # Between a project's record and what comes next: topics, workers and the policy change.
    drift: float
    # A message's variance, as a multiple of its mean.
    dispersion: float
    # The likeliest factor before there is a record.
    usual: float = 1


PLACES = Variation((0.9, 0.35), 0.1, 1.0)
DISPUTES = Variation((0.8, 0.5), 0.2, 1.0)
MAJORITY_ANSWERS = Variation((0.8, 0.5), 0.2, 3.0)
# The adaptive policy steers towards a budget of its own.
ADAPTIVE_ANSWERS = Variation((0.4, 0.25), 0.12, 1.5)


def by_group(scores: Floats, values: Floats) -> Floats:
    """Each value in its group's column."""
    promising = scores >= _PROMISING_SCORE
    return np.column_stack([values * ~promising, values * promising])


def draw_factors(
    variation: Variation, expected: Floats, found: Floats, draws: int, random: Generator
) -> Floats:
    """Likely pairs of factors. `expected` and `found` are the record's totals in each group."""
    logs = np.stack(np.meshgrid(_LOGS, _LOGS), -1).reshape(-1, 2)
    one, other = ((logs - np.log(variation.usual)) / variation.spreads).T
    belief = -(one**2 - 2 * _CORRELATION * one * other + other**2) / (2 - 2 * _CORRELATION**2)
    belief += (logs @ found - np.exp(logs) @ expected) / variation.dispersion
    chances = np.exp(belief - belief.max())
    drawn = random.choice(logs, draws, p=chances / chances.sum())
    drawn += random.uniform(-_STEP / 2, _STEP / 2, drawn.shape)
    return np.exp(drawn + random.normal(0, variation.drift, (draws, 1)))
