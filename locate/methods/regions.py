"""Where messages are written, whatever they say: the tree's leaves, and regions made of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from corpus.geo import sphere
from locate.methods import grid
from locate.methods.tables import KeyedRows, run_starts

# The distances at which evidence is weighed.
SCALES_KM = (2, 10, 40, 161, 1000)
REACH = (sphere.chord(SCALES_KM) ** 2).astype(np.float32)
REGIONS = 256
# Places further than this from every leaf are outside the model's world, unless leaves are sparse.
MARGIN_KM = 300

LEAF = np.dtype(
    [
        ("first", "<u4"),
        ("depth", "u1"),
        ("region", "<u2"),
        ("messages", "<i8"),
        # The centroid of its messages.
        ("xyz", "<f4", 3),
        # The share of all messages within each scale.
        ("nearby", "<f4", len(SCALES_KM)),
    ],
    align=True,
)


@dataclass(frozen=True)
class Regions:
    leaves: NDArray
    # For each region, the leaf with the most messages around it.
    hubs: NDArray[np.int64]
    # [scale, a, b]: the share of region a's messages within that scale of b's hub.
    overlap: NDArray[np.float32]

    @cached_property
    def prior(self) -> NDArray[np.float32]:
        counts = np.bincount(self.leaves["region"], self.leaves["messages"], len(self.hubs))
        return (counts / counts.sum()).astype(np.float32)

    @cached_property
    def xyz(self) -> NDArray[np.float32]:
        return np.ascontiguousarray(self.leaves["xyz"])

    def leaf_of(self, cells: NDArray) -> NDArray[np.int64]:
        """For cells in which a training message was written."""
        return np.ascontiguousarray(self.leaves["first"]).searchsorted(cells, "right") - 1

    def nearest(self, xyz: NDArray) -> NDArray[np.int64]:
        return self.tree.query(xyz)[1]

    def beyond(self, xyz: NDArray) -> NDArray[np.bool_]:
        """Which points lie outside the model's world."""
        return np.isinf(self.tree.query(xyz, distance_upper_bound=self._margin)[0])

    @cached_property
    def _margin(self) -> float:
        gaps = self.tree.query(self.xyz[:: len(self.xyz) // 2000 + 1], [2])[0]
        return max(float(sphere.chord(MARGIN_KM)), float(np.quantile(np.minimum(gaps, 2), 0.95)))

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.xyz, balanced_tree=False)


def leaf_limit(messages: int) -> int:
    """In place of the paper's fixed 50 messages a leaf. It keeps to about 60,000 leaves."""
    return max(1, round(messages ** (1 / 3) / 1.7), messages // 20_000)


def survey(totals: KeyedRows, most: int | None = None, sums: NDArray | None = None) -> Regions:
    """A row may stand for several cells of one leaf, if `sums` has each row's unit vectors."""
    cells, counts = totals.rows["cell"], totals.rows["count"]
    first, depth = grid.split(cells, counts, most or leaf_limit(int(counts.sum())))
    members = first.searchsorted(cells, "right") - 1
    leaves = np.zeros(len(first), LEAF)
    leaves["first"], leaves["depth"] = first, depth
    leaves["messages"] = weights = np.bincount(members, counts)
    sums = grid.centres(cells) * counts[:, None] if sums is None else sums
    leaves["xyz"] = xyz = sphere.centroids(sums, np.ones(len(cells)), members, len(first))
    leaves["nearby"] = nearby = _nearby(xyz, weights / weights.sum(), first)
    leaves["region"] = region = _regions(xyz, weights)
    order = np.lexsort((-nearby[:, :3].sum(1), region))
    hubs = order[region[order].searchsorted(np.arange(region.max() + 1))]
    return Regions(leaves, hubs, _overlap(xyz, weights, region, xyz[hubs]))


def _overlap(xyz: NDArray, weights: NDArray, regions: NDArray, hubs: NDArray) -> NDArray:
    overlap = np.zeros((len(REACH), len(hubs), len(hubs)), np.float32)
    order = np.argsort(regions, kind="stable")
    for region, members in enumerate(np.split(order, run_starts(regions[order])[1:])):
        apart = 2 - 2 * xyz[members] @ hubs.T
        near = np.flatnonzero(apart.min(0) <= REACH[-1])
        shares = weights[members] / weights[members].sum()
        overlap[:, region, near] = shares @ (apart[:, near] <= REACH[:, None, None])
    return overlap


def _nearby(xyz: NDArray, shares: NDArray, first: NDArray) -> NDArray:
    columns = []
    for km in SCALES_KM:
        # Leaves much closer together than the scale are summed first, which bounds the pairs.
        _, groups = np.unique(grid.squares(first, km / 4), return_inverse=True)
        tree = KDTree(sphere.centroids(xyz, shares, groups, groups.max() + 1))
        pairs = tree.sparse_distance_matrix(tree, float(sphere.chord(km)), output_type="ndarray")
        columns.append(np.bincount(pairs["i"], np.bincount(groups, shares)[pairs["j"]])[groups])
    return np.stack(columns, -1)


def _regions(xyz: NDArray, weights: NDArray) -> NDArray[np.int64]:
    """K-means on the sphere, started from equal runs along the quadkey curve."""
    # A long step along the curve counts extra, so that remote places get regions of their own.
    steps = np.append(0, np.cumsum(sphere.between_km(xyz[1:], xyz[:-1]) ** 0.3))
    region = (steps / (steps[-1] + 1e-6) * REGIONS).astype(np.int64)
    for _ in range(8):
        _, region = np.unique(region, return_inverse=True)
        region = KDTree(sphere.centroids(xyz, weights, region, region.max() + 1)).query(xyz)[1]
    return np.unique(region, return_inverse=True)[1]
