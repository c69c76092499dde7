"""Correcting, confirming or reopening any message, excluding an answer, and undoing each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from annotate import decisions
from annotate.doubt import versions
from annotate.doubt.mentions import Mentions
from annotate.geocoding import cases, editing, mention_places, originals
from annotate.geocoding.choices import Choice
from annotate.models import Doubt, Edit, Fit, Reopening, Seat
from annotate.recounts import answers_changed
from annotate.review import proposals, snapshots
from annotate.rules.resolutions import bare
from corpus.base.errors import Refusal
from corpus.models import ACCEPTED, Answer, Message, Role, Status
from corpus.store import status_machine
from corpus.store.revisions import Acceptance, accept
from corpus.text.records import Span
from corpus.text.tokens import check_spans, trim_spans
from corpus.web.access import role_in

POLICY = versions.CORRECTED
# What `Answer.excluded` says of an answer that a person took out of the vote.
EXCLUDED = "excluded"
REOPEN_TO = {
    "workers": "Ask workers for more answers",
    "disputes": "Put it among the disputes",
    "experts": "Have the experts geocode it again",
}
_MORE_ANSWERS = 2


class Changed(Refusal):
    status = 409


@dataclass(frozen=True, slots=True)
class Editor:
    """Who edits a message, and what they had in front of them."""

    message: Message
    user: User
    # The `snapshots.state` that they saw. Without it, the edit applies to whatever is there.
    state: str = ""
    note: str = ""
    # Whether the review queue chose the message.
    queued: bool = False


Change = Callable[[], tuple[Edit.Kind, str]]
"""Changes the locked message, and returns the edit's kind and detail."""


def correct(
    editor: Editor,
    spans: Sequence[Span] | None = None,
    choices: Sequence[Mapping[str, Any]] | None = None,
) -> Edit:
    """Set a message's spans or, with `choices`, all that its mentions say.

    What is already so is confirmed.
    """
    message = editor.message
    refuse_withdrawn(message)
    if choices is not None:
        chosen = editing.checked(message, choices)
        return record(editor, choices, lambda: (_set_choices(editor, chosen), ""))
    given = check_spans(message.text, spans or ())
    # Imported spans may keep a sign at an end, and confirming them must not change them.
    kept = set(given) & set(message.mentions.values_list("start", "end"))
    wanted = check_spans(message.text, [*kept, *trim_spans(message.text, set(given) - kept)])
    return record(editor, wanted, lambda: (_set_spans(editor, wanted), ""))


def _set_choices(editor: Editor, chosen: Sequence[Choice]) -> Edit.Kind:
    message = editor.message
    before = editing.current(message) if message.status in ACCEPTED else None
    is_same = before is not None and list(map(_saying, before)) == list(map(_saying, chosen))
    if is_same and message.status == Status.COMPLETE:
        return Edit.Kind.CONFIRMED
    decisions.leave_queue([message.pk])
    editing.write(message, chosen, "correction", editor.user.pk, editor.note)
    # Giving places to spans that had none yet finds no fault with them.
    only_placed = before is not None and before == [Choice(*choice.span) for choice in chosen]
    return Edit.Kind.CONFIRMED if is_same or only_placed else Edit.Kind.CORRECTED


def _saying(choice: Choice) -> tuple[Any, ...]:
    """What a choice says, whichever edition of the gazetteer its places were copied from."""
    place = choice.place_id or choice.drawing
    return choice.span, place, choice.stand_in_ids, set(choice.flags), choice.label


