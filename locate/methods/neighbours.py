"""What the posts written just before and after a post say about where it was written.

In a collection about events, the posts of one hour mostly come from one region. That need not hold,
so it is measured in the input itself, and nothing changes unless neighbours agree clearly more than
distant posts do. A shipped network weighs them; `scripts/fit_locate.py` fits it.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from numba import njit
from numpy.typing import NDArray

from locate.methods import candidates
from locate.methods.candidates import AT_SCALES, SAME_POINT_KM, TO_RADII, CandidatePoints, together
from locate.methods.model import NO_AUTHOR
from locate.methods.network import Array, columns, logit, scaled_log, sigmoid
from locate.methods.regions import REACH
from locate.methods.term_stats import SCALES

# How many of a post's own candidates are weighed again.
SHORTLIST = 4
# The circles of posts that a post hears: the closest, a wider one, and some from the whole input.
CLOSE, WIDE, DISTANT = range(3)
# How many posts on either side each circle has.
SIDES = (5, 30, 20)
FEWEST_POSTS = 200
# The wide circle must agree with the guesses more than the distant one does, by this many standard
# errors and by this share of what posts that were all written together would.
CLEARLY, LEAST_GAIN = 4, 0.06
POSTS_AT_ONCE = 1000
# The neighbours count among a guess's reasons if they multiply its odds by this much.
TELLING = 1.5
# Added to both sides of a ratio, so that a few stray posts make none.
_STRAY = 0.05
_AT_161_KM = 3


class Neighbours:
    """For posts in order of time, each with at least one candidate in `own`, best first."""

    def __init__(self, own: CandidatePoints, authors: NDArray) -> None:
        self._own, self._authors = own, authors
        guesses = own[own.starts[:-1]]
        self._voices = replace(guesses, chance=guesses.chance.take(AT_SCALES, axis=1))

    @cached_property
    def _at_guesses(self) -> Array:
        """[post, circle, scale]: what each post hears of its own guess."""
        return self._heard(self._voices)

    @cached_property
    def gain(self) -> float:
        """How much more than distant posts the neighbours agree, or 0 unless they clearly do."""
        if self._own.messages < FEWEST_POSTS:
            return 0
        sure, heard = self._voices.chance[:, _AT_161_KM], self._at_guesses[:, :, _AT_161_KM]
        gains = sure * (heard[:, WIDE] - heard[:, DISTANT])
        # Neighbours hear each other, so their gains are not independent.
        sums = np.add.reduceat(gains, np.arange(0, len(gains), SIDES[CLOSE]))
        gain = float(sums.sum() / (sure**2).sum())
        return gain if gain > LEAST_GAIN and sums.sum() > CLEARLY * np.linalg.norm(sums) else 0

    def inputs(self) -> Iterator[tuple[CandidatePoints, Array]]:
        """Some posts at a time: their own candidates and their neighbours', with features."""
        for first in range(0, self._own.messages, POSTS_AT_ONCE):
            yield self._inputs(np.arange(first, min(first + POSTS_AT_ONCE, self._own.messages)))

    def _inputs(self, posts: NDArray) -> tuple[CandidatePoints, Array]:
        own = self._own[np.arange(self._own.starts[posts[0]], self._own.starts[posts[-1] + 1])]
        offered = self._offered(posts)
        # An offered point has only the chance of the post's own candidates around it.
        near = offered.support(own)[1]
        wider = np.pad(near[:, :-1], ((0, 0), (1, 0)))
        chance = np.maximum(0.5 * near, 0.9 * wider) + np.float32(0.003)
        found = together([own, replace(offered, chance=chance)[near[:, 0] == 0]])
        heard, best = self._heard(found), self._voices.chance[found.owner]
        rival = self._at_guesses[found.owner, :, _AT_161_KM]
        features = columns(
            np.ones(len(best)),
            found.source == candidates.NEIGHBOUR,
            np.full(len(best), 2 * self.gain**0.5),
            logit(found.chance.take(AT_SCALES, axis=1)) / 4 + 0.5,
            2 * np.sqrt(columns(best, heard.reshape(len(best), -1), rival)),
            found.highest(*heard[:, :, _AT_161_KM].T),
            scaled_log(heard[:, WIDE, 2:]) - scaled_log(heard[:, DISTANT, 2:]),
        )
        # Before the network has its say, the odds rise with how much more the neighbours are there.
        lift = (heard[:, WIDE] + _STRAY) / (heard[:, DISTANT] + _STRAY)
        chance = sigmoid(logit(found.chance) + np.log(lift) @ TO_RADII)
        source = np.where(lift[:, _AT_161_KM] > TELLING, candidates.NEIGHBOUR, found.source)
        return replace(found, chance=chance, source=source), features

    def _offered(self, posts: NDArray) -> CandidatePoints:
        """The surest guess on either side of each post, and the one that most others back."""
        voices, lags = self._voices, np.arange(1, SIDES[CLOSE] + 1)
        sure, backed = voices.chance[:, :-1].sum(1), self._at_guesses[:, WIDE, :-1].sum(1)
        choices = [(-lags, sure, lags), (lags, sure, lags), (np.r_[-lags, lags], backed, 1)]
        source, offered = np.full(len(posts), candidates.NEIGHBOUR), []
        for steps, merit, discount in choices:
            others = np.clip(posts[:, None] + steps, 0, len(sure) - 1)
            other = others[np.arange(len(posts)), (merit[others] / discount).argmax(1)]
            offered.append(replace(voices[other], owner=posts, source=source, origin=other))
        return together(offered).best(len(choices), SAME_POINT_KM)

    def _heard(self, points: CandidatePoints) -> Array:
        """[point, circle, scale]: the mean chance that the circle's posts lie so near the point."""
        heard = np.zeros((len(points.owner), len(SIDES), SCALES), np.float32)
        voices = self._voices.xyz, self._voices.chance, self._authors
        _listen(points.owner, points.xyz, *voices, heard)
        return heard


