"""Filling a quota for each keyword from messages that may have several.

Messages are taken in the order of a random ticket, and each is drawn if the drawn ones can still
be shared out among their keywords. That is the greedy basis of a matroid, so it is the largest
possible sample, and the basis of the shards' bases is the basis of the whole collection.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from corpus.readers.post_kinds import is_retweet
from corpus.text.records import Record

Entry = tuple[bytes, int, Record]
"""A ticket, a bit for each keyword matched, and the message."""

_NO_BAR = b"\xff" * 17


@cache
def bits(mask: int) -> tuple[int, ...]:
    return tuple(bit for bit in range(mask.bit_length()) if mask >> bit & 1)


def share_out(masks: Sequence[int], groups: int, quota: int) -> tuple[dict[int, int], list[int]]:
    """The keyword of each position that is drawn, and the position that found each one full."""
    given: dict[int, int] = {}
    filled, closed_at, closed = [0] * groups, [-1] * groups, 0
    # Under each keyword, the drawn positions that could move to another, by their masks.
    movable: list[dict[int, list[int]]] = [defaultdict(list) for _ in range(groups)]

    def give(position: int, group: int) -> None:
        given[position] = group
        if masks[position] != 1 << group:
            movable[group][masks[position]].append(position)

    for position, mask in enumerate(masks):
        if not mask & ~closed:
            continue
        # A search for a keyword with room, along messages that could make way.
        reached = sorted(bits(mask & ~closed), key=filled.__getitem__)
        seen = mask | closed
        came_from: dict[int, tuple[int, int]] = {}
        for group in reached:
            if filled[group] < quota:
                filled[group] += 1
                while group in came_from:
                    source, moving = came_from[group]
                    give(movable[source][moving].pop(), group)
                    group = source
                give(position, group)
                break
            for moving, positions in movable[group].items():
                for other in bits(moving & ~seen) if positions else ():
                    came_from[other] = group, moving
                    reached.append(other)
                    seen |= 1 << other
        else:
            closed = seen
            for group in reached:
                closed_at[group] = position
    return given, closed_at


class Pool:
    """The messages that may yet be drawn. It holds about twice what the quotas do, at most."""

    def __init__(self, groups: int, quota: int) -> None:
        self._groups, self._quota = groups, quota
        self._held: dict[bytes, tuple[int, Record]] = {}
        self._most = 2 * quota
        # No ticket at or above a keyword's bar can be drawn for it.
        self._bars = [_NO_BAR] * groups
        self._bar_of: dict[int, bytes] = {}

    def has_chance(self, ticket: bytes, mask: int) -> bool:
        if not (bar := self._bar_of.get(mask)):
            bar = self._bar_of[mask] = max(self._bars[group] for group in bits(mask))
        return ticket < bar

    def offer(self, ticket: bytes, mask: int, record: Record) -> None:
        if not self.has_chance(ticket, mask):
            return
        twin = self._held.get(ticket)
        if twin is None or _seniority(record) < _seniority(twin[1]):
            self._held[ticket] = mask, record
        if len(self._held) > self._most:
            self._prune()

    def _prune(self) -> None:
        tickets = sorted(self._held)
        masks = [self._held[ticket][0] for ticket in tickets]
        given, closed_at = share_out(masks, self._groups, self._quota)
        self._held = {tickets[n]: self._held[tickets[n]] for n in sorted(given)}
        self._most = 2 * max(len(self._held), self._quota)
        for group, position in enumerate(closed_at):
            if position >= 0:
                self._bars[group] = min(self._bars[group], tickets[position])
        self._bar_of.clear()

    def entries(self) -> list[Entry]:
        """In the order of their tickets."""
        self._prune()
        return [(ticket, mask, record) for ticket, (mask, record) in self._held.items()]


def _seniority(record: Record) -> tuple[object, ...]:
    """Of near-duplicates, an original with the lowest id stands for all, in whatever order met."""
    return is_retweet(record), len(record.id), record.id, record.text
