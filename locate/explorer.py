"""What the explorer draws: surfaces, term maps, the grid, clusters, and estimates by area."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpus.base.errors import Refusal
from corpus.geo import sphere
from corpus.geo.boxes import in_box, parse_box
from corpus.text.records import Record
from locate.estimates import confidences, estimators, guess_all, windows
from locate.methods import density, grid, history, paper, terms
from locate.options import GuessOptions
from locate.store import identity
from locate.store.model import StoredModel

MOST_POINTS = 2500
MOST_BOXES = 8000
ESTIMATE = np.dtype([("message", "<i8"), ("lat", "<f4"), ("lon", "<f4"), ("confidence", "<f4")])


def surface(model: StoredModel, record: Record, method: str) -> list[list[float]]:
    """Latitude, longitude and height, from 0 to 1, of the leaves where the words point most."""
    ranker, atlas = next(estimators(model, [record]))[1].ranker, model.knowledge.atlas
    assert ranker
    if method == "history" or not ranker.known_counts[0]:
        return []
    if method in ("density", "combined"):
        floor = model.knowledge.floor
        heights = np.zeros(len(atlas.xyz))
        for first, end in paper.map_spans(ranker):
            leaves, values = density.values(model.knowledge.maps.rows[first:end])
            heights[leaves] += np.log1p(values / floor) if floor else values
        # A product spans many orders of magnitude, and is shown by its root.
        return _points(
            atlas.xyz, np.exp((heights - heights.max()) / 8) * (heights > 0) if floor else heights
        )
    leaves = np.arange(len(atlas.xyz))
    regional = ranker.regional_chance(leaves * 0, leaves)[0][:, 2]
    modes = ranker.term_points
    return _points(np.concatenate([atlas.xyz, modes.xyz]), np.append(regional, modes.chance[:, 2]))


def term_map(model: StoredModel, text: str) -> dict[str, Any]:
    """The density of a word, two words or a sign, from its counts: a stored map is cut short."""
    cut, h_km = terms.cut([text]), model.manifest.settings.h_km or 1
    words = int((cut.kinds == terms.WORD).sum())
    keys = cut.keys[cut.kinds == {0: terms.CHARACTER, 1: terms.WORD}.get(words, terms.PAIR)]
    if len(keys) > 1:
        raise Refusal("A model counts single words, pairs of words and single emoji. Give one.")
    rows = model.arrays.table("counts").only(keys).rows
    squares, groups = np.unique(grid.squares(rows["cell"], h_km / 2), return_inverse=True)
    xyz = sphere.centroids(grid.centres(rows["cell"]), rows["count"], groups, len(squares))
    counts = np.bincount(groups, rows["count"])
    top = np.argsort(-counts)[:MOST_POINTS]
    heights = density.splats(xyz[top], h_km).T @ counts[top] if len(top) else counts
    return {
        "term": text.strip(),
        "uses": int(counts.sum()),
        "surface": _points(xyz[top], heights[: len(top)]),
    }


def _points(xyz: NDArray, heights: NDArray) -> list[list[float]]:
    top = np.argsort(-heights)[:MOST_POINTS]
    top = top[heights[top] > heights.max(initial=0) / 200]
    scaled = heights[top] / heights.max(initial=1e-30)
    return np.column_stack([*sphere.degrees(xyz[top]), scaled]).round(3).tolist()


def grid_in(model: StoredModel, edges: str) -> dict[str, Any]:
    """The leaves that touch a box, merged upwards until there are few enough to draw."""
    leaves, box = model.knowledge.atlas.leaves, parse_box(edges, view=True)
    west, south, east, north = grid.boxes(leaves["first"], leaves["depth"]).T
    across = in_box((box[0], -90, box[2], 90), south, west) | ((box[0] - west) % 360 <= east - west)
    leaves = leaves[across & (south <= box[3]) & (north >= box[1])]
    for depth in range(grid.DEPTH, 0, -1):
        shift = 2 * (grid.DEPTH - depth)
        first, at, groups = np.unique(leaves["first"] >> shift << shift, True, True)
        if len(first) <= MOST_BOXES:
            break
    merged = grid.boxes(first, np.minimum(leaves["depth"][at], depth)).round(4)
    boxes = np.column_stack([merged, np.bincount(groups, leaves["messages"])])
    return {"leaves": len(leaves), "boxes": boxes.tolist()}


def clusters_of(model: StoredModel, author: str) -> list[dict[str, Any]]:
    """An author's clusters, each with the paper's confidence: its share of their messages."""
    rows = model.knowledge.clusters.only(identity.hash_authors([author], model.key)).rows
    lat, lon = (axis.round(4).tolist() for axis in sphere.degrees(history.centroids(rows)))
    sizes = rows["size"].tolist()
    total = sum(sizes)
    return [
        {"lat": north, "lon": east, "messages": size, "share": round(size / total, 4)}
        for north, east, size in zip(lat, lon, sizes, strict=True)
    ]


def estimate_rows(
    model: StoredModel, numbered: Iterable[Record], progress: Callable[[int], None]
) -> NDArray:
    """The best guess for each record, whose id is a number, most confident first."""
    parts, done = [np.zeros(0, ESTIMATE)], 0
    for window in windows(numbered):
        ids = np.array([int(record.id) for record in window])
        guessed = guess_all(model, window, [GuessOptions()], progress, done)
        for rows, _, _, found in guessed:
            parts.append(part := np.zeros(len(found.owner), ESTIMATE))
            part["message"], part["confidence"] = ids[rows[found.owner]], confidences(found, 161)
            part["lat"], part["lon"] = sphere.degrees(found.xyz)
        done += len(window)
    every = np.concatenate(parts)
    return every[np.argsort(-every["confidence"], kind="stable")]


def estimated_in(path: Path, edges: str, min_confidence: float) -> NDArray:
    rows = np.load(path, mmap_mode="r")
    sure = rows["confidence"] >= np.float32(min_confidence)
    return rows[sure & in_box(parse_box(edges, view=True), rows["lat"], rows["lon"])]
