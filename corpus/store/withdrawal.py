"""Erasing messages, as when an author deletes a post or asks to be left out."""

import zlib
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from django.db import connection, models, transaction

from corpus.base.chunks import chunks
from corpus.base.home import sweep_scratch
from corpus.base.options import option
from corpus.database import fetch
from corpus.models import (
    Dispute,
    Mention,
    Message,
    Prediction,
    Project,
    Release,
    Revision,
    Status,
    StatusChange,
)
from corpus.pipeline import pipeline
from corpus.store import erasures, status_machine, withdrawal_scores
from corpus.store.uploads import forget_read_by
from corpus.store.withdrawal_search import CHUNK, Found, find
from corpus.store.withdrawal_zips import purge
from corpus.text.records import anonymous_id

# Every other text or optional value of a message is erased, whatever fields it may gain.
_KEPT = {"source_id", "keyword", "status"}
_BLANK: dict[str, Any] = {
    each.name: None if each.null else ""
    for each in Message._meta.fields
    if (each.null or isinstance(each, models.TextField | models.CharField))
    and not (each.is_relation or each.name in _KEPT)
}
_AUTHORS = ("author", "handle")


@dataclass(frozen=True)
class WithdrawOptions:
    identical: bool = option(False, "Also erase other messages with the same text.")
    dry_run: bool = option(False, "Only say what would be erased.")


@dataclass(slots=True)
class Withdrawal:
    withdrawn: int = 0
    retweets: Annotated[int, "How many of those are retweets of what was named."] = 0
    already: int = 0
    unknown: list[str] = field(default_factory=list)
    identical: Annotated[list[str], "Ids of messages that stay, with the same text."] = field(
        default_factory=list
    )
    releases: Annotated[list[str], "The versions that hold any of the messages."] = field(
        default_factory=list
    )
    dry_run: bool = False
    # False if a long reader kept SQLite from emptying its log, where the text may then remain.
    scrubbed: bool = True

    def summary(self) -> str:
        said = f"Messages {'to erase' if self.dry_run else 'erased'}: {self.withdrawn:,}."
        if self.retweets:
            said += f" Retweets among them: {self.retweets:,}."
        if self.already:
            said += f" Withdrawn before: {self.already:,}."
        if self.releases:
            versions = ", ".join(self.releases)
            said += f" Release {versions} was made with some of them: reissue it without them."
        if self.identical:
            said += f" Other messages with the same text, which stay: {len(self.identical):,}."
        if not self.scrubbed:
            said += (
                " The database was busy, so its log may hold a copy. Withdraw again to clear it."
            )
        return said


def pack_keys(keys: Iterable[int]) -> bytes:
    return zlib.compress(" ".join(map(str, keys)).encode())


def unpack_keys(packed: bytes | memoryview) -> Sequence[int]:
    return array("q", map(int, zlib.decompress(packed).split()))


