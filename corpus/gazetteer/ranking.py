"""Scoring the proposed places: a log-linear model of the name, the place and the context.

Wallgrün et al. (§2.3) rank by name similarity, population and prominence. The context, and the
fitting of the weights (`python -m benchmarks.ranking --fit`), go beyond the paper.
"""

from dataclasses import dataclass
from importlib.resources import files

import msgspec
import numpy as np
from numpy.typing import NDArray

from corpus.gazetteer.context import CLUE_REASONS, Context
from corpus.gazetteer.facts import Kind
from corpus.gazetteer.mentions import Name
from corpus.gazetteer.proposing import Chosen, Proposals
from corpus.gazetteer.readings import MATCH_REASONS, Match

Floats = NDArray[np.floating]
ROUNDS = 2
# The most belief that earlier choices get, so that "Paris, France" can still overrule them.
MOST_TRUST = 0.9
_TOWNS = (Kind.CAPITAL, Kind.SEAT, Kind.TOWN, Kind.QUARTER)
_HINTS = {
    "county co parish district municipality borough regency kreis": (Kind.COUNTY, Kind.COMMUNE),
    "state province region governorate prefecture oblast territory department": (
        Kind.STATE,
        Kind.COUNTY,
        Kind.REGION,
    ),
    "city town village": _TOWNS,
    "republic kingdom": (Kind.COUNTRY, Kind.STATE),
    "river creek lake mount mt mountain mountains island islands valley bay sea gulf volcano": (
        Kind.NATURE,
        Kind.REGION,
    ),
    "airport university park stadium": (Kind.LANDMARK,),
}
_HINT_OF = {word: n for n, words in enumerate(_HINTS, 1) for word in words.split()}
# 1 where a generic word in the mention ("County") suits a kind of place.
SUITS = np.array([[kind in kinds for kind in Kind] for kinds in [(), *_HINTS.values()]], float)
# Population counts differently for countries, divisions, towns and the rest.
SIZE_GROUP = np.array([0, 0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3])
_BY_CHOICE, _BY_STANDING = len(CLUE_REASONS), len(CLUE_REASONS) + 1
REASONS = np.array(
    [
        [f"{MATCH_REASONS[match]}; {clue}" for clue in [*CLUE_REASONS, "experts chose it before"]]
        + [MATCH_REASONS[match]]
        for match in Match
    ],
    object,
)


@dataclass(frozen=True)
class Weights:
    match: Floats
    kind: Floats
    size: Floats
    fame: Floats
    suits: Floats
    outdone: Floats
    clues: Floats

    @classmethod
    def fitted(cls) -> "Weights":
        stored = msgspec.json.decode((files(__package__) / "weights.json").read_bytes())
        return cls(**{name: np.array(list(part.values())) for name, part in stored.items()})


def hints(names: list[Name]) -> NDArray[np.intp]:
    return np.array(
        [
            len(words) > 1 and (_HINT_OF.get(words[-1]) or _HINT_OF.get(words[0], 0))
            for words in (name.words for name in names)
        ],
        np.intp,
    )


def standing(found: Proposals, weights: Weights) -> Floats:
    """Each place's score from its name and its own prominence."""
    kind = found.facts["kind"].astype(np.intp)
    group = SIZE_GROUP[kind]
    score = weights.match[found.match] + weights.kind[kind]
    score += weights.size[group] * found.facts["size"] + weights.fame[group] * found.facts["fame"]
    if (hinted := hints(found.names)).any():
        score += weights.suits * SUITS[hinted[found.owner], kind]
    if any(len(name.words) > 1 for name in found.names):
        score += weights.outdone * outdone(found)
    return score


def outdone(found: Proposals) -> NDArray[np.bool]:
    """Loose matches to a name of several words that some place bears in full.

    However large Jordan is, "Jordan Creek" means a creek if there is one.
    """
    several = [len(name.words) > 1 for name in found.names]
    borne = np.bincount(found.owner, found.match <= Match.ALTERNATE, len(several)) * several > 0
    return borne[found.owner] & (found.match >= Match.STRIPPED)


def beliefs(found: Proposals, score: Floats) -> Floats:
    """Scores as shares of one within each name."""
    odds = np.exp(score)
    return odds / np.bincount(found.owner, odds)[found.owner]


def judge(found: Proposals, weights: Weights, chosen: Chosen | None) -> tuple[Floats, NDArray]:
    """The belief in each proposal, and the reason for it."""
    score = standing(found, weights)
    belief = beliefs(found, score)
    clue = np.full(len(score), _BY_STANDING)
    if chosen:
        votes = _votes(found, chosen)
        total = np.bincount(found.owner, votes)[found.owner]
        trust = np.minimum(total / (total + 0.5), MOST_TRUST)
        belief = (1 - trust) * belief + trust * votes / np.maximum(total, 1)
        score = np.log(belief)
    if len(score) and found.owner[0] != found.owner[-1]:
        context = Context(found, belief)
        for _ in range(ROUNDS):
            clues = context.clues(belief)
            belief = beliefs(found, score + weights.clues @ clues)
        clues *= weights.clues[:, None]
        clue = np.where(clues.max(0) > 0.7, clues.argmax(0), clue)
    if chosen:
        clue[votes > 0] = _BY_CHOICE
    return belief, REASONS[found.match, clue]


def _votes(found: Proposals, chosen: Chosen) -> Floats:
    votes = np.zeros(len(found.owner))
    for number, name in enumerate(found.names):
        for geonames_id, count in chosen.get(name.key, {}).items():
            votes[(found.owner == number) & (found.facts["id"] == geonames_id)] = count
    return votes
