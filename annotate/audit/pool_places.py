"""What a project's sampled messages say about the places in their whole pool."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from annotate.audit.pool import Fraction, PoolSurvey, pool_ratio
from annotate.audit.reports import with_interval


def places_in_pool(survey: PoolSurvey[int], bins: Sequence[str]) -> dict[str, Any] | None:
    """From how many places each message names. The last bin takes all the larger numbers."""
    if not (strata := survey.strata):
        return None
    posts = sum(each.posts for each in strata)

    def estimate(fraction: Callable[[int], Fraction]) -> dict[str, float] | None:
        found = pool_ratio(strata, fraction)
        return found._asdict() if found else None

    def in_bin(number: int, places: int) -> Fraction:
        return min(places, len(bins) - 1) == number, 1

    per_post = estimate(lambda places: (places, 1))
    return {
        "posts": round(posts),
        "decided": sum(each.messages for each in strata),
        "decided_share": sum(each.weight for each in strata) / posts,
        "naming": estimate(lambda places: (places > 0, 1)),
        "per_post": per_post,
        "mentions": per_post and {name: value * posts for name, value in per_post.items()},
        "shares": {name: estimate(partial(in_bin, n)) for n, name in enumerate(bins)},
    }


def figures(pool: Mapping[str, Any] | None) -> Iterator[tuple[str, str]]:
    if not pool:
        return
    yield "Posts in the pool, by the weights", f"{pool['posts']:,}"
    yield "Share of the pool that decided messages stand for", f"{pool['decided_share']:.1%}"
    if not pool["naming"]:
        yield "Estimates for the pool", "none until more messages are decided"
    for label, name, style in (
        ("Estimated for the pool: posts that name a place", "naming", ".1%"),
        ("Estimated for the pool: mentions per post", "per_post", ".2f"),
        ("Estimated for the pool: mentions in all", "mentions", ",.0f"),
        ("Estimated for the pool: with a majority on every word", "agreement", ".1%"),
    ):
        if pool[name]:
            yield label, with_interval(pool[name], style)
