"""Points that may be where messages were written, many messages at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from numba import njit
from numpy.typing import NDArray

from corpus.geo import sphere
from locate.methods.network import Array, Network, columns, logit, sigmoid
from locate.methods.regions import REACH, SCALES_KM
from locate.methods.tables import offsets, run_starts
from locate.options import RADII_KM

# What proposed a point.
TERM, NAME, REGION, CLUSTER, SIBLING, LANGUAGE, PROFILE, NEIGHBOUR = range(8)
SAME_POINT_KM = 1.5
# Interpolates values at the scales to values at the radii, and back.
TO_RADII = np.array(
    [np.interp(np.log(RADII_KM), np.log(SCALES_KM), e) for e in np.eye(len(SCALES_KM))], "f4"
)
AT_SCALES = [int(np.abs(np.log(np.divide(RADII_KM, km))).argmin()) for km in SCALES_KM]
_RADII_REACH = (sphere.chord(RADII_KM) ** 2).astype(np.float32)


@dataclass(frozen=True)
class CandidatePoints:
    messages: int
    # The message of each point, ascending.
    owner: NDArray[np.int64]
    xyz: NDArray[np.float32]
    leaf: NDArray[np.int64]
    source: NDArray[np.int64]
    # Which term, region, cluster or other message, according to `source`.
    origin: NDArray[np.int64]
    # The probability that the message lies within each scale or, once ranked, each radius.
    chance: NDArray[np.float32]

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        return offsets(np.bincount(self.owner, minlength=self.messages))

    @property
    def arrays(self) -> list[NDArray]:
        return [getattr(self, field.name) for field in fields(self)[1:]]

    def __getitem__(self, rows: NDArray) -> "CandidatePoints":
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return CandidatePoints(
            self.messages, *(column.take(rows, axis=0) for column in self.arrays)
        )

    def best(self, most: int, apart_km: float, merit: NDArray | None = None) -> "CandidatePoints":
        """Each message's best points, none in a better one's inhibition zone (§III-D)."""
        if merit is None:
            merit = self.chance @ np.ones(self.chance.shape[1], np.float32)
        rows = np.empty(len(self.owner), np.int64)
        reach = float(sphere.chord(apart_km) ** 2)
        kept = _choose(self.starts, self.xyz, merit.astype(np.float32), most, reach, rows)
        return self[rows[:kept]]

    def support(self, others: "CandidatePoints") -> tuple[NDArray, NDArray]:
        """For each point, the sum and the greatest of others' chances within each distance."""
        reach = REACH if others.chance.shape[1] == len(REACH) else _RADII_REACH
        total, greatest = np.zeros((2, len(self.owner), len(reach)), np.float32)
        theirs = others.starts, others.xyz, np.ascontiguousarray(others.chance)
        _support(self.owner, self.xyz, *theirs, reach, total, greatest)
        return total, greatest

    def highest(self, *values: Array) -> Array:
        """As features: for each point, the most that any of its message's has of each value."""
        firsts = run_starts(self.owner)
        highest = np.sqrt(np.maximum.reduceat(columns(*values), firsts))
        return 2 * np.repeat(highest, np.diff(firsts, append=len(self.owner)), axis=0)

    def scaled(self, factors: NDArray) -> "CandidatePoints":
        """With the chances multiplied by a factor for each message."""
        return replace(self, chance=self.chance * factors.astype(np.float32)[self.owner, None])


def no_points(messages: int) -> CandidatePoints:
    none, xyz = np.zeros(0, np.int64), np.zeros((0, 3), np.float32)
    return CandidatePoints(messages, none, xyz, none, none, none, np.zeros((0, len(REACH)), "f4"))


def judged(network: Network, proposed: CandidatePoints, features: Array) -> CandidatePoints:
    return replace(proposed, chance=sigmoid(logit(proposed.chance) + network(features)))


def mixed(first: CandidatePoints, second: CandidatePoints) -> CandidatePoints:
    """The points of two accounts of which only one is true, each scaled by its chance of that."""
    return together(
        [
            replace(own, chance=own.chance + _seconded(own, other))
            for own, other in ((first, second), (second, first))
        ]
    )


def with_witness(points: CandidatePoints, witness: CandidatePoints) -> CandidatePoints:
    """Add independent evidence. Where the two agree both gain, and where they differ both lose."""
    if not len(witness.owner):
        return points
    parts = []
    for own, other in ((points, witness), (witness, points)):
        agreed = _seconded(own, other)
        claimed = np.zeros((own.messages, agreed.shape[1]), np.float32)
        np.maximum.at(claimed, other.owner, other.chance)
        rival = np.clip(claimed[own.owner] - own.support(other)[1], 0, 0.99)
        chance = 1 - (1 - own.chance) * (1 - agreed)
        parts.append(replace(own, chance=chance * (1 - rival) / (1 - chance * rival)))
    return together(parts)


def _seconded(points: CandidatePoints, others: CandidatePoints) -> Array:
    """What the others' chances add to each point: two circles overlap only in part."""
    near = points.support(others)[1]
    return np.maximum(0.5 * near, np.pad(near[:, :-1], ((0, 0), (1, 0))))


def together(groups: Sequence[CandidatePoints]) -> CandidatePoints:
    joined = [np.concatenate(parts) for parts in zip(*(g.arrays for g in groups), strict=True)]
    return CandidatePoints(groups[0].messages, *joined)[np.argsort(joined[0], kind="stable")]


@njit(cache=True, nogil=True, inline="always")
def _apart(first: NDArray, a: int, second: NDArray, b: int) -> float:
    x, y, z = first[a, 0] - second[b, 0], first[a, 1] - second[b, 1], first[a, 2] - second[b, 2]
    return x * x + y * y + z * z


@njit(cache=True, nogil=True)
def _choose(
    starts: NDArray, xyz: NDArray, merit: NDArray, most: int, reach: float, rows: NDArray
) -> int:
    kept = 0
    for message in range(len(starts) - 1):
        last = -1
        for _ in range(most):
            best, highest = -1, -np.inf
            for row in range(starts[message], starts[message + 1]):
                if last >= 0 and _apart(xyz, row, xyz, last) <= reach:
                    merit[row] = -np.inf
                if merit[row] > highest:
                    best, highest = row, merit[row]
            if best < 0:
                break
            rows[kept] = last = best
            kept += 1
    return kept


@njit(cache=True, nogil=True)
def _support(
    owner: NDArray,
    xyz: NDArray,
    starts: NDArray,
    others: NDArray,
    chance: NDArray,
    reach: NDArray,
    total: NDArray,
    greatest: NDArray,
) -> None:
    for point in range(len(owner)):
        for other in range(starts[owner[point]], starts[owner[point] + 1]):
            apart = _apart(xyz, point, others, other)
            if apart <= reach[-1]:
                for scale in range(len(reach)):
                    value = chance[other, scale] * np.float32(apart <= reach[scale])
                    total[point, scale] += value
                    greatest[point, scale] = max(greatest[point, scale], value)
