"""From an audit's labels to the corpus's precision, recall and place accuracy, with intervals.

Errors are rare, so the usual normal interval is far too short, and has no width at all when the
sample shows none. Instead the unaudited messages of each stratum are simulated from the audited
ones (the Pólya posterior), with one more, made-up error for the lower end and one more success for
the upper. On a simple random sample of a large corpus this is the Clopper-Pearson interval.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotate.doubt.mentions import Mentions, at_span, same_place

LEVEL = 0.95
_SIMULATIONS = 2000


class Tally(NamedTuple):
    """How one message compares with its auditor's labels."""

    # Spans that both have, that only the corpus has, and that only the auditor has.
    shared: int = 0
    spurious: int = 0
    missed: int = 0
    # Of the shared spans that either gave a place.
    same_place: int = 0
    other_place: int = 0

    @property
    def is_right(self) -> bool:
        return not (self.spurious or self.missed or self.other_place)


def compare(corpus: Mentions, auditor: Mentions) -> Tally:
    pairs = [(mention, other) for mention in corpus if (other := at_span(mention, auditor))]
    places = [same_place(*pair) for pair in pairs if any(each.has_place for each in pair)]
    return Tally(
        shared=len(pairs),
        spurious=len(corpus) - len(pairs),
        missed=len(auditor) - len(pairs),
        same_place=sum(places),
        other_place=len(places) - sum(places),
    )


class Stratum(NamedTuple):
    size: int
    tallies: Sequence[Tally]
    # A stratum of messages without mentions can hold no error but a missed one.
    has_mentions: bool


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


MEASURES = {
    "precision": "Span precision",
    "recall": "Span recall",
    "f1": "Span F1",
    "place_accuracy": "Place accuracy",
    "messages_right": "Messages wholly right",
}


def estimate(
    strata: Sequence[Stratum], seed: int = 0, measures: Iterable[str] = MEASURES
) -> dict[str, Estimate | None]:
    """Each measure, or None where the sample has nothing to measure it on."""
    chance = np.random.default_rng(seed)
    return {measure: _share(measure, strata, chance) for measure in measures}


def outcome_for(measure: str, tally: Tally) -> tuple[int, int]:
    """What a message adds to the measure's successes and to its failures."""
    outcomes: Mapping[str, tuple[int, int]] = {
        "precision": (tally.shared, tally.spurious),
        "recall": (tally.shared, tally.missed),
        "f1": (2 * tally.shared, tally.spurious + tally.missed),
        "place_accuracy": (tally.same_place, tally.other_place),
        "messages_right": (tally.is_right, not tally.is_right),
    }
    return outcomes[measure]


def bears_on(measure: str, has_mentions: bool) -> bool:
    """Whether a stratum can add to the measure."""
    return has_mentions or measure not in ("precision", "place_accuracy")


def _share(measure: str, strata: Sequence[Stratum], chance: np.random.Generator) -> Estimate | None:
    counted = [Counter(outcome_for(measure, tally) for tally in each.tallies) for each in strata]
    weights = [each.size / len(each.tallies) for each in strata]
    good, bad = sum(
        weight * times * np.array(outcome, float)
        for weight, outcomes in zip(weights, counted, strict=True)
        for outcome, times in outcomes.items()
    ) + np.zeros(2)
    if not good + bad:
        return None

    # The made-up message goes where it weighs the most, among messages with mentions or without.
    possible = [n for n, each in enumerate(strata) if bears_on(measure, each.has_mentions)]
    by_weight = sorted(possible, key=weights.__getitem__)
    heavy = {strata[n].has_mentions: n for n in by_weight}.values()

    def bound(made_up: tuple[int, int], heaviest: int, quantile: float) -> float:
        totals = np.zeros((_SIMULATIONS, 2))
        for number, (stratum, outcomes) in enumerate(zip(strata, counted, strict=True)):
            extra = Counter([made_up] if number == heaviest else [])
            totals += _simulated(outcomes, extra, stratum.size, chance)
        return float(np.quantile(totals[:, 0] / totals.sum(1), quantile))

    value, tail = float(good / (good + bad)), (1 - LEVEL) / 2
    low = min(value, *(bound((0, 1), number, tail) for number in heavy))
    return Estimate(value, low, max(value, *(bound((1, 0), number, 1 - tail) for number in heavy)))


def _simulated(
    seen: Counter[tuple[int, int]],
    made_up: Counter[tuple[int, int]],
    size: int,
    chance: np.random.Generator,
) -> NDArray[np.float64]:
    """For each simulation, a whole stratum's successes and failures."""
    urn = seen + made_up
    shares = chance.dirichlet(list(urn.values()), _SIMULATIONS)
    unseen = chance.multinomial(size - seen.total(), shares)
    return (unseen + [seen[outcome] for outcome in urn]) @ np.array(list(urn), float)
