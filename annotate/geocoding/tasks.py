"""What the workbench is sent. A first-round task holds nothing of any other expert."""

from collections.abc import Sequence
from typing import Any

from annotate.geocoding import advice, alternates, cases
from annotate.geocoding.choices import distance_km, paired, same
from annotate.models import Case, Seat
from corpus.models import Message
from corpus.records import Span
from corpus.tokens import tokenize


def expert_task(seat: Seat) -> dict[str, Any]:
    task = {"task": seat.task, "round": seat.round, **_about(seat.case.message)}
    if seat.round == 2:
        task |= discussion(seat.case, seat.expert_id)
    return task


def ruling_task(case: Case) -> dict[str, Any]:
    return {**_about(case.message), "outcome": case.outcome, **discussion(case)}


def discussion(case: Case, viewer_id: int | None = None) -> dict[str, Any]:
    """Each expert's latest word, where they differ, and the thread."""
    seats = case.seats.select_related("expert").order_by("ordinal", "pk")
    opinions = [
        {
            "expert": seat.expert.username,
            "own": seat.expert_id == viewer_id,
            "answered_again": seat.second is not None,
            "skip_reason": seat.skip_reason,
            "choices": None if seat.first is None else cases.latest(seat),
        }
        for seat in seats
        if seat.first is not None or seat.skip_reason
    ]
    comments = case.comments.order_by("pk").values_list("author__username", "text", "at")
    thread = [{"author": author, "text": text, "at": at} for author, text, at in comments]
    answers = [cases.latest(seat) for seat in seats if seat.first is not None]
    differences = [
        {
            "start": start,
            "end": end,
            "km": distance_km(one, other),
            "points": [choice and choice.point for choice in (one, other)],
        }
        for (start, end), one, other in (paired(*answers) if len(answers) == 2 else ())
        if not same(one, other)
    ]
    return {"opinions": opinions, "differences": differences, "thread": thread}


def mentions(
    message: Message, spans: Sequence[Span], candidates: Sequence[Any]
) -> list[dict[str, Any]]:
    """Spans with their candidates and any guideline. Repeats of a name share a `key`."""
    names = [message.text[start:end] for start, end in spans]
    keys = [advice.key_of(name) for name in names]
    guidelines = advice.guidelines(message.project_id, keys)
    precedents = advice.placeless(message.project_id, keys)
    return [
        {
            "start": start,
            "end": end,
            "text": name,
            "key": key,
            "guideline": guidelines.get(key),
            "precedent": precedents.get(key),
            "candidates": ranked,
        }
        for (start, end), name, key, ranked in zip(spans, names, keys, candidates, strict=True)
    ]


def _about(message: Message) -> dict[str, Any]:
    stored = alternates.stored(message.pk)
    spans = [(each["start"], each["end"]) for each in stored]
    shown = {
        "id": message.source_id,
        "text": message.text,
        "tokens": tokenize(message.text),
        "created_at": message.created_at,
        "author_location": message.author_location,
        "keyword": message.keyword,
        "mentions": mentions(message, spans, [each["candidates"] for each in stored]),
    }
    return {"number": message.pk, "message": shown}
