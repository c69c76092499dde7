"""What a mention's language says about it: its generic words, and the names it is a form of."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from corpus.gazetteer.countries import country_names
from corpus.text.folding import name_key
from corpus.text.languages import Generic, Language, language

_WORD = re.compile(r"[^\s_,/()#–-]+")
MOST_WORDS = 12
# A form that is rarer than this for each of its words is only a guess.
LIKELY = 0.15
_ENGLISH = language("en")
_DROPPED = frozenset(Generic) - {Generic.IN}


class Core(NamedTuple):
    """A mention without the generic words at its ends."""

    text: str
    # The kind of place that they name, if any.
    hint: Generic | None
    # Whether they name only a part of the place, as "northern" does.
    partly: bool = False


@lru_cache(20_000)
def cores(text: str, spoken: Language) -> tuple[Core, ...]:
    """What is left as each generic word is taken off, the longest first."""
    words = _WORD.findall(text)
    if len(words) > MOST_WORDS:
        return ()
    found = list(_spaced_cores(words, spoken))
    if spoken.joins_generic_words and not text.isascii():
        found += _joined_cores(found[-1].text if found else text, spoken)
    return tuple(found)


def _spaced_cores(words: list[str], spoken: Language) -> Iterator[Core]:
    hint, partly = None, False
    for edge in (-1, 0):
        while len(words) > 1:
            kind = spoken.kind_of(words[edge]) or _ENGLISH.generic.get(name_key(words[edge]))
            if kind not in _DROPPED:
                break
            words = words[1:] if edge == 0 else words[:-1]
            partly |= kind == Generic.PART
            hint = hint or (kind if kind and kind < Generic.PART else None)
            yield Core(" ".join(words), hint, partly)


def _joined_cores(text: str, spoken: Language) -> Iterator[Core]:
    """東京都 and จังหวัดเชียงใหม่, with or without a particle after them."""
    ends = {len(text), *(form.end for form in spoken.base_forms(text))}
    for bare in (text[:end] for end in sorted(ends, reverse=True)):
        for size in range(min(len(bare) - 2, 10), 0, -1):
            splits = [(bare[-size:], bare[:-size])]
            if size > 2:
                splits.append((bare[:size], bare[size:]))
            for word, rest in splits:
                kind = spoken.generic.get(name_key(word))
                if kind and kind <= Generic.PART:
                    yield Core(rest, kind if kind < Generic.PART else None, kind == Generic.PART)


def hint_of(text: str, spoken: Language) -> Generic | None:
    return next((core.hint for core in cores(text, spoken) if core.hint), None)


def base_keys(text: str, spoken: Language) -> list[tuple[str, bool]]:
    """The keys that the mention may be a form of, and whether each is likely."""
    least = LIKELY ** min(len(_WORD.findall(text)), 2)
    return [(key, chance >= least) for key, chance in spoken.name_forms(text)]


@lru_cache(500)
def countries_by_name(spoken: Language) -> dict[str, str]:
    """ISO codes, as the index files them, by the key of each country's name in the language."""
    names = {} if spoken is _ENGLISH else country_names(spoken.code)
    codes = {name_key(name): code for code, name in names.items() if code.isalpha()}
    codes |= spoken.countries
    return {
        each: code.lower() for key, code in codes.items() for each in (key, spoken.respelt(key))
    }


def with_generic_words(key: str, spoken: Language) -> list[str]:
    """福島県 for 福島: the index leaves only English generic words out of names."""
    kinds = (Generic.STATE, Generic.COUNTY, Generic.TOWN)
    least = 1 if spoken.joins_generic_words else 3
    words = [word for word, kind in spoken.generic.items() if kind in kinds and len(word) >= least]
    return [longer for word in words for longer in (key + word, word + key)]
