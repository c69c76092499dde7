"""How long a project's experts take, as timed or else as assumed."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from annotate.forecast.prior import Floats
from annotate.models import Seat
from corpus.models import Project, Revision

# Neither of these has been measured with real experts.
ASSUMED_SECONDS_A_DISPUTE = 20
ASSUMED_SECONDS_A_PLACE = 30
# In logarithms: a pace that nobody has timed is within half and double the assumed one, and a
# timed one still changes with the messages and the day.
_SPREAD, _DRIFT = 0.42, 0.15
# The assumed pace counts for as much as this many timings.
_ASSUMED_TIMINGS = 5
_LATEST = 2000
# Anything longer was a break.
_LONGEST_SECONDS = 600


class Pace(NamedTuple):
    seconds: float
    timings: int

    @classmethod
    def of(cls, assumed_seconds: float, seconds: float, timings: int) -> "Pace":
        total = _ASSUMED_TIMINGS * assumed_seconds + seconds
        return cls(total / (_ASSUMED_TIMINGS + timings), timings)

    def draw(self, draws: int, random: Generator) -> Floats:
        unknown = _SPREAD**2 * _ASSUMED_TIMINGS / (_ASSUMED_TIMINGS + self.timings)
        return self.seconds * random.lognormal(0, max(unknown**0.5, _DRIFT), draws)


def geocoding_pace(project: Project) -> Pace:
    """For one expert and one place."""
    answered = Seat.objects.filter(project=project, answered_at__isnull=False)
    timed = answered.filter(seconds__isnull=False).order_by("-answered_at")
    rows = np.array(timed.values_list("seconds", "mentions")[:_LATEST]).reshape(-1, 2)
    seconds = float(rows[:, 0].clip(max=_LONGEST_SECONDS).sum())
    return Pace.of(ASSUMED_SECONDS_A_PLACE, seconds, int(rows[:, 1].sum()))


def settling_pace(project: Project) -> Pace:
    """For one dispute: the time from an expert's last decision to their next."""
    settled = Revision.objects.filter(message__project=project, policy="adjudicated")
    latest = settled.exclude(user=None).order_by("-pk").values_list("user", "at")[:_LATEST]
    gaps = [
        (at - before).total_seconds()
        for (earlier_user, before), (user, at) in pairwise(sorted(latest))
        if user == earlier_user
    ]
    working = [gap for gap in gaps if gap <= _LONGEST_SECONDS]
    return Pace.of(ASSUMED_SECONDS_A_DISPUTE, sum(working), len(working))
