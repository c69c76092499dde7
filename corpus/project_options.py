"""What a manager chooses about a project. The defaults are those of Wallgrün et al. 2014."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from corpus.base.options import option

# What workers are told at first (§2.2 and §3.3), one rule a line.
TAG = """\
Towns, cities, counties, states and countries: Los Angeles, Jefferson County, NY, Italy
Buildings with a name: Eiffel Tower, Alcatraz
Areas with a name: Grand Canyon, Pacific Ocean, Hyde Park
Streets and highways: Atherton Street, I-70
Place names inside hashtags: #newyork"""

DO_NOT_TAG = """\
Businesses and teams: Starbucks, Texas Steak House, Baltimore Ravens
Organisations: Red Cross, Grand Canyon Historical Society
Place names that describe something else: U.S. dollar, Philadelphia cheesesteak"""

HARD_CASES = """\
Join the words of one name: “New York” is one place, not two.
Mark a place every time it appears, even when it is misspelled.
Mark a town and its state apart: “Hartford, CT” is two places.
Leave out vague words before a name: in “upper Manhattan”, mark only “Manhattan”.
Keep the word for the kind of place: “Lake Michigan”, “Ganges River”, “City of London”.
Skip places without a proper name, such as “the south shore”.
In a longer hashtag, mark only the place: “Serbia” and “Bosnia” in #PrayForSerbiaAndBosnia."""

# CLDR's codes for several languages, an unknown one, and none.
_NOT_LANGUAGES = ("mul", "und", "zxx")


@cache
def language_names() -> dict[str, str]:
    """The English name of each language in Unicode's CLDR, by its code."""
    from babel import Locale

    names = {str(code): name for code, name in Locale("en").languages.items()}
    codes = [code for code in names if code.isalpha() and code not in _NOT_LANGUAGES]
    return {code: names[code] for code in sorted(codes, key=names.__getitem__)}


def parse_language(typed: str) -> str:
    """From a code, with or without a region, or an English name. Empty means to detect it."""
    typed = typed.strip().lower()
    if typed in ("", "auto"):
        return ""
    bare = re.split("[-_]", typed)[0]
    for code, name in language_names().items():
        if bare == code or typed == name.lower():
            return code
    raise ValueError(f"“{typed}” is not a language. Give a code such as de, or a name in English.")


LABEL_PRESETS = {
    "types": "country division town neighbourhood road building water landform area".split(),
    "uses": "literal metonymic demonym".split(),
}
# Each label has a letter as its key in the workbench.
MOST_LABELS = 20
LONGEST_LABEL = 40


def label_names(typed: str) -> list[str]:
    """From a list with commas, in which a preset's name stands for its labels."""
    names: dict[str, str] = {}
    for part in re.split("[,;\n]", typed):
        written = " ".join(part.split())
        for name in filter(None, LABEL_PRESETS.get(written.lower(), [written])):
            names.setdefault(name.casefold(), name)
    if len(names) > MOST_LABELS or any(len(name) > LONGEST_LABEL for name in names.values()):
        raise ValueError(
            f"Give at most {MOST_LABELS} labels of up to {LONGEST_LABEL} characters each, "
            "with commas between them."
        )
    return list(names.values())


@dataclass(frozen=True)
class RuleOptions:
    """How answers become a decision, in a project and in a replay."""

    min_answers: int = option(5, label="answers per message", low=1, high=50)
    max_answers: int = option(
        9,
        "A message with no majority after this many is disputed.",
        label="most answers",
        low=1,
        high=50,
    )
    agreement: Decimal = option(
        Decimal("0.7"),
        "The share of workers who must agree on every word.",
        metavar="SHARE",
        low=Decimal("0.5001"),
        high=1,
    )
    policy: str = option(
        "majority",
        "Adaptive buys another answer only where the reading is unsure.",
        choices={"majority": "Majority", "adaptive": "Adaptive"},
    )


@dataclass(frozen=True)
class ProjectOptions(RuleOptions):
    name: str = option("", note="The name shown on pages.", longest=120)
    language: str = option(
        "",
        "Workers are addressed in it, and a message that states no language is taken to be in it.",
        note="A code or an English name, such as de or German, or auto.",
        longest=40,
    )
    per_task: int = option(2, label="messages per task", low=1, high=20)
    lease_minutes: int = option(
        30,
        "After this long, an unanswered task goes to someone else.",
        label="minutes to answer",
        low=1,
        high=10080,
    )
    experts: int = option(
        2,
        "With 0, the corpus holds spans only, without places.",
        label="experts per message",
        choices={2: "Two, blind", 1: "One", 0: "None: spans only"},
    )
    labels: str = option(
        "",
        "Experts give each mention one. List yours with commas, or write “types” for country, "
        "town, road and so on, or “uses” for literal, metonymic and demonym.",
        label="mention labels",
        metavar="LIST",
        longest=1000,
    )
