"""The town that is nearest to a point, which stands in for the borders that the gazetteer lacks."""

from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from corpus.base.files import cached_file
from corpus.base.home import home
from corpus.gazetteer.countries import countries
from corpus.gazetteer.index.place_arrays import Filter, unit_number
from corpus.gazetteer.index.protocol import Index
from corpus.geo import sphere

MOST_TOWNS = 400_000
# Far enough for deserts and tundra, and not for the open sea.
REACH_KM = 200
# `number` is the index's, and `size` is as in its facts.
TOWN = np.dtype([("number", "<i4"), ("xyz", "<f4", 3), ("size", "u1"), ("country", "U2")])


class NearestTowns:
    def __init__(self, index: Index, edition: str) -> None:
        def write(path: Path) -> None:
            np.save(path, _towns(index))

        # Reading so many places out of Solr takes long.
        key = f"{edition} {index.about.built_at}"
        # The most prominent come first.
        self.rows = np.load(cached_file(home("cache", "towns"), key, ".npy", write))

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.rows["xyz"], 32, balanced_tree=False, compact_nodes=False)

    def at(self, xyz: NDArray) -> NDArray:
        """Each unit vector's town. One that has none, or is NaN, gets a row of zeros."""
        chords, found = self._tree.query(
            np.nan_to_num(xyz, nan=9), distance_upper_bound=sphere.chord(REACH_KM)
        )
        near = np.isfinite(chords)
        towns = np.zeros(len(found), TOWN)
        towns[near] = self.rows[found[near]]
        return towns


def _towns(index: Index) -> NDArray:
    facts = index.foremost(Filter(None, "P"), MOST_TOWNS)
    facts = facts[facts["country"] > 0]
    codes = {unit_number(code): code for code in countries()}
    rows = np.zeros(len(facts), TOWN)
    rows["number"], rows["size"] = facts["id"], facts["size"]
    rows["xyz"] = sphere.vectors(facts["lat"], facts["lon"])
    rows["country"] = [codes.get(number, "") for number in facts["country"].tolist()]
    return rows