@njit(cache=True, nogil=True, fastmath=True)
def _listen(
    owner: NDArray,
    xyz: NDArray,
    guesses: NDArray,
    chances: NDArray,
    authors: NDArray,
    heard: NDArray,
) -> None:
    # What the current post hears, one circle after another.
    posts, most = len(guesses), 2 * sum(SIDES)
    at, weighted = np.empty((3, most), np.float32), np.empty((SCALES, most), np.float32)
    apart, ends, post = np.empty(most, np.float32), np.zeros(len(SIDES) + 1, np.uint64), -1
    for point in range(len(owner)):
        if owner[point] != post:
            post, size = owner[point], 0
            for circle, side in enumerate(SIDES):
                for place in range(2 * side):
                    other = post + place - side + (place >= side)
                    if circle == DISTANT:
                        other = post + (place + 1) * posts // (2 * side + 1)
                        other -= posts * (other >= posts)
                    # The author's own other posts have been heard already.
                    if not 0 <= other < posts or authors[other] == authors[post] != NO_AUTHOR:
                        continue
                    for axis in range(3):
                        at[axis, size] = guesses[other, axis]
                    for scale in range(SCALES):
                        weighted[scale, size] = chances[other, scale] / (2 * side)
                    size += 1
                ends[circle + 1] = size
        x, y, z = xyz[point, 0], xyz[point, 1], xyz[point, 2]
        for voice in range(ends[-1]):
            apart[voice] = (
                (at[0, voice] - x) ** 2 + (at[1, voice] - y) ** 2 + (at[2, voice] - z) ** 2
            )
        for circle in range(len(SIDES)):
            for scale in range(SCALES):
                total, reach = np.float32(0), REACH[scale]
                for voice in range(ends[circle], ends[circle + 1]):
                    total += weighted[scale, voice] * np.float32(apart[voice] <= reach)
                heard[point, circle, scale] = total
