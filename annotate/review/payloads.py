"""A message as the editor shows it."""

from typing import Any

from annotate.decisions import load_ballots
from annotate.doubt import versions
from annotate.geocoding import editing
from annotate.geocoding.choices import described
from annotate.geocoding.payloads import filled
from annotate.models import Seat
from annotate.review import edits, proposals, snapshots
from annotate.rules.majority import readings
from corpus.models import Message, Status
from corpus.text.segments import segment


def editable(message: Message) -> dict[str, Any]:
    # Before the rest, so that a change in between makes the state stale rather than the page.
    state = snapshots.state(message)
    version = versions.current([message.pk]).get(message.pk)
    mentions = version.mentions if version else ()
    votes = load_ballots([message.pk])[message.pk].votes
    places = {choice.start: described(choice) for choice in filled(editing.current(message))}
    seats = Seat.objects.filter(case__message=message, first__isnull=False)
    return {
        "number": message.pk,
        "id": message.source_id,
        "state": state,
        "status": message.status,
        "policy": version and version.policy,
        "text": message.text,
        "tokens": segment(message.text),
        "mentions": [
            {
                "start": mention.start,
                "end": mention.end,
                "text": mention.text,
                "place": places.get(mention.start) if mention.has_place else None,
                "label": mention.label,
                "flags": mention.flags,
            }
            for mention in mentions
        ],
        "answers": len(votes),
        "readings": readings(votes) if votes else [],
        "experts_at_work": message.status != Status.COMPLETE and seats.exists(),
        "reopen_to": list(edits.ways_to_reopen(message)),
        **_doubt(message),
    }


def _doubt(message: Message) -> dict[str, Any]:
    chance, reasons = proposals.shown_doubt(message)
    shown = [
        {
            "start": start,
            "end": end,
            "about_place": about_place,
            "chance": round(likelihood, 4),
            "text": f"“{message.text[start:end]}” {wording}" if end else wording,
        }
        for start, end, likelihood, wording, about_place, _ in reasons
    ]
    return {"doubt": chance and round(chance, 4), "reasons": shown}
