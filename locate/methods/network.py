"""A small neural network, fitted on held-out messages.

Its output is added to a score set by hand. A model's networks start from shipped ones, and a fit
keeps only what helps on rows that it did not learn from. So with little data those stand unchanged.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from corpus.geoparser.recogniser.arrays import columns as columns

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# Adam's first rate, and the weight decay.
RATE, DECAY = 0.02, 0.02
TILE = 512
Array = NDArray[np.float32]


@cache
def prepare_process() -> None:
    # These matrices are small: more BLAS threads would burn CPU time and gain nothing.
    threadpool_limits(1, "blas")
    # Once glibc has freed a block this large, it reuses memory for smaller ones instead of
    # asking the kernel for fresh pages each time.
    np.empty(30 * 1024**2, np.uint8)


@dataclass(frozen=True)
class Network:
    """One layer of rectified units. Inputs are of order one, and the first is always 1."""

    inner: Array
    outer: Array
    # The least and greatest of each input that it learned from. It does not extrapolate.
    limits: Array

    @classmethod
    def blank(cls, limits: Array, outputs: int, hidden: int) -> "Network":
        inputs = limits.shape[1]
        inner = np.random.default_rng(0).normal(0, inputs**-0.5, (inputs, hidden))
        # One unit is a constant, which gives the outputs their bias.
        inner[:, 0] = np.arange(inputs) == 0
        return cls(inner.astype(np.float32), np.zeros((hidden, outputs), np.float32), limits)

    def shifted(self, amounts: Array) -> "Network":
        """With one more unit, a constant that adds an amount to each output."""
        constant = np.eye(len(self.inner), 1, dtype=np.float32)
        inner, outer = np.hstack([self.inner, constant]), np.vstack([self.outer, amounts])
        return Network(inner, outer, self.limits)

    def __call__(self, features: Array) -> Array:
        output = np.empty((len(features), self.outer.shape[1]), np.float32)
        # A few rows at a time, so that the hidden layer stays in the processor's cache.
        for first in range(0, len(features), TILE):
            # Later versions add features at the end, so that a stored network finds its own.
            some = np.maximum(features[first : first + TILE, : len(self.inner)], self.limits[0])
            hidden = np.minimum(some, self.limits[1], out=some) @ self.inner
            output[first : first + TILE] = np.maximum(hidden, 0, out=hidden) @ self.outer
        return output


class Shipped(NamedTuple):
    """What `scripts/fit_locate.py` fitted."""

    networks: dict[str, Network]
    # See `estimator.understated`.
    sure_abroad: float


@cache
def shipped() -> Shipped:
    stored = msgspec.json.decode(WEIGHTS_FILE.read_bytes())
    networks = {
        name: Network(*(np.array(each, np.float32) for each in arrays))
        for name, arrays in stored["networks"].items()
    }
    return Shipped(networks, stored["sure_abroad"])


# Features, and a function from the network's outputs on them to the loss and its gradient.
Batch = tuple[Array, Callable[[Array], tuple[float, Array]]]


def limits_of(features: list[Array]) -> Array:
    """Each input's range, less its few most extreme values: they are too few to learn from."""
    every = max(sum(map(len, features)) // 10_000, 1)
    rows = np.sort(np.concatenate([some[::every] for some in features]).T).T
    spared = min(10, len(rows) // 4)
    return rows[[spared, -1 - spared]] if len(rows) else np.ones((2, rows.shape[1]), np.float32)


def fit(network: Network, batches: list[Batch], checks: list[Batch], steps: int) -> Network:
    """Adam with a falling rate. Returns the running average that did best on `checks`."""
    if not batches or not checks:
        return network
    weights = [network.inner.copy(), network.outer.copy()]
    average, momentum, variance = ([w * scale for w in weights] for scale in (1, 0, 0))
    best, least = network, _loss(network, checks)
    order = np.random.default_rng(0).permutation(len(batches))
    for step in range(1, steps + 1):
        features, judge = batches[order[step % len(order)]]
        hidden = np.maximum(features @ weights[0], 0)
        slope = judge(hidden @ weights[1])[1]
        slopes = features.T @ (slope @ weights[1].T * (hidden > 0)), hidden.T @ slope
        rate = RATE * (1.05 - step / steps) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for w, g, m, v, mean in zip(weights, slopes, momentum, variance, average, strict=True):
            m += 0.1 * (g - m)
            v += 0.01 * (g * g - v)
            w -= rate * (m / (np.sqrt(v) + 1e-6) + DECAY * w)
            mean += max(1 / step, 20 / steps) * (w - mean)
        if step % max(steps // 4, 1) == 0:
            candidate = Network(average[0].copy(), average[1].copy(), network.limits)
            if (loss := _loss(candidate, checks)) < least:
                best, least = candidate, loss
    return best


def _loss(network: Network, batches: list[Batch]) -> float:
    return sum(judge(network(features))[0] for features, judge in batches)


def sigmoid(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def logit(shares: NDArray) -> Array:
    shares = np.clip(shares, 1e-5, 0.99, dtype=np.float32)
    return np.log(shares / (1 - shares))


def scaled_log(shares: NDArray) -> Array:
    return np.log(shares + np.float32(1e-4)) * np.float32(0.25) + np.float32(1)
