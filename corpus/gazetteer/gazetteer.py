"""Everything that the rest of Geoloom asks about places."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import compress, repeat
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from corpus.base.errors import Refusal
from corpus.gazetteer.area import StudyArea
from corpus.gazetteer.countries import country_code
from corpus.gazetteer.describer import Describer
from corpus.gazetteer.index.added import FIRST_EXTRACT_NUMBER, AddedIndex
from corpus.gazetteer.index.layered import LayeredIndex
from corpus.gazetteer.index.place_arrays import Filter, PlaceArray, prominence
from corpus.gazetteer.index.protocol import Index
from corpus.gazetteer.index.terms import TermField, pack
from corpus.gazetteer.index.written_names import read_entries
from corpus.gazetteer.place_ids import FIRST_LOCAL_ID, Identified, osm_number
from corpus.gazetteer.places import Candidate, Chosen, Place, valid_ids
from corpus.gazetteer.rank.names import MarkedText, Spans
from corpus.gazetteer.rank.ranker import Ranker
from corpus.geo import sphere
from corpus.geo.boxes import Box, on_globe
from corpus.text import languages
from corpus.text.detection import language_code, language_of
from corpus.text.folding import name_key

if TYPE_CHECKING:
    from corpus.gazetteer.index.nearest_towns import NearestTowns

EXACT = TermField.NAME + TermField.ALTERNATE + TermField.SHORT + TermField.POSTAL
LEXICON_AMONG = 400_000


class Gazetteer:
    def __init__(self, geonames: Index, layers: Sequence[AddedIndex] = ()) -> None:
        self.geonames, self.layers = geonames, layers
        self.index: Index = LayeredIndex(geonames, layers) if layers else geonames
        added = " and ".join(layer.about.edition for layer in layers)
        self.edition = f"{geonames.about.edition} with {added}" if added else geonames.about.edition
        self.size = sum(index.about.places for index in (geonames, *layers))
        self.named = lru_cache(50_000)(self._named)

    def rank(
        self,
        text: str,
        spans: Spans,
        *,
        author_location: str | None = None,
        chosen: Chosen | None = None,
        top: int = 100,
        language: str | None = None,
        area: StudyArea | None = None,
    ) -> list[list[Candidate]]:
        """The likeliest places for each span, best first."""
        texts = [(text, spans, author_location)]
        return next(self.rank_many(texts, chosen=chosen, top=top, language=language, area=area))

    def rank_many(
        self,
        texts: Iterable[MarkedText],
        *,
        chosen: Chosen | None = None,
        top: int = 100,
        language: str | None = None,
        area: StudyArea | None = None,
    ) -> Iterator[list[list[Candidate]]]:
        """What `rank` gives for each text, in less time. A text's own language comes first."""
        if not self.layers:
            return self.ranker.rank_many(texts, chosen, top, language, area)
        numbered = _NumberedChoices(chosen, self) if chosen else None
        ranked = self.ranker.rank_many(texts, numbered, top, language, area)
        shaped = self._describer.all_shaped
        return ([shaped(places[:1]) + places[1:] for places in lists] for lists in ranked)

    def search(
        self,
        query: str,
        *,
        country: str | None = None,
        feature_class: str | None = None,
        box: Box | None = None,
        limit: int = 20,
        language: str | None = None,
        area: StudyArea | None = None,
    ) -> list[Candidate]:
        """Places by name, the start of a name or id, the likeliest first."""
        where = Filter(_country(country), feature_class, box and on_globe(box))
        query = query.strip()
        if given := int(query) if query.isdecimal() and len(query) <= 13 else osm_number(query):
            numbered = where.apply(self.index.by_id(list(self.numbers([given]).values())))
            if len(numbered):
                return self._with_ids(numbered)
        found = self.ranker.search(query, where, limit, language, area)
        if all(place.match for place in found) and (bare := _bare_name(query, language)) != query:
            found = self.ranker.search(bare, where, limit, language, area) or found
        names = self.names_in(language, [place.id for place in found]) if language else {}
        found = [replace(p, display_name=names[p.id]) if p.id in names else p for p in found]
        return self._describer.all_shaped(found)

    def get(self, ids: Iterable[int]) -> dict[int, Candidate]:
        """Places by id. An id that this edition lacks is left out.

        Any way of a street gives the street, and a town's OpenStreetMap id gives GeoNames' town,
        so a place's own `id` may differ from the one that was asked for.
        """
        numbers = self.numbers(ids)
        facts = self.index.by_id(list(set(numbers.values())))
        found = dict(zip(facts["id"].tolist(), self._with_ids(facts), strict=True))
        return {asked: found[number] for asked, number in numbers.items() if number in found}

    def find(self, mentions: Iterable[Identified]) -> list[Candidate | None]:
        """The place that each mention's ids stand for, if this edition has it."""
        given = [
            (mention, [mention.geonames_id, osm_number(mention.osm_id), mention.local_id])
            for mention in mentions
        ]
        known = self.get({number for _, ids in given for number in ids if number})

        def place_of(mention: Identified, ids: list[int | None]) -> Candidate | None:
            for number in filter(None, ids):
                # Another site's local place may have the same id as one of ours.
                if (place := known.get(number)) and (
                    number != place.local_id or mention.name in (None, "", place.name)
                ):
                    return place
            return None

        return [place_of(mention, ids) for mention, ids in given]

    def numbers(self, ids: Iterable[int]) -> dict[int, int]:
        """For each `Place.id`, the number that the index may know the place by."""
        if isinstance(self.index, LayeredIndex):
            return self.index.numbers(ids)
        return {number: number for number in valid_ids(ids)}

    def _with_ids(self, facts: PlaceArray) -> list[Candidate]:
        found = self._describer.candidates(facts, repeat("its id"), repeat(1.0))
        return self._describer.all_shaped(found)

    def names_in(self, language: str, ids: Iterable[int]) -> dict[int, str]:
        """By id, the places' names in a language, such as `de`, where that is not the main one."""
        from corpus.gazetteer.translations import translator

        if not (code := language_code(language)):
            return {}
        asked = self.numbers(ids)
        facts = self.index.by_id(list(set(asked.values())))
        numbers, found = facts["id"].tolist(), {}
        for number, place, entries in zip(
            numbers, self._places(facts), self.index.names(numbers), strict=True
        ):
            if (name := translator(code).name(place, read_entries(entries))) and name != place.name:
                found[number] = name
        return {given: found[number] for given, number in asked.items() if number in found}

    def countries_at(self, lats: Sequence[float], lons: Sequence[float]) -> list[str]:
        """For each point, the country of the nearest town, or "" far out at sea."""
        return self.towns.at(sphere.vectors(lats, lons))["country"].tolist()

    def towns_at(self, xyz: NDArray) -> list[Candidate | None]:
        """For each unit vector, the nearest town, or None far out at sea."""
        numbers = self.towns.at(xyz)["number"].tolist()
        facts = self.index.by_id(list(set(numbers)))
        towns = self._describer.candidates(facts, repeat("the nearest town"), repeat(1.0))
        return list(map(dict(zip(facts["id"].tolist(), towns, strict=True)).get, numbers))

    def largest(self, box: Box, limit: int = 30) -> list[Place]:
        """The most prominent cities in a box."""
        where = Filter(None, "P", on_globe(box), foremost=True)
        return self._places(self.index.foremost(where, limit))

    def _named(self, name: str) -> list[Place]:
        """The 20 most prominent places of exactly this name."""
        terms = [pack(field + name_key(name)) for field in EXACT]
        return self._places(self.index.matching(terms, False, Filter(), 20))

    def contains(self, outer: Place, inner: Place) -> bool:
        return outer.contains(inner)

    def lexicon(self, min_population: int = 0, fields: str = EXACT) -> dict[str, Place]:
        """The most prominent place for each key of up to 23 bytes, if it is about so large.

        `fields` are letters of `terms.TermField`. It lists the 400,000 most prominent places,
        and none that only an extract has.
        """
        min_size = round(10 * math.log10(1 + min_population))
        terms, facts = self.index.leaders(fields, min_size, LEXICON_AMONG)
        listed = facts["id"] < FIRST_EXTRACT_NUMBER
        terms, facts = list(compress(terms, listed.tolist())), facts[listed]
        _, first, which = np.unique(facts["id"], return_index=True, return_inverse=True)
        places = self._places(facts[first])
        rising = np.lexsort((-facts["id"], prominence(facts)))
        pairs = zip(rising.tolist(), which[rising].tolist(), strict=True)
        return {terms[n][1:].decode(): places[place] for n, place in pairs if b"~" not in terms[n]}

    def _places(self, facts: PlaceArray) -> list[Place]:
        columns = self.index.columns(facts)
        ids = [number if number < FIRST_LOCAL_ID else None for number in columns[0]]
        return list(map(Place, *columns, ids))

    @cached_property
    def ranker(self) -> Ranker:
        return Ranker(self.index, self._describer.candidates)

    @cached_property
    def _describer(self) -> Describer:
        return Describer(self.index)

    @cached_property
    def towns(self) -> "NearestTowns":
        from corpus.gazetteer.index.nearest_towns import NearestTowns

        return NearestTowns(self.index, self.edition)


class _NumberedChoices(Mapping[str, Mapping[int, int]]):
    """Earlier choices as the ranker reads them: by the index's numbers, not by `Place.id`."""

    def __init__(self, chosen: Chosen, gazetteer: Gazetteer) -> None:
        self._chosen, self._gazetteer = chosen, gazetteer

    def __getitem__(self, key: str) -> Mapping[int, int]:
        times, numbered = self._chosen[key], Counter[int]()
        for given, number in self._gazetteer.numbers(times).items():
            numbered[number] += times[given]
        return numbered

    def __iter__(self) -> Iterator[str]:
        return iter(self._chosen)

    def __len__(self) -> int:
        return len(self._chosen)


def _bare_name(query: str, language: str | None) -> str:
    """Without the word for "in" or "near" that was copied from a text with it."""
    kind_of, words = languages.language(language_of(query, language)).kind_of, query.split()
    for end in (0, -1):
        if len(words) > 1 and kind_of(words[end]) == languages.Generic.IN:
            words.pop(end)
    return " ".join(words)


def _country(written: str | None) -> str | None:
    if not written:
        return None
    if not (code := country_code(written)):
        raise Refusal(f"{written!r} is not a country's ISO code or name.")
    return code