def _set_spans(editor: Editor, spans: Sequence[Span]) -> Edit.Kind:
    message, version = editor.message, _version(editor.message)
    kept = {(each.start, each.end): each for each in (version.mentions if version else ())}
    if version and list(kept) == list(spans):
        return Edit.Kind.CONFIRMED
    if message.status == Status.COMPLETE and (kept or not spans):
        # It stays complete, so that the places of the other names stay as they are.
        if set(spans) - set(kept) and any(each.has_place for each in kept.values()):
            raise Refusal("This message has places, so choose one for each new name too.")
        placed = {choice.span: choice for choice in editing.current(message)}
        chosen = [placed.get(span) or Choice(*span) for span in spans]
        editing.write(message, chosen, "correction", editor.user.pk, editor.note)
        return Edit.Kind.CORRECTED
    originals.keep([message.pk])
    cases.discard([message.pk])
    decisions.leave_queue([message.pk])
    mentions = [kept.get((new.start, new.end), new) for new in bare(message.text, spans)]
    user_id, note = editor.user.pk, editor.note
    accept([Acceptance(message.pk, message.status, mentions, POLICY, user_id=user_id, note=note)])
    return Edit.Kind.CORRECTED


def ways_to_reopen(message: Message) -> dict[str, str]:
    """Those of `REOPEN_TO` that apply to the message now."""
    possible = {
        "workers": message.status in (*ACCEPTED, Status.DISPUTED),
        "disputes": message.status in ACCEPTED and message.answers.filter(excluded="").exists(),
        "experts": message.status in (Status.RECONCILING, Status.FLAGGED, Status.COMPLETE)
        and message.project.experts
        and message.mentions.exists(),
    }
    return {way: label for way, label in REOPEN_TO.items() if possible[way]}


def reopen(editor: Editor, to: str) -> Edit:
    message = editor.message

    def change() -> tuple[Edit.Kind, str]:
        if to not in ways_to_reopen(message):
            raise Refusal(f"This message is {message.status}, and cannot be reopened for the {to}.")
        reason = f"reopened by {editor.user.username}"
        originals.keep([message.pk])
        cases.discard([message.pk])
        send = {"workers": _to_workers, "disputes": _to_disputes, "experts": _to_experts}[to]
        send(message, reason)
        return Edit.Kind.REOPENED, to

    return record(editor, ["reopen", to], change)


def _to_experts(message: Message, reason: str) -> None:
    # Without the places, which the experts are to choose blind.
    for mention in message.mentions.all():
        mention_places.put(mention.pk, Choice(mention.start, mention.end), "")
    status_machine.move([message.pk], message.status, Status.ALTERNATES, reason)


def _to_workers(message: Message, reason: str) -> None:
    votes = message.answers.filter(excluded="").count()
    needed = max(votes + _MORE_ANSWERS, message.project.min_answers)
    Reopening.objects.update_or_create(message=message, defaults={"answers": needed})
    message.mentions.all().delete()
    decisions.leave_queue([message.pk])
    status_machine.move([message.pk], message.status, Status.TAGGING, reason)
    decisions.ask({message.pk: needed - votes})


def _to_disputes(message: Message, reason: str) -> None:
    Reopening.objects.update_or_create(message=message, defaults={"answers": None})
    message.mentions.all().delete()
    message.disputes.all().delete()
    decisions.dispute([message.pk], message.status, reason)


def count_answer(editor: Editor, answer_id: int, counts: bool) -> Edit:
    """Take one answer out of the vote, or let it back in. The policy then looks again."""
    message = editor.message

    def change() -> tuple[Edit.Kind, str]:
        old, new = (EXCLUDED, "") if counts else ("", EXCLUDED)
        answer = message.answers.filter(pk=answer_id, excluded=old).first()
        if not answer:
            problem = "was not excluded on this page" if counts else "is no vote on this message"
            raise Refusal(f"The answer {answer_id} {problem}.")
        _mark(answer, new)
        answers_changed(message.project, [message.pk])
        return Edit.Kind.INCLUDED if counts else Edit.Kind.EXCLUDED, str(answer_id)

    return record(editor, ["answer", answer_id, counts], change)


def _mark(answer: Answer, excluded: str) -> None:
    # A worker who was blocked in the meantime gets no vote back.
    answer.excluded = excluded or ("blocked" if answer.worker and answer.worker.blocked else "")
    answer.save(update_fields=["excluded"])


