"""Everything a model knows, and the messages it is asked about."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from corpus.text.detection import language_of
from locate.methods import mentions, term_stats, terms
from locate.methods.familiarity import Familiar
from locate.methods.network import Network
from locate.methods.regions import Regions
from locate.methods.tables import KeyedRows

NO_AUTHOR = 0
NO_TIME = -(2**40)


@dataclass(frozen=True)
class LocationModel:
    atlas: Regions
    modes: KeyedRows
    accents: KeyedRows
    maps: KeyedRows
    clusters: KeyedRows
    networks: dict[str, Network]
    # Whether it hears the places that the geoparser finds.
    gazetteer: bool
    familiar: Familiar = Familiar(0.2)  # noqa: RUF009
    # What `density.find_peaks` takes to add or to multiply.
    floor: float = 0

    @cached_property
    def surroundings(self) -> tuple[NDArray, NDArray, NDArray]:
        """The atlas's overlaps as a sparse matrix, with a row for each hub and scale."""
        dense = self.atlas.overlap.transpose(2, 0, 1).reshape(-1, len(self.atlas.hubs))
        row, region = dense.nonzero()
        starts = row.searchsorted(np.arange(len(dense) + 1))
        return starts.astype(np.uint32), region.astype(np.uint32), dense[row, region]

    @cached_property
    def lifts(self) -> NDArray[np.float32]:
        """For each hub and scale, one over the share of all messages that lie so near it."""
        return np.ascontiguousarray(1 / (self.atlas.prior @ self.atlas.overlap + 1e-7).T, "f4")

    @cached_property
    def lone_accents(self) -> NDArray[np.int8]:
        """For each region, the accent of a term that was used there alone."""
        single = sparse.eye_array(len(self.atlas.hubs), dtype=np.float32, format="csr")
        return term_stats.accents_of(single, self.atlas)


@dataclass(frozen=True)
class Questions:
    """Messages to locate, in order of author and time. They carry no coordinates."""

    texts: Sequence[str]
    authors: NDArray[np.uint64]
    times: NDArray[np.int64]
    # As the messages state them.
    langs: Sequence[str | None]
    profiles: Sequence[str | None]
    # The messages that these are some rows of. The geoparser is much faster on them all at once.
    whole: "tuple[Questions, NDArray] | None" = None

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: NDArray) -> "Questions":
        texts, langs, profiles = (
            [values[row] for row in rows.tolist()]
            for values in (self.texts, self.langs, self.profiles)
        )
        return Questions(texts, self.authors[rows], self.times[rows], langs, profiles, (self, rows))

    @cached_property
    def terms(self) -> terms.Terms:
        return terms.cut(self.texts)

    @cached_property
    def plain_words(self) -> NDArray[np.bool_]:
        """Which terms are words, and neither numbers, tags nor handles."""
        styled = self.terms.styles & (terms.TAGGED | terms.DIGITS)
        return (self.terms.kinds == terms.WORD) & (styled == 0)

    @cached_property
    def word_counts(self) -> NDArray[np.int64]:
        return np.bincount(self.terms.owners[self.plain_words], minlength=len(self))

    @cached_property
    def languages(self) -> list[str]:
        if not self.whole:
            return list(map(language_of, self.texts, self.langs))
        whole, rows = self.whole
        return list(map(whole.languages.__getitem__, rows.tolist()))

    @cached_property
    def readings(self) -> NDArray:
        """The places that the texts may name; see `mentions.READING`."""
        if not self.whole:
            return mentions.read_places(self.texts, self.languages)
        whole, rows = self.whole
        return mentions.of_texts(whole.readings, rows)

    @cached_property
    def homes(self) -> NDArray:
        """The places that the profiles name, in the same form."""
        if not self.whole:
            return mentions.read_profiles(self.profiles)
        whole, rows = self.whole
        return mentions.of_texts(whole.homes, rows)
