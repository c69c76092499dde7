"""From what the shards kept to the sample, with its weights and its account."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from corpus.ingest.sampler import scanner
from corpus.ingest.sampler.bands import bands_for, favour
from corpus.ingest.sampler.design import Design, unquoted
from corpus.ingest.sampler.picks import Pick, pick
from corpus.ingest.sampler.register import Register, count_posts
from corpus.pipeline import Rater
from corpus.text.records import text_hash


class Drawn(NamedTuple):
    picks: list[Pick]
    summary: dict[str, Any]
    registers: list[Register]
    # See `corpus.ingest.sampler.blending.Weights`.
    pool: str
    scheme: str


def draw(
    design: Design, shards: Mapping[str, Any], rater: Rater | None = None, language: str = ""
) -> Drawn:
    """`shards` has what each scan returned, by its output."""
    entries, registers = scanner.gather(design, list(shards))
    posts = count_posts(registers)
    deleted = {record.id for _, _, record in entries}.intersection(scanner.deleted(list(shards)))
    quotas = design.groups, design.candidates
    picks = pick(entries, posts, *quotas, deleted, scanner.capacity(design))
    dropped = sum((Counter(shard["dropped"]) for shard in shards.values()), Counter[str]())
    if deleted:
        dropped["deleted"] = sum(
            each.record.id in deleted for each in pick(entries, posts, *quotas)
        )
    scheme: list[Any] = [design.keywords if design.groups > 1 else ()]
    preferred: dict[str, Any] = {}
    if design.prefer:
        assert rater
        bands = bands_for(design.prefer, design.quota)
        ratings = rater.rate([each.record for each in picks], design.prefer, language)
        picks, account = favour(picks, ratings, bands, design.quota)
        preferred = {"rated": len(ratings), "trained_on": rater.trained_on, "bands": account}
        scheme += [bands, rater.model, rater.edition, language]
    if design.groups > 1:
        for each in picks:
            each.record.keyword = unquoted(design.keywords[each.group])
    summary = {
        "pool": posts.total(),
        "drawn": len(picks),
        "short": design.quota * design.groups - len(picks),
        "keywords": _keyword_rows(design, shards, picks),
        "dropped": dict(sorted((+dropped).items())),
        **preferred,
    }
    checksum = sum(int(shard["checksum"], 16) for shard in shards.values())
    pool = f"{posts.total()} {checksum:x}"
    return Drawn(picks, summary, registers, pool, text_hash(repr(scheme))[:16])


def _keyword_rows(
    design: Design, shards: Mapping[str, Any], picks: Sequence[Pick]
) -> list[dict[str, Any]]:
    counts = Counter(each.record.keyword for each in picks)
    matched = map(sum, zip(*(shard["matched"] for shard in shards.values()), strict=True))
    # Keywords that share one size have no quota to fall short of.
    shared = design.groups < len(design.keywords)
    rows = []
    for keyword, count in zip([*map(unquoted, design.keywords)] or [""], matched, strict=True):
        got = counts[keyword] if keyword else len(picks)
        short = 0 if shared else design.quota - got
        rows.append({"keyword": keyword, "matched": count, "drawn": got, "short": short})
    return rows
