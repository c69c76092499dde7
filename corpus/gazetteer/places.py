"""What the gazetteer hands out."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from msgspec import Struct

from corpus.errors import Refusal

Row = tuple[int, str, float, float, str, str, str, str, str, int]
"""A place's fields, in the order of `Place`."""

Columns = Sequence[Sequence[Any]]
"""Many places, a field at a time: their ids, then their names, and so on."""

Box = tuple[float, float, float, float]
"""West, south, east and north. A west greater than the east crosses the antimeridian."""

Progress = Callable[[int, int | None, str], None]

# Ids from here up belong to places added on this site, not to GeoNames.
FIRST_LOCAL_ID = 1_000_000_000
LAST_ID = 2**31 - 1

FEATURE_CLASSES = {
    "A": "administrative area",
    "P": "populated place",
    "H": "body of water",
    "T": "landform",
    "L": "area",
    "S": "building or site",
    "R": "road or railway",
    "V": "vegetation",
    "U": "undersea feature",
}
# The commonest codes. Loading GeoNames' featureCodes_en.txt names the others.
_TYPES = {
    "country": "PCLI PCL PCLF PCLS PCLIX",
    "territory": "PCLD TERR",
    "former country": "PCLH",
    "first-level division": "ADM1",
    "second-level division": "ADM2",
    "third-level division": "ADM3",
    "fourth-level division": "ADM4",
    "former division": "ADM1H ADM2H ADM3H ADM4H ADMDH",
    "capital": "PPLC",
    "seat of a first-level division": "PPLA",
    "seat of a second-level division": "PPLA2",
    "populated place": "PPL PPLA3 PPLA4 PPLA5",
    "part of a town": "PPLX",
    "former settlement": "PPLH PPLQ PPLW",
    "continent": "CONT",
    "region": "RGN RGNE RGNH",
    "park": "PRK AMUS",
    "ocean": "OCN",
    "sea": "SEA",
    "gulf": "GULF",
    "bay": "BAY",
    "strait": "STRT",
    "river or stream": "STM STMI",
    "canal": "CNL",
    "lake": "LK",
    "reservoir": "RSV",
    "island": "ISL",
    "islands": "ISLS",
    "peninsula": "PEN",
    "mountain": "MT PK",
    "mountains": "MTS",
    "hill": "HLL",
    "volcano": "VLC",
    "valley": "VAL",
    "desert": "DSRT",
    "forest": "FRST",
    "airport": "AIRP",
    "railway station": "RSTN",
    "university": "UNIV",
    "school": "SCH",
    "hospital": "HSP",
    "church": "CH",
    "hotel": "HTL",
    "farm": "FRM",
}
FEATURE_TYPES = {code: name for name, codes in _TYPES.items() for code in codes.split()}
# How many of a place's codes (country, admin1, admin2) make up the unit that it is itself.
UNIT_DEPTH = dict.fromkeys(["PCLI", "PCL", "PCLF", "PCLS", "PCLIX", "PCLD"], 1) | {
    "ADM1": 2,
    "ADM2": 3,
}


class Place(Struct, frozen=True, gc=False):
    geonames_id: int
    name: str
    lat: float
    lon: float
    feature_class: str
    feature_code: str
    country: str
    admin1: str
    admin2: str
    population: int

    @property
    def kind(self) -> str:
        return FEATURE_TYPES.get(self.feature_code) or FEATURE_CLASSES.get(self.feature_class, "")

    def contains(self, inner: "Place") -> bool:
        """Whether this is a country or a division that the other place lies in."""
        depth = UNIT_DEPTH.get(self.feature_code, 0)
        own = (self.country, self.admin1, self.admin2)[:depth]
        other = (inner.country, inner.admin1, inner.admin2)[:depth]
        return 0 < depth < UNIT_DEPTH.get(inner.feature_code, 4) and own == other


class Candidate(Place, frozen=True, gc=False):
    feature_type: str
    hierarchy: str
    reason: str
    score: float


class About(Struct, frozen=True):
    """What an index records about itself."""

    format: int
    edition: str
    places: int
    built_at: str
    files: list[str]


def unwatched(done: int, total: int | None, note: str) -> None:
    """Progress that nobody sees."""


def as_columns(cells: list[Any]) -> Columns:
    """From the fields of many places, laid end to end."""
    width = len(Place.__struct_fields__)
    return [cells[field::width] for field in range(width)]


def valid_ids(ids: Iterable[int]) -> list[int]:
    return [number for number in ids if 0 < number <= LAST_ID]


def parse_box(text: str) -> Box:
    """Reads `west,south,east,north`. A web map's longitudes may run past 180."""
    try:
        west, south, east, north = map(float, text.split(","))
    except ValueError:
        west = south = east = north = math.nan
    if not (math.isfinite(west + south + east + north) and south <= north):
        raise Refusal("Give the box as west,south,east,north in degrees, such as -5,42,8,51.")
    return on_globe((west, south, east, north))


def on_globe(box: Box) -> Box:
    west, south, east, north = box
    if east - west >= 360:
        west, east = -180, 180
    west, east = (math.remainder(lon, 360) for lon in (west, east))
    return west, min(max(south, -90), 90), east, min(max(north, -90), 90)
