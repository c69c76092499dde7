"""What to draw."""

import re
from datetime import date
from typing import Any

import msgspec

from corpus.errors import Refusal
from corpus.sources import duplicate_key

MOST_MESSAGES = 500_000
MOST_KEYWORDS = 500
DROPPED = ("retweets", "duplicates", "automatic", "private")
# Wallgrün et al. 2014, §2.1.
PRESETS: dict[str, dict[str, Any]] = {
    "paper": {
        "keywords": [
            *("dengue", "malaria", "earthquake", "measles", "fire", "protest"),
            *("flood", "rebels", "flu", "riot", "gun", "tornado"),
        ],
        "per_keyword": 500,
        "require": ["the"],
    }
}


class Design(msgspec.Struct, frozen=True, kw_only=True):
    """With keywords, `per_keyword` messages for each. Without, `size` messages of any kind."""

    keywords: list[str] = []
    per_keyword: int = 500
    size: int | None = None
    require: list[str] = []
    languages: list[str] = []
    # Both days are included, in UTC.
    since: date | None = None
    until: date | None = None
    # West, south, east, north.
    box: tuple[float, float, float, float] | None = None
    has_coordinates: bool = False
    # Those of DROPPED that are not.
    keep: list[str] = []
    seed: int = 0

    @property
    def quota(self) -> int:
        return self.size or self.per_keyword

    @property
    def groups(self) -> int:
        return len(self.keywords) or 1


def make_design(preset: str | None = None, **given: Any) -> Design:
    """From what a command, page or API call gives, in which empty values mean the default."""
    given = {name: value for name, value in given.items() if value or type(value) is int}
    given = {**PRESETS.get(preset or "", {}), **given}
    for name in ("keywords", "require", "languages"):
        given[name] = terms(given.get(name, ()))
    if "box" in given:
        given["box"] = _box(given["box"])
    design = msgspec.convert(given, Design)
    if bool(design.keywords) == (design.size is not None):
        raise Refusal("Give either keywords, or a size for a sample of all the messages.")
    if not 0 < design.quota * design.groups <= MOST_MESSAGES or design.size == 0:
        raise Refusal(f"A sample holds between 1 and {MOST_MESSAGES:,} messages.")
    if abs(design.seed) >= 2**53:
        raise Refusal("The seed must be a whole number of at most 15 digits.")
    if design.since and design.until and design.since > design.until:
        raise Refusal(f"The first day, {design.since}, is after the last, {design.until}.")
    return design


def terms(given: Any) -> list[str]:
    """Words or phrases, each once. Commas and line breaks separate them too."""
    found: dict[str, str] = {}
    for term in re.split(r"[,\n]", given if isinstance(given, str) else ",".join(given)):
        if term := " ".join(term.split()):
            if not (key := duplicate_key(term)) or len(term) > 100 or not term.isprintable():
                raise Refusal(f"{term[:100]!r} cannot be searched for. Give a word or a phrase.")
            found.setdefault(key, term)
    if len(found) > MOST_KEYWORDS:
        raise Refusal(f"{len(found):,} keywords are too many; the limit is {MOST_KEYWORDS}.")
    return list(found.values())


def _box(text: str) -> tuple[float, ...]:
    try:
        west, south, east, north = map(float, text.replace(",", " ").split())
    except ValueError:
        west = south = east = north = float("nan")
    if not (-90 <= south <= north <= 90 and abs(west) <= 180 and abs(east) <= 180):
        raise Refusal(
            f"The box {text!r} must be west,south,east,north, as in -10.7,51.4,-5.4,55.4."
        )
    return west, south, east, north
