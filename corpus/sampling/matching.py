"""Finding whole words and hashtags in any script."""

import unicodedata
from collections.abc import Sequence
from functools import cache

from corpus.sources.screening import duplicate_key, fold

# Scripts that put no space between words. Korean joins its particles to the word before them.
_UNSPACED = (
    *("CJK", "HIRAGANA", "KATAKANA", "HALFWIDTH", "IDEOGRAPHIC", "HANGUL"),
    *("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN"),
)


@cache
def _joins(character: str) -> bool:
    """Whether a word goes on through this character, in a script that spaces its words."""
    if not character or unicodedata.name(character, "").startswith((*_UNSPACED, "VARIATION")):
        return False
    return unicodedata.category(character)[0] in "LMN" or character == "_"


def _has(key: str, term: str) -> bool:
    at = key.find(term)
    while at >= 0:
        end = at + len(term)
        before = at and _joins(key[at - 1]) and _joins(term[0])
        if not before and not (_joins(key[end : end + 1]) and _joins(term[-1])):
            return True
        at = key.find(term, at + 1)
    return False


class Matcher:
    def __init__(self, keywords: Sequence[str], required: Sequence[str] = ()) -> None:
        self._bits = [(duplicate_key(term), 1 << n) for n, term in enumerate(keywords)]
        self._required = [duplicate_key(term) for term in required]
        # A phrase is first sought by its longest word, which no spacing can break.
        self._any = [max(term.split(), key=len) for term, _ in self._bits]
        self._all = [max(term.split(), key=len) for term in self._required]

    def may_match(self, text: str) -> bool:
        """A quick look that never misses a match."""
        text = fold(text)
        for word in self._all:
            if word not in text:
                return False
        for word in self._any:
            if word in text:
                return True
        return not self._any

    def match(self, key: str) -> int:
        """A bit for each keyword in a `duplicate_key`, or 1 when there are no keywords.

        Zero if a required word is missing. Links and handles are not in the key, so never match.
        """
        for term in self._required:
            if not _has(key, term):
                return 0
        found = 0 if self._bits else 1
        for term, bit in self._bits:
            if term in key and _has(key, term):
                found |= bit
        return found
