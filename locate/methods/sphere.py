"""Points as 3-D unit vectors, which have no seam at the antimeridian and none at the poles."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from corpus.geo import EARTH_RADIUS_KM


def vectors(lat: ArrayLike, lon: ArrayLike) -> NDArray:
    lat, lon = np.radians(lat), np.radians(lon)
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], -1)


def degrees(xyz: NDArray) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    x, y, z = np.moveaxis(xyz.astype(np.float64), -1, 0)
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


def chord(km: ArrayLike) -> NDArray[np.float64]:
    """The straight line that spans this distance. Comparing chords compares haversine distances."""
    return 2 * np.sin(np.minimum(np.divide(km, EARTH_RADIUS_KM), np.pi) / 2)


def kilometres(chords: NDArray) -> NDArray:
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chords / 2, 1))


def between_km(first: NDArray, second: NDArray) -> NDArray:
    return kilometres(np.linalg.norm(first - second, axis=-1))


def centroids(xyz: NDArray, weights: NDArray, groups: NDArray, size: int) -> NDArray[np.float64]:
    sums = np.stack([np.bincount(groups, weights * axis, size) for axis in xyz.T], -1)
    return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-30)
