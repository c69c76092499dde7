"""What the counts say about each term: its modes, and its accent over the regions.

A mode is a point around which many of a term's uses lie. An accent is, for every region, the
logarithm of how much likelier the term makes that region.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

from locate.methods import grid
from locate.methods.counts import uses as total_uses
from locate.methods.regions import REACH, SCALES_KM, Regions
from locate.methods.tables import KeyedRows, offsets

MOST_MODES = 8
# A term's modes are sought among this many of its uses, evenly drawn along the quadkey curve.
SAMPLE = 64
# One of those: its cell, the cell's leaf, and the share of the term's uses that it stands for.
DRAWN = np.dtype([("cell", "<u4"), ("leaf", "<u4"), ("share", "<f4")])
ACCENT_STEP = 1 / 16
SCALES = len(SCALES_KM)
MODE = np.dtype(
    [
        ("xyz", "<f4", 3),
        ("leaf", "<u4"),
        # In 255ths: the share of the term's uses within each scale.
        ("share", "u1", SCALES),
        # About the term as a whole: `log_byte` of its uses, cells and voices; then in 255ths, the
        # share of its loudest voice and how often two of its cells lie within each scale.
        ("term", "u1", 4 + SCALES),
    ]
)


def log_byte(counts: NDArray) -> NDArray[np.uint8]:
    return np.minimum(np.log(np.maximum(counts, 1)) * 16, 255).astype(np.uint8)


def find_modes(drawn: KeyedRows, cells: NDArray, voices: KeyedRows) -> KeyedRows:
    """Both tables have the same terms, each of which was used in so many `cells`."""
    uses = total_uses(voices)
    loudest = np.maximum.reduceat(voices.rows["count"], voices.starts[:-1]) / uses
    amounts = [log_byte(amount) for amount in (uses, cells, voices.sizes)]
    about = np.column_stack([*amounts, (loudest * 255).astype(np.uint8)])
    rows = np.empty(np.minimum(cells, MOST_MODES).sum(), MODE)
    sizes = np.zeros(len(uses), np.int64)
    _modes(drawn.starts, drawn.rows, grid.centres(drawn.rows["cell"]), about, sizes, rows)
    return KeyedRows.sized(drawn.keys, sizes, rows[: sizes.sum()])


def find_accents(by_leaf: KeyedRows, weights: NDArray, kept: NDArray, atlas: Regions) -> KeyedRows:
    """Of the `kept` terms, from their counts by leaf and a weight for each of those."""
    sizes = by_leaf.sizes
    rows = np.flatnonzero(kept.repeat(sizes))
    regions = np.ascontiguousarray(atlas.leaves["region"])[by_leaf.rows["cell"][rows]]
    keys = by_leaf.keys[kept]
    accents = _accents(offsets(sizes[kept]), regions, weights[rows], atlas)
    return KeyedRows(keys, np.arange(len(keys) + 1), accents)


def accents_of(by_region: sparse.csr_array, atlas: Regions) -> NDArray[np.int8]:
    starts, regions = by_region.indptr.astype(np.int64), by_region.indices.astype(np.uint16)
    return _accents(starts, regions, by_region.data, atlas)


def _accents(starts: NDArray, regions: NDArray, weights: NDArray, atlas: Regions) -> NDArray:
    nearness = [np.eye(len(atlas.hubs), dtype=np.float32), *atlas.overlap[2:]]
    kernel = np.mean([near / (atlas.prior @ near + 1e-4) for near in nearness], axis=0)
    rows = np.empty((len(starts) - 1, len(atlas.hubs)), np.int8)
    # A few terms at a time, so that they stay in the processor's cache.
    for first in range(0, len(rows), 256):
        lift = np.zeros(rows[first : first + 256].shape, np.float32)
        _lifts(starts[first : first + 257], regions, weights, kernel, lift)
        np.log(lift, out=lift)
        lift /= ACCENT_STEP
        rows[first : first + 256] = np.clip(np.rint(lift, out=lift), -127, 127, out=lift)
    return rows


@njit(cache=True, nogil=True, fastmath=True)
def _lifts(
    starts: NDArray, regions: NDArray, weights: NDArray, kernel: NDArray, lifts: NDArray
) -> None:
    """How much likelier each term makes each region, with some doubt for a term of few uses."""
    masses, used = np.zeros(len(kernel), np.float32), np.empty(len(kernel) + 1, np.uint16)
    for term in range(len(lifts)):
        count, total = 0, np.float32(0)
        for row in range(starts[term], starts[term + 1]):
            used[count] = regions[row]
            count += masses[regions[row]] == 0
            masses[regions[row]] += weights[row]
            total += weights[row]
        doubt = np.float32(0.02 + 2 / (2 + np.sqrt(total)))
        for other in range(len(kernel)):
            lifts[term, other] = doubt
        for number in range(count):
            region = used[number]
            share, masses[region] = masses[region] * (np.float32(1) - doubt) / total, 0
            for other in range(len(kernel)):
                lifts[term, other] += share * kernel[region, other]


@njit(cache=True, nogil=True, fastmath=True)
def _modes(
    starts: NDArray, drawn: NDArray, xyz: NDArray, about: NDArray, sizes: NDArray, modes: NDArray
) -> None:
    focus = np.empty(SCALES, np.uint8)
    x, y, z, mass, apart, merit = np.empty((6, SAMPLE), np.float32)
    within = np.empty((SAMPLE, SCALES), np.float32)
    written = 0
    for term in range(len(sizes)):
        first, size = starts[term], starts[term + 1] - starts[term]
        for a in range(size):
            x[a], y[a], z[a] = xyz[first + a, 0], xyz[first + a, 1], xyz[first + a, 2]
            mass[a] = drawn[first + a]["share"]
        for a in range(size):
            merit[a] = 0
            for b in range(size):
                apart[b] = (x[a] - x[b]) ** 2 + (y[a] - y[b]) ** 2 + (z[a] - z[b]) ** 2
            for scale in range(SCALES):
                near, reach = np.float32(0), REACH[scale]
                for b in range(size):
                    near += mass[b] * np.float32(apart[b] <= reach)
                within[a, scale] = near
                merit[a] += near * (1 if scale < SCALES - 1 else 0.3)
        for scale in range(SCALES):
            pairs = every = 0.0
            for a in range(size):
                pairs += mass[a] * max(within[a, scale] - mass[a], 0)
                every += mass[a] * (1 - mass[a])
            focus[scale] = int(254 * min(pairs / (every + 1e-4), 1))
        while sizes[term] < MOST_MODES:
            a = 0
            for b in range(size):
                if merit[b] > merit[a]:
                    a = b
            # A word used everywhere has no mode worth a guess, but keeps one to describe it.
            if merit[a] <= 0 or (sizes[term] > 0 and merit[a] < 0.15):
                break
            mode = modes[written]
            mode["leaf"] = drawn[first + a]["leaf"]
            for axis in range(3):
                mode["xyz"][axis] = xyz[first + a, axis]
            for fact in range(4):
                mode["term"][fact] = about[term, fact]
            for scale in range(SCALES):
                mode["share"][scale] = int(254 * within[a, scale] + 0.5)
                mode["term"][4 + scale] = focus[scale]
            written += 1
            sizes[term] += 1
            for b in range(size):
                gap = (x[a] - x[b]) ** 2 + (y[a] - y[b]) ** 2 + (z[a] - z[b]) ** 2
                if gap <= REACH[2]:
                    merit[b] *= 0 if gap <= REACH[0] else 0.3
