"""From weighted messages to ratios for the pool that they were sampled from, with intervals.

Each stratum's messages are reweighed at random (the Bayesian bootstrap). As in `estimates`, one
made-up message joins the heaviest stratum, so that seeing no rare case there proves little.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from math import log2
from typing import Generic, TypeVar

import numpy as np

from annotate.audit.estimates import LEVEL, Estimate

Seen = TypeVar("Seen", bound=Hashable)
Fraction = tuple[float, float]
"""What a message adds to a ratio's numerator and to its denominator."""

_SIMULATIONS = 2000
# No estimate is made while more of the pool than this is in strata of which nothing is known.
_MOST_UNSEEN = 0.02


class PoolStratum(Generic[Seen]):
    """Some posts of the pool, and what was seen in a random part of them."""

    def __init__(self, posts: float = 0) -> None:
        self.posts, self.messages, self.weight = posts, 0, 0.0
        # By what was seen, the sum of the messages' weights and of their squares.
        self.sums: dict[Seen, tuple[float, float]] = {}

    def add(self, seen: Seen, weight: float) -> None:
        total, squares = self.sums.get(seen, (0, 0))
        self.sums[seen] = total + weight, squares + weight**2
        self.messages += 1
        self.weight += weight


class PoolSurvey(Generic[Seen]):
    """Messages of which nothing is known yet are taken to be like the others of their weight.

    Those that are `set_apart` are like no others, so too many of them prevent any estimate.
    """

    def __init__(self) -> None:
        self._strata: dict[int, PoolStratum[Seen]] = defaultdict(PoolStratum)
        self._apart = PoolStratum[Seen]()

    def add(self, weight: float | None, seen: Seen | None) -> None:
        if weight:
            stratum = self._strata[round(2 * log2(weight))]
            stratum.posts += weight
            if seen is not None:
                stratum.add(seen, weight)

    def set_apart(self, weight: float | None) -> None:
        self._apart.posts += weight or 0

    @property
    def strata(self) -> list[PoolStratum[Seen]]:
        strata = [stratum for _, stratum in sorted(self._strata.items())]
        return [*strata, self._apart] if self._apart.posts else strata


def pool_ratio(
    strata: Sequence[PoolStratum[Seen]],
    fraction: Callable[[Seen], Fraction],
    can_count: Sequence[bool] = (),
) -> Estimate | None:
    """None if too little is known. `can_count` tells the strata that can add to the ratio."""
    known = [each for each in strata if each.messages]
    if sum(each.posts for each in known) < (1 - _MOST_UNSEEN) * sum(each.posts for each in strata):
        return None
    part, whole = np.zeros(2) + sum(
        np.multiply(fraction(seen), each.posts * total / each.weight)
        for each in known
        for seen, (total, _) in each.sums.items()
    )
    if not whole:
        return None
    possible = [each for n, each in enumerate(strata) if not can_count or can_count[n]]
    heaviest = max(possible, key=lambda each: each.messages and each.posts / each.messages)
    chance = np.random.default_rng(0)

    def bound(made_up: Fraction, quantile: float) -> float:
        totals = np.zeros((_SIMULATIONS, 2))
        for each in known:
            fractions, sums = [*map(fraction, each.sums)], [*each.sums.values()]
            if each is heaviest:
                mean = each.weight / each.messages
                fractions, sums = [*fractions, made_up], [*sums, (mean, mean**2)]
            total, squares = np.array(sums).T
            weights = chance.gamma(total**2 / squares, squares / total, (_SIMULATIONS, len(sums)))
            totals += each.posts * (weights / weights.sum(1, keepdims=True)) @ np.array(fractions)
        return float(np.quantile(totals[:, 0] / totals[:, 1], quantile))

    value, tail = float(part / whole), (1 - LEVEL) / 2
    return Estimate(value, min(bound((0, 1), tail), value), max(bound((1, 1), 1 - tail), value))
