"""What a layer suggests for a message: its spans, each with the place to accept by default."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from annotate.geocoding import editing, precedents
from annotate.geocoding.choices import Choice
from annotate.geocoding.ranking import name_in
from corpus.base.errors import Refusal
from corpus.gazetteer.place_ids import place_id
from corpus.gazetteer.service import open_gazetteer
from corpus.geoparser.external.entities import tidy_spans
from corpus.layers import store
from corpus.models import Layer, Message
from corpus.text.records import MentionRecord, Span

Listed = dict[str, Any]
"""A mention with its candidates, as `annotate.geocoding.payloads.mentions` gives it."""


def suggested(layer: Layer, message: Message) -> dict[Span, MentionRecord]:
    """The layer's mentions, by their spans as a person's would be stored."""
    found = store.mentions(layer, [message.pk]).get(message.pk)
    if found is None:
        raise Refusal(f'The layer "{layer}" has no prediction for this message.')
    spans = tidy_spans(message.text, [(each.start, each.end) for each in found])
    return {span: mention for span, mention in zip(spans, found, strict=True) if span}


def placing(layer: Layer, message: Message, spans: Sequence[Span]) -> dict[str, Any]:
    """What the page's `Draft` takes. It starts from what the project has settled for each name,
    or else from the place that the layer's file gave, or else from the ranker's.
    """
    task = editing.task(message, spans)
    listed = task["message"]["mentions"]
    known = precedents.chosen(message.project_id, (each["text"] for each in listed))
    # The ranker has already taken the places that experts chose into account.
    unknown = [each for each in listed if each["key"] not in known]
    # A layer that Geoloom ran has the ranker's places, from before the project had any precedent.
    if layer.recipe is None:
        _lead_with_layer(layer, suggested(layer, message), unknown, task["message"]["language"])
    advised = [(each, each["precedent"]) for each in unknown if not each["guideline"]]
    advised += [(each, each["guideline"]["choice"]) for each in listed if each["guideline"]]
    return {**task, "outcome": [_at(each, choice) for each, choice in advised if choice]}


def _at(mention: Listed, choice: Choice) -> Choice:
    return replace(choice, start=mention["start"], end=mention["end"])


def _lead_with_layer(
    layer: Layer, own: dict[Span, MentionRecord], listed: Sequence[Listed], language: str
) -> None:
    ids = {span: place_id(mention) for span, mention in own.items()}
    places = open_gazetteer().get(set(filter(None, ids.values()))) if any(ids.values()) else {}
    for each in listed:
        place = places.get(ids.get((each["start"], each["end"])) or 0)
        ranked = [candidate["id"] for candidate in each["candidates"]]
        if not place or ranked[:1] == [place.id]:
            continue
        # The ranker would choose otherwise, so the page shows this place as unsure.
        first = msgspec.to_builtins(place) | {"geometry": None, "score": 0.0}
        first["reason"] = f"proposed by {layer}"
        name_in(language, [first])
        others = [candidate for candidate in each["candidates"] if candidate["id"] != place.id]
        each.update(candidates=[first, *others], has_default=True)
