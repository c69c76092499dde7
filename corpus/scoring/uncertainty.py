"""How much of a score, or of a difference between two, is chance. Messages are the units."""

import zlib

import numpy as np
from numpy.typing import NDArray

from corpus.scoring.metrics import Outcomes, share

RESAMPLES = 1000
SHUFFLES = 2000
# The columns of a run's counts, which have a row for each gold message.
GOLD, PREDICTED, MATCHED, RIGHT = range(4)
_CELLS = 2_000_000

Counts = NDArray[np.int32]


def intervals(outcomes: Outcomes) -> dict[str, tuple[float, float] | None]:
    """The middle 95% of each score over bootstrap resamples."""
    random, messages = np.random.default_rng(0), int(outcomes.frequencies.sum())
    chances = outcomes.frequencies / messages
    step = max(1, _CELLS // (len(chances) + len(outcomes.errors_km)))
    parts = [
        outcomes.scores(random.multinomial(messages, chances, min(step, RESAMPLES - at)))
        for at in range(0, RESAMPLES, step)
    ]
    found: dict[str, tuple[float, float] | None] = dict.fromkeys(parts[0])
    for name in found:
        values = np.concatenate([part[name] for part in parts])
        if len(values := np.sort(values[~np.isnan(values)])):
            tail = len(values) // 40
            found[name] = float(values[tail]), float(values[-1 - tail])
    return found


def paired_test(one: Counts, other: Counts, hits: int = MATCHED) -> float:
    """The two-sided p-value of a difference in F1, by swapping the runs' answers at random."""
    ones, others = (np.c_[run[:, hits], run[:, GOLD] + run[:, PREDICTED]] for run in (one, other))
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
    return np.frombuffer(zlib.decompress(packed), "<i4").reshape(-1, 4)
