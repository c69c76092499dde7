"""Spending answers on a queue of messages, in many projects that the record leaves possible."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from annotate.adaptive import schedule
from annotate.adaptive.policy import PolicyModel
from annotate.forecast import rates
from annotate.forecast.courses import Course, adaptive_course, majority_course
from annotate.forecast.prior import Floats, Prior
from annotate.rules.majority import Rules

DRAWS = 2000
# A range holds nine in ten of the draws.
_QUANTILES = (0.05, 0.5, 0.95)
# This many messages at the head of a queue are all looked at; then ever fewer.
_LOOKED_AT_WHOLE = 400


@dataclass(frozen=True, slots=True)
class Range:
    low: float
    likely: float
    high: float

    @classmethod
    def of(cls, draws: Floats, digits: int | None = None) -> "Range":
        return cls(*(round(each, digits) for each in np.quantile(draws, _QUANTILES).tolist()))

    def ends(self) -> tuple[float, float, float]:
        return self.low, self.likely, self.high


class Waiting(NamedTuple):
    """A message in the queue, standing for a stretch of it."""

    score: float
    stretch: int = 1
    # Its answers so far, those that somebody owes, and those that nobody has taken on.
    given: int = 0
    claimed: int = 0
    wanted: int = 0
    # The spans that its answers have on average.
    marks: float = 0


class Seen(NamedTuple):
    """A message of the record."""

    score: float
    # Its mentions or, while it is undecided, as many as its answers suggest.
    places: float
    # How many answers the policy asks for, as far as those given show. 0 if they show nothing.
    answers: int = 0
    ended: bool = True
    disputed: bool = False


class Policy(NamedTuple):
    rules: Rules
    adaptive: bool = False
    # Until the adaptive policy has learned: its fully answered messages, and those with places.
    warmed_by: tuple[int, int] | None = None


class Draws(NamedTuple):
    """One value for each possible project."""

    answers: Floats
    posts: Floats
    places: Floats
    disputes: Floats


def look_at(length: int) -> list[tuple[int, int]]:
    """Positions in a queue, each with the stretch that it stands for.

    Stretches grow with the position, so that any budget's reach is looked at about as closely.
    """
    starts = [0]
    while starts[-1] < length:
        starts.append(min(length, starts[-1] + max(1, 2 * starts[-1] // _LOOKED_AT_WHOLE)))
    stretches = np.diff(starts)
    positions = starts[:-1] + np.random.default_rng(0).integers(stretches)
    return list(zip(positions.tolist(), stretches.tolist(), strict=True))


class _Total:
    """A quantity summed from the head of the queue, in each draw.

    A message adds a fixed part, and an open part that is the prior's times its group's factor.
    """

    def __init__(
        self, stretches: Floats, fixed: Floats, open_: Floats, factors: Floats, noise: Floats
    ) -> None:
        # Messages that were not looked at differ from the one that stands for them.
        unseen = (stretches - 1) * (np.var(fixed + open_.sum(1)) if len(fixed) else 0)
        columns = np.column_stack([fixed, open_, unseen]) * stretches[:, None]
        self._sums = np.vstack([np.zeros(4), columns.cumsum(0)]).T
        self._ends = np.append(0, stretches.cumsum())
        self._factors, self._noise = factors, noise

    def at(self, posts: Floats) -> Floats:
        fixed, quiet, promising, unseen = (np.interp(posts, self._ends, s) for s in self._sums)
        open_ = quiet * self._factors[:, 0] + promising * self._factors[:, 1]
        chance = np.sqrt(open_) * self._noise[:, 0] + np.sqrt(unseen) * self._noise[:, 1]
        return fixed + np.maximum(open_ + chance, 0)


class Simulation:
    """The same inputs give the same draws. With `claims_paid`, claimed answers cost nothing."""

    def __init__(
        self,
        prior: Prior,
        policy: Policy,
        queue: Sequence[Waiting],
        record: Sequence[Seen],
        *,
        claims_paid: bool = False,
    ) -> None:
        self._random: Generator = np.random.default_rng(0)
        columns = np.array(queue, float).reshape(-1, len(Waiting._fields)).T
        self._scores, self._stretches, given, claimed, wanted, marks = columns
        self.length = int(self._stretches.sum())
        majority = majority_course(prior, policy.rules)
        course = adaptive_course(prior, policy.rules) if policy.adaptive else majority

        planned = given + claimed + wanted
        answers, disputes = majority.expect(self._scores, planned)
        most = np.full(len(queue), policy.rules.max_answers)
        if policy.adaptive:
            learned = ~self._warming_up(prior, policy)
            reached = np.minimum(planned, given + 1)
            if policy.warmed_by is not None:
                # What it asks for now is the majority rule's wish, and says nothing of its own.
                planned = np.where(learned, np.maximum(given + claimed, 1), planned)
                reached = np.ones(len(queue))
            own = course.expect(self._scores, reached)
            answers, disputes = np.where(learned, own, (answers, disputes))
            most[learned] = policy.rules.min_answers
        had = given + claimed if claims_paid else given
        self._ends = np.append(0, self._stretches.cumsum())
        self._most = np.append(0, (self._stretches * (np.maximum(most, planned) - had)).cumsum())

        answers_seen, disputes_seen = _policy_record(course, record)
        variation = self._adaptive_variation(course) if policy.adaptive else rates.MAJORITY_ANSWERS
        further = np.maximum(answers - planned, 0)
        self._answers = self._total(variation, answers_seen, planned - had, further)
        self._disputes = self._total(rates.DISPUTES, disputes_seen, 0 * disputes, disputes)
        self._places = self._total(
            rates.PLACES,
            _places_record(prior, record),
            prior.places_a_mark * marks,
            prior.places(self._scores) * (given == 0),
        )

    def _warming_up(self, prior: Prior, policy: Policy) -> NDArray[np.bool_]:
        """Which messages the majority rule still decides."""
        if policy.warmed_by is None:
            return np.zeros(len(self._scores), bool)
        with_places = self._stretches * -np.expm1(-prior.places(self._scores))
        messages_before = policy.warmed_by[0] + self._stretches.cumsum() - self._stretches
        places_before = policy.warmed_by[1] + with_places.cumsum() - with_places
        too_few = messages_before < schedule.WARM_UP_MESSAGES
        return too_few | (places_before < schedule.WARM_UP_PLACES)

    def _adaptive_variation(self, course: Course) -> rates.Variation:
        """In a queue of hard messages, the policy lowers its bars to keep within its budget."""
        answers, _ = course.expect(self._scores, np.zeros(len(self._scores)))
        wished = float(self._stretches @ (answers - 1))
        allowed = PolicyModel({}).budget * (course.answers[-1] - 1) * self.length
        return rates.ADAPTIVE_ANSWERS._replace(
            usual=allowed / wished if wished > allowed > 0 else 1
        )

    def _total(
        self, variation: rates.Variation, seen: Floats, fixed: Floats, open_: Floats
    ) -> _Total:
        factors = rates.draw_factors(variation, seen[0], seen[1], DRAWS, self._random)
        noise = self._random.normal(0, [variation.dispersion**0.5, 1], (DRAWS, 2))
        return _Total(self._stretches, fixed, rates.by_group(self._scores, open_), factors, noise)

    def first(self, posts: int) -> Draws:
        """Finishing so many messages from the head of the queue."""
        return self._after(np.full(DRAWS, float(min(posts, self.length))))

    def within(self, answers: int) -> Draws:
        """Going on until so many answers are bought, or the queue is empty."""
        low, high = np.zeros(DRAWS), np.full(DRAWS, self.length + 1.0)
        for _ in range(self.length.bit_length() + 1):
            middle = (low + high) // 2
            affordable = self._cost(middle) <= answers
            low, high = np.where(affordable, middle, low), np.where(affordable, high, middle)
        draws = self._after(low)
        return draws._replace(answers=np.where(low < self.length, answers, draws.answers))

    def _cost(self, posts: Floats) -> Floats:
        return np.minimum(self._answers.at(posts), np.interp(posts, self._ends, self._most))

    def _after(self, posts: Floats) -> Draws:
        disputes = np.minimum(self._disputes.at(posts), posts)
        return Draws(self._cost(posts), posts, self._places.at(posts), disputes)


def _totals(scores: Floats, expected: Floats, found: Floats) -> Floats:
    return np.array([rates.by_group(scores, each).sum(0) for each in (expected, found)])


def _places_record(prior: Prior, record: Sequence[Seen]) -> Floats:
    scores, places = np.array([each[:2] for each in record]).reshape(-1, 2).T
    return _totals(scores, prior.places(scores), places)


def _policy_record(course: Course, record: Sequence[Seen]) -> tuple[Floats, Floats]:
    """Totals of the answers beyond the first ask, and of disputes.

    Easy messages end first, so those that have not ended count too, as they are expected to end.
    """
    telling = np.array([each for each in record if each.answers], float)
    scores, _, answers, ended, disputed = telling.reshape(-1, len(Seen._fields)).T
    usual_answers, usual_disputes = course.expect(scores, np.zeros(len(scores)))
    answers, disputed = np.where(ended, (answers, disputed), course.expect(scores, answers))
    least = course.answers[0]
    return (
        _totals(scores, usual_answers - least, np.maximum(answers - least, 0)),
        _totals(scores, usual_disputes, disputed),
    )
