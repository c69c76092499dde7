"""The paper's `density` and `history` as spots. The order is the paper's; a network only turns a
peak's height, or a cluster's share, into calibrated chances."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from locate.choices import INHIBITION_KM, RADII_KM
from locate.methods import density, spots, terms
from locate.methods.network import Array
from locate.methods.ranking import TO_RADII, Ranking
from locate.methods.reading import columns, scaled_log
from locate.methods.spots import Spots
from locate.methods.tables import places_in_runs


def map_spans(reading: Ranking) -> NDArray[np.int64]:
    """For each of the messages' terms, the rows of its map. Only single words have maps."""
    spans, words = np.zeros_like(reading.spans), reading.terms.kinds == terms.WORD
    spans[words] = reading.knowledge.maps.spans(reading.terms.keys[words])
    return spans


def peaks(reading: Ranking, floor: float, most: int, apart_km: float = INHIBITION_KM) -> Spots:
    """Each message's `most` highest peaks, with their heights in place of chances."""
    xyz, maps, starts = reading.atlas.xyz, reading.knowledge.maps, reading.terms.starts
    found = density.find_peaks(maps, starts, map_spans(reading), xyz, floor, most, apart_km)
    owner, rank = np.nonzero(found[0] >= 0)
    leaf, height = (array[owner, rank] for array in found)
    source = np.full(len(leaf), spots.TERM)
    return Spots(reading.size, owner, xyz[leaf], leaf, source, leaf, height[:, None])


def peak_proposals(
    reading: Ranking, floor: float, most: int, apart_km: float = INHIBITION_KM
) -> tuple[Spots, Array]:
    """The peaks, and features that tell how far to trust them."""
    found = peaks(reading, floor, most, apart_km)
    height, rank = found.chance[:, 0], places_in_runs(found.owner)
    mapped = np.bincount(reading.owners, map_spans(reading)[:, 1] > 0, reading.size)[found.owner]
    regional, nearby = reading.regional_chance(found.owner, found.leaf)
    features = columns(
        np.ones(len(rank)),
        np.log(height) / 3,
        np.log(height / mapped) / 3,
        np.log(mapped) / 2,
        height / height[found.starts[found.owner]],
        np.log1p(rank),
        scaled_log(columns(regional, nearby, found.support(reading.term_spots)[1])),
    )
    return replace(found, chance=regional @ TO_RADII), features


def clusters(reading: Ranking, most: int) -> Spots:
    """Each author's `most` largest clusters."""
    return reading.cluster_spots[places_in_runs(reading.cluster_spots.owner) < most]


def cluster_proposals(reading: Ranking, most: int) -> tuple[Spots, Array]:
    """The clusters, and features that tell how far to trust them."""
    found = clusters(reading, most)
    around, sizes = found.support(reading.cluster_spots)[0], reading.history_sizes[found.owner]
    rank = places_in_runs(found.owner)
    lately, ages = found.support(reading.recent_spots)[0], reading.history_ages[found.owner]
    about = np.log(sizes) / 2, 1 / sizes, np.log1p(rank), ages
    features = columns(np.ones(len(rank)), 2 * around, 2 * lately, *about)
    chance = around @ TO_RADII * np.linspace(0.4, 0.8, len(RADII_KM), dtype=np.float32)
    return replace(found, chance=chance), features
