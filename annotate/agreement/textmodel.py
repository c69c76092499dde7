"""A logistic model of how likely a worker is to mark each word, learned from the project itself."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.float32]
_SHRINKAGE = 1.5
# Log odds before anything is learned: about one word in fifty is marked.
_BASE = -4.0


@dataclass(frozen=True, slots=True)
class TextModel:
    weights: Floats

    def rates(self, features: "csr_array") -> Floats:
        return _logistic(features @ self.weights + _BASE)


def fit_text(features: "csr_array", shares: Floats, trust: Floats) -> tuple[TextModel, Floats]:
    """The model, and for each word the rate that it would give had it never seen that word.

    `shares` is the share of answers that marked each word, and `trust` its weight.
    """
    used = np.flatnonzero(np.bincount(features.indices, minlength=features.shape[1]))
    number = np.zeros(features.shape[1], np.int32)
    number[used] = np.arange(len(used))
    parts = (features.data, number[features.indices], features.indptr)
    rows = type(features)(parts, shape=(len(shares), len(used)))

    weights = np.zeros(len(used), np.float32)
    odds = np.full(len(shares), _BASE, np.float32)
    for _ in range(8):
        rates = _logistic(odds)
        slope = rows.T @ (trust * (rates - shares)) + _SHRINKAGE * weights
        step = _newton_step(rows, trust * rates * (1 - rates), slope)
        change = rows @ step
        before = _loss(odds, weights, shares, trust)
        for _ in range(12):
            if _loss(odds + change, weights + step, shares, trust) <= before:
                break
            step *= 0.5
            change *= 0.5
        weights += step
        odds += change

    # One Newton step away from each word's own evidence, so that its votes never count twice.
    rates = _logistic(odds)
    curvature = trust * rates * (1 - rates)
    others = (rows.T @ curvature)[rows.indices] - np.repeat(curvature, np.diff(rows.indptr))
    leverage = np.add.reduceat(1 / (others + _SHRINKAGE), rows.indptr[:-1])
    full = np.zeros(features.shape[1], np.float32)
    full[used] = weights
    return TextModel(full), _logistic(odds - leverage * trust * (shares - rates))


def _newton_step(rows: "csr_array", curvature: Floats, slope: Floats) -> Floats:
    """A few preconditioned conjugate gradients."""
    scale = 1 / np.sqrt(rows.T @ curvature + _SHRINKAGE)
    step, rest = np.zeros_like(slope), -slope
    direction = scale * rest
    size = (rest * direction).sum()
    for _ in range(8):
        if size < 1e-9:
            break
        bent = rows.T @ (curvature * (rows @ direction)) + _SHRINKAGE * direction
        length = size / (direction * bent).sum()
        step += length * direction
        rest = rest - length * bent
        size, last = (rest * scale * rest).sum(), size
        direction = scale * rest + size / last * direction
    return step


def _loss(odds: Floats, weights: Floats, shares: Floats, trust: Floats) -> float:
    misfit = (trust * (np.logaddexp(0, odds) - shares * odds)).sum(dtype=np.float64)
    return float(misfit + _SHRINKAGE / 2 * np.square(weights).sum(dtype=np.float64))


def _logistic(odds: Floats) -> Floats:
    return (1 / (1 + np.exp(-odds.clip(-15, 15)))).astype(np.float32)
