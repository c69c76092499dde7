"""Everything that the rest of Geoloom asks about places."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise, repeat

import numpy as np

from corpus.gazetteer.facts import Facts, Filter, prominence
from corpus.gazetteer.index import Index
from corpus.gazetteer.mentions import Name, mentioned_names, passages
from corpus.gazetteer.names import name_key
from corpus.gazetteer.places import (
    FEATURE_CLASSES,
    FEATURE_TYPES,
    LAST_ID,
    UNIT_DEPTH,
    Box,
    Candidate,
    Place,
)
from corpus.gazetteer.proposing import Chosen, propose
from corpus.gazetteer.ranking import Weights, judge
from corpus.gazetteer.terms import Field, head, pack

EXACT = (Field.NAME, Field.ALTERNATE, Field.SHORT)


class Gazetteer:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.weights = Weights.fitted()
        self.edition = index.about.edition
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
            found = propose(self.index, names, chosen)
            belief, reasons = judge(found, self.weights, chosen)
            order = np.lexsort((-belief, found.owner))
            edges = found.owner.searchsorted(np.arange(len(names) + 1)).tolist()
            for name, (start, end) in zip(names, pairwise(edges), strict=True):
                if not name.origin and name not in ranked:
                    best = order[start : min(end, start + top)]
                    ranked[name] = self._candidates(
                        found.facts.take(best),
                        reasons[best].tolist(),
                        belief[best].round(4).tolist(),
                    )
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
        where = Filter(country, feature_class, box)
        found = self.index.matching([head(f + name_key(query)) for f in EXACT], True, where, limit)
        return self._candidates(found, repeat("name begins so"), repeat(0.0))

    def get(self, ids: Iterable[int]) -> dict[int, Candidate]:
        """Places by id. An id that this edition lacks is left out."""
        facts = self.index.by_id([number for number in ids if 0 < number <= LAST_ID])
        found = self._candidates(facts, repeat("by id"), repeat(0.0))
        return {place.geonames_id: place for place in found}

    def largest(self, box: Box, limit: int = 30) -> list[Place]:
        """The most prominent cities in a box."""
        return self._places(self.index.foremost(Filter(None, "P", box), limit))

    def _named(self, name: str) -> list[Place]:
        """The 20 most prominent places of exactly this name."""
        terms = [pack(field + name_key(name)) for field in EXACT]
        return self._places(self.index.matching(terms, False, Filter(), 20))

    def contains(self, outer: Place, inner: Place) -> bool:
        return outer.contains(inner)

    def lexicon(self, min_population: int = 0) -> dict[str, Place]:
        """The most prominent place for each key of up to 23 bytes, if it is about so large."""
        min_size = round(10 * math.log10(1 + min_population))
        found = [self.index.leaders(field, min_size) for field in EXACT]
        terms = [term for some, _ in found for term in some]
        facts = np.concatenate([some for _, some in found])
        _, first, which = np.unique(facts["id"], return_index=True, return_inverse=True)
        places = self._places(facts[first])
        rising = np.argsort(prominence(facts), kind="stable")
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
        hierarchy = "".join(f", {name}" for name in names if name)
        return kind or FEATURE_CLASSES.get(feature_class, "place"), hierarchy
