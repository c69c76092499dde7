"""Finding keywords as whole words and hashtags, in any script and in their inflected forms."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

import regex

from corpus.ingest.sampler.design import unquoted
from corpus.readers.post_kinds import bare, duplicate_key
from corpus.text import scripts
from corpus.text.detection import language_of
from corpus.text.folding import fold, fold_case, name_key
from corpus.text.languages import language

_LETTER = rf"(?![{scripts.JOINED}\p{{Variation_Selector}}])[\p{{L}}\p{{M}}\p{{N}}]"
_IN_WORD = regex.compile(_LETTER)
_WORD = regex.compile(rf"(?:{_LETTER})+")
_ACCENTED = re.compile("[À-ɏ]")
# An ending changes at most so many letters of a word, and leaves at least so many.
_CHANGED, _STEM = 3, 3
# A rarer reading of a word is more likely another word that happens to begin the same.
_LEAST_CHANCE = 0.05
# An English ending often makes another word, as in "fired" and "gunning", so `*` must ask for it.
_UNINFLECTED = "en"


@cache
def _joins(character: str) -> bool:
    """Whether a word goes on through this character, in a script that spaces its words."""
    return bool(_IN_WORD.match(character))


def _has(key: str, term: str) -> bool:
    """The key is `_spaced`."""
    at = key.find(term)
    while at >= 0:
        end = at + len(term)
        if (key[at - 1] == " " or not (_joins(key[at - 1]) and _joins(term[0]))) and (
            (after := key[end]) == " " or not (_joins(after) and _joins(term[-1]))
        ):
            return True
        at = key.find(term, at + 1)
    return False


def _spaced(key: str) -> str:
    """Between two spaces. Hashtags in many languages join their words with underscores."""
    return f" {' '.join(key.replace('_', ' ').split()) if '_' in key else key} "


@lru_cache(100_000)
def _forms(word: str, code: str) -> frozenset[str]:
    """The keys that a written word may stand for."""
    tongue = language(code)
    forms = {form.key for form in tongue.base_forms(word) if form.chance >= _LEAST_CHANCE}
    # From Hebrew on, marks are optional spelling. Before, an accent makes another word.
    if word[0] >= "\u0590":
        forms.add(name_key(word))
    return frozenset(forms | {form.removeprefix(tongue.article) for form in forms})


class _Term:
    def __init__(self, typed: str, exact: bool) -> None:
        # Most matches stand between spaces, which is far quicker to tell than `is_in`.
        self.alone = _spaced(duplicate_key(unquoted(typed)))
        self._text = text = self.alone[1:-1]
        # It is first sought by its longest piece, which no spacing can break.
        self.clue = max(re.split(r"[ *]", text), key=len)
        self._pattern = None
        if "*" in text:
            pieces = f"(?:{_LETTER})*".join(map(regex.escape, text.split("*")))
            before = f"(?<!{_LETTER})" if _joins(text[0]) else ""
            after = f"(?!{_LETTER})" if _joins(text[-1]) else ""
            self._pattern = regex.compile(before + pieces + after)
        self._words = text.split()
        inflects = not exact and typed == unquoted(typed) and all(map(_WORD.fullmatch, self._words))
        self._keys = list(map(name_key, self._words))
        longest = max(self._keys, key=len)
        # What every form of it has, without accents. Empty if only its own form counts.
        self.stem = longest[: max(_STEM, len(longest) - _CHANGED)] if inflects else ""

    def is_in(self, key: str) -> bool:
        return bool(self._pattern.search(key)) if self._pattern else _has(key, self._text)

    def has_form_in(self, words: list[str], code: str) -> bool:
        wanted = list(zip(self._words, self._keys, strict=True))
        return any(
            all(
                word == own or key in _forms(word, code)
                for word, (own, key) in zip(words[at:], wanted, strict=False)
            )
            for at in range(len(words) - len(wanted) + 1)
        )


class Matcher:
    """`default` is the language of a text that states none. Required words are never inflected."""

    def __init__(
        self,
        keywords: Sequence[str],
        required: Sequence[str] = (),
        exact: bool = False,
        default: str | None = None,
    ) -> None:
        self._default = default
        self._required = [_Term(term, exact=True) for term in required]
        self._all = [term.clue for term in self._required]
        terms = [(_Term(term, exact), 1 << number) for number, term in enumerate(keywords)]
        self._any: dict[str, list[tuple[_Term, int]]] = {}
        for term, bit in terms:
            self._any.setdefault(term.clue, []).append((term, bit))
        self._clues = tuple(self._any)
        self._inflected = [(term.stem, term, bit) for term, bit in terms if term.stem]
        self._latin = all(stem.isascii() for stem, _, _ in self._inflected)

    def match(self, text: str, lang: str | None = None) -> tuple[int, str] | None:
        """A bit for each keyword in the text (1 if there are none to find), and its duplicate key.

        None without a keyword or a required word. Words in links and handles do not count.
        """
        folded = fold_case(text)
        for clue in self._all:
            if clue not in folded:
                return None
        found, key, spaced = 0, None, ""
        for clue in self._clues:
            if clue in folded:
                if key is None:
                    spaced = _spaced(key := bare(folded))
                for term, bit in self._any[clue]:
                    if term.alone in spaced or term.is_in(spaced):
                        found |= bit
        if self._inflected and (lang or self._default) != _UNINFLECTED:
            as_written = folded.isascii() or (self._latin and not _ACCENTED.search(folded))
            plain = folded if as_written else fold(folded)
            near = [
                (t, bit) for stem, t, bit in self._inflected if stem in plain and not found & bit
            ]
            if near and (code := language_of(text, lang, self._default)) != _UNINFLECTED:
                if key is None:
                    spaced = _spaced(key := bare(folded))
                words = _WORD.findall(spaced)
                found |= sum(bit for term, bit in near if term.has_form_in(words, code))
        if not self._clues:
            found, spaced = 1, _spaced(key := bare(folded))
        if not found or key is None:
            return None
        for term in self._required:
            if not (term.alone in spaced or term.is_in(spaced)):
                return None
        return found, key
