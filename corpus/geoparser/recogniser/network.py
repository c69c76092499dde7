"""A neural network with one hidden layer, small enough for NumPy."""

from typing import NamedTuple

import numpy as np

from corpus.geoparser.recogniser.arrays import Singles


class Network(NamedTuple):
    hidden: Singles
    hidden_bias: Singles
    output: Singles
    output_bias: Singles
    # From the inputs straight to the outputs.
    direct: Singles

    def activity(self, inputs: Singles) -> Singles:
        sums = inputs @ self.hidden
        sums += self.hidden_bias
        return np.maximum(sums, 0, out=sums)

    def outputs(self, inputs: Singles, activity: Singles) -> Singles:
        return activity @ self.output + inputs @ self.direct + self.output_bias

    def __call__(self, inputs: Singles) -> Singles:
        return self.outputs(inputs, self.activity(inputs))

    def slopes(self, inputs: Singles, activity: Singles, errors: Singles) -> list[Singles]:
        """Of a loss, for each array of weights, from its slope for each output."""
        inner = (errors @ self.output.T) * (activity > 0)
        return [
            inputs.T @ inner,
            inner.sum(0),
            activity.T @ errors,
            errors.sum(0),
            inputs.T @ errors,
        ]
