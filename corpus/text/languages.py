"""What Geoloom knows of a language: how its words inflect, and its generic words for places.

All of it is data in `language_data/`; see docs/architecture.md. Words are compared by their
`name_key`. A language without data has no endings and no generic words, and works all the same.
"""

import lzma
import re
import tomllib
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache, lru_cache
from itertools import repeat
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import msgspec

from corpus.text.commonness import ZipfValues, zipf_values
from corpus.text.detection import language_code
from corpus.text.folding import name_key

DATA = Path(__file__).with_name("language_data")
LONGEST_ENDING = 9
MOST_FORMS = 8
MOST_NAME_FORMS = 24
MOST_WORDS = 6
# The chances of what a language's file lists. Learnt endings carry their own.
_APOSTROPHE, _CLITIC, _LISTED_ENDING, _RESPELT, _ARTICLE = 0.95, 0.5, 0.4, 0.8, 0.14
_BY_SHORT_ENDING = 0.5
_CHANCE = itemgetter(1)
# İstanbul'da, Bordeaux'ssa, EU:n.
_SUFFIXED = re.compile(r"(.*\w\w)['’:][^\W\d_]{1,9}")
_WRITTEN_WORD = re.compile(r"[^\s_,/()–-]+")


class Generic(IntEnum):
    """What a word that is no name says about the name beside it."""

    COUNTRY = 1
    STATE = 2
    COUNTY = 3
    TOWN = 4
    NATURE = 5
    STREET = 6
    BUILDING = 7
    # "Northern", "upper".
    PART = 8
    # "Of", "the".
    LINK = 9
    # "In", "near".
    IN = 10


class BaseForm(NamedTuple):
    key: str
    # From 0 to 1: how often a word that is written so has this base form.
    chance: float
    # The written word without its clitics and particles. A case ending stays inside.
    start: int
    end: int


Rewrites = dict[str, list[tuple[int, str, float]]]
"""For a key's ending: how many letters to cut, what to add, and the chance that this is right."""


class Derived(msgspec.Struct, omit_defaults=True):
    """What `scripts/derive_languages.py` takes from open data."""

    endings: Rewrites = {}
    # For the words of a longer name, which agree with each other: Саудовская, not саудовский.
    agreeing: Rewrites = {}
    generic: dict[str, str] = {}
    letters: str = ""


class _StoredDerived(Derived):
    """An input meets few of a language's endings, so their rules are decoded when first used."""

    endings: dict[str, msgspec.Raw] = {}  # type: ignore[assignment]
    agreeing: dict[str, msgspec.Raw] = {}  # type: ignore[assignment]


_decode_rules = msgspec.json.Decoder(list[tuple[int, str, float]]).decode


class Written(msgspec.Struct, forbid_unknown_fields=True):
    """A language's own file. Lists are separated by spaces, and `a>b` rewrites a as b."""

    clitics: str = ""
    particles: str = ""
    endings: str = ""
    # What a name may be written with or without, joined to the front of its words.
    article: str = ""
    # Letters that are written for others.
    letters: str = ""
    # Where the language shares its derived data, or its word list, with another.
    derived: str = ""
    word_list: str = ""
    # Everyday names of countries that the Unicode CLDR lacks, with their ISO codes.
    countries: str = ""
    capitalises_nouns: bool = False
    # Whether only common words take endings.
    invariant_names: bool = False
    # Whether generic words join their name, as in 東京都.
    joins_generic_words: bool = False
    generic: dict[str, str] = {}


