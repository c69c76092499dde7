"""Gathering the places that each name could mean."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA

from corpus.gazetteer.index.layered import LayeredIndex
from corpus.gazetteer.index.place_arrays import Filter, PlaceArray, join
from corpus.gazetteer.index.protocol import Index
from corpus.gazetteer.index.terms import core_key, pack_all, telling_words
from corpus.gazetteer.place_ids import FIRST_LOCAL_ID
from corpus.gazetteer.places import Chosen, valid_ids
from corpus.gazetteer.rank.area_clues import AreaClues
from corpus.gazetteer.rank.beginnings import beginning
from corpus.gazetteer.rank.candidate_arrays import CandidateArrays, MorePlaces, among
from corpus.gazetteer.rank.divisions import implied_places
from corpus.gazetteer.rank.inflections import MOST_WORDS, hint_of
from corpus.gazetteer.rank.matches import Match
from corpus.gazetteer.rank.name_variants import (
    Variant,
    close_variants,
    exact_variants,
    far_variants,
)
from corpus.gazetteer.rank.names import Name, Origin
from corpus.gazetteer.rank.nearby import nearby_towns
from corpus.gazetteer.rank.pairs import split_pairs
from corpus.gazetteer.rank.spellings import with_spellings
from corpus.text.english import LINK_WORDS
from corpus.text.folding import fold, name_words
from corpus.text.languages import Generic

# How many places a term may bring, the most prominent first.
_LIMITS = [20] * len(Match)
_LIMITS[Match.NAME], _LIMITS[Match.SPELLING], _LIMITS[Match.ALTERNATE] = 120, 60, 50
_LIMITS[Match.CORE] = _LIMITS[Match.STRIPPED] = _LIMITS[Match.INFLECTED] = 30
_LIMITS[Match.TYPO] = _LIMITS[Match.ENDING] = _LIMITS[Match.EMBEDDED] = 8
_LIMITS[Match.FRAGMENT] = _LIMITS[Match.SHARED] = 8
# "San Antonio, Chiapas" may be the thousandth San Antonio.
_QUALIFIED_LIMITS = [5000 if match <= Match.ALTERNATE else n for match, n in enumerate(_LIMITS)]
# Every town of an extract has its Main Street, and none is more prominent than another.
MOST_STREETS = 2000
_CONTEXT_LIMITS = [8] * len(Match)
# NumPy compares with plain integers several times as fast as with members of an enumeration.
_ALTERNATE, _EXACT, _SOUND = int(Match.ALTERNATE), int(Match.CORE), int(Match.SOUND)
MOST_IN_AREA = 1000
MOST_BY_WORD = 100
LEAST_SIMILARITY = 0.65


def find_candidates(
    index: Index,
    names: list[Name],
    chosen: Chosen | None = None,
    area: AreaClues | None = None,
    loosely: bool = True,
) -> CandidateArrays:
    """`names` grows by the qualifiers that are found inside its mentions.

    Unless `loosely`, a name that no place bears is not tried as a misspelling or cut into parts.
    """
    variants = {
        number: exact_variants(name.key)
        if name.origin
        else close_variants(name.text, name.language, name.follows)
        for number, name in enumerate(names)
        if name.words
    }
    found = _look_up(index, names, variants, area)
    if loosely and (unsure := _unsure(found, variants)):
        found = _look_further(index, found, unsure, area)
    _doubt_landforms(found)
    found = found.plus(implied_places(index, found))
    if area:
        found = found.plus(nearby_towns(index, found, area))
    if chosen:
        found = found.plus(_chosen_before(index, names, chosen))
    return finished(index, found)


def _chosen_before(index: Index, names: list[Name], chosen: Chosen) -> list[MorePlaces]:
    wanted = {
        number: valid_ids(ids)
        for number, name in enumerate(names)
        if not name.origin and (ids := chosen.get(name.key))
    }
    if not wanted:
        return []
    facts = index.by_id(list({each for ids in wanted.values() for each in ids}))
    return [
        (n, Match.CHOSEN, facts[among(facts["id"], np.array(ids))]) for n, ids in wanted.items()
    ]


def finished(index: Index, found: CandidateArrays) -> CandidateArrays:
    """Each place once for each name, with what is known only of the final list."""
    found = with_spellings(index, found.distinct())
    if isinstance(index, LayeredIndex):
        ids = found.facts["id"]
        found.added = (ids >= FIRST_LOCAL_ID) | among(ids, _twins(index))
    return found


@lru_cache(1)
def _twins(index: LayeredIndex) -> NDArray[np.int32]:
    """The ids of GeoNames' places that were added too."""
    twins = [twin for layer in index.layers for twin in layer.twins.values()]
    return np.array(sorted(twins), np.int32)


