"""What led to a guess: which terms, which gazetteer names, which cluster."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from corpus.geo import sphere
from corpus.project_options import language_names
from locate.methods import candidates, density, paper
from locate.methods.candidates import CandidatePoints
from locate.methods.estimator import Estimator
from locate.methods.place_evidence import PlaceEvidence
from locate.methods.ranker import Ranker
from locate.methods.term_stats import ACCENT_STEP
from locate.options import PAPER_METHODS

Reason = dict[str, Any]
NEAR_KM = 40
MOST_TERMS = 4


def reasons(estimator: Estimator, found: CandidatePoints, method: str) -> Iterator[list[Reason]]:
    """For each guess, its reasons, strongest first. A weight lies between 0 and 1."""
    ranker, places = estimator.ranker, estimator.places
    spans = paper.map_spans(ranker) if ranker and method in PAPER_METHODS else None
    for point, message in enumerate(found.owner.tolist()):
        xyz, leaf, why = found.xyz[point], int(found.leaf[point]), []
        if ranker and spans is not None:
            if found.source[point] == candidates.CLUSTER:
                own = ranker.cluster_points
                chosen = (own.owner == message) & (own.origin == found.origin[point])
                why = _clusters(ranker, own[chosen])
            else:
                why = _map_shares(ranker, spans, message, leaf)
        else:
            # Only the model's own points lie in one of its leaves.
            trained = ranker if leaf >= 0 else None
            if trained:
                why = _terms(trained, _near(trained.term_points, message, xyz))
                why = _distinct(why + _accents(trained, message, leaf))
            if places:
                named = trained.name_points if trained else places.place_points
                why += _distinct(_names(places, _near(named, message, xyz)))
            if found.source[point] == candidates.LANGUAGE:
                language = estimator.questions.languages[message]
                name = language_names().get(language, language)
                why.append(_reason("language", name, found.chance[point, -1]))
            if method == "best":
                why += _of_the_author(trained, places, message, xyz)
            if found.source[point] == candidates.NEIGHBOUR:
                about = "written at about the same time"
                why.append(_reason("neighbours", about, found.chance[point].mean()))
        yield sorted(why, key=lambda reason: -reason["weight"])


def _of_the_author(
    ranker: Ranker | None, places: PlaceEvidence | None, message: int, xyz: np.ndarray
) -> list[Reason]:
    why = _clusters(ranker, _near(ranker.cluster_points, message, xyz)) if ranker else []
    if heard := ranker or places:
        why += _siblings(_near(heard.sibling_points, message, xyz))
    if places:
        profile = places.questions.profiles[message] or ""
        near = _near(places.profile_points, message, xyz)
        why += [_reason("profile", profile, weight) for weight in near.chance[:, 2]]
    return why


def _names(places: PlaceEvidence, near: CandidatePoints) -> list[Reason]:
    read = places.readings[near.origin][["owner", "start", "end"]].tolist()
    return [
        _reason("gazetteer", places.questions.texts[owner][start:end], weight)
        for (owner, start, end), weight in zip(read, near.chance[:, 2], strict=True)
    ]


def _reason(kind: str, text: str, weight: float) -> Reason:
    return {"kind": kind, "text": text, "weight": round(float(weight), 3)}


def _distinct(why: list[Reason]) -> list[Reason]:
    """The strongest reasons, less those that are only a piece of another."""
    kept: list[Reason] = []
    for reason in sorted(why, key=lambda each: ("…" in each["text"], -each["weight"])):
        if not any(reason["text"].strip("…") in other["text"] for other in kept):
            kept.append(reason)
    return sorted(kept, key=lambda reason: -reason["weight"])[:MOST_TERMS]


def _near(evidence: CandidatePoints, message: int, xyz: np.ndarray) -> CandidatePoints:
    own = evidence[np.arange(*evidence.starts[message : message + 2])]
    own = own[sphere.between_km(own.xyz, xyz) <= NEAR_KM]
    return own[np.argsort(-own.chance[:, 2], kind="stable")]


def _terms(ranker: Ranker, near: CandidatePoints) -> list[Reason]:
    pairs = zip(near.origin.tolist(), near.chance[:, 2], strict=True)
    return [_reason("term", ranker.terms.spelling(term), weight) for term, weight in pairs]


def _accents(ranker: Ranker, message: int, leaf: int) -> list[Reason]:
    """The terms that most favour the guess's region. A weight of 0.5 doubles its odds."""
    region, knowledge, why = ranker.atlas.leaves["region"][leaf], ranker.knowledge, []
    for known in range(*ranker.known.searchsorted(ranker.terms.starts[message : message + 2])):
        row = ranker.accent_rows[known]
        accent = knowledge.accents.rows[row] if row >= 0 else knowledge.lone_accents[-1 - row]
        weight = 1 - np.exp(-ranker.weights[known] * accent[region] * ACCENT_STEP)
        if weight >= 0.05:
            why.append(_reason("region", ranker.terms.spelling(ranker.known[known]), weight))
    return why


def _clusters(ranker: Ranker, near: CandidatePoints) -> list[Reason]:
    if not len(near.owner):
        return []
    size, share = ranker.knowledge.clusters.rows["size"][near.origin[0]], near.chance[0, 0]
    return [_reason("cluster", f"{size} of the author's {round(size / share)} messages", share)]


def _siblings(near: CandidatePoints) -> list[Reason]:
    if not len(near.owner):
        return []
    return [_reason("other texts", f"{len(near.owner)} by the same author", near.chance[0, 2])]


def _map_shares(ranker: Ranker, spans: np.ndarray, message: int, leaf: int) -> list[Reason]:
    """Each word's share of the summed density at a peak."""
    heights = {}
    for term in range(*ranker.terms.starts[message : message + 2]):
        leaves, values = density.values(ranker.knowledge.maps.rows[slice(*spans[term])])
        heights[term] = values[leaves == leaf].sum()
    total = sum(heights.values())
    highest = sorted(filter(heights.__getitem__, heights), key=lambda term: -heights[term])
    return [
        _reason("term", ranker.terms.spelling(t), heights[t] / total) for t in highest[:MOST_TERMS]
    ]
