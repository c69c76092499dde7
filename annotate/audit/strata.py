"""Drawing an audit's sample: at random, but more often where errors are likelier."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import sqrt
from statistics import fmean, median
from typing import NamedTuple

# Every stratum is sampled, however sure Geoloom is of it.
FEWEST_A_STRATUM = 5
_DOUBTED = {False: 0.05, True: 0.15}
# Added to a stratum's mean doubt, so that the sample stays sound where the doubts are too low.
_DISTRUST = 0.03
# So many times the usual weight sets a message apart.
_HEAVY = 3


class Unit(NamedTuple):
    key: int
    has_mentions: bool
    doubt: float
    # How many posts of the pool it stands for, and what `by_standing` makes of that.
    weight: float = 0
    standing: str = ""

    @property
    def stratum(self) -> str:
        places = "with places" if self.has_mentions else "without places"
        trust = "doubted" if self.doubt >= _DOUBTED[self.has_mentions] else "trusted"
        return ", ".join(filter(None, (places, trust, self.standing)))


def has_mentions(stratum: str) -> bool:
    return stratum.startswith("with places")


class Draw(NamedTuple):
    # How many messages each stratum has.
    strata: dict[str, int]
    # In random order, so that any first part is a stratified random sample too.
    sample: list[Unit]


def draw(units: Iterable[Unit], size: int, chance: random.Random) -> Draw:
    strata = defaultdict(list)
    for unit in units:
        strata[unit.stratum].append(unit)
    counts = _allocation(strata, size)
    sample = [unit for name in sorted(strata) for unit in chance.sample(strata[name], counts[name])]
    chance.shuffle(sample)
    return Draw({name: len(strata[name]) for name in sorted(strata)}, sample)


def posts_of(units: Iterable[Unit]) -> dict[str, float]:
    """How many posts of the pool each stratum stands for, if any."""
    posts: dict[str, float] = defaultdict(float)
    for unit in units:
        if unit.weight:
            posts[unit.stratum] += unit.weight
    return posts


def by_standing(units: list[Unit]) -> list[Unit]:
    """An error in a heavy message is many errors in the pool, so those get strata of their own."""
    if not (weights := [unit.weight for unit in units if unit.weight]):
        return units
    heavy = _HEAVY * median(weights)

    def standing(weight: float) -> str:
        return "with a large weight" if weight >= heavy else "" if weight else "without a weight"

    return [unit._replace(standing=standing(unit.weight)) for unit in units]


def _allocation(strata: Mapping[str, list[Unit]], size: int) -> dict[str, int]:
    """Neyman's: in proportion to a stratum's size, times the spread of its errors.

    With weights, it minimises the variance for the corpus and that for the pool together.
    """
    if not strata:
        return {}
    usual = fmean(unit.weight for units in strata.values() for unit in units) or 1

    def claim(units: list[Unit]) -> float:
        spread = sqrt(fmean(unit.doubt for unit in units) + _DISTRUST)
        return len(units) * spread * sqrt(1 + (fmean(unit.weight for unit in units) / usual) ** 2)

    claims = {name: claim(units) for name, units in strata.items()}
    fewest = min(FEWEST_A_STRATUM, max(size // len(strata), 1))
    counts = {name: min(fewest, len(units)) for name, units in strata.items()}
    for _ in range(size - sum(counts.values())):
        if unfilled := [name for name in strata if counts[name] < len(strata[name])]:
            counts[max(unfilled, key=lambda name: claims[name] / (counts[name] + 0.5))] += 1
    return counts
