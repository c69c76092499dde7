"""Fitting weights to a smooth loss, for the geoparser and the adaptive policy."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Floats = NDArray[np.float64]
Loss = Callable[[Floats], tuple[float, Floats]]
"""From weights to their cost and its slope."""


def fit_weights(
    loss: Loss, start: Floats, stiffness: float, steps: int, scale: Floats | float = 1.0
) -> Floats:
    """The weights of least loss, held to where they started with this stiffness.

    `scale` is about how far each weight will move. Steps in those units reach the end far sooner.
    """
    # This takes a fifth of a second to load, and most callers only use weights.
    from scipy.optimize import minimize

    def held(scaled: Floats) -> tuple[float, Floats]:
        moved = scaled * scale
        cost, slope = loss(start + moved)
        return cost + stiffness * float(moved @ moved) / 2, (slope + stiffness * moved) * scale

    # The products are too small for threads to pay, and one thread always gives the same sums.
    with threadpool_limits(1):
        options = {"maxiter": steps}
        found = minimize(held, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=options)
    return start + found.x * scale
