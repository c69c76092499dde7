"""The places that a message names, weighed by what a trained model knows of the world."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from corpus.geo import sphere
from locate.methods import familiarity, terms
from locate.methods.candidates import CandidatePoints, no_points
from locate.methods.network import Array, columns, logit, scaled_log
from locate.methods.place_evidence import PlaceEvidence
from locate.methods.text_evidence import TextEvidence

# A mention is clear from this chance that it names the place, and beyond doubt from this much
# together with the other mentions within 1,000 km.
CLEAR, BEYOND_DOUBT = 0.4, 1.0


class NameEvidence(TextEvidence):
    @cached_property
    def places(self) -> PlaceEvidence | None:
        return PlaceEvidence(self.questions) if self.knowledge.gazetteer else None

    @cached_property
    def _beyond(self) -> NDArray[np.bool_]:
        assert self.places
        return self.atlas.beyond(self.places.claims.xyz)

    def name_inputs(self) -> tuple[CandidatePoints, Array]:
        assert self.places
        found = self.places.place_points[~self._beyond]
        found = replace(found, leaf=self.atlas.nearest(found.xyz))
        regional, nearby = self.regional_chance(found.owner, found.leaf)
        total, greatest = found.support(self.term_points)
        read = self.places.readings[found.origin]
        fresh = np.diff(read["owner"] << 32 | read["start"], prepend=-1) != 0
        mention = fresh.cumsum() - 1
        features = columns(
            self.places.reading_features[found.origin],
            logit(found.chance) / 4 + 1,
            scaled_log(columns(regional, nearby, total)),
            2 * greatest,
            np.log1p(sphere.between_km(found.xyz, self.atlas.xyz[found.leaf])) / 3,
            self._usage(found.origin[fresh])[mention],
            _among_namesakes(read["meant"], mention, (regional / (nearby + 1e-6))[:, -2:]),
        )
        plausible = np.sqrt(np.minimum(3 * regional[:, -1:], 1))
        return replace(found, chance=np.maximum(found.chance * plausible, regional)), features

    def _usage(self, firsts: NDArray) -> Array:
        """How often and how widely training saw the name: one seen everywhere is a plain word."""
        assert self.places
        read = self.places.readings[firsts][["owner", "start", "end"]].tolist()
        cut = terms.cut([self.questions.texts[owner][start:end] for owner, start, end in read])
        wordy = np.flatnonzero(cut.kinds <= terms.PAIR)
        # A name's last pair of words, or its only word.
        last = np.full(len(read), -1)
        np.maximum.at(last, cut.owners[wordy], wordy)
        spans = self.knowledge.modes.spans(cut.keys[last[last >= 0]])
        about = np.zeros((len(read), self.knowledge.modes.rows["term"].shape[1]), np.float32)
        seen = np.flatnonzero(last >= 0)[spans[:, 1] > 0]
        about[seen] = self.knowledge.modes.rows["term"][spans[spans[:, 1] > 0, 0]]
        return about * np.float32(0.01)

    @cached_property
    def name_points(self) -> CandidatePoints:
        """The named places inside the model's world."""
        if not self.places:
            return no_points(self.size)
        proposed, features = self.name_inputs()
        # A model of 0.1.0 has no network for the geoparser's places.
        fitted = "mentions" in self.knowledge.networks
        return self.judged("mentions", proposed, features) if fitted else proposed

    @cached_property
    def naming(self) -> NDArray[np.int64]:
        """For each message, where the places lie that it clearly names; see `familiarity`."""
        kinds = np.full(self.size, familiarity.NO_PLACE)
        if self.places:
            claims = self.places.claims
            clear = claims.chance[:, -1] >= CLEAR
            sure = claims.support(claims)[0][:, -1] >= BEYOND_DOUBT
            kinds[claims.owner[clear & self._beyond]] = familiarity.FAR
            kinds[claims.owner[clear & sure & self._beyond]] = familiarity.SURELY_FAR
            kinds[claims.owner[clear & ~self._beyond]] = familiarity.NEAR
        return kinds


def _among_namesakes(meant: Array, mention: NDArray, lifts: Array) -> Array:
    """Each reading's share of its mention, once the post's other words have had their say."""
    odds = meant[:, None] * lifts
    totals = columns(*(np.bincount(mention, each)[mention] for each in odds.T)) + np.float32(0.01)
    return columns(2 * odds / totals, scaled_log(odds / totals), np.log(totals) / 3)
