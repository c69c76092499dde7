"""Cutting texts into the pieces between which a mention may start or end.

They are finer than the words that workers see: hashtags, clitics and apostrophes are cut too.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby, pairwise

import regex

from corpus.text import scripts
from corpus.text.folding import name_key
from corpus.text.hashtags import HASHTAG_SIGNS, word_starts
from corpus.text.languages import Language
from corpus.text.segments import unspaced_words

# Every character of a link or a handle is replaced by one of these, and a clitic follows the third.
LINK, HANDLE, CLITIC = "\x01", "\x02", "\x03"
# Links lose the space before them in scraped posts: "Fire in Lagoshttp://t.co/abc".
_UNREAD = re.compile(r"(?:https?://|pic\.twitter\.com/|www\.(?<!\wwww\.))[!-~]*|@(?<!\w@)\w+")
_PATTERN = r"""(
    (?:{cased}\.){{2,}}(?!{letter})             # U.S. keeps its dots
  | {cased}(?:\.{cased})+(?!{letter})
  | {letter}{inner}*
  | [{signs}]{letter}[{inner}_]*
  | {unspaced}
  | \x01+ | \x02+ | \r?\n\s* | (?=\S){any}
)"""
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{scripts.UNSPACED}]]"
_CHUNK = regex.compile(
    _PATTERN.format(
        cased=r"[\p{Lu}\p{Ll}]",
        letter=_LETTER,
        inner=rf"[{_LETTER}\p{{M}}\u200c\u200d]",
        signs=HASHTAG_SIGNS,
        unspaced=rf"[{scripts.UNSPACED}][{scripts.UNSPACED}\p{{M}}]*",
        any=r"\X",
    ),
    regex.VERBOSE | regex.V1,
)
# The same, several times as fast.
_ASCII_CHUNK = re.compile(
    _PATTERN.replace("[{inner}_]", r"\w").format(
        cased="[A-Za-z]",
        letter="[A-Za-z0-9]",
        inner="[A-Za-z0-9]",
        signs="#",
        unspaced="(?!)",
        any=".",
    ),
    re.VERBOSE,
)
is_unspaced = regex.compile(f"[{scripts.UNSPACED}]").match
_GRAPHEME = regex.compile(r"\X")
# In Zipf values: how much commoner a word must be without its clitic, for that to be one.
_COMMONER = 0.2
_LONGEST_WORD, _LONGEST_TAG = 16, 60
# In Zipf values too: the price of a word of a hashtag, and of letters that make none.
_WORD, _UNKNOWN, _UNKNOWN_LETTER = 10.3, 8.0, 0.65


def gaps_and_chunks(text: str) -> list[str]:
    """Spaces, or the empty string, and between each two a word, a hashtag, a sign or a link."""
    masked = _UNREAD.sub(_mask, text)
    return (_ASCII_CHUNK if masked.isascii() else _CHUNK).split(masked)


def _mask(found: re.Match[str]) -> str:
    return (HANDLE if found[0][0] == "@" else LINK) * len(found[0])


def cut_chunks(
    chunks: Sequence[str], language: Language, are_names: Callable[[list[str]], Sequence[bool]]
) -> list[Sequence[str]]:
    """The pieces of each chunk. `are_names` says which keys are known names of places."""
    unspaced = [chunk for chunk in chunks if chunk > "\u0e00" and is_unspaced(chunk)]
    # One call for all of them is several times as fast. No word goes across a line's end.
    lines = groupby(unspaced_words("\n".join(unspaced)), "\n".__eq__) if unspaced else ()
    words = dict(zip(unspaced, ([*line] for end, line in lines if not end), strict=True))
    spaced = {chunk: _cut(chunk, language) for chunk in chunks if chunk not in words}
    if language.has_clitics:
        pieces = {piece for some in spaced.values() for piece in some}
        detached = _without_clitics(pieces, language, are_names)
        for chunk, some in spaced.items():
            spaced[chunk] = [part for piece in some for part in detached.get(piece, (piece,))]
    return [words.get(chunk) or spaced[chunk] for chunk in chunks]


def _cut(chunk: str, language: Language) -> Sequence[str]:
    is_hashtag = chunk[0] in HASHTAG_SIGNS and chunk[1:2].isalnum()
    return _hashtag_pieces(chunk, language) if is_hashtag else (chunk,)


def _without_clitics(
    words: set[str], language: Language, are_names: Callable[[list[str]], Sequence[bool]]
) -> dict[str, list[str]]:
    """The pieces of those words that are likelier to carry a clitic or a particle than not."""
    forms = [
        (word, form)
        for word in words
        for form in language.detached(word)
        if form.end - form.start < len(word)
    ]
    keys = [key for word, form in forms for key in (name_key(word), form.key)]
    # A name that no list of words holds counts as a rare word.
    named = [(language.rarest + 1) * known for known in are_names(keys)]
    common = list(map(max, language.commonness(keys), named))
    best: dict[str, float] = {}
    cut = {}
    for (word, form), whole, bare in zip(forms, common[::2], common[1::2], strict=True):
        if bare > best.get(word, whole + _COMMONER):
            best[word] = bare
            parts = [CLITIC + word[: form.start], word[form.start : form.end]]
            cut[word] = [part for part in (*parts, CLITIC + word[form.end :]) if part != CLITIC]
    return cut


@lru_cache(50_000)
def _hashtag_pieces(tag: str, language: Language) -> tuple[str, ...]:
    pieces = [tag[0]]
    for part in filter(None, re.split("(_)", tag[1:])):
        marked = _slices(part, word_starts(part))
        # Capitals that mark some of the words mark them all.
        if len(marked) > 1 and part[0].isupper() and max(map(len, marked)) < 12:
            pieces += marked
        else:
            pieces += [word for some in marked for word in _likeliest_words(some, language)]
    return tuple(pieces)


def _slices(text: str, starts: Sequence[int]) -> list[str]:
    return [text[start:end] for start, end in pairwise([*starts, len(text)])]


def _likeliest_words(letters: str, language: Language) -> list[str]:
    """So that the Boston of #prayforboston can be found."""
    known, key = language.frequencies, name_key(letters)
    cased = letters.isalpha() and letters.lower() != letters.upper()
    if not (cased and 4 <= len(key) == len(letters) <= _LONGEST_TAG) or key in known:
        return [letters]
    best: list[tuple[float, list[int]]] = [(0, [])]
    for end in range(1, len(key) + 1):
        cost, start = min(
            (
                best[start][0] - known.look_up(key[start:end], _unknown(end - start)),
                start,
            )
            for start in range(max(0, end - _LONGEST_WORD), end)
        )
        best.append((cost + _WORD, [*best[start][1], start]))
    return _slices(letters, best[-1][1])


def _unknown(letters: int) -> float:
    return _WORD - _UNKNOWN - _UNKNOWN_LETTER * letters


def is_grapheme_edge(text: str, at: int) -> bool:
    return not at or _GRAPHEME.match(text, at - 1).end() == at  # type: ignore[union-attr]