def _doubt_landforms(found: CandidateArrays) -> None:
    """Without its generic word, Clarence River is the name of towns that it is not."""
    if any(landforms := [name.hint == Generic.NATURE for name in found.names]):
        doubted = np.array(landforms)[found.owner] & (found.match == Match.STRIPPED.value)
        doubted &= np.isin(found.facts["feature_class"], (ord("P"), ord("A")))
        found.match[doubted] = Match.NAMED_AFTER


def _unsure(found: CandidateArrays, numbers: Iterable[int]) -> list[int]:
    """Names that no place bears, or only hamlets and farms, which a misspelling can hit too."""
    facts, exact = found.facts, found.match <= _EXACT
    standing = (facts["size"] > 0) | (facts["fame"] >= 20) | (facts["unit"] > 0)
    standing |= facts["id"] >= FIRST_LOCAL_ID
    sure, borne = set(found.owner[exact & standing].tolist()), set(found.owner[exact].tolist())
    return [n for n in numbers if n not in (borne if len(found.names[n].words) > 1 else sure)]


def _look_up(
    index: Index, names: list[Name], variants: dict[int, list[Variant]], area: AreaClues | None
) -> CandidateArrays:
    terms: list[str] = []
    limits, codes = [], []
    for number, some in variants.items():
        name = names[number]
        most = _CONTEXT_LIMITS if name.origin and not name.within else _LIMITS
        if name.within and not name.origin:
            most = _QUALIFIED_LIMITS
        terms += [term for term, _ in some]
        limits += [MOST_STREETS if term[0] == "r" else most[match] for term, match in some]
        codes += [number << 5 | match for _, match in some]
    usual, code = np.array(limits, np.intp), np.array(codes, np.intp)
    if area:
        # The study area's own bearer of a name may be far down the list.
        limits = np.maximum(usual, MOST_IN_AREA * (code & 31 <= _ALTERNATE)).tolist()
    which, facts = index.find(pack_all(terms), limits)
    found = CandidateArrays(names, code[which] >> 5, code[which] & 31, facts)
    if area and (extra := np.arange(len(which)) - which.searchsorted(which) >= usual[which]).any():
        return found.take((~extra | area.touches(facts)).nonzero()[0])
    return found


def _look_further(
    index: Index, found: CandidateArrays, unsure: list[int], area: AreaClues | None
) -> CandidateArrays:
    names = found.names
    variants: dict[int, list[Variant]] = {}
    cuts = split_pairs(index, names, unsure)
    begun = []
    for number in unsure:
        name = names[number]
        if cut := cuts.get(number):
            inner, outer = cut
            name.within = Name("", outer, name.language, Origin.QUALIFIER)
            name.text = " ".join(inner)
            name.hint = hint_of(name.text, name.language)
            variants[number] = close_variants(name.text, name.language)
            variants[len(names)] = exact_variants(name.within.key)
            names.append(name.within)
        elif not name.origin:
            variants[number] = far_variants(name.text, name.language, name.bare)
            if name.cut and len(name.key) > 3:
                begun.append((number, Match.PREFIX, beginning(index, "n", name.key, Filter(), 5)))
    if not variants:
        return found
    further = _look_up(index, names, variants, area)
    keep = further.match != _SOUND
    if len(heard := (~keep).nonzero()[0]):
        found_names = index.columns(further.facts.take(heard))[1]
        for at, other in zip(heard.tolist(), found_names, strict=True):
            written, listed = core_key(names[further.owner[at]].words), core_key(name_words(other))
            similar = OSA.normalized_similarity(written, listed) >= LEAST_SIMILARITY
            keep[at] = similar or not written.isascii()
    longer = _longer_names(index, names, [number for number in unsure if number not in cuts])
    return (found + further.take(keep.nonzero()[0])).plus(begun + longer)


def _longer_names(index: Index, names: list[Name], numbers: list[int]) -> list[MorePlaces]:
    """Places whose name has all the words: Amsterdam Airport Schiphol for "Schiphol Airport"."""
    trials = [
        (number, word)
        for number in numbers
        if not names[number].origin and 1 < len(names[number].words) <= MOST_WORDS
        for word in telling_words(names[number].words)
    ]
    if not trials:
        return []
    which, facts = index.find(
        pack_all(["w" + word for _, word in trials]), [MOST_BY_WORD] * len(trials)
    )
    edges = pairwise(which.searchsorted(np.arange(len(trials) + 1)).tolist())
    rarest: dict[int, PlaceArray] = {}
    for (number, _), (start, end) in zip(trials, edges, strict=True):
        if number not in rarest or end - start < len(rarest[number]):
            rarest[number] = facts[start:end]
    listed = index.columns(join(*rarest.values()))[1]
    folded = iter(fold("\n".join([name.replace("\n", " ") for name in listed])).split("\n"))
    found = []
    for number, some in rarest.items():
        words = set(names[number].words) - LINK_WORDS
        having = [at for at in range(len(some)) if words.issubset(next(folded).split())]
        found.append((number, Match.WORDS, some.take(having)))
    return found
