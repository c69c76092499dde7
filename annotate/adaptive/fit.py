"""Learning the adaptive policy from a project's own answers and its experts' decisions."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from annotate.adaptive.bars import RECENT, set_bars
from annotate.adaptive.crowd import fit_layers, fit_marking, fit_skills
from annotate.adaptive.features import Features, Outlook, Predictions, VoteEvidence
from annotate.adaptive.layer_weights import LayerWeights
from annotate.adaptive.policy import Example, PolicyModel, Weights, first_weights
from annotate.adaptive.text_model import Floats, TextModel, Words, words_of
from annotate.rules.ballots import Ballot
from annotate.rules.majority import Rules
from corpus.base import optimiser
from corpus.text.records import Span


@dataclass(frozen=True, slots=True)
class Learned:
    model: PolicyModel
    # How the policy fares on the messages that it checks itself on.
    checks: dict[str, Any]
    # For each example, made as if its own answers had not been seen.
    forecasts: list[Outlook]
    text_model: TextModel
    layers: LayerWeights

    def forecast(
        self, ballots: Sequence[Ballot], predictions: Sequence[Predictions]
    ) -> list[Outlook]:
        """For messages that were not among the examples."""
        if not ballots:
            return []
        words = words_of(ballots)
        return _outlooks(words, self.text_model.rates(words.features), self.layers, predictions)


def _outlooks(
    words: Words, rates: Floats, layers: LayerWeights, predictions: Sequence[Predictions]
) -> list[Outlook]:
    forecasts = words.forecasts(layers.rates(words, rates, predictions))
    return list(map(Outlook, forecasts, map(layers.opinions, predictions)))


def fit(examples: Sequence[Example], rules: Rules, start: PolicyModel | None = None) -> Learned:
    """Examples have at least one answer each, and come oldest first."""
    start = start or PolicyModel(first_weights())
    words = words_of([example.ballot for example in examples])
    text_model, rates = fit_marking(examples, words)
    layers = fit_layers(examples, words, rates)
    forecasts = _outlooks(words, rates, layers, [example.predictions for example in examples])
    cases = list(zip(examples, forecasts, strict=True))

    crowd, skills = fit_skills([(example, outlook.words) for example, outlook in cases])
    model = replace(start, crowd=crowd, skills=skills)
    # An expert who saw a layer teaches how to weigh the votes and the text, but not that layer.
    judged = [
        (example.ballot, Outlook(plain) if example.prompted else outlook, example.truth)
        for (example, outlook), plain in zip(cases, words.forecasts(rates), strict=True)
        if example.truth is not None
    ]
    evidence = ((model.evidence(b, outlook), truth) for b, outlook, truth in judged[-RECENT:])
    model = replace(model, weights=fit_weights(evidence, start.weights, 20))

    bars, checks = set_bars(cases, model, rules)
    return Learned(replace(model, bars=bars), checks, forecasts, text_model, layers)


def fit_weights(
    examples: Iterable[tuple[VoteEvidence, Sequence[Span]]],
    prior: Weights,
    stiffness: float,
    fixed: Container[str] = (),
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

    def loss(weights: NDArray) -> tuple[float, NDArray]:
        odds = (values @ weights).clip(-50, 50)
        totals = np.add.reduceat(np.exp(odds), starts)
        errors = np.exp(odds) / totals[owner]
        errors[true] -= 1
        return np.log(totals).sum() - odds[true].sum(), errors @ values

    scale = np.array([name not in fixed for name in names]) / np.sqrt(
        np.square(values).sum(0) / 20 + stiffness
    )
    weights = optimiser.fit_weights(loss, centre, stiffness, 500, scale)
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def _choices(evidence: VoteEvidence, spans: Sequence[Span]) -> Iterator[tuple[list[Features], int]]:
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
