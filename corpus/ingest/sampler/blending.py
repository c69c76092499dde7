"""One weight a message from several samples, so that no post is counted twice.

Samples of the same pool are blended in proportion to their sizes. Where two pools overlap, the
later one's samples alone stand for the overlap. Neither rule looks at what was drawn, so the
weights stay unbiased even when the samples share a seed.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct


class Stratum(Struct):
    weight: float
    messages: list[int]


class Weights(Struct):
    """One sample's, as if it were the only one."""

    # The same for samples of the very same posts, and for those whose strata mean the same.
    pool: str
    scheme: str
    size: int
    strata: dict[str, Stratum]
    # The messages that had a weight before it, and that are in its pool.
    covered: list[int] = []
    # Of those, the weights that came with an imported file.
    imported: dict[int, float] = {}

    def drawn(self) -> Iterator[int]:
        return (key for stratum in self.strata.values() for key in stratum.messages)


def blend(samples: Sequence[Weights]) -> dict[int, float]:
    """By message. The samples come oldest first."""
    pools: dict[str, list[Weights]] = {}
    for sample in samples:
        pools[sample.pool] = [*pools.pop(sample.pool, ()), sample]
    weights: dict[int, float] = {}
    for same in pools.values():
        for sample in same:
            weights |= dict.fromkeys(sample.covered, 0.0)
        weights |= _of_one_pool(same)
    return weights


def _of_one_pool(samples: Sequence[Weights]) -> dict[int, float]:
    size = sum(sample.size for sample in samples)
    posts: dict[tuple[str, str], float] = defaultdict(float)
    members: dict[tuple[str, str], set[int]] = defaultdict(set)
    for sample in samples:
        for name, stratum in sample.strata.items():
            posts[sample.scheme, name] += (
                stratum.weight * len(stratum.messages) * sample.size / size
            )
            members[sample.scheme, name].update(stratum.messages)
    weights: dict[int, float] = defaultdict(float)
    for key, messages in members.items():
        # A stratum's messages share its posts evenly, whichever samples drew them.
        for message in messages:
            weights[message] += posts[key] / len(messages)
    return weights
