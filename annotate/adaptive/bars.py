"""Choosing when the adaptive policy stops asking, and what it leaves to an expert."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.special import bdtr

from annotate.adaptive.features import Outlook
from annotate.adaptive.policy import Bars, Example, PolicyModel, Reading, read
from annotate.rules.ballots import CHECKED_SHARE
from annotate.rules.majority import Rules
from annotate.rules.verdicts import majority_of
from corpus.text.records import Span

# The bar for acceptance rises until accepted messages are expected to be right this often.
TARGET_ACCURACY = 0.92
# Whatever it costs, early decisions on fully answered messages must be right this often.
TARGET_MATCH = 0.95
# They fail once so few matches would have less than this chance. Or else two unlucky messages among
# the first forty, which are seldom added to, would double the cost of a whole project.
_BAD_LUCK = 0.1
RECENT = 2000
# Answers bought beyond the budget, as in the warm-up, are saved over about this many messages.
_SAVING_MESSAGES = 1000
_NEVER_EARLY = Bars(overlooked=0)
# From careful to hasty.
_LADDER = [
    Bars(round(overlooked, 4), round(chance, 3))
    for overlooked, chance in zip(
        np.geomspace(0.03, 0.12, 16).tolist(), np.linspace(0.92, 0.75, 16).tolist(), strict=True
    )
]

Cases = Sequence[tuple[Example, Outlook]]


class _Course(NamedTuple):
    """How a message read after each of its answers."""

    readings: list[Reading]
    # What an expert or the majority says, if the message is one that the policy is checked on.
    truth: list[Span] | None

    def early_stop(self, bars: Bars, rules: Rules) -> Reading | None:
        early = self.readings[: rules.min_answers - 1]
        return next((reading for reading in early if reading.is_settled(bars)), None)

    def cost(self, bars: Bars, rules: Rules) -> float:
        if stop := self.early_stop(bars, rules):
            return stop.answers
        # These bars ask for answers that were never bought. About half of them would be.
        return min(rules.min_answers, (len(self.readings) + 1 + rules.min_answers) / 2)


def set_bars(cases: Cases, model: PolicyModel, rules: Rules) -> tuple[Bars, dict[str, Any]]:
    """The most careful bars within the budget, and how they fare on the checked messages."""
    fair = [case for case in cases if case[0].fair][-RECENT // 4 :]
    checked = [_course(*case, model, rules) for case in fair]
    recent = [_course(*case, model, rules) for case in cases[-RECENT // 2 :]]
    allowance = _allowance(cases, model, rules)

    bars, matches = _NEVER_EARLY, list[bool]()
    for hastier in _LADDER:
        stops = ((each.early_stop(hastier, rules), each.truth) for each in checked)
        held = [
            stop.spans == truth
            for stop, truth in stops
            if stop and stop.passes(hastier) and truth is not None
        ]
        if held and bdtr(sum(held), len(held), TARGET_MATCH) < _BAD_LUCK:
            break
        bars, matches = hastier, held
        if fmean(each.cost(bars, rules) for each in recent) <= allowance:
            break

    for confidence in np.linspace(bars.confidence, 0.9, 21).tolist():
        bars = replace(bars, confidence=round(confidence, 3))
        last = (each.readings[-1] for each in recent)
        accepted = [reading.confidence for reading in last if reading.passes(bars)]
        if fmean(accepted or [1]) >= TARGET_ACCURACY:
            break
    return bars, {
        "expected_accuracy": fmean(accepted) if accepted else None,
        "checked": len(matches),
        "matched": fmean(matches) if matches else None,
    }


def _allowance(cases: Cases, model: PolicyModel, rules: Rules) -> float:
    """The answers that the next messages may have on average, not counting the checked ones."""
    budget = 1 + model.budget * (rules.min_answers - 1)
    bought = sum(len(example.ballot.votes) for example, _ in cases)
    # Bounded, or a project that began under the paper's rule would be rushed to make up for it.
    excess = min(bought - budget * len(cases), _SAVING_MESSAGES * 0.4)
    allowed = budget - excess / _SAVING_MESSAGES
    return (allowed - CHECKED_SHARE * rules.min_answers) / (1 - CHECKED_SHARE)


def _course(example: Example, outlook: Outlook, model: PolicyModel, rules: Rules) -> _Course:
    ballot, fair, truth = example.ballot, example.fair, example.truth
    readings = [
        read(model.evidence(ballot.first(answers), outlook), model.weights)
        for answers in range(1, min(len(ballot.votes), rules.min_answers) + 1)
    ]
    if fair and truth is None and (majority := majority_of(ballot, rules)):
        truth = majority.spans
    return _Course(readings, list(truth) if fair and truth is not None else None)
