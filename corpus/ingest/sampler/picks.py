"""The draw by ticket, with the weight of each message drawn.

Posts with the same keywords are treated alike, so those drawn share the weight of them all. That
is unbiased only if some are sure to be drawn. A rarer set of keywords gets the inverse of the
ticket that shut it out, which is each post's chance given all other tickets, as in priority
sampling.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from corpus.ingest.sampler.quotas import Entry, bits, share_out
from corpus.text.records import Record

# A risk of drawing none that is too small to bias anything.
_NEGLIGIBLE = 1e-4


class Pick(NamedTuple):
    ticket: bytes
    record: Record
    # The keyword whose quota it fills.
    group: int
    # The same for the posts that the design cannot tell apart.
    stratum: str
    weight: float


def pick(
    entries: Sequence[Entry],
    posts: Mapping[int, int],
    groups: int,
    quota: int,
    deleted: Collection[str] = (),
    capacity: int = 0,
) -> list[Pick]:
    """From a `Pool` of that `capacity`, in order. `posts` counts the whole pool's by mask."""
    live, ceilings = entries, dict[int, bytes]()
    if deleted:
        # If they use up the spare places, the pool's own limit shuts the others out.
        kept, ceilings = _cut(entries, groups, capacity - 1)
        entries = [entry for entry, _ in kept]
        live = [entry for entry in entries if entry[2].id not in deleted]
    drawn, limits = _cut(live, groups, quota)
    for mask, ceiling in ceilings.items():
        limits[mask] = min(ceiling, limits.get(mask, ceiling))
    # A deleted post keeps its share of the weight, since the pool's count includes such posts.
    admitted = Counter(
        mask for ticket, mask, _ in entries if mask not in limits or ticket < limits[mask]
    )
    having = Counter[int]()
    for mask, count in posts.items():
        having.update(dict.fromkeys(bits(mask), count))

    def weight(mask: int) -> float:
        if mask not in limits:
            return 1.0
        # A keyword's first posts are always drawn, so this bounds the risk.
        others = 1 - posts[mask] / min(having[group] for group in bits(mask))
        if others**quota < _NEGLIGIBLE:
            return posts[mask] / admitted[mask]
        return 256 ** len(limits[mask]) / int.from_bytes(limits[mask])

    weights = {mask: weight(mask) for mask in admitted if posts.get(mask)}
    return [
        Pick(ticket, record, group, str(mask), weights.get(mask, 1.0))
        for (ticket, mask, record), group in drawn
    ]


def _cut(
    entries: Sequence[Entry], groups: int, quota: int
) -> tuple[list[tuple[Entry, int]], dict[int, bytes]]:
    """The entries drawn, each with its keyword, and by mask the first ticket that was too late."""
    given, closed_at = share_out([mask for _, mask, _ in entries], groups, quota)
    limits = {
        entries[position][1]: entries[closed_at[group]][0]
        for position, group in given.items()
        if closed_at[group] >= 0
    }
    return [(entries[position], given[position]) for position in sorted(given)], limits