def hold(project: Project) -> None:
    """Keep withdrawals and whatever stores copies of texts apart, until the transaction ends."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)


def withdraw(
    project: Project,
    posts: Iterable[str],
    authors: Collection[str] = (),
    *,
    identical: bool = False,
    dry_run: bool = False,
) -> Withdrawal:
    """Erase the posts, all that the authors wrote, their retweets and all that quotes them."""
    found = find(project, posts, authors)
    done = preview(project, found, identical)
    if dry_run:
        return done
    done.dry_run, done.withdrawn = False, 0
    # The copies go first: if this is cut short, they can still be found by their original.
    keys = _doomed(found, identical)
    writers = {name for names in _columns(keys, *_AUTHORS) for name in names if name}
    if not (keys or found.ids or found.authors):
        return done
    with transaction.atomic():
        hold(project)
        erasures.bar_ids(project, found.ids)
        erasures.bar_authors(project, found.authors)
    typed = {name.strip() for name in authors}
    pipeline().forget_authors(project, sorted(writers | found.authors | typed))

    holders: dict[Release, set[int]] = {}
    source_ids: list[str] = []
    values: set[str] = set()
    for chunk in chunks(keys, CHUNK):
        _learn_holders(project, holders)
        with transaction.atomic():
            hold(project)
            _learn_holders(project, holders)
            messages = Message.objects.filter(pk__in=chunk)
            source_ids += messages.values_list("source_id", flat=True)
            values |= withdrawal_scores.field_values(messages)
            done.withdrawn += _erase(project, sorted(chunk))
            for release, held in holders.items():
                release.withdrawn.add(*held.intersection(chunk))
    done.already = len(keys) - done.withdrawn
    done.releases = _versions_holding(holders, keys)
    for release in project.releases.filter(version__in=done.releases).defer("held", "datasheet"):
        purge(release)
    withdrawal_scores.erase_from_reports(project, source_ids, values)
    forget_read_by(project)
    sweep_scratch()
    done.scrubbed = _scrub()
    return done


def preview(project: Project, found: Found, identical: bool) -> Withdrawal:
    keys, holders = _doomed(found, identical), dict[Release, set[int]]()
    _learn_holders(project, holders)
    already = _columns(keys, "status").count((Status.WITHDRAWN,))
    staying = [] if identical else _columns(sorted(found.identical), "source_id")
    return Withdrawal(
        withdrawn=len(keys) - already,
        retweets=len(found.retweets),
        already=already,
        unknown=found.unknown,
        identical=[source_id for (source_id,) in staying],
        releases=_versions_holding(holders, keys),
        dry_run=True,
    )


def _doomed(found: Found, identical: bool) -> list[int]:
    copies = found.retweets | found.identical if identical else found.retweets
    return [*sorted(copies), *sorted(found.named)]


def _columns(keys: Sequence[int], *names: str) -> list[tuple[Any, ...]]:
    pages = (Message.objects.filter(pk__in=chunk).order_by("pk") for chunk in chunks(keys, CHUNK))
    return [row for page in pages for row in page.values_list(*names)]


def _versions_holding(holders: dict[Release, set[int]], keys: Sequence[int]) -> list[str]:
    return [release.version for release, held in holders.items() if not held.isdisjoint(keys)]


def _learn_holders(project: Project, holders: dict[Release, set[int]]) -> None:
    versions = set(project.releases.values_list("pk", flat=True))
    for gone in [release for release in holders if release.pk not in versions]:
        del holders[gone]
    new = project.releases.filter(pk__in=versions - {each.pk for each in holders})
    for release in new.defer("datasheet").order_by("pk"):
        holders[release] = set(unpack_keys(release.held))


def _erase(project: Project, keys: list[int]) -> int:
    messages = Message.objects.filter(pk__in=keys)
    statuses = defaultdict(list)
    for key in list(messages.order_by("pk").values_list("pk", flat=True)):
        statuses[status_machine.lock(key)].append(key)
    statuses.pop(Status.WITHDRAWN, None)
    source_ids = dict(messages.values_list("pk", "source_id"))
    erasures.bar_ids(project, source_ids.values())
    erasures.bar_texts(project, dict(messages.values_list("pk", "text")))
    pipeline().erase(keys)
    withdrawal_scores.erase_misses(project, source_ids.values())
    Mention.objects.filter(message__in=keys).delete()
    Dispute.objects.filter(message__in=keys).delete()
    Prediction.objects.filter(message__in=keys).delete()
    Revision.objects.filter(message__in=keys).update(note="")
    StatusChange.objects.filter(message__in=keys).exclude(new=Status.WITHDRAWN).update(reason="")
    messages.update(**_BLANK)
    for key, source_id in source_ids.items():
        hashed = anonymous_id(source_id)
        if hashed != source_id:
            # The project may also hold the copy from a release, which has this very hash.
            taken = project.messages.filter(source_id=hashed).exists()
            messages.filter(pk=key).update(source_id=f"{hashed}-{key}" if taken else hashed)
    moves = (
        status_machine.move(ids, old, Status.WITHDRAWN, "text erased")
        for old, ids in statuses.items()
    )
    return sum(map(len, moves))


def _scrub() -> bool:
    """Old copies of a row linger in SQLite's log. PostgreSQL's go when it next vacuums."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return True
    busy, *_ = fetch("PRAGMA wal_checkpoint(TRUNCATE)")[0]
    return not busy
