"""What the ranker asks of an index. Both answer alike, cutting lists in order of prominence."""

from collections.abc import Sequence
from typing import Protocol

from numpy.typing import NDArray

from corpus.gazetteer.embedded import Labels
from corpus.gazetteer.facts import Facts, Filter
from corpus.gazetteer.places import About, Columns


class Index(Protocol):
    about: About

    @property
    def labels(self) -> Labels: ...

    def find(self, terms: Sequence[bytes], limits: Sequence[int]) -> tuple[NDArray, Facts]:
        """The first places under each term, in the terms' order, and each one's term."""

    def matching(self, terms: Sequence[bytes], prefix: bool, where: Filter, limit: int) -> Facts:
        """The first places under any of the terms, or under terms that begin so."""

    def foremost(self, where: Filter, limit: int) -> Facts:
        """The first places that pass a filter."""

    def by_id(self, ids: Sequence[int]) -> Facts:
        """The places that exist."""

    def columns(self, facts: Facts) -> Columns:
        """The whole record of each place."""

    def leaders(self, fields: str, min_size: int, among: int) -> tuple[list[bytes], Facts]:
        """Each term of the fields and its first place, if that is so large and so prominent."""
