"""What a message's words suggest: a belief over the regions, and points proposed by its terms."""

from functools import cached_property

import numpy as np
from numba import njit
from numpy.typing import NDArray

from locate.methods import candidates, terms
from locate.methods.candidates import CandidatePoints
from locate.methods.model import LocationModel, Questions
from locate.methods.network import Array, columns, scaled_log
from locate.methods.tables import frozen
from locate.methods.term_stats import ACCENT_STEP, SCALES

TERM_POINTS, REGION_POINTS = 16, 4
# Row `kind << 5 | style`: a constant, the kind and the style, as features.
_WRITING = np.array(
    [
        [1, *(code >> 5 == kind for kind in terms.KINDS), *(code & s > 0 for s in terms.STYLES)]
        for code in range(256)
    ],
    np.float32,
)


class TextEvidence:
    """Each step is computed when first asked for, so that tuning can fit them in turn."""

    def __init__(self, knowledge: LocationModel, questions: Questions) -> None:
        self.knowledge, self.atlas, self.questions = knowledge, knowledge.atlas, questions
        self.size, self.terms = len(questions), questions.terms
        self.spans = knowledge.modes.spans(self.terms.keys)
        self.known = np.flatnonzero(self.spans[:, 1])
        self.owners, self._writing = self.terms.owners, self.terms.kinds << 5 | self.terms.styles
        self.known_counts = np.bincount(self.owners[self.known], minlength=self.size)

    @cached_property
    def _about(self) -> NDArray[np.uint8]:
        """For each known term, the bytes of `term_stats.MODE` that describe it."""
        return self.knowledge.modes.rows.take(self.spans[self.known, 0])["term"].copy()

    def _term_features(self, some: NDArray | slice) -> Array:
        """Of some of the known terms. They are not kept, since tuning holds so many messages."""
        about, at = self._about[some].astype(np.float32), self.known[some]
        starts, ends = self.terms.spans[at].T
        return columns(
            _WRITING.take(self._writing[at], axis=0),
            about * np.array([1 / 64, 1 / 64, 1 / 32] + [1 / 128] * (1 + SCALES), np.float32),
            np.exp(about[:, :3] / -16),
            np.sqrt(about[:, 4:]) / 8,
            np.ones(len(at), np.float32),
            np.log((ends - starts).astype(np.float32)) - 1.5,
            (np.log1p(self.known_counts, dtype=np.float32) - 3)[self.owners[at]],
        )

    @cached_property
    def accent_rows(self) -> NDArray[np.int64]:
        """For each known term its accent's row or, below zero, the region of its first mode."""
        found = self.knowledge.accents.spans(self.terms.keys[self.known])
        leaves = self.knowledge.modes.rows["leaf"][self.spans[self.known, 0]]
        lone = -1 - self.atlas.leaves["region"][leaves].astype(np.int64)
        return np.where(found[:, 1] > 0, found[:, 0], lone)

    def gate_inputs(self) -> tuple[Array, Array]:
        """Features of the known terms, and the logarithm of each one's weight before tuning."""
        features = self._term_features(slice(None))
        return features, -1.5 - 0.6 * features[:, -1] - features[:, 1 + terms.STEM : 6].sum(1)

    @cached_property
    def weights(self) -> Array:
        features, base = self.gate_inputs()
        return np.exp(np.minimum(base + self.knowledge.networks["gate"](features)[:, 0], 2))

    def belief_from(self, weights: Array) -> Array:
        logits = np.tile(np.log(self.atlas.prior), (self.size, 1))
        _add_accents(*self._accents, weights * np.float32(ACCENT_STEP), logits)
        logits -= logits.max(1, keepdims=True)
        belief = np.exp(np.maximum(logits, -30, out=logits), out=logits)
        belief /= belief.sum(1, keepdims=True)
        return belief

    def agreement(self, slopes: Array) -> Array:
        """Each known term's accent, dotted with its message's row of `slopes`."""
        products = np.empty(len(self.known), np.float32)
        _dot_accents(*self._accents, slopes, products)
        return products * np.float32(ACCENT_STEP)

    @cached_property
    def _accents(self) -> tuple[NDArray, NDArray, NDArray, NDArray]:
        stored, lone = frozen(self.knowledge.accents.rows), frozen(self.knowledge.lone_accents)
        return self.owners[self.known], self.accent_rows, stored, lone

    @cached_property
    def belief(self) -> Array:
        return self.belief_from(self.weights)

    def _around_hubs(self, owner: NDArray, region: NDArray) -> Array:
        """For each pair, the message's belief within each scale of the region's hub."""
        around = np.zeros((len(owner), SCALES), np.float32)
        _sum_around(owner, region, self.belief, *self.knowledge.surroundings, around)
        return around

    def regional_chance(self, owner: NDArray, leaf: NDArray) -> tuple[Array, Array]:
        """The share of messages around each leaf: as believed of this message, and of any."""
        leaves = self.atlas.leaves.take(leaf)
        region, nearby = leaves["region"].astype(np.int64), leaves["nearby"]
        lifts = self.knowledge.lifts.take(region, axis=0)
        around = self._around_hubs(owner, region)
        return np.minimum(around * lifts * nearby, 1), nearby

    def region_points(self, most: int, apart_km: float, among: int) -> CandidatePoints:
        merit = self.belief @ self.atlas.overlap.sum(0)
        count = min(among, merit.shape[1])
        region = _highest(merit, count).ravel()
        owner, leaf = np.repeat(np.arange(self.size), count), self.atlas.hubs[region]
        source, chance = np.full(len(leaf), candidates.REGION), self._around_hubs(owner, region)
        found = CandidatePoints(
            self.size, owner, self.atlas.xyz[leaf], leaf, source, region, chance
        )
        return found.best(most, apart_km)

    def term_inputs(self) -> tuple[CandidatePoints, Array]:
        """The likeliest modes with their chances before tuning, and their features."""
        table, spans, most = self.knowledge.modes, self.spans, TERM_POINTS
        # A word or a pair is trusted more than a piece of one, and one seen in few cells less.
        is_whole = self.terms.kinds[self.known] <= terms.PAIR
        trust = np.zeros(len(spans), np.float32)
        trust[self.known] = (1 - 0.6 * np.exp(self._about[:, 1] / -16)) * (0.5 + 0.5 * is_whole)
        picks = np.full((self.size, most, 2), -1, np.int64)
        regions = np.ascontiguousarray(self.atlas.leaves["region"])
        wide = np.sqrt(self.belief @ self.atlas.overlap[-1]) + np.float32(0.02)
        _shortlist(self.terms.starts, spans, trust, frozen(table.rows), regions, wide, picks)
        term, row = picks[picks[:, :, 0] >= 0].T
        modes, owner = table.rows.take(row), self.owners[term]
        leaf, share = modes["leaf"].astype(np.int64), modes["share"] * np.float32(1 / 255)
        regional, nearby = self.regional_chance(owner, leaf)
        own = modes["term"][:, :3] * np.float32(1 / 64)
        features = columns(
            self._term_features(self.known.searchsorted(term)),
            2 * share,
            own,
            scaled_log(regional),
            scaled_log(nearby),
        )
        chance = np.maximum(share * 0.5 * trust[term, None] * np.sqrt(regional[:, -1:]), regional)
        xyz = np.ascontiguousarray(modes["xyz"])
        return CandidatePoints(
            self.size, owner, xyz, leaf, np.full(len(row), candidates.TERM), term, chance
        ), features

    @cached_property
    def term_points(self) -> CandidatePoints:
        return self.judged("terms", *self.term_inputs())

    @cached_property
    def unknown_words(self) -> NDArray[np.int64]:
        unknown = self.questions.plain_words & (self.spans[:, 1] == 0)
        return np.bincount(self.owners[unknown], minlength=self.size)

    def judged(self, network: str, proposed: CandidatePoints, features: Array) -> CandidatePoints:
        return candidates.judged(self.knowledge.networks[network], proposed, features)


