"""Scores for the pool that the gold was sampled from: each message counts by its weight."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from corpus.scoring.metrics import Outcome, Outcomes, Tally, intervals_over

# Misses hide among the messages that were drawn rarely, so one is made up for the lower ends.
_MISS: Outcome = Tally(gold=1, with_place=1, with_point=1), ()


class PoolScores:
    def __init__(self) -> None:
        self._weights: dict[Outcome, float] = defaultdict(float)
        self._squares: dict[Outcome, float] = defaultdict(float)
        self._messages = self._unweighted = 0

    def add(self, outcome: Outcome, weight: float | None) -> None:
        if weight:
            self._weights[outcome] += weight
            self._squares[outcome] += weight**2
            self._messages += 1
        else:
            self._unweighted += 1

    def summary(self) -> dict[str, Any] | None:
        """None if no message has a weight. The intervals are the Bayesian bootstrap's."""
        if not self._messages:
            return None
        weights, squares = self._weights.copy(), self._squares.copy()
        posts, plain = sum(weights.values()), _intervals(weights, squares)
        # The weight of the message that stands for a typical post.
        heavy = sum(squares.values()) / posts
        weights[_MISS] += heavy
        squares[_MISS] += heavy**2
        wary = _intervals(weights, squares)
        return {
            **Outcomes(self._weights).own_scores(),
            "posts": round(posts),
            "messages": self._messages,
            "unweighted": self._unweighted,
            "intervals": {
                name: ends and (min(ends[0], (wary[name] or ends)[0]), ends[1])
                for name, ends in plain.items()
            },
        }


def _intervals(
    weights: Mapping[Outcome, float], squares: Mapping[Outcome, float]
) -> dict[str, tuple[float, float] | None]:
    outcomes, random = Outcomes(weights), np.random.default_rng(0)
    scale = np.array([squares[outcome] for outcome in weights]) / outcomes.frequencies
    shape = outcomes.frequencies / scale
    return intervals_over(outcomes, lambda rows: random.gamma(shape, scale, (rows, len(shape))))
