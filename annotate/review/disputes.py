"""The queue of disputed messages, and an expert's decision on each."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef

from annotate import decisions
from annotate.decisions import load_ballots, rules_of
from annotate.models import Fit
from annotate.recounts import has_expert_work
from annotate.rules.ballots import Ballot
from annotate.rules.categories import CATEGORIES, contested, extent
from annotate.rules.majority import readings
from annotate.rules.resolutions import described
from corpus.base.errors import Refusal
from corpus.models import ACCEPTED, UNDECIDED, Dispute, Message, Project, Revision, Role, Status
from corpus.models.answers import BEFORE_FRONT
from corpus.store import status_machine
from corpus.store.revisions import Acceptance, accept
from corpus.text.records import Span
from corpus.text.segments import segment
from corpus.text.tokens import check_spans, trim_spans
from corpus.web.access import role_in

POLICY = "adjudicated"


class NotDisputed(Refusal):
    status = 409


def queue_sizes(project: Project) -> dict[str, Any]:
    waiting = Dispute.objects.filter(project=project, waiting=True)
    counted = waiting.values_list("category").annotate(Count("message", distinct=True))
    return {
        "total": project.messages.filter(status=Status.DISPUTED).count(),
        "categories": dict.fromkeys(CATEGORIES, 0) | dict(counted),
    }


def next_cases(
    project: Project, category: str = "", after: int = 0, limit: int = 10
) -> list[dict[str, Any]]:
    """Disputed messages in order, from the one after the `cursor` given.

    Those that a manager moved to the front come first.
    """
    disputed = project.messages.filter(status=Status.DISPUTED)
    waiting = Dispute.objects.filter(project=project, waiting=True, category=category)
    ids: list[int] = []
    place = project.messages.filter(pk=after).values_list("front", flat=True).first()
    if place or not after:
        moved = disputed.filter(front__gt=place or BEFORE_FRONT, front__lt=0).order_by("front")
        if category:
            moved = moved.filter(Exists(waiting.filter(message=OuterRef("pk"))))
        ids, after = list(moved.values_list("pk", flat=True)[:limit]), 0
    if category:
        later = waiting.filter(message__gt=after, message__front=0).order_by("message")
        ids += later.values_list("message", flat=True).distinct()[: limit - len(ids)]
    else:
        rest = disputed.filter(pk__gt=after, front=0).order_by("pk")
        ids += rest.values_list("pk", flat=True)[: limit - len(ids)]
    return sorted(_cases(project, ids), key=lambda case: ids.index(case["cursor"]))


def last_settled(project: Project, user: User) -> str | None:
    """The id of the message that this user settled last, if their decision still stands."""
    own = Revision.objects.filter(user=user, policy=POLICY, message__project=project)
    later = Revision.objects.filter(message=OuterRef("message"), number__gt=OuterRef("number"))
    standing = own.filter(~Exists(later), message__status__in=ACCEPTED).order_by("pk")
    return standing.values_list("message__source_id", flat=True).last()


def _cases(project: Project, ids: Sequence[int]) -> list[dict[str, Any]]:
    labels = defaultdict(list)
    for row in Dispute.objects.filter(message_id__in=ids).order_by("start", "pk"):
        labels[row.message_id].append(
            {
                **{name: getattr(row, name) for name in ("start", "end", "category", "reason")},
                "suggested": row.suggested,
                "confirmed": row.confirmed_by_id is not None,
            }
        )
    return [
        {
            "id": ballot.id,
            "cursor": pk,
            "text": ballot.text,
            "tokens": segment(ballot.text),
            "answers": len(ballot.votes),
            "readings": readings(ballot.votes),
            "disputed": _disputed_spans(project, ballot),
            "labels": labels[pk],
        }
        for pk, ballot in load_ballots(ids, "m.status = 'disputed'").items()
    ]


def _disputed_spans(project: Project, ballot: Ballot) -> list[Span]:
    needed = rules_of(project).needed(len(ballot.votes))
    return [extent(group) for group in contested(ballot.votes, needed)]


@transaction.atomic
def settle(
    project: Project,
    user: User,
    source_id: str,
    spans: Sequence[Span],
    confirmed: Sequence[dict[str, Any]] = (),
    note: str = "",
) -> str:
    """Accept these spans, confirm the categories given, and return the message's new status."""
    message = _locked(project, source_id)
    spans = trim_spans(message.text, check_spans(message.text, spans))
    if message.status != Status.DISPUTED:
        last = message.revisions.order_by("number").last()
        ours = last and (last.policy, last.user_id) == (POLICY, user.pk)
        if (
            last
            and ours
            and message.status not in UNDECIDED
            and last.spans == list(map(list, spans))
        ):
            return message.status
        raise NotDisputed(f"This message is no longer disputed: its status is {message.status}.")
    _confirm(message, user, confirmed)
    ballot = load_ballots([message.pk])[message.pk]
    mentions = described(ballot, spans)
    decision = Acceptance(
        message_id=message.pk,
        old_status=Status.DISPUTED,
        mentions=mentions,
        policy=POLICY,
        answers=len(ballot.votes),
        votes=decisions.support(ballot, mentions),
        user_id=user.pk,
        note=note,
    )
    accept([decision])
    decisions.leave_queue([message.pk])
    Fit.objects.filter(project=project).update(adjudications=F("adjudications") + 1)
    return Status.ALTERNATES if spans else Status.COMPLETE


def _confirm(message: Message, user: User, labels: Sequence[dict[str, Any]]) -> None:
    message.disputes.filter(suggested=False).delete()
    message.disputes.update(confirmed_by=None)
    for label in labels:
        check_spans(message.text, [(label["start"], label["end"])])
        if not message.disputes.filter(**label).update(confirmed_by=user):
            message.disputes.create(
                project_id=message.project_id,
                reason="Chosen by the adjudicator.",
                suggested=False,
                confirmed_by=user,
                **label,
            )


@transaction.atomic
def undo(project: Project, user: User, source_id: str) -> dict[str, Any]:
    """Put an adjudicated message back in the queue, and return it as the queue shows it."""
    message = _locked(project, source_id)
    last = message.revisions.order_by("number").last()
    if not last or last.policy != POLICY or message.status in (*UNDECIDED, Status.WITHDRAWN):
        raise Refusal("This message has no adjudication to undo.")
    if last.user_id != user.pk and role_in(user, project) != Role.MANAGER:
        raise Refusal("Someone else settled this message. Only they or a manager can undo that.")
    if has_expert_work([message.pk]):
        raise Refusal(
            "An expert has geocoded or reviewed this message since. Correct it on its page instead."
        )
    message.mentions.all().delete()
    message.disputes.filter(suggested=False).delete()
    message.disputes.update(confirmed_by=None, waiting=True)
    decisions.dispute([message.pk], message.status, f"adjudication undone by {user.username}")
    return _cases(project, [message.pk])[0]


def _locked(project: Project, source_id: str) -> Message:
    message = project.messages.filter(source_id=source_id).first()
    if not message:
        raise Refusal(f'This project has no message with the id "{source_id}".')
    message.status = status_machine.lock(message.pk)
    return message
