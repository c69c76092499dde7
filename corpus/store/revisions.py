"""Accepting a set of mentions for a message."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from corpus import database
from corpus.database import fetch, marks
from corpus.models import UNDECIDED, Mention, Message, Status
from corpus.store import mention_rows, status_machine
from corpus.store.bulk import insert_many
from corpus.text.records import SPANS_ONLY, MentionRecord

_REVISION = """message_id number spans policy confidence answers votes resolutions user_id note
    at""".split()
# The note on imported gold that experts are to check, even where it names no place.
FOR_REVIEW = "for review"


class Acceptance(msgspec.Struct, frozen=True, gc=False):
    message_id: int
    old_status: str
    mentions: Sequence[MentionRecord]
    policy: str
    # Whether the mentions already carry their final places, so that no expert is needed.
    geocoded: bool = False
    confidence: float | None = None
    answers: int = 0
    votes: Sequence[int] = ()
    resolutions: Sequence[str] = ()
    user_id: int | None = None
    note: str = ""
    assisted_by: str = ""

    @property
    def new_status(self) -> Status:
        if self.geocoded or not (self.mentions or self.note == FOR_REVIEW):
            return Status.COMPLETE
        return Status.ALTERNATES

    def without_experts(self) -> "Acceptance":
        """As a project of spans only takes it: complete, and saying that it was not geocoded."""
        if self.geocoded:
            return self
        mentions = [replace(each, decided_by=SPANS_ONLY) for each in self.mentions]
        return replace(self, mentions=mentions, geocoded=True)


def accept(acceptances: Sequence[Acceptance]) -> None:
    """Store each as a revision, replace the message's mentions and move it on.

    The messages are of one project. The caller holds their locks, in a transaction, and passes a
    few thousand at most.
    """
    if not acceptances:
        return
    ids = [each.message_id for each in acceptances]
    if any(each.new_status != Status.COMPLETE for each in acceptances) and not _experts(ids[0]):
        acceptances = [each.without_experts() for each in acceptances]
    sql = f"SELECT message_id, MAX(number) FROM corpus_revision WHERE message_id IN ({marks(ids)})"
    numbers = dict(fetch(f"{sql} GROUP BY message_id", ids))
    if numbers:
        Mention.objects.filter(message_id__in=numbers).delete()
        # A correction builds on what a model helped with, but a reopened message starts afresh.
        afresh = [each.message_id for each in acceptances if each.old_status in UNDECIDED]
        Message.objects.filter(pk__in=afresh).exclude(assisted_by="").update(assisted_by="")
    write_revisions(acceptances, numbers)

    moves = defaultdict(list)
    for each in acceptances:
        if each.new_status != each.old_status:
            moves[each.old_status, each.new_status, each.policy].append(each.message_id)
    for (old, new, policy), moving in moves.items():
        status_machine.move(moving, old, new, f"accepted ({policy})")


def write_revisions(acceptances: Sequence[Acceptance], newest: Mapping[int, int]) -> None:
    """For messages that have no mentions. `newest` is the last revision of those that have any."""
    now = database.stored_now()
    revisions = [_revision(each, newest.get(each.message_id, 0) + 1, now) for each in acceptances]
    insert_many("corpus_revision", _REVISION, revisions)
    rows = [
        (each.message_id, *mention_rows.as_row(mention))
        for each in acceptances
        for mention in each.mentions
    ]
    insert_many("corpus_mention", ("message_id", *mention_rows.COLUMNS), rows)
    assisted = defaultdict(list)
    for each in acceptances:
        if each.assisted_by:
            assisted[each.assisted_by].append(each.message_id)
    for model, ids in assisted.items():
        Message.objects.filter(pk__in=ids).update(assisted_by=model)


def _experts(message_id: int) -> int:
    sql = "SELECT p.experts FROM corpus_project p JOIN corpus_message m ON m.project_id = p.id"
    return fetch(f"{sql} WHERE m.id = %s", [message_id])[0][0]


def _revision(each: Acceptance, number: int, now: Any) -> tuple[Any, ...]:
    spans = _json([(m.start, m.end) for m in each.mentions]) if each.mentions else "[]"
    votes = _json(each.votes) if each.votes else None
    resolutions = _json(each.resolutions) if each.resolutions else None
    decision = each.policy, each.confidence, each.answers, votes, resolutions
    return each.message_id, number, spans, *decision, each.user_id, each.note, now


def _json(values: Sequence[Any]) -> str:
    return msgspec.json.encode(values).decode()
