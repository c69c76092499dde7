"""The index terms to look up for a written name, and what a hit under each would mean."""

import re
from functools import lru_cache
from operator import itemgetter

from anyascii import anyascii

from corpus.gazetteer.english_names import DEMONYM_ENDINGS, NICKNAMES, SPELLINGS
from corpus.gazetteer.index.terms import core_key, deletions, sound_key
from corpus.gazetteer.rank.inflections import (
    MOST_WORDS,
    base_keys,
    cores,
    countries_by_name,
    with_generic_words,
)
from corpus.gazetteer.rank.matches import Match
from corpus.gazetteer.street_words import street_key
from corpus.text.english import GENERIC_WORDS, LINK_WORDS, PART_WORDS
from corpus.text.folding import name_key, name_words
from corpus.text.hashtags import WORD_BREAK
from corpus.text.languages import Generic, Language, language

_UMLAUT = re.compile("(?<=[aou])e")
# For a name that comes with no text and no language: the commonest languages that inflect names.
_INFLECTING = "ru uk pl cs hr fi hu tr de ar he ko"
MOST_LETTERS = 200


Variant = tuple[str, Match]
"""A term to look up (see `terms.TermField` for its first letter), and what a hit would mean."""


@lru_cache(20_000)
def split_words(name: str) -> list[str]:
    """A name's words, with `NorthTexas` taken apart."""
    return name_words(WORD_BREAK.sub(" ", name[:MOST_LETTERS]))


def exact_variants(key: str) -> list[Variant]:
    short = len(key) <= 4 and key.isascii()
    variants = [
        ("b" + key, Match.SHORT),
        ("n" + key, Match.NAME),
        # GeoNames lists airports' codes among their cities' names.
        ("a" + key, Match.CODE if short and len(key) <= 3 else Match.ALTERNATE),
        ("c" + key, Match.CORE),
    ]
    if short:
        variants += [("p" + key, Match.POSTAL), ("i" + key, Match.INITIALS), ("o" + key, Match.ISO)]
    return variants


@lru_cache(20_000)
def close_variants(text: str, spoken: Language, follows: bool = False) -> list[Variant]:
    """Variants that are tried for every mention."""
    if not (words := split_words(text)):
        return []
    variants = _english_variants(words) + _local_variants(text, spoken)
    variants.append(("r" + street_key(words), Match.SPELLING))
    # After a town, LA is Louisiana.
    if not follows or len("".join(words)) > 2:
        variants += [("n" + key, Match.SHORT) for key in NICKNAMES.get("".join(words), ())]
    for number, street in ((words[0], words[1:]), (words[-1], words[:-1])):
        if number[0].isdigit() and len(key := street_key(street)) > 3:
            variants.append(("r" + key, Match.ADDRESS))
    return _closest(variants)


def _closest(variants: list[Variant]) -> list[Variant]:
    """Each term once."""
    return list(dict(sorted(variants, key=itemgetter(1), reverse=True)).items())


def _local_variants(text: str, spoken: Language) -> list[Variant]:
    """By the language's own endings, generic words and names for countries."""
    variants = _forms(text, spoken, Match.NAME, Match.INFLECTED)
    for core in cores(text, spoken):
        # "Jordan Street" is not Jordan, though it may be named after it.
        match = Match.PART if core.partly else Match.STRIPPED
        if core.hint in (Generic.STREET, Generic.BUILDING):
            match = Match.FRAGMENT
        variants += _whole(name_key(core.text), match) + _forms(core.text, spoken, match, match)
    if not text.isascii() and spoken.joins_generic_words:
        longer = with_generic_words(name_key(text), spoken)
        variants += [variant for key in longer for variant in _names(key, Match.CORE)]
    return variants


def _forms(text: str, spoken: Language, own: Match, inflected: Match) -> list[Variant]:
    countries = countries_by_name(spoken)
    variants = [("o" + code, own)] if (code := countries.get(name_key(text))) else []
    for key, likely in base_keys(text, spoken):
        match = inflected if likely else max(inflected, Match.ENDING)
        variants += [("b" + key, match), ("n" + key, match)]
        # The shortest of the other names are mostly airports' codes.
        variants.append(("a" + key, match if len(key.encode()) > 3 else max(match, Match.ENDING)))
        variants.append(("r" + street_key([key]), match))
        if code := countries.get(key):
            variants.append(("o" + code, match))
    return variants


