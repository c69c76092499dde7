"""The second stage of a sample that prefers some posts: bands of rating, drawn at different rates.

Within a band the draw is simple and random, so the weights are right whatever the model's faults.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

from corpus.ingest.sampler.picks import Pick

# No band is drawn at less than this share of a simple random sample's rate. It bounds the weights.
LEAST_RATE = 1 / 8


class Band(NamedTuple):
    lowest: float
    # How often its posts are drawn, beside those of the other bands.
    appeal: float
    name: str


_BANDS = {
    "places": (
        Band(0, 0.005, "Almost surely no place"),
        Band(0.03, 0.04, "Probably no place"),
        Band(0.15, 0.2, "Perhaps a place"),
        Band(0.4, 1, "Probably a place"),
        Band(1.2, 3, "Probably several places"),
    ),
    "uncertain": (
        Band(0, 0.005, "The model is sure"),
        Band(0.15, 0.04, "Nearly sure"),
        Band(0.5, 0.2, "A little unsure"),
        Band(0.9, 1, "Unsure"),
        Band(1.5, 3, "Unsure of several names"),
    ),
}
_PREFERRED = 3


def bands_for(prefer: str, quota: int) -> Sequence[Band]:
    """Every band needs a message, so a tiny sample has fewer."""
    bands = _BANDS[prefer]
    if quota >= 2 * len(bands):
        return bands
    if quota == 1:
        return [Band(0, 1, "Any")]
    return [bands[0]._replace(name="The others"), bands[_PREFERRED]]


def favour(
    picks: Sequence[Pick], ratings: Sequence[float], bands: Sequence[Band], quota: int
) -> tuple[list[Pick], list[dict[str, Any]]]:
    """`quota` of each keyword's picks, and an account of each band.

    They come in an order in which any first part is a sample of the same kind.
    """
    edges = [band.lowest for band in bands[1:]]
    groups: dict[int, list[list[Pick]]] = defaultdict(lambda: [[] for _ in bands])
    for each, rating in zip(picks, ratings, strict=True):
        groups[each.group][bisect_right(edges, rating)].append(each)
    posts, counts = [0.0] * len(bands), [0] * len(bands)
    drawn: list[tuple[int, Pick]] = []
    for banded in groups.values():
        turns = list(_turns([len(members) for members in banded], bands, quota))
        waiting = []
        for number, members in enumerate(banded):
            if len(groups) > 1:
                # Which keyword a post went to depends on its ticket, so it needs a fresh one.
                members.sort(key=lambda each: blake2b(each.ticket).digest())
            taken = members[: turns.count(number)]
            posts[number] += sum(each.weight for each in members)
            counts[number] += len(taken)
            waiting.append(iter(_standing_for(taken, len(members), number)))
        drawn += enumerate(next(waiting[number]) for number in turns)
    account = [
        {"band": band.name, "posts": round(size), "drawn": count, "weight": size / count}
        for band, size, count in zip(bands, posts, counts, strict=True)
        if count
    ]
    return [each for _, each in sorted(drawn, key=lambda turn: turn[0])], account[::-1]


def _standing_for(taken: Sequence[Pick], members: int, band: int) -> list[Pick]:
    return [
        each._replace(stratum=f"{each.stratum} {band}", weight=each.weight * members / len(taken))
        for each in taken
    ]


def _turns(sizes: Sequence[int], bands: Sequence[Band], quota: int) -> Iterator[int]:
    """The band of each message in turn. A larger quota only adds turns."""
    total, taken = sum(sizes), [0] * len(sizes)
    for turn in range(1, min(quota, total) + 1):
        unfilled = [n for n, size in enumerate(sizes) if taken[n] < size]
        starved = [n for n in unfilled if taken[n] < LEAST_RATE * turn * sizes[n] / total]
        chosen = max(
            starved or unfilled,
            key=lambda n: (not taken[n], bands[n].appeal * sizes[n] / (taken[n] + 0.5)),
        )
        taken[chosen] += 1
        yield chosen
