"""One pass over a shard, keeping the messages that may be drawn. Free of Django."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from hashlib import blake2b
from pathlib import Path
from typing import Any
from zlib import crc32

import msgspec

from corpus.base.files import replacing
from corpus.geo.boxes import WORLD, in_box
from corpus.ingest.sampler.design import Design, unquoted
from corpus.ingest.sampler.keywords import Matcher
from corpus.ingest.sampler.quotas import Entry, Pool, bits
from corpus.ingest.sampler.register import Register, RegisterWriter
from corpus.readers.context import Columns, Post
from corpus.readers.post_kinds import RETWEET, is_automatic, is_public
from corpus.readers.shards import Shard, read_shard
from corpus.text.records import Record


class _Kept(msgspec.Struct):
    """What a shard leaves for the draw. Masks are too large for JSON's numbers."""

    entries: list[tuple[bytes, str, Post]]
    masks: list[str]


def capacity(design: Design) -> int:
    # The spare places take over from posts that a later line says were deleted.
    return design.candidates + max(design.quota // 2, 100)


class Tickets:
    """Each post's place in the draw. Near-duplicates share one, so a text has one chance."""

    def __init__(self, design: Design, salt: str = "") -> None:
        self._seed = f"{salt}{design.seed} ".encode()
        self._apart = "duplicates" in design.keep

    def issue(self, post_id: str, key: str) -> tuple[bytes, bytes]:
        """What tells the post from all others, and its ticket."""
        name = (f"{post_id} {key}" if self._apart else key).encode()
        return name, blake2b(self._seed + name).digest()[:16]


class _Scanner:
    """Counts the messages and keeps the candidates. It is also the readers' `Sieve`."""

    def __init__(self, design: Design, language: str, salt: str, register: RegisterWriter) -> None:
        self.pool = Pool(design.groups, capacity(design))
        self.masks: dict[int, int] = defaultdict(int)
        self.dropped: dict[str, int] = defaultdict(int)
        # The same for the same posts, whatever their order and the seed.
        self.checksum = 0
        self._register, self._tickets = register, Tickets(design, salt)
        self._match = Matcher(design.keywords, design.require, design.exact, language).match
        self._keywords = [*map(unquoted, design.keywords)]
        self._one_quota = design.groups == 1
        self._drops_retweets = "retweets" not in design.keep
        self._tests = _tests(design)
        self._needs_all = bool(design.since or design.until or design.box or design.has_coordinates)
        # The text last wanted and its match, which need not be looked for again.
        self._wanted: tuple[str | None, tuple[int, str] | None] = None, None

    def match(self, text: str, retweet: bool, lang: str | None) -> tuple[int, str] | None:
        # Often half of a collection, and far quicker to tell than its words.
        if self._drops_retweets and (retweet or (text[:2] == "RT" and RETWEET.match(text))):
            self.dropped["retweets"] += 1
            return None
        return self._match(text, lang)

    def wants(self, post: Record, match: tuple[int, str]) -> bool:
        """A post that is not wanted is counted here, and one that is when it is taken."""
        # A NUL is yet to be replaced, which changes the ticket.
        if self._needs_all or "\0" in post.text or self._ticket(post, match, taking=False):
            self._wanted = post.text, match
            return True
        return False

    def take(self, record: Record) -> None:
        (text, known), self._wanted = self._wanted, (None, None)
        retweet = getattr(record, "retweet", False)
        match = known if text == record.text else self.match(record.text, retweet, record.lang)
        if match and (ticket := self._ticket(record, match, taking=True)):
            if self._keywords:
                # Quotas may yet give it another of its keywords.
                record.keyword = self._keywords[bits(match[0])[0]]
            self.pool.offer(ticket, 1 if self._one_quota else match[0], record)

    def _ticket(self, record: Record, match: tuple[int, str], taking: bool) -> bytes | None:
        """None for a message that cannot be drawn. It is counted now unless it will come again."""
        mask, key = match
        if not key and not record.text.strip():
            self.dropped["empty"] += 1
            return None
        for reason, drops in self._tests:
            if drops(record):
                self.dropped[reason] += 1
                return None
        name, ticket = self._tickets.issue(record.id, key)
        quotas = 1 if self._one_quota else mask
        has_chance = self.pool.has_chance(ticket, quotas)
        if taking or not has_chance:
            self.masks[mask] += 1
            self.checksum += crc32(name)
            self._register.add(ticket, quotas)
        return ticket if has_chance else None


def scan(
    shard: Shard,
    design: dict[str, Any],
    columns: Columns,
    output: str,
    language: str = "",
    salt: str = "",
    progress: Callable[[], object] = lambda: None,
) -> dict[str, Any]:
    """Returns the counts. The candidates go to `output`, and the pool's register and the deleted
    ids to files beside it.
    """
    plan = msgspec.convert(design, Design)
    read, reports = 0, list[Any]()
    with (
        replacing(Path(f"{output}.deleted")) as draft,
        draft.open("w", encoding="utf-8", errors="replace") as ids,
        replacing(Path(f"{output}.register")) as register_draft,
        register_draft.open("wb") as tickets,
    ):
        register = RegisterWriter(tickets)
        scanner = _Scanner(plan, language, salt, register)
        records = read_shard(
            shard,
            columns=columns,
            reports=reports,
            strict=True,
            sieve=scanner,
            deleted=lambda post_id: ids.write(f"{post_id}\n"),
        )
        for read, record in enumerate(records, 1):
            scanner.take(record)
            if not read % 1024:
                progress()
    entries = [(ticket, str(mask), record) for ticket, mask, record in scanner.pool.entries()]
    with replacing(Path(output)) as draft:
        kept = {"entries": entries, "masks": [*map(str, register.masks)]}
        draft.write_bytes(msgspec.json.encode(kept))
    matched = [0] * (len(plan.keywords) or 1)
    for mask, count in scanner.masks.items():
        for group in bits(mask):
            matched[group] += count
    return {
        "read": read,
        "matched": matched,
        "checksum": f"{scanner.checksum:x}",
        "dropped": dict(scanner.dropped),
        "reports": reports,
    }


def gather(design: Design, outputs: list[str]) -> tuple[list[Entry], list[Register]]:
    """The candidates of all the shards, in the order of their tickets, and the registers."""
    pool, registers = Pool(design.groups, capacity(design)), []
    for output in outputs:
        kept = msgspec.json.decode(Path(output).read_bytes(), type=_Kept)
        registers.append(Register(Path(f"{output}.register"), [*map(int, kept.masks)]))
        for ticket, mask, record in kept.entries:
            pool.offer(ticket, int(mask), record)
    return pool.entries(), registers


def deleted(outputs: list[str]) -> Iterator[str]:
    for output in outputs:
        with Path(f"{output}.deleted").open(encoding="utf-8") as ids:
            yield from (line[:-1] for line in ids)


def _tests(design: Design) -> list[tuple[str, Callable[[Record], bool]]]:
    """The reasons for which a message with the right words is dropped, each with its test."""
    languages = {_language(name) for name in design.languages}
    tests: dict[str, Callable[[Record], bool]] = {
        "private": lambda record: not is_public(record),
        "automatic": is_automatic,
    }
    tests = {reason: test for reason, test in tests.items() if reason not in design.keep}
    if languages:
        tests["language"] = lambda record: _language(record.lang or "") not in languages
    if design.since or design.until:
        tests["date"] = lambda record: not _in_time(record, design)
    if design.box or design.has_coordinates:
        tests["coordinates"] = lambda record: not _in_box(record, design)
    return list(tests.items())


def _language(tag: str) -> str:
    return tag.lower().replace("_", "-").partition("-")[0]


def _in_time(record: Record, design: Design) -> bool:
    day = record.created_at and record.created_at.date()
    return day is not None and (design.since or day) <= day <= (design.until or day)


def _in_box(record: Record, design: Design) -> bool:
    if record.lat is None or record.lon is None:
        return False
    return in_box(design.box or WORLD, record.lat, record.lon)
