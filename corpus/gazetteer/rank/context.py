"""How well each candidate place fits the other names: the text's and the author's."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from corpus.gazetteer.index.place_arrays import Kind, PlaceArray, ranges
from corpus.gazetteer.place_ids import FIRST_LOCAL_ID
from corpus.gazetteer.rank.candidate_arrays import CandidateArrays
from corpus.gazetteer.rank.names import Name, Origin
from corpus.geo import sphere

# A relation holds when this fact of a place equals that fact of another name's place.
_EQUAL = {
    "in the country": ("country", "unit"),
    "in the state": ("admin1", "unit"),
    "in the county": ("admin2", "unit"),
    "is the country of": ("unit", "country"),
    "is the state of": ("unit", "admin1"),
    "is the county of": ("unit", "admin2"),
    "same country": ("country", "country"),
    "same state": ("admin1", "admin1"),
    # Two countries, or two states of one: "Mexico, US and Canada" is a list.
    "peer": ("league", "league"),
    "same place": ("id", "id"),
}
_REACH_KM = {"beside": 2, "close": 50, "near": 400}
RELATIONS = [*_EQUAL, *_REACH_KM]
SOURCES = ["text", "profile", "next name", "name before", "same name"]
_NARROWED = SOURCES.index("same name")
_WORDS = ["lies in"] * 3 + ["contains"] * 3
_WORDS += [
    "same country as",
    "same region as",
    "same rank as",
    "same as",
    "beside",
    "close to",
    "near",
]
_OTHERS = ["another place in the text", "the author's location"]
_OTHERS += ["the place named next", "the place named before", "another use of the name"]
CLUE_REASONS = [f"{relation} {other}" for other in _OTHERS for relation in _WORDS]
_COLUMNS = ["id", "league", "country", "admin1", "admin2", "unit"]
_OWN, _OTHER = (np.array([_COLUMNS.index(pair[n]) for pair in _EQUAL.values()]) for n in (0, 1))
_SHARPNESS = np.array([[2 * (sphere.EARTH_RADIUS_KM / km) ** 2] for km in _REACH_KM.values()])
_COUNTRY, _STATE, _COUNTY = int(Kind.COUNTRY), int(Kind.STATE), int(Kind.COUNTY)
# Places in different countries are unrelated beyond 1,500 km.
_LEAST_COSINE = float(np.cos(1500 / sphere.EARTH_RADIUS_KM))
# Only a name's likelier places speak for it, and its least likely ones do not listen.
LEAST_BELIEF = 0.001
MOST_SPEAKING = 12
MOST_LISTENING = 50
GAIN = 10
# Beliefs are flattened so, or two small towns could never outweigh their two famous namesakes.
FLATTENING = 0.6


def links(names: list[Name]) -> list[tuple[int, int, int]]:
    """Which name listens to which, and as what source."""
    numbers = {name: number for number, name in enumerate(names)}
    passages = defaultdict(list)
    found = []
    for name, number in numbers.items():
        if name.origin is not Origin.QUALIFIER:
            passages[name.passage].append((number, int(name.origin is Origin.PROFILE)))
        if name.within:
            found.append((number, numbers[name.within], 2))
            if name.origin is Origin.MENTION:
                found.append((numbers[name.within], number, 3))
            if name.within.origin is Origin.QUALIFIER:
                found.append((numbers[name.within], number, 0))
    for some in passages.values():
        found += [
            (one, other, source)
            for one, _ in some
            for other, source in some
            if names[one].key != names[other].key or source
            if one != other
        ]
        # A name says nothing new to itself, unless the words beside it have narrowed it down.
        found += [
            (one, other, _NARROWED)
            for other, _ in some
            if names[other].within or names[other].hint_beside
            for one, _ in some
            if one != other and names[one].key == names[other].key
        ]
    return found


class Context:
    """The related pairs among the candidates, worked out once for every round."""

    def __init__(
        self, found: CandidateArrays, linked: list[tuple[int, int, int]], belief: NDArray
    ) -> None:
        owner, names = found.owner, found.names
        # Sorting keeps each name's candidates together, so `owner` holds for both orders.
        order = (owner - belief / 2).argsort()
        most = np.array([len(owner) if name.within else MOST_LISTENING for name in names])
        place = np.arange(len(owner)) - owner.searchsorted(np.arange(len(names)))[owner]
        # Namesake streets are all alike until they have listened.
        kept = (place < most[owner]) | (found.facts["id"][order] >= FIRST_LOCAL_ID)
        self.listening, owner = order[kept], owner[kept]
        speaks = (place[kept] < MOST_SPEAKING) & (belief[self.listening] > LEAST_BELIEF)

        listeners = np.bincount(owner, minlength=len(names))
        speakers = np.bincount(owner[speaks], minlength=len(names))
        first = listeners.cumsum() - listeners
        one, other, source = np.array(linked).T
        link, speaker = ranges(first[other], speakers[other])
        one = one[link]
        pair, listener = ranges(first[one], listeners[one])

        facts = found.facts.take(self.listening)
        related, strength = _relations(facts, listener, speaker[pair])
        pair, listener = pair[related], listener[related]
        relation, entry = (strength > 0.01).nonzero()
        slot = source[link][pair] * (len(RELATIONS) * len(facts)) + listener
        self._slot = slot[entry] + relation * len(facts)
        self._speaker = self.listening[speaker][pair][entry]
        self._strength = GAIN * strength[relation, entry]

    def clues(self, belief: NDArray, trust: NDArray) -> NDArray:
        """For each source and relation, a row of how strongly each listening candidate has it."""
        size = len(CLUE_REASONS) * len(self.listening)
        voice = belief**FLATTENING * trust
        support = np.bincount(self._slot, self._strength * voice[self._speaker], size)
        return np.log(support.astype(np.float32) + 1).reshape(len(CLUE_REASONS), -1)


def _relations(facts: PlaceArray, one: NDArray, other: NDArray) -> tuple[NDArray, NDArray]:
    """The pairs that are related at all, and a row for each relation."""
    kind, country = facts["kind"], facts["country"].copy()
    league = np.where(kind == _STATE, country, 2 * (kind == _COUNTRY))
    columns = np.array(
        [league if name == "league" else facts[name] for name in _COLUMNS], np.uint32
    )
    # The middle of a country says nothing about what is near it, so all share a fourth axis.
    wide = kind <= _COUNTRY
    xyz = sphere.vectors(facts["lat"].astype(float), facts["lon"].astype(float))
    points = np.column_stack([xyz * ~wide[:, None], wide * 0.99])
    cosine = np.einsum("ij,ij->i", points.take(one, 0), points.take(other, 0))
    related = ((cosine > _LEAST_COSINE) | (country[one] == country[other])).nonzero()[0]
    one, other = one[related], other[related]

    equal = columns.take(one, 1)[_OWN] == np.maximum(columns, 1).take(other, 1)[_OTHER]
    # A place does not lie in itself, and is not its own peer.
    equal[:-1] &= ~equal[-1]
    nearness = ~wide[one] / (1 + _SHARPNESS * np.abs(1 - cosine[related]))
    # Nor is a street beside the middle of a state.
    nearness[0] *= (kind[one] > _COUNTY) & (kind[other] > _COUNTY) & ~equal[-1]
    return related, np.concatenate([equal, nearness], dtype=np.float32)
