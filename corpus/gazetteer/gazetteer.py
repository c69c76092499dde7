"""Everything that the rest of Geoloom asks about places."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice, pairwise, repeat

import numpy as np

from corpus.errors import Refusal
from corpus.gazetteer.countries import country_code
from corpus.gazetteer.facts import Facts, Filter, prominence
from corpus.gazetteer.index import Index
from corpus.gazetteer.mentions import Name, mentioned_names, passages
from corpus.gazetteer.names import name_key
from corpus.gazetteer.places import (
    FEATURE_CLASSES,
    FEATURE_TYPES,
    UNIT_DEPTH,
    Box,
    Candidate,
    Place,
    on_globe,
    valid_ids,
)
from corpus.gazetteer.proposing import Chosen, Proposals, propose
from corpus.gazetteer.ranking import Weights, judge
from corpus.gazetteer.searching import propose_typed
from corpus.gazetteer.terms import Field, pack

EXACT = Field.NAME + Field.ALTERNATE + Field.SHORT + Field.POSTAL
LEXICON_AMONG = 400_000


class Gazetteer:
    def __init__(self, index: Index, edition: str) -> None:
        self.index = index
        self.weights = Weights.fitted()
        self.edition = edition
        self.named = lru_cache(50_000)(self._named)
        self._describe = lru_cache(100_000)(self._description)

    def rank(
        self,
        text: str,
        spans: Iterable[Sequence[int]],
        *,
        author_location: str | None = None,
        chosen: Chosen | None = None,
        top: int = 100,
    ) -> list[list[Candidate]]:
        """The likeliest places for each span, best first."""
        mentioned = mentioned_names(text, spans)
        ranked: dict[Name, list[Candidate]] = {}
        for names in passages(mentioned, author_location):
            ranked = self._best(propose(self.index, names, chosen), chosen, top) | ranked
        return [ranked[name] for name in mentioned]

    def search(
        self,
        query: str,
        *,
        country: str | None = None,
        feature_class: str | None = None,
        box: Box | None = None,
        limit: int = 20,
    ) -> list[Candidate]:
        """Places by name, the start of a name or id, the likeliest first."""
        where = Filter(_country(country), feature_class, box and on_globe(box))
        if (query := query.strip()).isdecimal() and len(query) <= 10:
            numbered = where.apply(self.index.by_id(valid_ids([int(query)])))
            if len(numbered):
                return self._candidates(numbered, ["its id"], [1.0])
        found = propose_typed(self.index, query, where, limit)
        return self._best(found, None, limit)[found.names[0]]

    def _best(
        self, found: Proposals, chosen: Chosen | None, top: int
    ) -> dict[Name, list[Candidate]]:
        belief, reasons = judge(found, self.weights, chosen)
        order = np.lexsort((-belief, found.owner))
        edges = pairwise(found.owner.searchsorted(range(len(found.names) + 1)).tolist())
        lists = {
            name: order[start : min(end, start + top)]
            for name, (start, end) in zip(found.names, edges, strict=True)
            if not name.origin
        }
        best = np.concatenate(list(lists.values()))
        scores = belief[best].round(4).tolist()
        every = iter(self._candidates(found.facts.take(best), reasons[best].tolist(), scores))
        return {name: list(islice(every, len(some))) for name, some in lists.items()}

    def get(self, ids: Iterable[int]) -> dict[int, Candidate]:
        """Places by id. An id that this edition lacks is left out."""
        facts = self.index.by_id(valid_ids(ids))
        found = self._candidates(facts, repeat("its id"), repeat(1.0))
        return {place.geonames_id: place for place in found}

    def largest(self, box: Box, limit: int = 30) -> list[Place]:
        """The most prominent cities in a box."""
        return self._places(self.index.foremost(Filter(None, "P", on_globe(box)), limit))

    def _named(self, name: str) -> list[Place]:
        """The 20 most prominent places of exactly this name."""
        terms = [pack(field + name_key(name)) for field in EXACT]
        return self._places(self.index.matching(terms, False, Filter(), 20))

    def contains(self, outer: Place, inner: Place) -> bool:
        return outer.contains(inner)

    def lexicon(self, min_population: int = 0, fields: str = EXACT) -> dict[str, Place]:
        """The most prominent place for each key of up to 23 bytes, if it is about so large.

        `fields` are letters of `terms.Field`. Only the 400,000 most prominent places are listed.
        """
        min_size = round(10 * math.log10(1 + min_population))
        terms, facts = self.index.leaders(fields, min_size, LEXICON_AMONG)
        _, first, which = np.unique(facts["id"], return_index=True, return_inverse=True)
        places = self._places(facts[first])
        rising = np.lexsort((-facts["id"], prominence(facts)))
        pairs = zip(rising.tolist(), which[rising].tolist(), strict=True)
        return {terms[n][1:].decode(): places[place] for n, place in pairs if b"~" not in terms[n]}

    def _places(self, facts: Facts) -> list[Place]:
        return [Place(*row) for row in self.index.rows(facts)]

    def _candidates(
        self, facts: Facts, reasons: Iterable[str], scores: Iterable[float]
    ) -> list[Candidate]:
        describe = self._describe
        return [
            Candidate(*row, (about := describe(row[4:9]))[0], row[1] + about[1], reason, score)
            for row, reason, score in zip(self.index.rows(facts), reasons, scores, strict=False)
        ]

    def _description(self, codes: tuple[str, ...]) -> tuple[str, str]:
        """A place's feature type, and what follows its name in the hierarchy."""
        feature_class, code, *units = codes
        labels = self.index.labels
        above = range(UNIT_DEPTH.get(code, 4) - 1, 0, -1)
        names = [labels.units.get(".".join(units[:depth])) for depth in above]
        kind = FEATURE_TYPES.get(code) or labels.feature_types.get(code)
        kind = kind or FEATURE_CLASSES.get(feature_class, "place")
        if ".".join(units[: UNIT_DEPTH.get(code, 0)]) in labels.estimated:
            kind += " (point estimated)"
        return kind, "".join(f", {name}" for name in names if name)


def _country(written: str | None) -> str | None:
    if not written:
        return None
    if not (code := country_code(written)):
        raise Refusal(f"{written!r} is not a country's ISO code or English name.")
    return code
