"""The embedded index: sorted arrays in files, mapped into memory and shared by all processes.

Places are numbered in order of prominence, so the lowest rows of any list are the ones to keep.
"""

import mmap
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakSet

import msgspec
import numpy as np
from numpy.typing import NDArray

from corpus.gazetteer.index.place_arrays import (
    FOREMOST,
    NO_PLACES,
    PLACE_DTYPE,
    Filter,
    PlaceArray,
    join,
    ranges,
)
from corpus.gazetteer.index.protocol import UnitLabels, check_format
from corpus.gazetteer.index.terms import WIDTH
from corpus.gazetteer.index.written_names import NAME_FILES, WrittenNames
from corpus.gazetteer.places import About, PlaceColumns, as_columns

Postings = list[tuple[str, int]]
"""A place's terms, and how many places come before it under each."""

_maps: WeakSet[mmap.mmap] = WeakSet()


def _mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        _maps.add(mapped := mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    return mapped


def drop_pages() -> None:
    """Take what was read of the open indexes out of this process's memory. They stay readable."""
    for mapped in list(_maps):
        mapped.madvise(mmap.MADV_DONTNEED)


def mapped_if_there(path: Path) -> Any:
    """The bytes of a file that may be empty, or that the first release did not write."""
    return _mapped(path) if path.exists() and path.stat().st_size else b""


class EmbeddedIndex:
    def __init__(self, folder: Path) -> None:
        def mapped(name: str) -> mmap.mmap:
            return _mapped(folder / name)

        self._names = WrittenNames(*(mapped_if_there(folder / name) for name in NAME_FILES))
        self.about = check_format(msgspec.json.decode(mapped("about.json"), type=About))
        self._labels, self._records = mapped("labels.json"), mapped("records")
        self.facts = np.frombuffer(mapped("facts"), PLACE_DTYPE)
        self.terms = np.frombuffer(mapped("terms"), f"S{WIDTH}")
        self.starts = np.frombuffer(mapped("starts"), "<u4")
        self.postings = np.frombuffer(mapped("postings"), "<i4")
        self._ids = np.frombuffer(mapped("ids"), "<i4")
        self._rows = np.frombuffer(mapped("rows"), "<i4")

    @cached_property
    def labels(self) -> UnitLabels:
        return msgspec.json.decode(self._labels, type=UnitLabels)

    def find(self, terms: Sequence[bytes], limits: Sequence[int]) -> tuple[NDArray, PlaceArray]:
        wanted = np.array(terms, self.terms.dtype)
        at = self.terms.searchsorted(wanted)
        hits = (self.terms.take(at, mode="clip") == wanted).nonzero()[0]
        starts = self.starts[at[hits]].astype(np.intp)
        counts = np.minimum(self.starts[at[hits] + 1] - starts, np.asarray(limits, np.intp)[hits])
        which, places = ranges(starts, counts)
        return hits[which], self.facts.take(self.postings[places])

    def matching(
        self, terms: Sequence[bytes], prefix: bool, where: Filter, limit: int
    ) -> PlaceArray:
        low = np.array(terms, self.terms.dtype)
        high = np.array([term + b"\xff" for term in terms], low.dtype) if prefix else low
        starts = self.starts[self.terms.searchsorted(low)]
        ends = self.starts[self.terms.searchsorted(high, "right")]
        lists = [self.postings[start:end] for start, end in zip(starts, ends, strict=True)]
        if (ends == starts).all():
            return NO_PLACES
        found = NO_PLACES
        # A short prefix matches millions, so look among the most prominent places first.
        for first, last in self._stretches(where):
            rows = np.concatenate([some[(some >= first) & (some < last)] for some in lists])
            rows.sort()
            rows = rows[np.diff(rows, prepend=-1) != 0]
            found = join(found, where.apply(self.facts.take(rows)))
            if len(found) >= limit:
                break
        return found[:limit]

    def foremost(self, where: Filter, limit: int) -> PlaceArray:
        found = NO_PLACES
        for first, last in self._stretches(where):
            found = join(found, where.apply(self.facts[first:last]))
            if len(found) >= limit:
                break
        return found[:limit]

    def _stretches(self, where: Filter) -> Iterator[tuple[int, int]]:
        first, last = 0, FOREMOST // 16
        while first < (min(FOREMOST, len(self.facts)) if where.foremost else len(self.facts)):
            yield first, last
            first, last = last, last * 4

    def by_id(self, ids: Sequence[int]) -> PlaceArray:
        wanted = np.array(ids, np.int32)
        at = self._ids.searchsorted(wanted)
        return self.facts.take(self._rows[at[self._ids.take(at, mode="clip") == wanted]])

    def columns(self, facts: PlaceArray) -> PlaceColumns:
        # Each record is a JSON array. Without their brackets they are parsed in one call.
        records, starts = self._records, facts["offset"]
        spans = zip((starts + 1).tolist(), (starts + facts["length"] - 1).tolist(), strict=True)
        cells = b",".join([records[start:end] for start, end in spans])
        return as_columns(msgspec.json.decode(b"[%b]" % cells))

    def names(self, numbers: Sequence[int]) -> list[str]:
        return self._names.entries(numbers)

    def leaders(self, fields: str, min_size: int, among: int) -> tuple[list[bytes], PlaceArray]:
        terms, facts = [], []
        for field in fields:
            bounds = np.array([field, chr(ord(field) + 1)], self.terms.dtype)
            low, high = self.terms.searchsorted(bounds)
            rows = self.postings[self.starts[low:high]]
            kept = np.flatnonzero(rows < among)
            kept = kept[self.facts["size"][rows[kept]] >= min_size]
            terms += self.terms[low + kept].tolist()
            facts.append(self.facts.take(rows[kept]))
        return terms, join(*facts)

    def count_countries(self) -> int:
        """Those that have a town. A country's file also lists seas and peaks that it shares."""
        towns = self.facts["feature_class"] == ord("P")
        return int(np.count_nonzero(np.unique(self.facts["country"][towns])))

    def list_sizes(self, over: int) -> dict[str, int]:
        """How many places each term has, if it has more than so many."""
        sizes = np.diff(self.starts)
        long = zip(self.terms[sizes > over].tolist(), sizes[sizes > over].tolist(), strict=True)
        return {term.decode(): size for term, size in long}

    def inverted(self, size: int) -> Iterator[tuple[PlaceArray, int, list[Postings]]]:
        """The places in batches: their facts, the first one's row, and each one's postings."""
        for first in range(0, len(self.facts), 50 * size):
            at = np.flatnonzero((self.postings >= first) & (self.postings < first + 50 * size))
            at = at[self.postings[at].argsort(kind="stable")]
            rows, which = self.postings[at], self.starts.searchsorted(at.astype("<u4"), "right") - 1
            for start in range(first, min(first + 50 * size, len(self.facts)), size):
                facts = self.facts[start : start + size]
                postings: list[Postings] = [[] for _ in range(len(facts))]
                part = slice(*rows.searchsorted([start, start + size]))
                ranks = at[part] - self.starts[which[part]]
                columns = (rows[part] - start, self.terms[which[part]], ranks)
                for row, term, rank in zip(*(c.tolist() for c in columns), strict=True):
                    postings[row].append((term.decode(), rank))
                yield facts, start, postings
