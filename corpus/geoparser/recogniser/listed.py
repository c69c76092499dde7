"""The names in texts that the gazetteer lists, for those who want places and not whole mentions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpus.geoparser.recogniser.arrays import Indices, ranges
from corpus.geoparser.recogniser.finder import BuiltInRecogniser
from corpus.geoparser.recogniser.passage import Passage
from corpus.geoparser.recogniser.place_names import place_names
from corpus.geoparser.recogniser.spans import PossibleSpans, choose
from corpus.geoparser.recogniser.vocabulary import KINDS_OF_PLACE
from corpus.geoparser.recogniser.words import FUNCTION_WORD, Shape, is_place

# In letters. A shorter word inside a mention is a code by chance, unless it is in capitals.
_SHORTEST_PART = 3


class ListedNames(NamedTuple):
    """An entry for each name, in order and without overlaps."""

    text: Indices
    start: Indices
    end: Indices
    # That the mention which it is, or lies in, is one.
    chance: NDArray[np.float64]
    # Whether it is only a part of its mention, as Kerepehi is of Kerepehi School.
    part: NDArray[np.bool_]


def listed_names(
    recogniser: BuiltInRecogniser,
    texts: Sequence[str],
    languages: Sequence[str],
    least_chance: float,
    unlisted: bool = False,
) -> ListedNames:
    """Each mention that is a listed name, and the longest listed names inside each other one.

    With `unlisted`, a mention that holds no listed name is given too.
    """
    passage = Passage(texts, languages, place_names(), recogniser.cuts)
    spans = recogniser.possible_spans(passage)
    chances = recogniser.chances(spans)
    chosen = np.array(choose(spans.first, spans.last, chances, least_chance), np.intp)
    listed = spans.place["field"][chosen] > 0
    first, last, holder = _parts(spans, chosen[~listed])
    whole = np.setdiff1d(chosen, holder) if unlisted else chosen[listed]
    first, last = np.r_[spans.first[whole], first], np.r_[spans.last[whole], last]
    order = np.argsort(first)
    first, last, mention = first[order], last[order], np.r_[whole, holder][order]
    edges = passage.start[first], passage.end[last]
    return ListedNames(passage.text[first], *edges, chances[mention], order >= len(whole))


def _parts(spans: PossibleSpans, mentions: Indices) -> tuple[Indices, Indices, Indices]:
    """The first and last token of the listed names in these spans, and the span of each."""
    p, tokens = spans.passage, spans.tokens
    which, inside = ranges(spans.first[mentions], (spans.last - spans.first + 1)[mentions])
    holder = np.full(p.size, -1)
    holder[inside] = mentions[which]
    first, last = tokens.first, tokens.last
    is_kind = (p.traits[:, KINDS_OF_PLACE].max(1) > 0.6)[p.piece[first]]
    long_enough = (p.length[first] >= _SHORTEST_PART) | (p.shape[first] == Shape.UPPER)
    telling = (long_enough | p.unspaced[first]) & ~is_kind & (p.zipf[first] < FUNCTION_WORD)
    held = (holder[first] >= 0) & (holder[first] == holder[last]) & is_place(tokens.place)
    at = np.flatnonzero(held & (telling | (first < last)))
    first, last = first[at], last[at]
    longest = choose(first, last, (last - first).astype(float), 0)
    return first[longest], last[longest], holder[first[longest]]
