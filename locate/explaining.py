"""What led to a guess: which terms, which gazetteer names, which cluster."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from locate.methods import density, paper, sphere, spots
from locate.methods.lexicon import ACCENT_STEP
from locate.methods.ranking import Ranking
from locate.methods.spots import Spots

Reason = dict[str, Any]
NEAR_KM = 40
MOST_TERMS = 4


def reasons(reading: Ranking, found: Spots, method: str) -> Iterator[list[Reason]]:
    """For each guess, its reasons, strongest first. A weight lies between 0 and 1."""
    spans = paper.map_spans(reading)
    for spot, message in enumerate(found.owner.tolist()):
        xyz, leaf = found.xyz[spot], int(found.leaf[spot])
        if method in ("text", "best"):
            why = _terms(reading, "term", _near(reading.term_spots, message, xyz))
            why = _distinct(why + _accents(reading, message, leaf))
            if method == "best":
                why += _distinct(
                    _terms(reading, "gazetteer", _near(reading.name_spots, message, xyz))
                )
                why += _clusters(reading, _near(reading.cluster_spots, message, xyz))
                why += _siblings(_near(reading.sibling_spots, message, xyz))
        elif found.source[spot] == spots.CLUSTER:
            own = reading.cluster_spots
            why = _clusters(
                reading, own[(own.owner == message) & (own.origin == found.origin[spot])]
            )
        else:
            why = _map_shares(reading, spans, message, leaf)
        yield sorted(why, key=lambda reason: -reason["weight"])


def _reason(kind: str, text: str, weight: float) -> Reason:
    return {"kind": kind, "text": text, "weight": round(float(weight), 3)}


def _distinct(why: list[Reason]) -> list[Reason]:
    """The strongest reasons, less those that are only a piece of another."""
    kept: list[Reason] = []
    for reason in sorted(why, key=lambda each: ("…" in each["text"], -each["weight"])):
        if not any(reason["text"].strip("…") in other["text"] for other in kept):
            kept.append(reason)
    return sorted(kept, key=lambda reason: -reason["weight"])[:MOST_TERMS]


def _near(evidence: Spots, message: int, xyz: np.ndarray) -> Spots:
    own = evidence[np.arange(*evidence.starts[message : message + 2])]
    own = own[sphere.between_km(own.xyz, xyz) <= NEAR_KM]
    return own[np.argsort(-own.chance[:, 2], kind="stable")]


def _terms(reading: Ranking, kind: str, near: Spots) -> list[Reason]:
    pairs = zip(near.origin.tolist(), near.chance[:, 2], strict=True)
    return [_reason(kind, reading.terms.spelling(term), weight) for term, weight in pairs]


def _accents(reading: Ranking, message: int, leaf: int) -> list[Reason]:
    """The terms that most favour the guess's region. A weight of 0.5 doubles its odds."""
    region, knowledge, why = reading.atlas.leaves["region"][leaf], reading.knowledge, []
    for known in range(*reading.known.searchsorted(reading.terms.starts[message : message + 2])):
        row = reading.accent_rows[known]
        accent = knowledge.accents.rows[row] if row >= 0 else knowledge.lone_accents[-1 - row]
        weight = 1 - np.exp(-reading.weights[known] * accent[region] * ACCENT_STEP)
        if weight >= 0.05:
            why.append(_reason("region", reading.terms.spelling(reading.known[known]), weight))
    return why


def _clusters(reading: Ranking, near: Spots) -> list[Reason]:
    if not len(near.owner):
        return []
    size, share = reading.knowledge.clusters.rows["size"][near.origin[0]], near.chance[0, 0]
    return [_reason("cluster", f"{size} of the author's {round(size / share)} messages", share)]


def _siblings(near: Spots) -> list[Reason]:
    if not len(near.owner):
        return []
    return [_reason("other texts", f"{len(near.owner)} by the same author", near.chance[0, 2])]


def _map_shares(reading: Ranking, spans: np.ndarray, message: int, leaf: int) -> list[Reason]:
    """Each word's share of the summed density at a peak."""
    heights = {}
    for term in range(*reading.terms.starts[message : message + 2]):
        leaves, values = density.values(reading.knowledge.maps.rows[slice(*spans[term])])
        heights[term] = values[leaves == leaf].sum()
    total = sum(heights.values())
    highest = sorted(filter(heights.__getitem__, heights), key=lambda term: -heights[term])
    return [
        _reason("term", reading.terms.spelling(t), heights[t] / total) for t in highest[:MOST_TERMS]
    ]
