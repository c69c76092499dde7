"""The town that a point lies in, and with it the country and the divisions."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from corpus.gazetteer.index.place_arrays import Filter, Kind
from corpus.gazetteer.index.protocol import Index
from corpus.geo import sphere
from corpus.geo.boxes import Box, on_globe
from corpus.geo.shapes import Shape

Codes = tuple[str, str, str]
"""GeoNames' codes of a country and its first- and second-level divisions."""

NO_CODES: Codes = ("", "", "")
MOST_TOWNS = 300_000
# A point further from any town gets no divisions, and one further than so many of a town's radii
# is not in that town.
REACH_KM = 50
REACH_RADII = 6
_SIZE_CLASSES = [0, 3_000, 30_000, 300_000, np.inf]


class Town(NamedTuple):
    name: str
    lon: float
    lat: float
    population: int
    codes: Codes = NO_CODES


class Outline(NamedTuple):
    """A municipality's, or a country's if it has that country's code."""

    name: str
    shape: Shape
    country: str = ""


class Address(NamedTuple):
    # The nearest town, and the municipality whose outline holds the point. Either may be empty.
    town: str
    municipality: str
    codes: Codes


def listed_towns(index: Index, box: Box) -> list[Town]:
    """GeoNames' towns in a box and around it."""
    west, south, east, north = box
    east += 360 * (east < west)
    around = on_globe((west - 1, south - 0.5, east + 1, north + 0.5))
    facts = index.foremost(Filter(None, "P", around), MOST_TOWNS)
    rows = zip(*index.columns(facts[facts["kind"] <= Kind.TOWN]), strict=True)
    return [Town(row[1], row[3], row[2], row[9], row[6:9]) for row in rows]


class Nearest:
    """Finds the nearest of some points. Points here are rows of longitude and latitude."""

    def __init__(self, points: NDArray) -> None:
        self._points = points
        self._tree = shapely.STRtree(_mercator(points))

    def find(self, points: NDArray) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """Each one's nearest, and the kilometres to it, which are infinite if there is none."""
        if not len(self._points) or not len(points):
            return np.zeros(len(points), np.intp), np.full(len(points), np.inf)
        at = self._tree.nearest(_mercator(points))
        return at, sphere.distance_km(*points.T[::-1], *self._points[at].T[::-1])


def _mercator(points: NDArray) -> NDArray:
    """This projection keeps shapes, so what is nearest on it is nearest on the ground."""
    north = np.degrees(np.arcsinh(np.tan(np.radians(points[:, 1].clip(-89, 89)))))
    return shapely.points(points[:, 0], north)


def _points(towns: Sequence[Town]) -> NDArray:
    return np.array([(town.lon, town.lat) for town in towns], float).reshape(-1, 2)


class Towns:
    """`listed` are GeoNames' towns, most prominent first, and `mapped` those of the extracts."""

    def __init__(
        self, listed: Sequence[Town], mapped: Sequence[Town] = (), outlines: Sequence[Outline] = ()
    ) -> None:
        self._listed = listed
        self._nearest_listed = Nearest(_points(listed))
        self._towns = [*listed, *mapped]
        self._points = _points(self._towns)
        # The smallest come last, and so overwrite those around them.
        by_size = sorted(outlines, key=lambda outline: -outline.shape.area)
        self._countries = [outline for outline in by_size if outline.country]
        self._municipalities = [outline for outline in by_size if not outline.country]

    def _codes(self, points: NDArray) -> list[Codes]:
        """Those of the nearest of GeoNames' towns."""
        at, km = self._nearest_listed.find(points)
        pairs = zip(at.tolist(), (km <= REACH_KM).tolist(), strict=True)
        return [self._listed[town].codes if near else NO_CODES for town, near in pairs]

    def numbers(self, points: NDArray) -> NDArray[np.intp]:
        """The same number for points in the same town and municipality."""
        return self._town_at(points) << 32 | _holder(self._municipalities, points) + 1

    def addresses(self, points: NDArray) -> list[Address]:
        towns, held = self._town_at(points), _holder(self._municipalities, points)
        countries = _holder(self._countries, points)
        columns = (towns.tolist(), held.tolist(), countries.tolist(), self._codes(points))
        found = []
        for town, municipality, country, codes in zip(*columns, strict=True):
            if town >= 0 and municipality != self._municipality_of_town[town]:
                town = -1
            if municipality >= 0:
                codes = self._municipality_codes.get(municipality, codes)
            elif town >= 0 and town < len(self._listed):
                codes = self._listed[town].codes
            if country >= 0 and codes[0] != self._countries[country].country:
                codes = (self._countries[country].country, "", "")
            town_name = self._towns[town].name if town >= 0 else ""
            outer_name = self._municipalities[municipality].name if municipality >= 0 else ""
            found.append(Address(town_name, outer_name, codes))
        return found

    def _town_at(self, points: NDArray) -> NDArray[np.intp]:
        """The nearest town as measured in its own radius, since a city reaches further; or -1."""
        best, least = np.full(len(points), -1), np.full(len(points), float(REACH_RADII))
        for members, nearest in self._by_size:
            at, km = nearest.find(points)
            radii = km / self._radii_km[members[at]]
            closer = (radii < least) & (km <= REACH_KM)
            best[closer], least[closer] = members[at[closer]], radii[closer]
        return best

    @cached_property
    def _people(self) -> NDArray:
        return np.array([town.population for town in self._towns])

    @cached_property
    def _radii_km(self) -> NDArray:
        # About 0.7 km for 500 people, 3.7 for 100,000 and 15 for two million.
        return 0.5 + np.sqrt(self._people) / 100

    @cached_property
    def _by_size(self) -> list[tuple[NDArray, Nearest]]:
        size_class = np.digitize(self._people, _SIZE_CLASSES)
        # GeoNames calls many neighbourhoods towns. In a mapped municipality, the map knows better.
        within = np.array(self._municipality_of_town, int)
        is_mapped = np.arange(len(within)) >= len(self._listed)
        counts = is_mapped | (within < 0) | ~np.isin(within, within[is_mapped])
        classes = set(size_class[counts].tolist())
        members = [np.flatnonzero(counts & (size_class == each)) for each in classes]
        return [(some, Nearest(self._points[some])) for some in members]

    @cached_property
    def _municipality_of_town(self) -> list[int]:
        return _holder(self._municipalities, self._points).tolist()

    @cached_property
    def _municipality_codes(self) -> dict[int, Codes]:
        """Those of the most prominent of GeoNames' towns in each."""
        inside = zip(self._municipality_of_town, self._listed, strict=False)
        return {municipality: town.codes for municipality, town in reversed(list(inside))}


def _holder(outlines: Sequence[Outline], points: NDArray) -> NDArray[np.intp]:
    """For each point, the last of the outlines that holds it, or -1."""
    holders = np.full(len(points), -1)
    if outlines and len(points):
        tree = shapely.STRtree(shapely.points(points))
        outline, point = tree.query([each.shape for each in outlines], "contains")
        np.maximum.at(holders, point, outline)
    return holders
