"""The gazetteer's names as a sorted table of hashes, to look up whole arrays of them at once."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from hashlib import sha256
from math import log10
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpus.gazetteer import Place, open_gazetteer
from corpus.gazetteer.names import name_words
from corpus.gazetteer.terms import core_key
from corpus.geoparser.hashing import Hashes, hash_strings
from corpus.home import home, lock

VERSION = 3


class Level(IntEnum):
    NONE = 0
    REGION = 1
    COUNTRY = 2
    STATE = 3
    COUNTY = 4
    CAPITAL = 5
    TOWN = 6
    OTHER = 7


# The most prominent place of a name. `main` is false for its other names, but true for the
# New York of New York City.
NAME = np.dtype(
    [("size", "f4"), ("country", "S2"), ("level", "u1"), ("main", "?"), ("words", "u1")], align=True
)


@dataclass(frozen=True, slots=True)
class PlaceNames:
    hashes: Hashes
    # One row more than there are hashes: the last stands for no place.
    rows: NDArray[np.void]

    def find(self, keys: Hashes) -> NDArray[np.void]:
        # Searching in order keeps the table in the processor's cache.
        order = np.argsort(keys)
        index = np.empty(len(keys), np.int64)
        index[order] = np.searchsorted(self.hashes, keys[order])
        return self.rows[np.where(self.hashes.take(index, mode="clip") == keys, index, -1)]


def place_names() -> PlaceNames:
    """The table for the gazetteer in use, made the first time that an edition is seen."""
    gazetteer = open_gazetteer()
    edition = sha256(f"{VERSION} {gazetteer.edition}".encode()).hexdigest()[:16]
    path = home("cache", "geoparser") / f"names-{edition}.npz"
    if not path.exists():
        with lock("place_names"):
            if not path.exists():
                _save(gazetteer.lexicon(), path)
    return _load(path)


@lru_cache(1)
def _load(path: Path) -> PlaceNames:
    with np.load(path) as stored:
        return PlaceNames(stored["hashes"], stored["rows"])


def _save(lexicon: dict[str, Place], path: Path) -> None:
    keys = list(lexicon)
    parts = [hash_strings(keys[at : at + 50_000])[0] for at in range(0, len(keys), 50_000)]
    hashes = np.concatenate(parts)
    rows = np.array([_row(key, place) for key, place in lexicon.items()], NAME)
    order = np.argsort(hashes)
    for old in path.parent.glob("names-*"):
        old.unlink()
    draft = path.with_suffix(".draft.npz")
    np.savez(draft, hashes=hashes[order], rows=np.r_[rows[order], np.zeros(1, NAME)])
    draft.replace(path)


def _row(key: str, place: Place) -> tuple[Any, ...]:
    size = log10(max(place.population, 0) + 1)
    words = name_words(place.name)
    main = key in ("".join(words), core_key(words))
    return size, place.country.encode(), _level(place), main, min(len(words), 99)


def _level(place: Place) -> Level:
    code = place.feature_code
    if code in ("CONT", "RGN"):
        return Level.REGION
    if code.startswith("PCL") or code == "TERR":
        return Level.COUNTRY
    if place.feature_class == "A":
        return Level.STATE if code == "ADM1" else Level.COUNTY
    if place.feature_class == "P":
        return Level.CAPITAL if code in ("PPLC", "PPLA") else Level.TOWN
    return Level.OTHER
