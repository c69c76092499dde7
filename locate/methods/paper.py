"""The paper's `density` and `history` as points. The order is the paper's; a network only turns a
peak's height, or a cluster's share, into calibrated chances."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from locate.methods import candidates, density, terms
from locate.methods.candidates import TO_RADII, CandidatePoints
from locate.methods.network import Array, columns, scaled_log
from locate.methods.ranker import Ranker
from locate.methods.tables import places_in_runs
from locate.options import INHIBITION_KM, RADII_KM


def map_spans(ranker: Ranker) -> NDArray[np.int64]:
    """For each of the messages' terms, the rows of its map. Only single words have maps."""
    spans, words = np.zeros_like(ranker.spans), ranker.terms.kinds == terms.WORD
    spans[words] = ranker.knowledge.maps.spans(ranker.terms.keys[words])
    return spans


def peaks(
    ranker: Ranker, floor: float, most: int, apart_km: float = INHIBITION_KM
) -> CandidatePoints:
    """Each message's `most` highest peaks, with their heights in place of chances."""
    xyz, maps, starts = ranker.atlas.xyz, ranker.knowledge.maps, ranker.terms.starts
    found = density.find_peaks(maps, starts, map_spans(ranker), xyz, floor, most, apart_km)
    owner, rank = np.nonzero(found[0] >= 0)
    leaf, height = (array[owner, rank] for array in found)
    source = np.full(len(leaf), candidates.TERM)
    return CandidatePoints(ranker.size, owner, xyz[leaf], leaf, source, leaf, height[:, None])


def peak_inputs(
    ranker: Ranker, floor: float, most: int, apart_km: float = INHIBITION_KM
) -> tuple[CandidatePoints, Array]:
    """The peaks, and features that tell how far to trust them."""
    found = peaks(ranker, floor, most, apart_km)
    height, rank = found.chance[:, 0], places_in_runs(found.owner)
    mapped = np.bincount(ranker.owners, map_spans(ranker)[:, 1] > 0, ranker.size)[found.owner]
    regional, nearby = ranker.regional_chance(found.owner, found.leaf)
    features = columns(
        np.ones(len(rank)),
        np.log(height) / 3,
        np.log(height / mapped) / 3,
        np.log(mapped) / 2,
        height / height[found.starts[found.owner]],
        np.log1p(rank),
        scaled_log(columns(regional, nearby, found.support(ranker.term_points)[1])),
    )
    return replace(found, chance=regional @ TO_RADII), features


def clusters(ranker: Ranker, most: int) -> CandidatePoints:
    """Each author's `most` largest clusters."""
    return ranker.cluster_points[places_in_runs(ranker.cluster_points.owner) < most]


def cluster_inputs(ranker: Ranker, most: int) -> tuple[CandidatePoints, Array]:
    """The clusters, and features that tell how far to trust them."""
    found = clusters(ranker, most)
    around, sizes = found.support(ranker.cluster_points)[0], ranker.history_sizes[found.owner]
    rank = places_in_runs(found.owner)
    lately, ages = found.support(ranker.recent_points)[0], ranker.history_ages[found.owner]
    about = np.log(sizes) / 2, 1 / sizes, np.log1p(rank), ages
    # A small model knows mostly those who post a lot, and has seen little of where they go.
    learned = np.full(len(rank), np.log(ranker.atlas.leaves["messages"].sum()) / 3 - 3)
    features = columns(np.ones(len(rank)), 2 * around, 2 * lately, *about, learned)
    chance = around @ TO_RADII * np.linspace(0.4, 0.8, len(RADII_KM), dtype=np.float32)
    return replace(found, chance=chance), features
