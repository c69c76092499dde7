"""GeoNames with the site's own places laid over it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from corpus.gazetteer.embedded import Labels
from corpus.gazetteer.facts import Facts, Filter, join, prominence
from corpus.gazetteer.index import Index
from corpus.gazetteer.places import FIRST_LOCAL_ID, Row


class Layers:
    def __init__(self, geonames: Index, local: Index) -> None:
        self._both = (geonames, local)
        self.about = geonames.about

    @property
    def labels(self) -> Labels:
        return self._both[0].labels

    def find(self, terms: Sequence[bytes], limits: Sequence[int]) -> tuple[NDArray, Facts]:
        which, facts = zip(*(index.find(terms, limits) for index in self._both), strict=True)
        order = np.concatenate(which).argsort(kind="stable")
        return np.concatenate(which)[order], join(*facts).take(order)

    def matching(self, terms: Sequence[bytes], prefix: bool, where: Filter, limit: int) -> Facts:
        return _best([index.matching(terms, prefix, where, limit) for index in self._both], limit)

    def foremost(self, where: Filter, limit: int) -> Facts:
        return _best([index.foremost(where, limit) for index in self._both], limit)

    def by_id(self, ids: Sequence[int]) -> Facts:
        return join(*(index.by_id(ids) for index in self._both))

    def rows(self, facts: Facts) -> list[Row]:
        is_local = facts["id"] >= FIRST_LOCAL_ID
        rows = [iter(index.rows(facts[is_local == n])) for n, index in enumerate(self._both)]
        return [next(rows[local]) for local in is_local.tolist()]

    def leaders(self, fields: str, min_size: int, among: int) -> tuple[list[bytes], Facts]:
        terms, facts = zip(*(i.leaders(fields, min_size, among) for i in self._both), strict=True)
        return terms[0] + terms[1], join(*facts)


def _best(lists: list[Facts], limit: int) -> Facts:
    facts = join(*lists)
    return facts[np.argsort(-prominence(facts), kind="stable")[:limit]]
