"""Fitting the weights that turn evidence into chances, on messages whose true spans are known."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from annotate.agreement.adaptive import Weights
from annotate.agreement.evidence import Evidence, Features
from corpus.records import Span


def fit_weights(
    examples: Iterable[tuple[Evidence, Sequence[Span]]], prior: Weights, stiffness: float
) -> Weights:
    """The likeliest weights of a conditional logit, pulled towards `prior` with this stiffness."""
    rows: list[Features] = []
    starts, true = [], []
    for evidence, spans in examples:
        for alternatives, right in _choices(evidence, spans):
            starts.append(len(rows))
            true.append(len(rows) + right)
            rows += alternatives
    if not rows:
        return prior
    names = list(dict.fromkeys([*prior, *(name for row in rows for name in row)]))
    values = np.array([[row.get(name, 0) for name in names] for row in rows], float)
    owner = np.repeat(np.arange(len(starts)), np.diff([*starts, len(rows)]))
    centre = np.array([prior.get(name, 0) for name in names], float)

    weights, observed = centre.copy(), values[true].sum(0)
    for _ in range(40):
        strength = np.exp((values @ weights).clip(-50, 50))
        weighted = values * (strength / np.add.reduceat(strength, starts)[owner])[:, None]
        means = np.add.reduceat(weighted, starts)
        slope = means.sum(0) - observed + stiffness * (weights - centre)
        curvature = values.T @ weighted - means.T @ means + stiffness * np.eye(len(names))
        step = np.linalg.solve(curvature, slope)
        # Newton's method overshoots from afar, so no step moves any log odds by much.
        reach = np.abs(values @ step).max()
        weights -= step / max(1, reach / 3)
        if reach < 1e-3:
            break
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def _choices(evidence: Evidence, spans: Sequence[Span]) -> Iterator[tuple[list[Features], int]]:
    """Each set of alternatives, and which of them is true."""
    unmarked = set(spans)
    for group in evidence.groups:
        options = list(group.options)
        start, end = options[0][0][0], max(option[-1][1] for option in options)
        here = tuple(span for span in spans if span[0] < end and start < span[1])
        unmarked -= set(here)
        right = options.index(here) if here in options else len(options) + (not here)
        yield [*group.options.values(), group.other, {}], right
    yield [{}, evidence.overlooked], bool(unmarked)
