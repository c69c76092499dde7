"""What stored messages say now, and what experts found when they checked them."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from django.db.models import QuerySet

from annotate.doubt.mentions import Mentions, spans_of
from annotate.doubt.suspects import Origin, Tagging
from annotate.models import AuditItem, Edit, Seat
from annotate.rules.verdicts import BY_MACHINE
from corpus.database import fetch, marks
from corpus.models import ACCEPTED, Revision
from corpus.store import mention_rows
from corpus.text.records import MentionRecord

# The policy of a revision that an expert made from a layer's suggestion.
ASSISTED = "assisted"
# And of one that an expert made from a message's page or the review queue.
CORRECTED = "corrected"
_ORIGINS = {"imported": Origin.IMPORTED, ASSISTED: Origin.ASSISTED}


class Version(NamedTuple):
    """A message's mentions at some time, and the policy of the revision that they belong to."""

    mentions: Mentions
    policy: str
    revision: int = 0

    @property
    def tagging(self) -> Tagging:
        if self.policy not in BY_MACHINE:
            origin = _ORIGINS.get(self.policy, Origin.EXPERT)
        else:
            origin = (
                Origin.GEOCODED if any(each.has_place for each in self.mentions) else Origin.CROWD
            )
        return Tagging(spans_of(self.mentions), origin)


class Finding(NamedTuple):
    """What someone was given, or an audit had drawn, and what they held right."""

    at: datetime
    given: Version | None
    truth: Mentions
    is_audit: bool
    # False where the person chose the message, as people do when they have seen an error in it.
    impartial: bool


def current(message_ids: Sequence[int]) -> dict[int, Version]:
    """For those of the messages that are accepted."""
    mentions = defaultdict(list)
    sql = f"SELECT n.message_id, {mention_rows.SELECTED} FROM corpus_mention n"
    where = f"WHERE n.message_id IN ({marks(message_ids)}) ORDER BY n.message_id, n.start"
    for pk, *row in fetch(f"{sql} {where}", message_ids) if message_ids else ():
        mentions[pk].append(mention_rows.from_row(row))
    revisions = Revision.objects.filter(message__in=message_ids).order_by("number")
    rows = revisions.values_list("message", "message__status", "policy", "number")
    return {
        pk: Version(mentions[pk], policy, number)
        for pk, status, policy, number in rows
        if status in ACCEPTED
    }


def looks() -> QuerySet[Edit]:
    return Edit.objects.filter(kind__in=Edit.LOOKS, undone_at=None)


def audited() -> QuerySet[AuditItem]:
    # An open audit's labels stay out of sight, or its auditor would learn how they compare.
    return AuditItem.objects.exclude(audit__finished_at=None).exclude(labelled_at=None)


def findings(message_ids: Sequence[int]) -> dict[int, list[Finding]]:
    """Oldest first, for those of the messages that have any."""
    found = defaultdict(list)
    for edit in looks().filter(message__in=message_ids).defer("snapshot").order_by("pk"):
        given = None if edit.given is None else Version(load(edit.given), edit.policy)
        found[edit.message_id].append(
            Finding(edit.at, given, load(edit.result), False, edit.queued)
        )
    for item in audited().filter(message__in=message_ids).select_related("audit"):
        # Dated at the draw, since a review after that has seen what the audit had not.
        drawn = Version(load(item.drawn), item.policy)
        found[item.message_id].append(
            Finding(item.audit.drawn_at, drawn, load(item.labelled), True, True)
        )
    return {pk: sorted(each, key=lambda finding: finding.at) for pk, each in found.items()}


def is_prompted(version: Version | None, found: Sequence[Finding]) -> bool:
    """Whether an expert has seen the message beside reasons for doubt, which may cite any layer."""
    is_corrected = version is not None and version.policy == CORRECTED
    return is_corrected or any(not each.is_audit for each in found)


def makers(message_ids: Sequence[int]) -> set[tuple[int, int]]:
    """Pairs of a message and a user who has decided, geocoded or checked it."""
    revisions = Revision.objects.filter(message__in=message_ids).exclude(user=None)
    seats = Seat.objects.filter(case__message__in=message_ids, first__isnull=False)
    return {
        *revisions.values_list("message", "user"),
        *seats.values_list("case__message", "expert"),
        *looks().filter(message__in=message_ids).values_list("message", "user"),
    }


def load(stored: Any) -> list[MentionRecord]:
    return msgspec.convert(stored, list[MentionRecord])