@transaction.atomic
def record(editor: Editor, asked: Any, change: Change) -> Edit:
    """Make a change under the message's lock, and record it. The same request twice is one edit."""
    message = editor.message
    message.status = status_machine.lock(message.pk)
    refuse_withdrawn(message)
    request = snapshots.digest(editor.user.pk, editor.state, editor.note, asked)
    last = _newest(message)
    if last and _is_repeated(last, request):
        return last
    if editor.state and editor.state != snapshots.state(message):
        raise Changed("This message has changed since you opened it. Look at it again.")

    given, snapshot = _version(message), snapshots.take(message)
    offered = proposals.on_offer(message) if given else {}
    kind, detail = change()
    if kind in Edit.LOOKS:
        proposals.credit(message, offered)
        proposals.note_layers(message, offered, editor.queued)
        Fit.objects.filter(project=message.project).update(adjudications=F("adjudications") + 1)
    outcome = snapshots.content(message)
    changed_nothing = kind == Edit.Kind.CONFIRMED and outcome == snapshot["content"]
    return Edit.objects.create(
        message=message,
        project=message.project,
        user=editor.user,
        kind=kind,
        detail=detail,
        note=editor.note,
        queued=editor.queued,
        doubt=Doubt.objects.filter(message=message).values_list("chance", flat=True).first(),
        given=given and msgspec.to_builtins(given.mentions),
        policy=given.policy if given else "",
        result=msgspec.to_builtins(_mentions(message)),
        snapshot=None if changed_nothing else snapshot,
        request=request,
        outcome=outcome,
    )


def _is_repeated(last: Edit, request: str) -> bool:
    if (last.request, last.outcome) != (request, snapshots.content(last.message)):
        return False
    # A message that has come back to the queue, as after an audit, is looked at anew.
    returned = Doubt.objects.filter(message=last.message, waiting=True, last_edit__gte=last.pk)
    return not (last.kind in Edit.LOOKS and returned.exists())


@transaction.atomic
def undo(edit: Edit, user: User) -> None:
    """Bring the message back to where it was before the edit. Undoing it twice is harmless."""
    message = edit.message
    message.status = status_machine.lock(message.pk)
    refuse_withdrawn(message)
    edit.refresh_from_db(fields=["undone_at"])
    if edit.undone_at:
        return
    if obstacle := undo_obstacle(edit, user):
        raise Changed(obstacle)
    if edit.kind in (Edit.Kind.EXCLUDED, Edit.Kind.INCLUDED):
        for answer in message.answers.filter(pk=int(edit.detail)):
            _mark(answer, EXCLUDED if edit.kind == Edit.Kind.INCLUDED else "")
    if edit.snapshot:
        snapshots.restore(message, edit.snapshot, f"undone by {user.username}")
    edit.undone_by, edit.undone_at, edit.snapshot = user, timezone.now(), None
    edit.save()


def undo_obstacle(edit: Edit, user: User) -> str:
    """Why this user cannot undo the edit now, if they cannot."""
    message = edit.message
    if edit.user_id != user.pk and role_in(user, message.project) != Role.MANAGER:
        return "Someone else made this edit. Only they or a manager can undo it."
    if edit != _newest(message):
        return "The message has been edited again since. Undo that edit first."
    answered = Seat.objects.filter(case__message=message, answered_at__gt=edit.at)
    if edit.snapshot and (edit.outcome != snapshots.content(message) or answered.exists()):
        return "Others have worked on this message since, so correct it instead."
    return ""


def _newest(message: Message) -> Edit | None:
    return message.edits.filter(undone_at=None).order_by("pk").last()


def _version(message: Message) -> versions.Version | None:
    return versions.current([message.pk]).get(message.pk)


def _mentions(message: Message) -> Mentions | None:
    version = _version(message)
    return version.mentions if version else None


def refuse_withdrawn(message: Message) -> None:
    if message.status == Status.WITHDRAWN:
        raise Changed("This message has been withdrawn.")