def _english_variants(words: list[str]) -> list[Variant]:
    key = "".join(words)
    variants = exact_variants(key)
    variants += [("d" + key.removesuffix("s"), Match.DEMONYM), ("w" + key, Match.WORD)]
    if key[-1] == "s":
        # A possessive, with or without its apostrophe.
        variants += [(field + key[:-1], Match.ENDING) for field in "bn"]
        variants.append(("d" + key, Match.DEMONYM))
    if not 1 < len(words) <= MOST_WORDS:
        return variants
    for at, word in enumerate(words):
        for spelling in SPELLINGS.get(word, ()):
            variants += _respelt("".join([*words[:at], spelling, *words[at + 1 :]]))
    if words[0] == "the":
        variants += [(term, max(match, Match.SPELLING)) for term, match in exact_variants(key[3:])]
    if (core := core_key(words)) and core != key:
        variants += _whole(core, Match.STRIPPED)
    start = 0
    while start < len(words) - 1 and (words[start] in PART_WORDS or words[start] in LINK_WORDS):
        start += 1
        variants += _whole("".join(words[start:]), Match.PART)
    return variants


@lru_cache(5000)
def far_variants(name: str, spoken: Language, bare: bool) -> list[Variant]:
    """Variants for a mention that no place of any standing bears as its name."""
    words = split_words(name)
    key = "".join(words)
    variants = _other_spellings(name, key, spoken, bare)
    singular = key.removesuffix("s")
    for ending, replacements in DEMONYM_ENDINGS.items():
        if singular.endswith(ending) and len(stem := singular.removesuffix(ending)) > 2:
            variants += [("n" + stem + other, Match.ENDING) for other in replacements]
    if not key.isascii():
        key = name_key(anyascii(name))
        variants += _names(key, Match.SCRIPT)
    if shorter := deletions(key):
        swapped = [key[:n] + key[n + 1] + key[n] + key[n + 2 :] for n in range(len(key) - 1)]
        variants += [("n" + other, Match.TYPO) for other in shorter + swapped if other != key]
        variants += [("t" + other, Match.TYPO) for other in (key, *shorter)]
    if len(key) > 4:
        variants.append(("s" + sound_key(core_key(words) if name.isascii() else key), Match.SOUND))
    if spoken.article and name.startswith(spoken.article):
        # The index leaves the article out of Al Khafji's sound.
        variants.append(
            ("s" + sound_key(name_key(anyascii(name[len(spoken.article) :]))), Match.SOUND)
        )
    return _closest(variants + _fragments(words[:MOST_WORDS], spoken))


def _other_spellings(name: str, key: str, spoken: Language, bare: bool) -> list[Variant]:
    variants: list[Variant] = []
    # Muenster for Münster. Not every "ue" is an umlaut, so each is also tried alone.
    plain = [key[: e.start()] + key[e.end() :] for e in _UMLAUT.finditer(key)][:4]
    for other in [*plain, _UMLAUT.sub("", key)] if plain else ():
        variants += _respelt(other)
    if not key.isascii():
        longer = with_generic_words(key, spoken)
        variants += [variant for other in longer for variant in _names(other, Match.CORE)]
    for code in _INFLECTING.split() if bare else ():
        forms = _forms(name, language(code), Match.ALTERNATE, Match.INFLECTED)
        variants += [(term, max(match, Match.ENDING)) for term, match in forms]
    return variants


def _embedded(key: str, spoken: Language) -> list[Variant]:
    """A hashtag in one case, such as prayforboston or nepalquake."""
    least = 2 if spoken.joins_generic_words and not key.isascii() else 5
    sizes = range(least, min(len(key) - least // 2, 24))
    # A word of the language is a whole, however it ends: Disneyland has nothing of Neyland.
    if not sizes or (least > 2 and key in spoken.frequencies):
        return []
    ends = [end for size in sizes for end in (key[:size], key[-size:])]
    return [variant for end in ends for variant in _names(end, Match.EMBEDDED)]


def _fragments(words: list[str], spoken: Language) -> list[Variant]:
    if len(words) == 1:
        return _embedded(words[0], spoken)
    variants: list[Variant] = []
    for start in range(len(words)):
        for end in range(start + 1, min(start + 3, len(words)) + 1):
            key = "".join(words[start:end])
            generic = key in GENERIC_WORDS or key in PART_WORDS or spoken.kind_of(key)
            if end - start < len(words) and not generic:
                variants += [(field + key, Match.FRAGMENT) for field in "bncd"]
                variants.append(("w" + key, Match.SHARED))
    return variants


def _names(key: str, match: Match) -> list[Variant]:
    return [("n" + key, match), ("a" + key, match)]


def _respelt(key: str) -> list[Variant]:
    return [("n" + key, Match.SPELLING), ("a" + key, Match.ALTERNATE)]


def _whole(key: str, match: Match) -> list[Variant]:
    return [(field + key, match) for field in ("bnac" if len(key) > 3 else "bnpi")]
