"""How well each proposed place fits the other names: the text's and the author's."""

import numpy as np
from numpy.typing import NDArray

from corpus.gazetteer.facts import Kind, unit_vectors
from corpus.gazetteer.mentions import Origin
from corpus.gazetteer.proposing import Proposals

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
_REACH_KM = {"close": 50, "near": 400}
RELATIONS = [*_EQUAL, *_REACH_KM]
SOURCES = ["text", "profile", "next name"]
_WORDS = ["lies in"] * 3 + ["contains"] * 3
_WORDS += ["same country as", "same region as", "same rank as", "same as", "close to", "near"]
CLUE_REASONS = [
    f"{relation} {other}"
    for other in ("another place in the text", "the author's location", "the place named next")
    for relation in _WORDS
]
_COLUMNS = ["id", "league", "lon", "country", "admin1", "admin2", "unit"]
_OWN, _OTHER = (np.array([_COLUMNS.index(pair[n]) for pair in _EQUAL.values()]) for n in (0, 1))
_SHARPNESS = np.array([2 * (6371 / km) ** 2 for km in _REACH_KM.values()], np.float32)[
    :, None, None
]
# Only a name's likelier places speak for it.
LEAST_BELIEF = 0.004
MOST_ANCHORS = 12
GAIN = 10


class Context:
    def __init__(self, found: Proposals, belief: NDArray) -> None:
        facts, owner, names = found.facts, found.owner, found.names
        order = (owner - belief / 2).argsort()
        likely = (np.arange(len(order)) - owner.searchsorted(owner) < MOST_ANCHORS) & (
            belief[order] > LEAST_BELIEF
        )
        self._anchors = anchors = order[likely]

        columns = np.ndarray((7, len(facts)), "<u4", facts, 0, (4, facts.itemsize)).copy()
        kind = facts["kind"]
        columns[1] = np.where(kind == Kind.STATE, columns[3], 2 * (kind == Kind.COUNTRY))
        others = np.maximum(columns[:, anchors], 1)
        related = np.empty((len(RELATIONS), len(anchors), len(facts)), np.float32)
        np.equal(others[_OTHER, :, None], columns[_OWN, None], out=related[: len(_EQUAL)])
        # A place does not lie in itself, and is not its own peer.
        related[: len(_EQUAL) - 1] *= 1 - related[len(_EQUAL) - 1]
        # The middle of a country says nothing about what is near it.
        points = unit_vectors(facts) * (kind > Kind.COUNTRY)
        related[len(_EQUAL) :] = 1 / (1 + _SHARPNESS * (1 - points[:, anchors].T @ points))
        self._related = related

        numbers = {name: number for number, name in enumerate(names)}
        links = np.zeros((len(SOURCES), len(names), len(names)), np.float32)
        for number, name in enumerate(names):
            if name.origin != Origin.QUALIFIER:
                links[int(name.origin == Origin.PROFILE), number] = 1
                links[:, number, number] = 0
            if name.within in numbers:
                links[2, numbers[name.within], number] = 1
                links[0, number, numbers[name.within]] = 1
        self._links = links[:, owner[anchors]][:, :, owner]

    def clues(self, belief: NDArray) -> NDArray:
        """For each source and relation, a row of how strongly each proposal has it."""
        speaking = self._links * (GAIN * belief[self._anchors, None]).astype(np.float32)
        support = np.einsum("san,ran->srn", speaking, self._related)
        return np.log1p(support.reshape(-1, len(belief)))
