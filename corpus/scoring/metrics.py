"""The scores of a geoparser, from counts. docs/scoring.md defines each."""

import zlib
from collections.abc import Callable, Mapping
from math import isnan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpus.scoring.report import TESTED

NEAR_KM = 161
# Half of the equator: no error can be larger.
FARTHEST_KM = 20_039

Floats = NDArray[np.float64]


class Tally(NamedTuple):
    """Numbers of mentions."""

    gold: int = 0
    predicted: int = 0
    matched: int = 0
    overlapping: int = 0
    # Gold mentions that have an id, those of them that were matched and judged by it, and those
    # given the right id.
    gold_ids: int = 0
    asked_ids: int = 0
    right_ids: int = 0
    # The same for coordinates.
    gold_points: int = 0
    asked_points: int = 0
    near_points: int = 0
    # Gold mentions with either, and those given the right place: by id if asked, else by distance.
    gold_places: int = 0
    right: int = 0
    # Gold and predicted mentions together, less the pairs whose gold has no place, or no point.
    with_place: int = 0
    with_point: int = 0

    def fractions(self) -> tuple[int, ...]:
        """For each of `TESTED`, the hits and the mentions that they are a share of."""
        found = (self.matched, self.gold + self.predicted)
        return *found, self.right, self.with_place, self.near_points, self.with_point


Outcome = tuple[Tally, tuple[float, ...]]
"""One message's counts, and its errors in kilometres."""


def share(part: Floats, whole: Floats) -> Floats:
    return part / np.where(whole > 0, whole, 1)


class Outcomes:
    """Messages that came out alike are kept once, with how many there are."""

    def __init__(self, counted: Mapping[Outcome, float]) -> None:
        self.frequencies = np.array(list(counted.values()), np.float64)
        self.tallies = np.array([tally for tally, _ in counted], np.float64).reshape(
            len(counted), -1
        )
        errors = sorted((km, row) for row, (_, kms) in enumerate(counted) for km in kms)
        self.errors_km = np.array([km for km, _ in errors])
        self.error_rows = np.array([row for _, row in errors], np.int64)

    def total(self) -> Tally:
        return Tally(*map(int, self.frequencies @ self.tallies))

    def own_scores(self) -> dict[str, float | None]:
        scores = {name: float(v[0]) for name, v in self.scores(self.frequencies[None]).items()}
        return {name: None if isnan(value) else value for name, value in scores.items()}

    def scores(self, weights: NDArray[Any]) -> dict[str, Floats]:
        """Each score for each row of weights. NaN where the gold cannot judge it."""
        n = dict(zip(Tally._fields, (weights @ self.tallies).T, strict=True))
        both = n["gold"] + n["predicted"]
        ids, points, places = (
            np.where(n[name] > 0, 1, np.nan) for name in ("asked_ids", "gold_points", "gold_places")
        )
        return {
            "precision": share(n["matched"], n["predicted"]),
            "recall": share(n["matched"], n["gold"]),
            "f1": share(2 * n["matched"], both),
            "overlap_precision": share(n["overlapping"], n["predicted"]),
            "overlap_recall": share(n["overlapping"], n["gold"]),
            "overlap_f1": share(2 * n["overlapping"], both),
            "id_accuracy": ids * share(n["right_ids"], n["asked_ids"]),
            "accuracy_161km": points * share(n["near_points"], n["asked_points"]),
            **self._distances(weights[:, self.error_rows]),
            "end_to_end_f1": places * share(2 * n["right"], n["with_place"]),
            "end_to_end_f1_161km": points * share(2 * n["near_points"], n["with_point"]),
        }

    def _distances(self, weights: Floats) -> dict[str, Floats]:
        errors = np.r_[self.errors_km, np.nan]
        count, reached = weights.sum(1), np.cumsum(weights, 1)
        count = np.where(count > 0, count, np.nan)
        # The two middle errors, which are the same one when their number is odd.
        lower = errors[(reached < count[:, None] / 2).sum(1)]
        upper = errors[(reached <= count[:, None] / 2).sum(1)]
        return {
            "mean_error_km": weights @ self.errors_km / count,
            "median_error_km": np.where(np.isnan(count), np.nan, (lower + upper) / 2),
            "auc": weights @ np.log1p(self.errors_km) / count / np.log1p(FARTHEST_KM),
        }


RESAMPLES = 1000
SHUFFLES = 2000
_CELLS = 2_000_000

Counts = NDArray[np.int32]
"""For each gold message and each of `TESTED`, a pair of `Tally.fractions`."""


def intervals(outcomes: Outcomes) -> dict[str, tuple[float, float] | None]:
    """The middle 95% of each score over bootstrap resamples."""
    random, messages = np.random.default_rng(0), int(outcomes.frequencies.sum())
    chances = outcomes.frequencies / messages
    return intervals_over(outcomes, lambda rows: random.multinomial(messages, chances, rows))


def intervals_over(
    outcomes: Outcomes, resample: Callable[[int], NDArray[Any]]
) -> dict[str, tuple[float, float] | None]:
    """`resample` makes so many rows of weights for the outcomes."""
    step = max(1, _CELLS // (len(outcomes.frequencies) + len(outcomes.errors_km)))
    parts = [
        outcomes.scores(resample(min(step, RESAMPLES - at))) for at in range(0, RESAMPLES, step)
    ]
    found: dict[str, tuple[float, float] | None] = dict.fromkeys(parts[0])
    for name in found:
        values = np.concatenate([part[name] for part in parts])
        if len(values := np.sort(values[~np.isnan(values)])):
            tail = len(values) // 40
            found[name] = float(values[tail]), float(values[-1 - tail])
    return found


def paired_test(one: Counts, other: Counts, name: str = "f1") -> float:
    """The two-sided p-value of a difference in F1, by swapping the runs' answers at random."""
    ones, others = (run[:, TESTED.index(name)] for run in (one, other))
    # Swapping a message moves its difference from one run's totals to the other's.
    moves = (others - ones).astype(np.int64)
    codes = (moves[:, 0] << 32) + moves[:, 1]
    _, first, frequencies = np.unique(codes[codes != 0], return_index=True, return_counts=True)
    swapped = np.random.default_rng(0).binomial(frequencies, 0.5, (SHUFFLES, len(frequencies)))
    moved = np.r_[[[0, 0]], swapped @ moves[codes != 0][first]]
    left, right = (ones.sum(0) + moved).T, (others.sum(0) - moved).T
    gaps = np.abs(share(2 * left[0], left[1]) - share(2 * right[0], right[1]))
    return float(np.mean(gaps >= gaps[0] - 1e-12))


def pack_counts(counts: Counts) -> bytes:
    return zlib.compress(counts.astype("<i4").tobytes())


def unpack_counts(packed: bytes | memoryview) -> Counts:
    return np.frombuffer(zlib.decompress(packed), "<i4").reshape(-1, 3, 2)
