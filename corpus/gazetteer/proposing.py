"""Gathering the places that each name could mean."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA

from corpus.gazetteer.facts import Facts, Filter, join
from corpus.gazetteer.index import Index
from corpus.gazetteer.mentions import Name, Origin
from corpus.gazetteer.names import name_words
from corpus.gazetteer.places import valid_ids
from corpus.gazetteer.readings import (
    MOST_WORDS,
    Match,
    Reading,
    close_readings,
    exact_readings,
    far_readings,
)
from corpus.gazetteer.terms import core_key, head, pack

Chosen = Mapping[str, Mapping[int, int]]
"""For a name's key, how often experts chose each id."""

# How many places a term may bring, the most prominent first.
_LIMITS = [20] * len(Match)
_LIMITS[Match.NAME], _LIMITS[Match.SPELLING], _LIMITS[Match.ALTERNATE] = 200, 100, 60
_LIMITS[Match.CORE] = _LIMITS[Match.STRIPPED] = 40
_LIMITS[Match.TYPO] = _LIMITS[Match.FRAGMENT] = 8
# "San Antonio, Chiapas" may be the thousandth San Antonio.
_QUALIFIED_LIMITS = [5000 if match <= Match.ALTERNATE else n for match, n in enumerate(_LIMITS)]
_CONTEXT_LIMITS = [8] * len(Match)
LEAST_SIMILARITY = 0.65


@dataclass(slots=True)
class Proposals:
    """One entry for each pair of a name and a place, grouped by name."""

    names: list[Name]
    owner: NDArray[np.intp]
    match: NDArray[np.intp]
    facts: Facts

    def take(self, which: NDArray) -> "Proposals":
        return Proposals(self.names, self.owner[which], self.match[which], self.facts.take(which))

    def __add__(self, other: "Proposals") -> "Proposals":
        owner, match = np.hstack([(self.owner, self.match), (other.owner, other.match)])
        return Proposals(self.names, owner, match, join(self.facts, other.facts))

    def plus(self, owner: int, match: Match, facts: Facts) -> "Proposals":
        size = len(facts)
        return self + Proposals(self.names, np.full(size, owner), np.full(size, match), facts)

    def distinct(self) -> "Proposals":
        """Each place once for each name, under its closest match."""
        pairs = self.owner << 32 | self.facts["id"]
        order = (pairs << 5 | self.match).argsort()
        pairs = pairs[order]
        first = np.empty(len(order), bool)
        first[:1], first[1:] = True, pairs[1:] != pairs[:-1]
        return self.take(order[first])


def propose(index: Index, names: list[Name], chosen: Chosen | None = None) -> Proposals:
    """`names` grows by the qualifiers that are found inside its mentions."""
    readings = {
        number: exact_readings(name.key) if name.origin else close_readings(name.words)
        for number, name in enumerate(names)
        if name.words
    }
    found = _look_up(index, names, readings)
    if unsure := _unsure(found, readings):
        found = _look_further(index, found, unsure)
    for number, name in enumerate(names if chosen else ()):
        if chosen and not name.origin and (ids := chosen.get(name.key)):
            found = found.plus(number, Match.CHOSEN, index.by_id(valid_ids(ids)))
    return found.distinct()


def _unsure(found: Proposals, numbers: Iterable[int]) -> list[int]:
    """Names that no place bears, or only hamlets and farms, which a misspelling can hit too."""
    facts, exact = found.facts, found.match <= Match.CORE
    standing = (facts["size"] > 0) | (facts["fame"] >= 20) | (facts["unit"] > 0)
    sure, borne = set(found.owner[exact & standing].tolist()), set(found.owner[exact].tolist())
    return [n for n in numbers if n not in (borne if len(found.names[n].words) > 1 else sure)]


def _look_up(index: Index, names: list[Name], readings: dict[int, list[Reading]]) -> Proposals:
    terms, limits, codes = [], [], []
    for number, some in readings.items():
        name = names[number]
        most = _CONTEXT_LIMITS if name.origin and not name.within else _LIMITS
        if name.within and not name.origin:
            most = _QUALIFIED_LIMITS
        terms += [pack(term) for term, _ in some]
        limits += [most[match] for _, match in some]
        codes += [number << 5 | match for _, match in some]
    which, facts = index.find(terms, limits)
    found = np.array(codes, np.intp)[which]
    return Proposals(names, found >> 5, found & 31, facts)


def _look_further(index: Index, found: Proposals, unsure: list[int]) -> Proposals:
    names = found.names
    readings: dict[int, list[Reading]] = {}
    for number in unsure:
        name = names[number]
        if name.origin != Origin.QUALIFIER and (pair := _split_pair(index, name)):
            words, name.within = pair
            readings[number] = close_readings(words)
            readings[len(names)] = exact_readings(name.within.key)
            names.append(name.within)
        elif not name.origin:
            readings[number] = far_readings(name.text, name.words)
    if not readings:
        return found
    further = _look_up(index, names, readings)
    keep = further.match != Match.SOUND
    if len(heard := (~keep).nonzero()[0]):
        rows = index.rows(further.facts.take(heard))
        for at, row in zip(heard.tolist(), rows, strict=True):
            written, listed = core_key(names[further.owner[at]].words), core_key(name_words(row[1]))
            similar = OSA.normalized_similarity(written, listed) >= LEAST_SIMILARITY
            keep[at] = similar or not written.isascii()
    found += further.take(keep.nonzero()[0])
    for number in readings:
        # Posts are cut off in the middle of a name: "flood in San Fr…".
        name, term = names[number], "n" + names[number].key
        if not name.origin and len(name.key) > 3 and head(term) == term.encode():
            found = found.plus(
                number, Match.PREFIX, index.matching([head(term)], True, Filter(), 5)
            )
    return found


def _split_pair(index: Index, name: Name) -> tuple[list[str], Name] | None:
    """Reads "Springfield, IL" or "ParisTexas" as a name and the place that it lies in."""
    words = name.words
    if not 1 < len(words) <= MOST_WORDS:
        return None
    cuts = range(1, min(len(words), 5))
    parts = [Name("", part, Origin.QUALIFIER) for n in cuts for part in (words[:n], words[n:])]
    for first, rest in zip(parts[::2], parts[1::2], strict=True):
        first.within, first.origin = rest, Origin.MENTION
    found = _look_up(index, parts, {n: exact_readings(part.key) for n, part in enumerate(parts)})
    for number in range(0, len(parts), 2):
        units = found.facts["unit"][found.owner == number + 1]
        heads = found.facts[found.owner == number]
        around = {*heads["country"].tolist(), *heads["admin1"].tolist(), *heads["admin2"].tolist()}
        if around.intersection(units.tolist()) - {0}:
            return parts[number].words, parts[number + 1]
    return None
