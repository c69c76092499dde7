"""Where a language is spoken, by the Unicode CLDR and the gazetteer's towns."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpus.gazetteer.gazetteer import Gazetteer
from corpus.gazetteer.index.place_arrays import unit_number
from corpus.text.detection import language_code


@cache
def _languages() -> dict[str | None, dict[int, float]]:
    from babel.core import get_global

    shares: dict[str | None, dict[int, float]] = {}
    by_country: Mapping[str, Any] = get_global("territory_languages")
    for code, spoken in by_country.items():
        for tag, facts in spoken.items():
            known, country = shares.setdefault(language_code(tag), {}), unit_number(code)
            known[country] = max(known.get(country, 0), facts["population_percent"] / 100)
    return shares


def spoken_in(language: str) -> Mapping[int, float]:
    """By each country's `unit_number`, the share of its people who speak the language."""
    return _languages().get(language, {})


@lru_cache(1)
def _countries(gazetteer: Gazetteer) -> dict[int, tuple[float, NDArray]]:
    """Each country's townspeople, and where its largest town is."""
    rows = gazetteer.towns.rows
    order = np.argsort(~rows["size"], kind="stable")
    # Integers sort much faster than strings.
    codes = np.ascontiguousarray(rows["country"]).view(np.int64)[order]
    _, first, which = np.unique(codes, return_index=True, return_inverse=True)
    people = np.bincount(which, 10 ** (rows["size"][order] / 10)).tolist()
    return {
        unit_number(town["country"]): (count, town["xyz"])
        for town, count in zip(rows[order[first]], people, strict=True)
    }


@lru_cache(1000)
def heartland(language: str, gazetteer: Gazetteer) -> tuple[NDArray, float] | None:
    """The largest town of the country with the most speakers, and that country's share of them."""
    known = _countries(gazetteer)
    people = {
        country: share * known[country][0]
        for country, share in spoken_in(language).items()
        if country in known and share
    }
    if not people:
        return None
    most = max(people, key=people.__getitem__)
    return known[most][1], people[most] / sum(people.values())
