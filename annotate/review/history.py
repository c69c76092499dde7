"""A message's past, in sentences: its moves, its revisions and the edits that people made."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from django.contrib.auth.models import User

from annotate.doubt import versions
from annotate.doubt.mentions import Mentions, at_span, same_place
from annotate.geocoding.choices import described, from_record
from annotate.models import Edit
from annotate.review import edits
from corpus.models import Answer, Message, Revision, StatusChange
from corpus.store.messages import pseudonym
from corpus.text.flags import flag_name
from corpus.text.records import MentionRecord


class Event(NamedTuple):
    """One of the three is set."""

    at: datetime
    move: StatusChange | None = None
    revision: Revision | None = None
    edit: Edit | None = None
    summary: str = ""
    can_undo: bool = False


def events(message: Message, viewer: User) -> list[Event]:
    found = [Event(move.at, move=move) for move in message.changes.all()]
    found += [Event(each.at, revision=each) for each in message.revisions.select_related("user")]
    for edit in message.edits.select_related("user", "undone_by"):
        can_undo = not (edit.undone_at or edits.undo_obstacle(edit, viewer))
        found.append(Event(edit.at, edit=edit, summary=summary(edit), can_undo=can_undo))
    return sorted(found, key=lambda event: event.at)


def summary(edit: Edit) -> str:
    """What was done, as it would follow the editor's name."""
    if edit.kind == Edit.Kind.REOPENED:
        return f"reopened it for the {edit.detail}"
    if edit.kind in Edit.ASSISTED:
        verb = "accepted" if edit.kind == Edit.Kind.ACCEPTED else "corrected"
        names = ", ".join(f"“{mention.text}”" for mention in versions.load(edit.result))
        return f"{verb} the suggestion of {edit.detail}, with {names or 'no place names'}"
    if edit.kind not in Edit.LOOKS:
        answer = edit.message.answers.filter(pk=int(edit.detail)).first()
        whose = f"the answer of {answerer(answer)}" if answer else "an answer"
        return f"excluded {whose}" if edit.kind == Edit.Kind.EXCLUDED else f"counted {whose} again"
    changes = ", ".join(_changes(versions.load(edit.given or []), versions.load(edit.result)))
    if edit.kind == Edit.Kind.CONFIRMED:
        return f"confirmed it and {changes}" if changes else "confirmed it"
    return changes or "decided that it names no place"


def last_look(edit: Edit) -> dict[str, Any]:
    """What a queue's page says of the edit that its Undo would take back."""
    return {"edit": edit.pk, "id": edit.message.source_id, "summary": summary(edit)}


def answerer(answer: Answer) -> str:
    return pseudonym(answer.worker_id) if answer.worker_id else "an unnamed worker"


def _place(mention: MentionRecord) -> str:
    """With enough to tell it from its namesakes."""
    choice = from_record(mention)
    if not (choice.place and choice.point):
        return described(choice)
    where = filter(None, [mention.country, f"{choice.point.lat:.2f}, {choice.point.lon:.2f}"])
    return f"{described(choice)} ({'; '.join(where)})"


def _changes(before: Mentions, after: Mentions) -> Iterator[str]:
    yield from (f"removed “{old.text}”" for old in before if not at_span(old, after))
    for new in after:
        place = _place(new)
        if not (old := at_span(new, before)):
            yield f"added “{new.text}”" + (f" as {place}" if new.has_place else "")
            continue
        if not same_place(old, new) or (old.lat, old.geometry) != (new.lat, new.geometry):
            was = f" instead of {_place(old)}" if old.has_place else ""
            yield f"gave “{new.text}” {place}{was}"
        if old.label != new.label:
            yield f"labelled “{new.text}” {new.label or 'with nothing'}"
        if set(old.flags) != set(new.flags):
            flags = ", ".join(map(flag_name, new.flags))
            yield f"set the flags of “{new.text}” to {flags or 'none'}"
