"""Moving a case on once its seats change: the two-expert protocol (Wallgrün et al. 2014, §2.4)."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
from django.db import transaction

from annotate.geocoding import advice
from annotate.geocoding.choices import Choice, differences, load, merged
from annotate.models import Case, Guideline, Precedent, Seat
from corpus import status
from corpus.models import Mention, Message, Status
from corpus.records import MentionRecord
from corpus.revisions import Acceptance, accept

State = Seat.State
_COPIED = ("name", "feature_class", "feature_code", "country", "hierarchy", "edition")


@contextmanager
def locked(message_id: int) -> Iterator[Case | None]:
    """A transaction that holds the message. Gives its case, or None if it has been taken away."""
    with transaction.atomic():
        status.lock(message_id)
        cases = Case.objects.filter(message=message_id).select_related("message", "project")
        case = next(iter(cases), None)
        yield case if case and is_live(case) else None


def is_live(case: Case) -> bool:
    stages = (Status.GEOCODING, Status.RECONCILING, Status.FLAGGED, Status.COMPLETE)
    return case.message.status in stages


def latest(seat: Seat) -> list[Choice]:
    return load(seat.first if seat.second is None else seat.second)


def advance(case: Case) -> None:
    """Compare whatever can be compared now, and bring the queue up to date. Needs `locked`."""
    seats = list(case.seats.filter(ordinal__isnull=False).order_by("ordinal"))
    answered = [seat for seat in seats if seat.first is not None]
    if case.message.status == Status.GEOCODING:
        if len(answered) == 2:
            _compare_first(case, *answered)
        elif len(answered) == len(seats) == case.project.experts == 1:
            complete(case, latest(seats[0]), "one expert", seats[0].expert_id)
    elif case.message.status == Status.RECONCILING:
        _compare_again(case, *answered)

    free = case.message.status == Status.GEOCODING and len(seats) < 2
    case.waiting = (seats[0].expert_id if seats else Case.NOBODY) if free else None
    case.save()


def move(case: Case, new: Status, reason: str) -> None:
    if new != case.message.status:
        status.move([case.message_id], case.message.status, new, reason)
        case.message.status = new


def complete(case: Case, choices: Sequence[Choice], decided_by: str, user_id: int) -> None:
    """Write the choices to the corpus, as a new revision if they change the spans."""
    message = case.message
    mentions = list(message.mentions.order_by("start"))
    if [(each.start, each.end) for each in mentions] != [choice.span for choice in choices]:
        mentions = _respan(case, choices, mentions, user_id)
    for mention, choice in zip(mentions, choices, strict=True):
        Mention.objects.filter(pk=mention.pk).update(**_fields(choice), decided_by=decided_by)
    Precedent.objects.filter(mention__in=mentions).delete()
    advice.record(case.project_id, mentions, choices)
    case.outcome = msgspec.to_builtins(choices)
    move(case, Status.COMPLETE, f"geocoded ({decided_by})")
    case.seats.filter(state__in=[State.HELD, State.RETURNED]).update(state=State.EXPIRED)


def clear_places(case: Case) -> None:
    case.outcome = None
    Precedent.objects.filter(mention__message=case.message_id).delete()
    case.message.mentions.update(**_fields(Choice(0, 0)), decided_by="")


def complete_lone(project_id: int) -> None:
    """Complete what awaits a second expert in a project that has since been set to one."""
    half_done = Case.objects.filter(
        project=project_id, project__experts=1, waiting__gt=Case.NOBODY, seats__state=State.ANSWERED
    )
    for message_id in list(half_done.values_list("message", flat=True)):
        with locked(message_id) as case:
            if case:
                advance(case)
            else:
                Case.objects.filter(message=message_id).delete()


def has_expert_work(message_ids: Sequence[int]) -> set[int]:
    """Those of the messages that an expert has answered or a manager has ruled on."""
    cases = Case.objects.filter(message__in=message_ids).values_list("message", flat=True)
    return {*cases.filter(seats__first__isnull=False), *cases.filter(ruled_by__isnull=False)}


def erase(message_ids: Sequence[int]) -> None:
    """Erase all that may quote withdrawn messages: choices, threads and their guidelines."""
    Case.objects.filter(message__in=message_ids).delete()
    Guideline.objects.filter(message__in=message_ids).delete()


def _compare_first(case: Case, one: Seat, other: Seat) -> None:
    spans = differences(latest(one), latest(other))
    case.differed = sorted({case.message.text[start:end] for start, end in spans})
    if spans:
        move(case, Status.RECONCILING, "the experts differ")
        case.seats.filter(ordinal__isnull=False).update(state=State.RETURNED, round=2)
    else:
        complete(case, merged(latest(one), latest(other)), "two experts", one.expert_id)


def _compare_again(case: Case, one: Seat, other: Seat) -> None:
    # An expert who has the message on screen may be about to change their mind too.
    if State.HELD in (one.state, other.state):
        return
    if not differences(latest(one), latest(other)):
        complete(case, merged(latest(one), latest(other)), "reconciled", one.expert_id)
    elif one.state == other.state == State.ANSWERED:
        move(case, Status.FLAGGED, "both experts insist")


def _respan(
    case: Case, choices: Sequence[Choice], old: Sequence[Mention], user_id: int
) -> list[Mention]:
    message: Message = case.message
    kept = {
        (each.start, each.end): {"qualifier": each.qualifier, "kind": each.kind} for each in old
    }
    records = [
        MentionRecord(c.start, c.end, message.text[c.start : c.end], **kept.get(c.span, {}))  # type: ignore[arg-type]
        for c in choices
    ]
    # Unhooked, or the case would go with the mentions that this replaces.
    Case.objects.filter(pk=case.pk).update(anchor=None)
    accept([Acceptance(message.pk, message.status, records, "expert", True, user_id=user_id)])
    message.status = Status.COMPLETE
    mentions = list(message.mentions.order_by("start"))
    case.anchor = mentions[0] if mentions else None
    return mentions


def _fields(choice: Choice) -> dict[str, Any]:
    point = choice.point
    stand_ins = [
        {name: getattr(place, name) for name in ("geonames_id", "name", "lat", "lon", "country")}
        for place in choice.stand_ins
    ]
    return {
        "geonames_id": choice.geonames_id,
        "lat": point and point.lat,
        "lon": point and point.lon,
        **{name: getattr(choice.place, name, "") for name in _COPIED},
        "flags": list(choice.flags) or None,
        "stand_ins": stand_ins or None,
    }