class Language:
    def __init__(self, code: str, written: Written, derived: Derived) -> None:
        self.code = code
        self.capitalises_nouns = written.capitalises_nouns
        self.joins_generic_words = written.joins_generic_words
        self.generic = {
            name_key(word): Generic[kind.upper()]
            for table in (derived.generic, written.generic)
            for kind, words in table.items()
            for word in words.split()
        }
        self.countries = {name_key(name): code for name, code in _rewrites(written.countries)}
        self._derived = derived
        self._invariant_names = written.invariant_names
        self.article = name_key(written.article)
        self._word_list = written.word_list or code
        self._clitics = _rewrites(written.clitics)
        self._particles = written.particles.split()
        self.has_clitics = bool(self._clitics or self._particles)
        self._endings = [(name_key(old), name_key(new)) for old, new in _rewrites(written.endings)]
        self._listed_endings = tuple(old for old, _ in self._endings)
        self._letters = str.maketrans(dict(_rewrites(f"{derived.letters} {written.letters}")))
        self.base_forms = lru_cache(100_000)(self._base_forms)
        self._in_name = lru_cache(100_000)(self._keys_in_name)
        self.kind_of = lru_cache(100_000)(self._kind_of)

    def _base_forms(self, word: str) -> tuple[BaseForm, ...]:
        """The other keys that a written word may stand for, likeliest first."""
        own = name_key(word)
        forms = [BaseForm(key, chance, 0, len(word)) for key, chance in self._uninflected(own)]
        for bare in self.detached(word):
            forms.append(bare)
            forms += [
                BaseForm(key, chance * bare.chance, bare.start, bare.end)
                for key, chance in self._uninflected(bare.key)
            ]
        if not forms:
            return ()
        best: dict[str, BaseForm] = {}
        for form in sorted(forms, key=_CHANCE, reverse=True):
            if form.key and form.key != own:
                first = best.setdefault(form.key, form)
                # A learnt ending may reach the same key as a particle, which also knows its edge.
                if form.end - form.start < first.end - first.start:
                    best[form.key] = form._replace(chance=first.chance)
        return tuple(best.values())[:MOST_FORMS]

    def detached(self, word: str) -> Iterator[BaseForm]:
        """The word without each clitic or particle that it may carry."""
        size = len(word)
        if not word.isalpha() and (suffixed := _SUFFIXED.fullmatch(word)):
            yield BaseForm(name_key(suffixed[1]), _APOSTROPHE, 0, suffixed.end(1))
        if self._clitics:
            lower = word.replace("’", "'").lower()
            for clitic, restored in self._clitics:
                if lower.startswith(clitic) and size - len(clitic) >= 2:
                    key = name_key(restored + word[len(clitic) :])
                    yield BaseForm(key, _CLITIC, max(len(clitic) - len(restored), 0), size)
        for particle in self._particles:
            if word.endswith(particle) and size - len(particle) >= 2:
                yield BaseForm(name_key(word[: -len(particle)]), _CLITIC, 0, size - len(particle))

    def _uninflected(self, key: str) -> list[tuple[str, float]]:
        forms = _rewritten(key, self._derived.endings)
        if key.endswith(self._listed_endings):
            forms += [
                (key[: len(key) - len(old)] + new, _LISTED_ENDING)
                for old, new in self._endings
                if key.endswith(old) and len(key) - len(old) + len(new) >= 3
            ]
        if self._letters and (respelt := self.respelt(key)) != key:
            forms.append((respelt, _RESPELT))
        return forms

    def name_forms(self, name: str) -> list[tuple[str, float]]:
        """The other keys that a name of any number of words may stand for, likeliest first."""
        words = _WRITTEN_WORD.findall(name)
        if len(words) > MOST_WORDS:
            return []
        forms = [("", 1.0)]
        for word in words:
            choices = self._in_name(word, len(words) == 1)
            forms = [(key + more, p * q) for key, p in forms for more, q in choices.items()]
            forms.sort(key=_CHANCE, reverse=True)
            del forms[MOST_NAME_FORMS + 1 :]
        own = "".join(map(name_key, words))
        return [(key, chance) for key, chance in forms if key != own]

    def _keys_in_name(self, word: str, alone: bool) -> dict[str, float]:
        """The keys that one word of a name may stand for, its own included, with their chances."""
        own = name_key(word)
        if self._invariant_names:
            return {form.key: form.chance for form in self.detached(word)} | {own: 1.0}
        chances = {} if alone else dict(_rewritten(own, self._derived.agreeing))
        for form in self.base_forms(word):
            chances[form.key] = max(form.chance, chances.get(form.key, 0))
        # A name need not inflect like the words that end most like it: Туле is not like стуле.
        for size in (1, 2):
            for key, chance in _rewritten(own, self._derived.endings, size)[:3]:
                chances.setdefault(key, chance * _BY_SHORT_ENDING)
        chances[own] = 1.0
        if article := self.article:
            for key, chance in list(chances.items()):
                other = key.removeprefix(article) if key.startswith(article) else article + key
                chances.setdefault(other, chance * _ARTICLE)
        return chances

    def _kind_of(self, word: str) -> Generic | None:
        """What a written word is, if it is a generic word in any of its forms."""
        if kind := self.generic.get(name_key(word)):
            return kind
        for form in self.base_forms(word):
            kind = self.generic.get(form.key)
            # Short words and prepositions are too easily reached by cutting an ending.
            if kind and kind <= Generic.PART and len(form.key) > 2 and form.chance >= 0.02:
                return kind
        return None

    def respelt(self, key: str) -> str:
        """In the letters that the language's word list uses."""
        return key.translate(self._letters)

    @property
    def frequencies(self) -> ZipfValues:
        """Each listed key's Zipf value: 3 for once in a million words, 6 for once in a thousand."""
        return zipf_values(self._word_list)

    def commonness(self, keys: Sequence[str]) -> list[float]:
        """Each key's Zipf value, or 0 for a word that is rarer than `rarest`."""
        if self._letters:
            keys = list(map(self.respelt, keys))
        return list(map(self.frequencies.look_up, keys, repeat(0.0)))

    @property
    def rarest(self) -> float:
        """The least Zipf value in the language's list, or 0 if it has none."""
        return self.frequencies.least


def language(tag: str | None) -> Language:
    return _load(language_code(tag) or "und")


@cache
def _load(code: str) -> Language:
    written, derived = Written(), Derived()
    if (path := DATA / f"{code}.toml").exists():
        written = msgspec.convert(tomllib.loads(path.read_text("utf-8")), Written)
    if (path := DATA / "derived" / f"{written.derived or code}.json.xz").exists():
        derived = msgspec.json.decode(lzma.decompress(path.read_bytes()), type=_StoredDerived)
    return Language(code, written, derived)


def _rewrites(listed: str) -> list[tuple[str, str]]:
    parts = (entry.partition(">") for entry in listed.split())
    return [(old, new) for old, _, new in parts]


def _rewritten(
    key: str, rewrites: Rewrites, longest: int = LONGEST_ENDING
) -> list[tuple[str, float]]:
    """By the rules for the longest ending that has any."""
    for size in range(min(len(key), longest), 0, -1):
        if (rules := rewrites.get(key[-size:])) is not None:
            if isinstance(rules, msgspec.Raw):
                rules = rewrites[key[-size:]] = _decode_rules(rules)
            return [
                (key[: len(key) - cut] + added, chance)
                for cut, added, chance in rules
                if len(key) - cut >= 2 and len(key) - cut + len(added) >= 3
            ]
    return []
