"""From texts with marked names to lists of places, best first."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from corpus.gazetteer.area import StudyArea
from corpus.gazetteer.index.place_arrays import NO_PLACES, Filter, PlaceArray, join, ranges
from corpus.gazetteer.index.protocol import Index
from corpus.gazetteer.places import Candidate, Chosen
from corpus.gazetteer.rank.area_clues import AreaClues
from corpus.gazetteer.rank.candidate_arrays import CandidateArrays
from corpus.gazetteer.rank.candidates import find_candidates
from corpus.gazetteer.rank.matches import FUZZY, PARTIAL, Match
from corpus.gazetteer.rank.names import MarkedText, Name, TextToRank, names_of
from corpus.gazetteer.rank.scores import REASONS, RankWeights, judge
from corpus.gazetteer.rank.typed import find_typed

Describe = Callable[[PlaceArray, Iterable[str], Iterable[float]], list[Candidate]]
NAMES_AT_ONCE = 500
# A place that matches only loosely is put on a mention from this score up.
LEAST_LOOSE_SCORE = 0.3
_LOOSENESS = dict.fromkeys(FUZZY, "fuzzy") | dict.fromkeys(PARTIAL, "partial")
_LOOSENESS[Match.NEARBY] = "nearby"
_IS_LOOSE = np.array([match in _LOOSENESS for match in Match])
_area_clues = lru_cache(8)(AreaClues)


class Bearers(NamedTuple):
    """An entry for each place of each span, best first. Spans are numbered through all texts."""

    span: NDArray[np.intp]
    facts: PlaceArray
    belief: NDArray[np.floating]


def trusted_place(ranked: Sequence[Candidate]) -> Candidate | None:
    """The first place, unless its name only resembles the mention and little else speaks for it."""
    if ranked and (not ranked[0].match or ranked[0].score >= LEAST_LOOSE_SCORE):
        return ranked[0]
    return None


def read_names(
    text: TextToRank, language: str | None, area: AreaClues | None
) -> tuple[list[Name], list[Name]]:
    mentioned, distinct = names_of(text, language)
    if area:
        area.tell_topic(text.text, distinct)
    return mentioned, distinct


def _batches(
    texts: Iterable[MarkedText], language: str | None, area: AreaClues | None
) -> Iterator[tuple[list[list[Name]], list[Name]]]:
    """Some texts at a time: each one's name at each span, and the distinct names of them all."""
    batch: list[list[Name]] = []
    names: list[Name] = []
    for text in texts:
        mentioned, distinct = read_names(TextToRank.of(text), language, area)
        batch.append(mentioned)
        names += distinct
        if len(names) + len(batch) >= NAMES_AT_ONCE:
            yield batch, names
            batch, names = [], []
    if batch:
        yield batch, names


def _first_of_each(found: CandidateArrays, belief: NDArray, top: int) -> tuple[NDArray, NDArray]:
    """The positions of each mention's `top` places, best first, and how many each name has."""
    names, owner = found.names, found.owner
    counts = np.bincount(owner, minlength=len(names))
    wanted = np.minimum(counts, [0 if name.origin else top for name in names])
    place = np.arange(len(owner)) - (counts.cumsum() - counts)[owner]
    return np.lexsort((-belief, owner))[place < wanted[owner]], wanted


class Ranker:
    def __init__(self, index: Index, describe: Describe) -> None:
        self.weights = RankWeights.fitted()
        self._index = index
        self._describe = describe

    def rank_many(
        self,
        texts: Iterable[MarkedText],
        chosen: Chosen | None,
        top: int,
        language: str | None,
        area: StudyArea | None,
    ) -> Iterator[list[list[Candidate]]]:
        clues = _area_clues(area) if area and area.parts else None
        for batch, names in _batches(texts, language, clues):
            best = {}
            if names:
                found = find_candidates(self._index, names, chosen, clues)
                best = self._best(found, top, chosen, clues)
            for mentioned in batch:
                yield [best[name] for name in mentioned]

    def bearers(self, texts: Iterable[MarkedText], top: int) -> Bearers:
        """The likeliest places that bear each span's name in some form, as arrays.

        It is several times as fast as `rank_many`, which also looks for places that resemble it.
        """
        parts, done = [Bearers(np.zeros(0, np.intp), NO_PLACES, np.zeros(0))], 0
        for batch, names in _batches(texts, None, None):
            if not names:
                continue
            found = find_candidates(self._index, names, loosely=False)
            belief = judge(found, self.weights, None, None)[0]
            best, counts = _first_of_each(found, belief, top)
            numbers = dict(zip(names, range(len(names)), strict=True))
            name = np.array([numbers[each] for mentioned in batch for each in mentioned])
            span, at = ranges((counts.cumsum() - counts)[name], counts[name])
            parts.append(Bearers(done + span, found.facts.take(best[at]), belief[best[at]]))
            done += len(name)
        spans, facts, beliefs = zip(*parts, strict=True)
        return Bearers(np.concatenate(spans), join(*facts), np.concatenate(beliefs))

    def search(
        self, query: str, where: Filter, limit: int, language: str | None, area: StudyArea | None
    ) -> list[Candidate]:
        clues = _area_clues(area) if area and area.parts else None
        found = find_typed(self._index, query, where, limit, language, clues)
        return self._best(found, limit, None, clues)[found.names[0]]

    def _best(
        self, found: CandidateArrays, top: int, chosen: Chosen | None, area: AreaClues | None
    ) -> dict[Name, list[Candidate]]:
        belief, reasons = judge(found, self.weights, chosen, area)
        best, wanted = _first_of_each(found, belief, top)
        why, scores = REASONS[reasons[best]].tolist(), belief[best].round(4).tolist()
        every = self._describe(found.facts.take(best), why, scores)
        match = found.match[best]
        loose = _IS_LOOSE[match].nonzero()[0]
        for at, how in zip(loose.tolist(), match[loose].tolist(), strict=True):
            every[at] = replace(every[at], match=_LOOSENESS[how])
        ends = zip(found.names, wanted.tolist(), wanted.cumsum().tolist(), strict=True)
        return {name: every[end - count : end] for name, count, end in ends}