def _highest(merit: Array, count: int) -> NDArray[np.int64]:
    """The columns of each row's highest values. It spoils `merit`."""
    if count > REGION_POINTS:
        return np.argpartition(merit, -count, axis=1)[:, -count:]
    rows, found = np.arange(len(merit)), np.empty((len(merit), count), np.int64)
    for place in range(count):
        found[:, place] = merit.argmax(1)
        merit[rows, found[:, place]] = -1
    return found


@njit(cache=True, nogil=True, fastmath=True)
def _sum_around(
    owner: NDArray,
    region: NDArray,
    belief: NDArray,
    starts: NDArray,
    others: NDArray,
    shares: NDArray,
    around: NDArray,
) -> None:
    for point in range(len(owner)):
        own = belief[owner[point]]
        for scale in range(SCALES):
            row, total = region[point] * SCALES + scale, np.float32(0)
            for entry in range(starts[row], starts[row + 1]):
                total += own[others[entry]] * shares[entry]
            around[point, scale] = total


@njit(cache=True, nogil=True, fastmath=True)
def _add_accents(
    owners: NDArray, rows: NDArray, stored: NDArray, lone: NDArray, weights: NDArray, sums: NDArray
) -> None:
    for term in range(len(rows)):
        accent = stored[rows[term]] if rows[term] >= 0 else lone[-1 - rows[term]]
        total, weight = sums[owners[term]], weights[term]
        for region in range(len(total)):
            total[region] += weight * np.float32(accent[region])


@njit(cache=True, nogil=True, fastmath=True)
def _dot_accents(
    owners: NDArray, rows: NDArray, stored: NDArray, lone: NDArray, slopes: NDArray, out: NDArray
) -> None:
    for term in range(len(rows)):
        accent = stored[rows[term]] if rows[term] >= 0 else lone[-1 - rows[term]]
        slope, product = slopes[owners[term]], np.float32(0)
        for region in range(len(slope)):
            product += slope[region] * np.float32(accent[region])
        out[term] = product


@njit(cache=True, nogil=True)
def _shortlist(
    starts: NDArray,
    spans: NDArray,
    trust: NDArray,
    modes: NDArray,
    regions: NDArray,
    wide: NDArray,
    picks: NDArray,
) -> None:
    most = picks.shape[1]
    merits = np.empty(most, np.float32)
    for message in range(len(picks)):
        for place in range(most):
            merits[place] = 0
        for term in range(starts[message], starts[message + 1]):
            for row in range(spans[term, 0], spans[term, 1]):
                share = modes[row]["share"]
                merit = trust[term] * (np.float32(share[1]) + share[2] + share[3])
                merit *= wide[message, regions[modes[row]["leaf"]]]
                place = most
                while place > 0 and merits[place - 1] < merit:
                    place -= 1
                    if place + 1 < most:
                        merits[place + 1] = merits[place]
                        picks[message, place + 1, 0] = picks[message, place, 0]
                        picks[message, place + 1, 1] = picks[message, place, 1]
                if place < most:
                    merits[place] = merit
                    picks[message, place, 0], picks[message, place, 1] = term, row
