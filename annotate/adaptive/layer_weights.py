"""How much each layer of predictions has earned, and what the layers then say about a message.

A layer is judged only by what people said without seeing one, and never by what a policy made of
that. So it cannot earn weight from gold that it helped to make.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from annotate.adaptive.features import Opinion, Predictions
from annotate.adaptive.text_model import Floats, Words, logistic
from corpus.base import optimiser

# A weight counts once it is this many standard errors above nothing. Refits are many, and the
# words of one name are no separate trials, so the usual two would let luck through.
_PROOF = 4
_STIFFNESS = 0.5
_STEPS = 100


class Worth(Struct, frozen=True):
    """How a layer moves the log odds that people mark a word, given what the text says."""

    # Added where the layer marks the word.
    weight: float
    # Wherever the layer has looked: added, and added in proportion to the text's own log odds.
    base: float
    slope: float


class LayerWeights(NamedTuple):
    """Only the layers that have earned a weight. Without any, nothing differs by a bit."""

    earned: Mapping[str, Worth] = {}

    def rates(self, words: Words, rates: Floats, predictions: Sequence[Predictions]) -> Floats:
        """The text model's rates for the words of some messages, as the layers revise them."""
        if not self.earned:
            return rates
        odds = _log_odds(rates)
        moved = sum(
            _columns(name, words, odds, predictions) @ (each.weight, each.base, each.slope)
            for name, each in self.earned.items()
        )
        return np.where(moved == 0, rates, logistic(odds + moved))

    def opinions(self, predictions: Predictions) -> list[Opinion]:
        return [
            Opinion(name, each.weight, list(predictions[name]))
            for name, each in self.earned.items()
            if name in predictions
        ]


def weigh_layers(
    words: Words, rates: Floats, shares: Floats, trust: Floats, predictions: Sequence[Predictions]
) -> LayerWeights:
    """By what each layer adds to the text's `rates`, and to the other layers, in foretelling the
    `shares` of people who marked each word. So a copy of another layer earns nothing more.
    """
    odds, judged = _log_odds(rates), trust > 0
    names = sorted({name for each in predictions for name in each})
    columns = {name: _columns(name, words, odds, predictions)[judged] for name in names}
    while columns:
        rows = np.hstack(list(columns.values()))
        fitted, errors = _fit(rows, odds[judged], shares[judged], trust[judged])
        proofs = dict(zip(columns, fitted[::3] / errors[::3], strict=True))
        weakest = min(proofs, key=proofs.__getitem__)
        if proofs[weakest] >= _PROOF:
            worths = (Worth(*each) for each in fitted.reshape(-1, 3).round(3).tolist())
            return LayerWeights(dict(zip(columns, worths, strict=True)))
        del columns[weakest]
    return LayerWeights()


def _columns(name: str, words: Words, odds: NDArray, predictions: Sequence[Predictions]) -> NDArray:
    """For each word, what the three numbers of the layer's `Worth` are multiplied by."""
    spans = [(n, *span) for n, each in enumerate(predictions) for span in each.get(name, ())]
    marked = np.zeros(len(odds))
    marked[words.under(np.array(spans, np.int64).reshape(-1, 3))[0]] = 1
    looked = np.repeat([name in each for each in predictions], words.counts)
    return np.c_[marked, looked, looked * odds]


def _fit(rows: NDArray, offset: NDArray, shares: Floats, trust: Floats) -> tuple[NDArray, NDArray]:
    """A logistic regression's weights, and their standard errors."""

    def loss(weights: NDArray) -> tuple[float, NDArray]:
        odds = offset + rows @ weights
        cost = trust @ (np.logaddexp(0, odds) - shares * odds)
        return cost, (trust * (1 / (1 + np.exp(-odds.clip(-30, 30))) - shares)) @ rows

    def curvature(weights: NDArray) -> NDArray:
        rates = logistic(offset + rows @ weights)
        return rows.T * (trust * rates * (1 - rates)) @ rows + _STIFFNESS * np.eye(len(weights))

    start = np.zeros(rows.shape[1])
    scale = curvature(start).diagonal() ** -0.5
    fitted = optimiser.fit_weights(loss, start, _STIFFNESS, _STEPS, scale)
    return fitted, np.sqrt(np.linalg.inv(curvature(fitted)).diagonal())


def _log_odds(rates: Floats) -> NDArray:
    bounded = rates.astype(float).clip(1e-6, 1 - 1e-6)
    return np.log(bounded / (1 - bounded))
