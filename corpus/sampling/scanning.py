"""One pass over a shard, keeping the messages that may be drawn. Free of Django."""

import os
from collections import Counter
from collections.abc import Callable
from hashlib import blake2b
from pathlib import Path
from typing import Any

import msgspec

from corpus.records import Record
from corpus.sampling.design import Design
from corpus.sampling.matching import Matcher
from corpus.sampling.quotas import Entry, Pool, bits
from corpus.sources import (
    Columns,
    Post,
    Shard,
    duplicate_key,
    is_automatic,
    is_public,
    is_retweet,
    read_shard,
)

_entries = msgspec.msgpack.Decoder(list[tuple[bytes, str, Post]])


def new_pool(design: Design) -> Pool:
    # The spare places take over from posts that a later line says were deleted.
    return Pool(design.groups, design.quota + max(design.quota // 2, 100))


def scan(
    shard: Shard,
    design: dict[str, Any],
    columns: Columns,
    output: str,
    progress: Callable[[int], object] = lambda read: None,
) -> dict[str, Any]:
    """Returns the counts. The candidates go to `output`, and deleted ids to `output.deleted`."""
    plan = msgspec.convert(design, Design)
    matcher, pool, dropped_by = Matcher(plan.keywords, plan.require), new_pool(plan), _screen(plan)
    may_match, seed = matcher.may_match, f"{plan.seed} "
    apart = "duplicates" in plan.keep
    read, reports = 0, list[Any]()
    masks: Counter[int] = Counter()
    dropped: Counter[str] = Counter()
    with Path(f"{output}.deleted").open("w", encoding="utf-8", errors="replace") as deleted:
        for record in read_shard(
            shard,
            columns=columns,
            reports=reports,
            strict=True,
            sieve=may_match,
            deleted=lambda post_id: deleted.write(f"{post_id}\n"),
        ):
            read += 1
            if not read % 4096:
                progress(read)
            if not may_match(record.text):
                continue
            key = duplicate_key(record.text)
            if not (mask := matcher.match(key)) or not record.text.strip():
                continue
            if reason := dropped_by(record):
                dropped[reason] += 1
                continue
            masks[mask] += 1
            # Near-duplicates share a ticket, so a text sent a thousand times has one chance.
            name = f"{seed}{record.id} {key}" if apart else seed + key
            pool.offer(blake2b(name.encode(), digest_size=16).digest(), mask, record)
    entries = [(ticket, str(mask), record) for ticket, mask, record in pool.entries()]
    draft = Path(f"{output}.{os.getpid()}")
    draft.write_bytes(msgspec.msgpack.encode(entries))
    draft.replace(output)
    matched = [0] * plan.groups
    for mask, count in masks.items():
        for group in bits(mask):
            matched[group] += count
    return {"read": read, "matched": matched, "dropped": dict(dropped), "reports": reports}


def candidates(output: str) -> list[Entry]:
    saved = _entries.decode(Path(output).read_bytes())
    return [(ticket, int(mask), record) for ticket, mask, record in saved]


def deleted_among(output: str, ids: set[str]) -> set[str]:
    with Path(f"{output}.deleted").open(encoding="utf-8") as deleted:
        return ids.intersection(line[:-1] for line in deleted)


def _screen(design: Design) -> Callable[[Record], str | None]:
    """Gives the reason, if any, for which a message with the right words is not drawn."""
    languages = {_language(name) for name in design.languages}
    tests: dict[str, Callable[[Record], bool]] = {
        "private": lambda record: not is_public(record),
        "retweets": is_retweet,
        "automatic": is_automatic,
    }
    tests = {reason: test for reason, test in tests.items() if reason not in design.keep}
    if languages:
        tests["language"] = lambda record: _language(record.lang or "") not in languages
    if design.since or design.until:
        tests["date"] = lambda record: not _in_time(record, design)
    if design.box or design.has_coordinates:
        tests["coordinates"] = lambda record: not _in_box(record, design)

    def reason(record: Record) -> str | None:
        for name, drops in tests.items():
            if drops(record):
                return name
        return None

    return reason


def _language(tag: str) -> str:
    return tag.lower().replace("_", "-").partition("-")[0]


def _in_time(record: Record, design: Design) -> bool:
    day = record.created_at and record.created_at.date()
    return day is not None and (design.since or day) <= day <= (design.until or day)


def _in_box(record: Record, design: Design) -> bool:
    if record.lat is None or record.lon is None:
        return False
    west, south, east, north = design.box or (-180, -90, 180, 90)
    across = west <= record.lon <= east if west <= east else not east < record.lon < west
    return across and south <= record.lat <= north
