"""What to draw."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any

import msgspec

from corpus.base.errors import Refusal
from corpus.base.options import given_values, option
from corpus.geo.boxes import Box, parse_box
from corpus.readers.post_kinds import duplicate_key

MOST_MESSAGES = 500_000
# A sample that prefers some posts rates this many at least, and so many for each that it draws.
FEWEST_RATED, RATED_FOR_EACH = 50_000, 20
MOST_PREFERRED = 100_000
MOST_KEYWORDS = 500
MOST_STARS = 2
_TERM = re.compile(r'(?:"[^"\n]*"|[^,\n])+')
DROPPED = {
    "retweets": "Retweets and boosts",
    "duplicates": "Texts that differ only in links or handles",
    "automatic": "Automatic check-ins",
    "private": "Posts that are not public",
}
PREFERENCES = {
    "places": "Posts that seem to name places",
    "uncertain": "Posts that the geoparser is unsure about",
}
# Wallgrün et al. 2014, §2.1.
PRESETS: dict[str, dict[str, Any]] = {
    "paper": {
        "keywords": """dengue malaria earthquake measles fire protest flood rebels flu riot gun
            tornado""".split(),
        "per_keyword": 500,
        "require": ["the"],
        "exact": True,
    }
}


def unquoted(term: str) -> str:
    return term.strip('" ')


def terms(given: Any) -> list[str]:
    """Words or phrases, each once. Commas and line breaks separate them too, outside quotes."""
    typed = given if isinstance(given, str) else "\n".join(given)
    found: dict[str, str] = {}
    for term in _TERM.findall(re.sub("[“”„«»]", '"', typed)):
        if term := " ".join(term.split()):
            words = unquoted(term)
            key = duplicate_key(words)
            whole = (
                '"' not in words
                and term.count('"') in (0, 2)
                and (term == words or term[0] == term[-1])
            )
            if not (key.strip("*_ ") and whole and term.isprintable()) or len(term) > 100:
                raise Refusal(f"{term[:100]!r} cannot be searched for. Give a word or a phrase.")
            if key.count("*") > MOST_STARS or "**" in key:
                raise Refusal(f"{term!r} has too many stars; the limit is {MOST_STARS}.")
            found.setdefault(key, term)
    if len(found) > MOST_KEYWORDS:
        raise Refusal(f"{len(found):,} keywords are too many; the limit is {MOST_KEYWORDS}.")
    return list(found.values())


@dataclass(frozen=True)
class Design:
    """`size` messages in all or, without a size, `per_keyword` messages for each keyword."""

    keywords: tuple[str, ...] = option(
        (),
        "Separated by commas. Each matches a whole word or hashtag, in any letter case and,"
        " outside English, in any form."
        ' Write flood* for any ending, and "storm surge" for just those words.',
        flags=("--keyword",),
        metavar="WORD",
        parse=terms,
    )
    exact: bool = option(
        False, "Match keywords only as they are written, not in their other forms."
    )
    per_keyword: int = option(500, "Messages for each keyword.", low=1)
    size: int | None = option(
        None, "Draw so many messages in all.", note="Keywords then have no quotas.", low=1
    )
    prefer: str | None = option(
        None,
        "Such posts are drawn more often. Every post keeps a chance, and weights allow for it.",
        label="Prefer",
        note="Those that seem to name places, or those that the geoparser is unsure about.",
        choices=PREFERENCES,
    )
    require: tuple[str, ...] = option(
        (),
        "Each message must have it. The paper used “the” to get English.",
        label="Required word",
        metavar="WORD",
        parse=terms,
    )
    languages: tuple[str, ...] = option(
        (), "Codes, such as en, es.", flags=("--lang",), metavar="CODE", parse=terms
    )
    since: date | None = option(None, label="First day", note="In UTC.")
    until: date | None = option(None, label="Last day", note="It is included.")
    box: Box | None = option(
        None,
        "West, south, east, north.",
        label="Bounding box",
        metavar="W,S,E,N",
        longest=100,
        parse=parse_box,
    )
    has_coordinates: bool = option(False, "Only messages with coordinates.")
    keep: tuple[str, ...] = option((), label="Keep what is usually dropped", choices=DROPPED)
    seed: int = option(0, "The same seed gives the same sample.")

    @property
    def quota(self) -> int:
        return self.size or self.per_keyword

    @property
    def groups(self) -> int:
        """How many quotas there are."""
        return 1 if self.size else len(self.keywords)

    @property
    def candidates(self) -> int:
        """How many posts the tickets choose for each quota, for a preference to choose among."""
        if not self.prefer:
            return self.quota
        wanted = max(RATED_FOR_EACH * self.quota, FEWEST_RATED // self.groups)
        return min(wanted, MOST_MESSAGES // self.groups)


def make_design(preset: str | None = None, **given: Any) -> Design:
    """From what a command, page or API call gives, in which empty values mean the default."""
    chosen = {
        name: value for name, value in given_values(Design, given).items() if value is not False
    }
    design = msgspec.convert(PRESETS.get(preset or "", {}) | chosen, Design)
    if not design.keywords and design.size is None:
        raise Refusal("Give the size of the sample, or keywords, or both.")
    if design.keywords and design.size is not None and "per_keyword" in chosen:
        raise Refusal("Give either a size in all or a number for each keyword, not both.")
    if not 0 < design.quota * design.groups <= MOST_MESSAGES or design.size == 0:
        raise Refusal(f"A sample holds between 1 and {MOST_MESSAGES:,} messages.")
    if design.prefer and design.quota * design.groups > MOST_PREFERRED:
        raise Refusal(f"A sample that prefers some posts holds at most {MOST_PREFERRED:,}.")
    if abs(design.seed) >= 2**53:
        raise Refusal("The seed must be a whole number of at most 15 digits.")
    if design.since and design.until and design.since > design.until:
        raise Refusal(f"The first day, {design.since}, is after the last, {design.until}.")
    return design
