"""The numbers about a place that ranking and filtering need, packed for NumPy."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from corpus.gazetteer.places import UNIT_DEPTH
from corpus.geo.boxes import Box, in_box

PLACE_DTYPE = np.dtype(
    [
        ("id", "<i4"),
        ("lat", "<f4"),
        ("lon", "<f4"),
        # The `unit_number` of its country and divisions, and of the one it is itself; else 0.
        ("country", "<u4"),
        ("admin1", "<u4"),
        ("admin2", "<u4"),
        ("unit", "<u4"),
        # Where the embedded index keeps the rest of the place.
        ("offset", "<u4"),
        ("length", "<u2"),
        # log10(1 + population), and log2(1 + the number of its names), both in tenths.
        ("size", "u1"),
        ("fame", "u1"),
        ("kind", "u1"),
        ("feature_class", "u1"),
    ]
)
PlaceArray = NDArray[np.void]
NO_PLACES = np.empty(0, PLACE_DTYPE)
FOREMOST = 640_000


class Kind(IntEnum):
    CONTINENT = 0
    COUNTRY = 1
    STATE = 2
    COUNTY = 3
    COMMUNE = 4
    CAPITAL = 5
    SEAT = 6
    TOWN = 7
    QUARTER = 8
    REGION = 9
    NATURE = 10
    LANDMARK = 11
    MINOR = 12
    # Only added places are of these kinds. GeoNames' few streets and buildings are minor.
    STREET = 13
    SITE = 14


_CODES = {
    Kind.CONTINENT: "CONT OCN",
    Kind.COUNTRY: "PCLI PCL PCLF PCLS PCLIX PCLD TERR",
    Kind.STATE: "ADM1",
    Kind.COUNTY: "ADM2",
    Kind.CAPITAL: "PPLC PPLG",
    Kind.SEAT: "PPLA PPLA2",
    Kind.QUARTER: "PPLX PPLL PPLF",
    Kind.REGION: "RGN RGNE RGNH PCLH ZN SEA GULF DSRT",
    Kind.NATURE: "ISL ISLS PEN MTS MT VLC STRT STM LK BAY VAL PLAT ATOL",
    Kind.LANDMARK: "AIRP RSTN UNIV AMUS PRK STDM MNMT PAL HSTS ANS MILB SQR BDG MUS TOWR PRT",
    Kind.MINOR: "PPLH PPLQ PPLW ADM1H ADM2H ADM3H ADM4H ADMDH",
}
_KINDS = {code: kind for kind, codes in _CODES.items() for code in codes.split()}
_BY_CLASS = {"P": Kind.TOWN, "A": Kind.COMMUNE}
# Prominence orders the index, and so decides what a crowded name's list keeps.
_STANDING = np.array([60, 40, 12, -4, -16, 14, 6, 0, -6, 22, -8, -8, -24, -10, -14], np.int16)


def kind_of(feature_class: str, feature_code: str) -> Kind:
    return _KINDS.get(feature_code, _BY_CLASS.get(feature_class, Kind.MINOR))


def prominence(facts: PlaceArray) -> NDArray[np.int16]:
    return _STANDING[facts["kind"]] + facts["size"] + facts["fame"] // 2


def join(*parts: PlaceArray) -> PlaceArray:
    """Several times as fast as np.concatenate, which compares the parts' fields."""
    return np.frombuffer(b"".join([part.tobytes() for part in parts]), PLACE_DTYPE)


def ranges(starts: NDArray, counts: NDArray) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Many ranges laid end to end: which range each number is from, and the numbers."""
    which = np.arange(len(counts)).repeat(counts)
    return which, np.arange(len(which)) + (starts + counts - counts.cumsum())[which]


def unit_number(code: str) -> int:
    """A number for a dotted code, such as US.TX, that is the same in every index."""
    return crc32(code.encode())


PLACEMENT = ("country", "admin1", "admin2", "unit", "kind", "feature_class")


@lru_cache(20_000)
def placement(
    feature_class: str, feature_code: str, country: str, admin1: str, admin2: str
) -> tuple[int, int, int, int, int, int]:
    """The facts that follow from a place's codes: its four units, its kind and its class."""
    units = [0, 0, 0, 0]
    depth = UNIT_DEPTH.get(feature_code, 0)
    codes = (country, admin1, admin2)
    for level, code in enumerate(codes[: depth or 3], 1):
        if code and country and (code != "00" or level == 3):
            units[level] = unit_number(".".join(codes[:level]))
    kind = kind_of(feature_class, feature_code)
    return units[1], units[2], units[3], units[depth], int(kind), ord(feature_class or " ")


def tenths_of_log10(population: NDArray) -> NDArray[np.uint8]:
    return np.rint(10 * np.log10(1 + population)).astype(np.uint8)


@dataclass(frozen=True)
class Filter:
    country: str | None = None
    feature_class: str | None = None
    box: Box | None = None
    # Whether an index need look only at its FOREMOST places.
    foremost: bool = False

    def apply(self, facts: PlaceArray) -> PlaceArray:
        return facts.compress(self.passes(facts))

    def passes(self, facts: PlaceArray) -> NDArray[np.bool]:
        keep = np.ones(len(facts), bool)
        if self.country:
            keep &= facts["country"] == unit_number(self.country)
        if self.feature_class:
            keep &= facts["feature_class"] == ord(self.feature_class)
        if self.box:
            keep &= in_box(self.box, facts["lat"], facts["lon"])
        return keep
