"""A message's geocoding as a page shows it. Choices stay hidden while the first round lasts."""

from typing import Any

from annotate.geocoding import cases
from annotate.geocoding.choices import Choice, load
from annotate.geocoding.rulings import RULABLE
from annotate.geocoding.tasks import discussion
from corpus.models import Message


def summary(message: Message) -> dict[str, Any] | None:
    """The context of "geocoding/history.html", or None if no expert has had the message."""
    case = cases.find(message.pk)
    seats = list(case.seats.select_related("expert").order_by("ordinal", "pk")) if case else []
    if not case or not (seats or case.ruled_by):
        return None
    if message.status not in RULABLE:
        return {"message": message, "blind": True, "seats": seats}
    said = [
        (seat.expert.username, label, answer)
        for label, field in (("first answer", "first"), ("second answer", "second"))
        for seat in seats
        if (answer := getattr(seat, field)) is not None
    ]
    if case.ruled_by:
        said.append((case.ruled_by.username, "ruling", case.outcome))
    talk = discussion(case)
    return {
        "message": message,
        "answers": [
            {"who": who, "label": label, "choices": [_shown(message, c) for c in load(answer)]}
            for who, label, answer in said
        ],
        "skips": [seat for seat in seats if seat.skip_reason],
        "differences": [
            {**each, "name": message.text[each["start"] : each["end"]]}
            for each in talk["differences"]
        ],
        "spans": [(each["start"], each["end"]) for each in talk["differences"]],
        "thread": talk["thread"],
    }


def _shown(message: Message, choice: Choice) -> dict[str, Any]:
    parts = [choice.place.hierarchy or choice.place.name] if choice.place else []
    if choice.pin:
        parts.append(f"a pin at {choice.pin.lat:.4f}, {choice.pin.lon:.4f}")
    if choice.stand_ins:
        parts.append("stand-ins: " + ", ".join(place.name for place in choice.stand_ins))
    return {
        "name": message.text[choice.start : choice.end],
        "place": "; ".join(parts) or "none is right",
        "flags": choice.flags,
    }
