"""How a message's tagging may end under a project's policy, and with what chance."""

from typing import NamedTuple

import numpy as np

from annotate.forecast.prior import ACCORDS, FITTED_ANSWERS, Floats, Prior, band_of
from annotate.rules.majority import Rules, answers_to_buy


class Course(NamedTuple):
    # The numbers of answers after which it can end, rising.
    answers: Floats
    # For each band of scores, the chance of being accepted then, and of being disputed.
    accepted: Floats
    disputed: Floats

    def expect(self, scores: Floats, reached: Floats) -> tuple[Floats, Floats]:
        """The answers in all, and the chance of a dispute, given that so many were asked for."""
        bands = band_of(scores)
        still_open = self.answers >= np.minimum(reached, self.answers[-1])[:, None]
        disputed = self.disputed[bands] * still_open
        # The little that is added lets a message go on that the prior says never would.
        endings = (self.accepted[bands] + 1e-9) * still_open + disputed
        total = endings.sum(1)
        return endings @ self.answers / total, disputed.sum(1) / total


def majority_course(prior: Prior, rules: Rules) -> Course:
    """Follows the votes on a message's most contested word, so it holds for any rules."""
    # For each accord, the chance that the message is undecided with so many votes on one side.
    undecided = np.ones((len(ACCORDS), 1))
    have, stops, accepted = 0, [], []
    while more := answers_to_buy(have, rules):
        for _ in range(more):
            against = np.pad(undecided * (1 - ACCORDS[:, None]), [(0, 0), (0, 1)])
            undecided = against + np.pad(undecided * ACCORDS[:, None], [(0, 0), (1, 0)])
        have += more
        votes = np.arange(have + 1)
        won = np.maximum(votes, have - votes) >= rules.needed(have)
        stops.append(have)
        accepted.append(undecided[:, won].sum(1))
        undecided[:, won] = 0
    disputed = np.zeros((len(ACCORDS), len(stops)))
    disputed[:, -1] = undecided.sum(1)
    accords = np.array(prior.accords)
    return Course(np.array(stops, float), accords @ np.array(accepted).T, accords @ disputed)


def adaptive_course(prior: Prior, rules: Rules) -> Course:
    """The policy's budget is a share of the answers after the first, so its course scales."""
    answers = np.linspace(1, rules.min_answers, FITTED_ANSWERS)
    return Course(answers, np.array(prior.accepted), np.array(prior.disputed))
