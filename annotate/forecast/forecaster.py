"""A project's forecast: what answers are expected to buy, and what that rests on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from annotate.adaptive.schedule import WARM_UP_MESSAGES
from annotate.forecast import messages, pace
from annotate.forecast.prior import shipped_prior
from annotate.forecast.simulation import DRAWS, Draws, Range, Simulation, Waiting
from corpus.models import Project

_USUAL_PLACES = (
    "Your messages hold as many places as English tweets that look the same to the built-in"
    " recogniser."
)
_USUAL_AGREEMENT = "Your workers agree about as often as a real crowd did on English tweets."
_WARM_UP = (
    "The adaptive policy takes over from the majority rule as soon as it has learned enough,"
    f" after {WARM_UP_MESSAGES} messages or more."
)
# Fewer messages or timings count too, but are too few to call a measurement.
_ENOUGH = 20


@dataclass(frozen=True, slots=True)
class Outcome:
    answers: Range
    # Messages that the crowd is done with, the disputed ones included.
    posts: Range
    # Mentions in the corpus once those disputes are settled.
    places: Range
    disputes: Range
    # For settling the disputes and geocoding the places.
    expert_hours: Range


class Forecaster:
    """Reads a project's record once, for any number of queues and budgets."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.policy, self._record = messages.read_record(project, shipped_prior())
        self._settling, self._geocoding = pace.settling_pace(project), pace.geocoding_pace(project)

    def simulate(self, queue: Sequence[Waiting], *, claims_paid: bool = False) -> Simulation:
        prior = shipped_prior()
        return Simulation(prior, self.policy, queue, self._record, claims_paid=claims_paid)

    def outcome(self, draws: Draws) -> Outcome:
        random = np.random.default_rng(1)
        seconds = draws.disputes * self._settling.draw(DRAWS, random)
        seconds += draws.places * self.project.experts * self._geocoding.draw(DRAWS, random)
        counts = {name: Range.of(each) for name, each in draws._asdict().items()}
        return Outcome(**counts, expert_hours=Range.of(seconds / 3600, 2))

    def grounds(self) -> Iterator[tuple[bool, str]]:
        """Sentences for the user, each with whether it is measured in this project."""
        if len(self._record) >= _ENOUGH:
            yield True, f"The places in the {len(self._record):,} messages answered last."
        else:
            yield False, _USUAL_PLACES
        if (tried := sum(bool(each.answers) for each in self._record)) >= _ENOUGH:
            yield True, f"The answers and disputes that your rules need for {tried:,} of them."
        else:
            yield False, _USUAL_AGREEMENT
        if self.policy.warmed_by is not None:
            yield False, _WARM_UP
        yield _pace_ground(self._settling, "to settle a dispute", "disputes")
        if self.project.experts:
            yield _pace_ground(self._geocoding, "to geocode a place", "places")


def _pace_ground(speed: pace.Pace, task: str, timed: str) -> tuple[bool, str]:
    takes = f"An expert takes {speed.seconds:.0f} seconds {task}"
    if speed.timings < _ENOUGH:
        return False, f"{takes}. Too few of your {timed} have been timed to tell."
    return True, f"{takes}, going by {speed.timings:,} timed {timed}."
