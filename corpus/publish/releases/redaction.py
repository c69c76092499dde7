"""What a release leaves out of a record, and putting re-fetched texts back. Free of Django."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from corpus.text.records import (
    AnswerRecord,
    DisputeRecord,
    Exported,
    MentionRecord,
    Record,
    anonymous_id,
    text_hash,
)


class Stub(Struct, omit_defaults=True, gc=False):
    """A message as an id and offsets: the form in which X's terms let posts be shared."""

    id: str
    text_sha256: str
    mentions: list[MentionRecord]
    keyword: str | None = None
    weight: float | None = None
    answers: list[AnswerRecord] | None = None
    disputes: list[DisputeRecord] | None = None
    meta: dict[str, Any] | None = None
    # Without their discussion, which may quote the text.
    experts: list[dict[str, Any]] | None = None
    assisted_by: str | None = None


def anonymous(record: Exported) -> Exported:
    """Only the fields named here, so that one which records gain later is private by default."""
    return Exported(
        id=anonymous_id(record.id),
        text=record.text,
        created_at=record.created_at,
        lang=record.lang,
        keyword=record.keyword,
        weight=record.weight,
        status=record.status,
        meta=record.meta,
        assisted_by=record.assisted_by,
        mentions=record.mentions,
        answers=record.answers,
        disputes=record.disputes,
        experts=record.experts,
        discussion=record.discussion,
    )


def stub(record: Exported) -> Stub:
    mentions = [replace(each, text="", qualifier=None, kind=None) for each in record.mentions or ()]
    return Stub(
        id=record.id,
        text_sha256=text_hash(record.text),
        mentions=mentions,
        keyword=record.keyword,
        weight=record.weight,
        answers=record.answers,
        disputes=record.disputes,
        meta=record.meta,
        experts=record.experts,
        assisted_by=record.assisted_by,
    )


@dataclass(slots=True)
class Joined:
    records: list[Exported] = field(default_factory=list)
    # Ids that were not among the posts, and ids whose text is no longer the one that was tagged.
    missing: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)


def join(stubs: Iterable[Stub], posts: Iterable[Record]) -> Joined:
    """Each stub with its post's text, in the stubs' order. Other posts are passed over."""
    wanted = {each.id: each for each in stubs}
    texts: dict[str, str] = {}
    seen = set()
    for post in posts:
        if post.id in wanted:
            seen.add(post.id)
            if text_hash(post.text) == wanted[post.id].text_sha256:
                texts[post.id] = post.text
    joined = Joined()
    for key, each in wanted.items():
        if key in texts:
            joined.records.append(_with_text(each, texts[key]))
        else:
            (joined.changed if key in seen else joined.missing).append(key)
    return joined


def _with_text(each: Stub, text: str) -> Exported:
    return Exported(
        id=each.id,
        text=text,
        keyword=each.keyword,
        weight=each.weight,
        status="complete",
        mentions=[replace(one, text=text[one.start : one.end]) for one in each.mentions],
        answers=each.answers,
        disputes=each.disputes,
        meta=each.meta,
        experts=each.experts,
        assisted_by=each.assisted_by,
    )
