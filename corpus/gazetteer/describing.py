"""Turning places into candidates, with their types and hierarchies in words."""

from collections.abc import Iterable
from functools import cache
from operator import add

from corpus.gazetteer.facts import Facts, unit_number
from corpus.gazetteer.index import Index
from corpus.gazetteer.places import FEATURE_CLASSES, FEATURE_TYPES, Candidate


class Describer:
    def __init__(self, index: Index) -> None:
        labels = index.labels
        self._index = index
        self._estimated = set(map(unit_number, labels.estimated))
        names = {unit_number(code): f", {name}" for code, name in labels.units.items()}
        types = labels.feature_types | FEATURE_TYPES
        self._above = cache(lambda *units: "".join([names.get(unit, "") for unit in units]))
        self._type = cache(lambda kind, code: types.get(code) or FEATURE_CLASSES.get(kind, "place"))

    def candidates(
        self, facts: Facts, reasons: Iterable[str], scores: Iterable[float]
    ) -> list[Candidate]:
        """Works a column at a time, since a hundred places a mention make this the hot spot."""
        columns = self._index.columns(facts)
        types = list(map(self._type, columns[4], columns[5]))
        own = facts["unit"]
        if self._estimated:
            for at in own.nonzero()[0].tolist():
                types[at] += " (point estimated)" * (int(own[at]) in self._estimated)
        levels = (facts["admin2"], facts["admin1"], facts["country"])
        above = map(self._above, *[(units * (units != own)).tolist() for units in levels])
        return list(map(Candidate, *columns, types, map(add, columns[1], above), reasons, scores))
