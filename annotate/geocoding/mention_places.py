"""Writing choices onto a message's mentions, which is what makes them part of the corpus."""

from collections.abc import Sequence
from typing import NamedTuple

from annotate.geocoding import precedents
from annotate.geocoding.choices import Choice, as_record, from_record
from annotate.geocoding.rows import select
from annotate.models import Case
from corpus.database import execute
from corpus.gazetteer.places import PLACE_FIELDS
from corpus.models import Mention, Message, Status
from corpus.store import mention_rows
from corpus.store.revisions import Acceptance, accept
from corpus.text.records import SPANS_ONLY, MentionRecord

_CHOSEN = (*PLACE_FIELDS, "flags", "stand_ins", "label", "decided_by")


class Revising(NamedTuple):
    """How to record the revision that changed spans make, or that is wanted `always`."""

    policy: str
    user_id: int
    note: str = ""
    always: bool = False


def write_choices(
    message: Message, choices: Sequence[Choice], decided_by: str, revising: Revising
) -> list[Mention]:
    """Returns the mentions. A revision completes the message, and unhooks its case's anchor."""
    mentions = _mentions(message.pk)
    settled = mentions if message.status == Status.COMPLETE and revising.always else []
    unchanged = {(m.start, m.end): m for m in settled if from_record(m) in choices}
    if revising.always or [(m.start, m.end) for m in mentions] != [c.span for c in choices]:
        mentions = _revise(message, choices, mentions, revising)
    geocoded = []
    for mention, choice in zip(mentions, choices, strict=True):
        by = decided_by
        if not (message.project.experts or choice.place or choice.point):
            by = SPANS_ONLY
        elif choice.span in unchanged:
            by = unchanged[choice.span].decided_by
        put(mention.pk, choice, by)
        if by != SPANS_ONLY:
            geocoded.append((mention, choice))
    precedents.forget(message.pk)
    precedents.record(message.project_id, geocoded)
    return mentions


def put(mention_id: int, choice: Choice, decided_by: str) -> None:
    row = mention_rows.as_row(as_record(choice, "", decided_by))
    stored = dict(zip(mention_rows.COLUMNS, row, strict=True))
    fields = {name: stored[name] for name in _CHOSEN}
    fields |= {name: getattr(choice.place, name, "") for name in ("hierarchy", "edition")}
    columns = ", ".join(f"{name} = %s" for name in fields)
    execute(f"UPDATE corpus_mention SET {columns} WHERE id = %s", [*fields.values(), mention_id])


def _mentions(message_id: int) -> list[Mention]:
    return select(Mention, "message_id = %s ORDER BY start", message_id)


def _revise(
    message: Message, choices: Sequence[Choice], old: Sequence[Mention], revising: Revising
) -> list[Mention]:
    before = {(each.start, each.end): each for each in old}
    records = []
    for choice in choices:
        record = MentionRecord(choice.start, choice.end, message.text[choice.start : choice.end])
        if kept := before.get(choice.span):
            record.qualifier, record.kind = kept.qualifier, kept.kind
            record.proposed_by = kept.proposed_by or None
        records.append(record)
    # Or the case would go with the mentions that this replaces.
    Case.objects.filter(message=message.pk).update(anchor=None)
    acceptance = Acceptance(
        message.pk,
        message.status,
        records,
        revising.policy,
        geocoded=True,
        user_id=revising.user_id,
        note=revising.note,
    )
    accept([acceptance])
    message.status = Status.COMPLETE
    return _mentions(message.pk)
