"""Term density maps and their peaks (Thom et al. 2014, §III).

The paper splats message by message. Here each leaf's Gaussian is computed once and added as often
as the term was used in that leaf. Maps are sparse, in strips of neighbouring leaves.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

from corpus.geo import sphere
from locate.methods.tables import KeyedRows, frozen

STRIP = 16
# The density at leaf `STRIP * strip + i` is `unit * levels[i]`.
MAP = np.dtype([("strip", "<u4"), ("unit", "<f4"), ("levels", "<u2", STRIP)])
# In a product, no term counts for less than this much of a single use's peak. Without a floor the
# 3h cut-off leaves most products zero everywhere.
FLOOR = 1e-5
MOST_FACTORS = int(300 / np.log10(1 + 1 / FLOOR))
# A bandwidth that would join more pairs of leaves than this is too wide for the data.
MOST_PAIRS = 40_000_000


def peak_of_one_use(h_km: float) -> float:
    return 1 / (np.sqrt(2 * np.pi) * h_km)


def affordable(xyz: NDArray, h_km: float) -> bool:
    every = -(-len(xyz) // 500)
    near = KDTree(xyz[::every]).count_neighbors(KDTree(xyz), float(sphere.chord(3 * h_km)))
    return near * every <= MOST_PAIRS


def splats(xyz: NDArray, h_km: float) -> sparse.bsr_array:
    """Row i is one message at leaf i: K(d / h) / h at every leaf within 3h."""
    strips, reach = -(-len(xyz) // STRIP), float(sphere.chord(3 * h_km))
    # [strip, axis, lane]. The last strip is filled up with points that are near nothing.
    lanes = np.full((strips * STRIP, 3), np.nan)
    lanes[: len(xyz)] = xyz
    lanes = np.ascontiguousarray(lanes.reshape(strips, STRIP, 3).transpose(0, 2, 1))
    boxes = np.nanmin(lanes, 2), np.nanmax(lanes, 2)
    starts, chords = np.zeros(len(xyz) + 1, np.int32), np.empty((0, STRIP), np.float32)
    _chords(lanes, *boxes, reach, starts, np.empty(0, np.int32), chords)
    near, heights = np.empty(starts[-1], np.int32), np.empty((starts[-1], STRIP), np.float32)
    _chords(lanes, *boxes, reach, starts, near, heights)
    for first in range(0, len(heights), 4096):
        some = heights[first : first + 4096]
        gaussian = np.exp(-0.5 * (sphere.kilometres(np.abs(some)) / h_km) ** 2)
        some[:] = gaussian * np.float32(peak_of_one_use(h_km)) * (some >= 0)
    return sparse.bsr_array((heights[:, None], near, starts), shape=(len(xyz), strips * STRIP))


def strips_kept(
    counts: KeyedRows, product: bool, cells: NDArray | None = None
) -> NDArray[np.int64]:
    """A sum is decided by the maps' peaks, whereas a product also needs their skirts.

    Counts that are summed by leaf come with the number of each term's `cells`.
    """
    cells = counts.sizes if cells is None else cells
    return np.full(len(cells), 128) if product else np.minimum(4 * cells, 48)


def build_maps(
    counts: KeyedRows, leaves: NDArray, kernel: sparse.bsr_array, most: NDArray
) -> KeyedRows:
    """The map of each term, cut to its `most` highest strips. `leaves` is by row of `counts`."""
    strips = kernel.shape[1] // STRIP
    rows = np.empty(np.minimum(most, strips).sum(), MAP)
    sizes = np.zeros(len(counts.keys), np.int64)
    times = counts.rows["count"].astype(np.float32)
    parts = frozen(kernel.indptr), frozen(kernel.indices), frozen(kernel.data[:, 0])
    _splat(frozen(counts.starts), leaves, times, *parts, strips, most, rows, sizes)
    return KeyedRows.sized(counts.keys, sizes, rows[: sizes.sum()])


def values(rows: NDArray) -> tuple[NDArray, NDArray]:
    """The leaves that some rows of a map cover, and the density at each."""
    leaves = rows["strip"][:, None].astype(np.int64) * STRIP + np.arange(STRIP)
    return leaves[rows["levels"] > 0], (rows["levels"] * rows["unit"][:, None])[rows["levels"] > 0]


def find_peaks(
    maps: KeyedRows,
    starts: NDArray,
    spans: NDArray,
    xyz: NDArray,
    floor: float,
    most: int,
    apart_km: float,
) -> tuple[NDArray, NDArray]:
    """Each message's `most` highest peaks as leaves (-1 for none), and their heights.

    Message i has the maps `spans[starts[i]:starts[i + 1]]`. They are added if `floor` is 0, and
    otherwise multiplied, as a sum of log(1 + density / floor).
    """
    leaves = np.full((len(starts) - 1, most), -1, np.int64)
    heights = np.zeros(leaves.shape, np.float32)
    reach = float(sphere.chord(apart_km) ** 2)
    _peaks(frozen(maps.rows), starts, spans, frozen(xyz), float(floor), reach, leaves, heights)
    return leaves, heights


@njit(cache=True, nogil=True)
def _chords(
    lanes: NDArray,
    lows: NDArray,
    highs: NDArray,
    reach: float,
    starts: NDArray,
    near: NDArray,
    chords: NDArray,
) -> None:
    """For each leaf, the strips that hold a leaf within reach, and the chords to those leaves.

    The chord to any other is a little below zero. Without room for them, they are only counted.
    """
    touching, squares = np.empty(len(lanes), np.int64), np.empty(STRIP)
    written = count = 0
    for leaf in range(len(starts) - 1):
        own = leaf // STRIP
        if leaf % STRIP == 0:
            count = 0
            for strip in range(len(lanes)):
                gap = -np.inf
                for axis in range(3):
                    gap = max(gap, lows[own, axis] - highs[strip, axis])
                    gap = max(gap, lows[strip, axis] - highs[own, axis])
                touching[count] = strip
                count += gap <= reach
        x, y, z = lanes[own, :, leaf % STRIP]
        for strip in touching[:count]:
            within = 0
            for lane in range(len(squares)):
                east, north = lanes[strip, 0, lane] - x, lanes[strip, 1, lane] - y
                squares[lane] = east**2 + north**2 + (lanes[strip, 2, lane] - z) ** 2
                within += squares[lane] <= reach**2
            if within and len(near):
                near[written] = strip
                for lane in range(len(squares)):
                    inside = squares[lane] <= reach**2
                    chords[written, lane] = np.sqrt(squares[lane]) if inside else -1e-9
            written += within > 0
        starts[leaf + 1] = written


@njit(cache=True, nogil=True, fastmath=True)
def _splat(
    starts: NDArray,
    leaves: NDArray,
    times: NDArray,
    kernel_starts: NDArray,
    kernel_strips: NDArray,
    kernel: NDArray,
    strips: int,
    kept: NDArray,
    rows: NDArray,
    sizes: NDArray,
) -> None:
    surface, tops = np.zeros((strips, STRIP), np.float32), np.empty(strips, np.float32)
    touched, touched_by = np.empty(strips + 1, np.uint64), np.full(strips, -1, np.int64)
    written = 0
    for term in range(len(sizes)):
        count, uses, here, most = 0, 0.0, np.float32(0), kept[term]
        for row in range(starts[term], starts[term + 1]):
            here += times[row]
            if row + 1 < starts[term + 1] and leaves[row + 1] == leaves[row]:
                continue
            for part in range(kernel_starts[leaves[row]], kernel_starts[leaves[row] + 1]):
                strip = np.uint64(kernel_strips[np.uint64(part)])
                touched[count] = strip
                count += touched_by[strip] != term
                touched_by[strip] = term
                # With the constant STRIP as its bound, this loop would get no vector instructions.
                for lane in range(kernel.shape[1]):
                    surface[strip, lane] += here * kernel[np.uint64(part), lane]
            uses, here = uses + here, np.float32(0)
        low = high = np.float32(0)
        for number in range(count):
            top = np.float32(0)
            for lane in range(STRIP):
                top = max(top, surface[touched[number], lane])
            tops[number], high = top, max(high, top)
        # Bisect for a height that no more than `most` strips exceed.
        for _ in range(24 if count > most else 0):
            middle, above = (low + high) * np.float32(0.5), 0
            for number in range(count):
                above += tops[number] > middle
            low, high = (middle, high) if above > most else (low, middle)
            if most * 0.9 <= above <= most:
                low = middle
                break
        for number in range(count):
            strip, top = touched[number], tops[number]
            if top > low and sizes[term] < most:
                stored = rows[written]
                stored["strip"], stored["unit"] = strip, top / 65535 / uses
                for lane in range(STRIP):
                    stored["levels"][lane] = surface[strip, lane] * (65535 / top) + 0.5
                written += 1
                sizes[term] += 1
            for lane in range(STRIP):
                surface[strip, lane] = 0


@njit(cache=True, nogil=True, fastmath=True)
def _peaks(
    rows: NDArray,
    starts: NDArray,
    spans: NDArray,
    xyz: NDArray,
    floor: float,
    reach: float,
    leaves: NDArray,
    heights: NDArray,
) -> None:
    strips = len(xyz) // STRIP + 1
    surface, products = np.zeros(strips * STRIP, np.float32), np.ones(strips * STRIP)
    touched, touched_by = np.empty(strips, np.int64), np.full(strips, -1, np.int64)
    for message in range(len(leaves)):
        count = factors = 0
        for term in range(starts[message], starts[message + 1]):
            factors += spans[term, 1] > spans[term, 0]
            for row in range(spans[term, 0], spans[term, 1]):
                strip, unit = np.int64(rows[row]["strip"]), rows[row]["unit"]
                if touched_by[strip] != message:
                    touched_by[strip], touched[count] = message, strip
                    count += 1
                    for lane in range(STRIP):
                        surface[strip * STRIP + lane] = 0
                levels, first = rows[row]["levels"], np.uint64(strip * STRIP)
                if floor:
                    step = unit / floor
                    for lane in range(STRIP):
                        products[first + np.uint64(lane)] *= 1 + step * levels[lane]
                else:
                    for lane in range(STRIP):
                        surface[first + np.uint64(lane)] += unit * np.float32(levels[lane])
            # One logarithm serves as many factors as a double can hold.
            if floor and (factors == MOST_FACTORS or term + 1 == starts[message + 1]):
                factors = 0
                for number in range(count):
                    for leaf in range(touched[number] * STRIP, (touched[number] + 1) * STRIP):
                        if products[leaf] > 1:
                            surface[leaf] += np.log(products[leaf])
                            products[leaf] = 1
        last = -1
        for peak in range(leaves.shape[1]):
            best, highest = -1, np.float32(0)
            for number in range(count):
                for leaf in range(touched[number] * STRIP, (touched[number] + 1) * STRIP):
                    if last >= 0 and surface[leaf] > 0:
                        x, y = xyz[leaf, 0] - xyz[last, 0], xyz[leaf, 1] - xyz[last, 1]
                        if x * x + y * y + (xyz[leaf, 2] - xyz[last, 2]) ** 2 <= reach:
                            surface[leaf] = 0
                    if surface[leaf] > highest:
                        best, highest = leaf, surface[leaf]
            if best < 0:
                break
            leaves[message, peak], heights[message, peak], last = best, highest, best
