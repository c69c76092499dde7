"""Reading and writing layers' predictions. A message is given by its key."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec
from django.db import transaction

from corpus.base.chunks import chunks
from corpus.base.errors import Refusal
from corpus.database import fetch, marks
from corpus.models import Influence, Layer, Project, Status
from corpus.store.bulk import insert_many
from corpus.store.messages import id_pages
from corpus.store.withdrawal import hold
from corpus.text.records import MentionRecord, Record, Span

PAGE = 500
_STANDING = [each for each in Status if each != Status.WITHDRAWN]


class PredictedMention(MentionRecord):
    hierarchy: str | None = None


class Predicted(NamedTuple):
    """What one layer found in one message."""

    # Start, end and confidence, in order and without overlaps. Many models give no confidence.
    found: list[tuple[int, int, float | None]]
    # If so, the model knew the answer, and this says nothing of how good it is.
    learnt: bool

    @property
    def spans(self) -> list[Span]:
        return [(start, end) for start, end, _ in self.found]


_decode_found = msgspec.json.Decoder(list[tuple[int, int, float | None]]).decode
_decode_mentions = msgspec.json.Decoder(list[PredictedMention]).decode


def find_layer(project: Project, name: str) -> Layer:
    if layer := project.layers.filter(name=name).first():
        return layer
    known = ", ".join(project.layers.order_by("name").values_list("name", flat=True)) or "none"
    raise Refusal(f'{project} has no layer "{name}" (found: {known}).')


def predicted(message_ids: Iterable[int]) -> dict[int, dict[int, Predicted]]:
    """By message and then by layer's key. A layer that has not looked at a message is absent."""
    by_message: dict[int, dict[int, Predicted]] = defaultdict(dict)
    for ids in chunks(message_ids, PAGE):
        for message_id, layer_id, spans, learnt in fetch(
            "SELECT message_id, layer_id, CAST(spans AS TEXT), learnt FROM corpus_prediction"
            f" WHERE message_id IN ({marks(ids)})",
            ids,
        ):
            by_message[message_id][layer_id] = Predicted(_decode_found(spans), bool(learnt))
    return dict(by_message)


def mentions(layer: Layer, message_ids: Iterable[int]) -> dict[int, list[PredictedMention]]:
    """With their places, for those of the messages that the layer has looked at."""
    return {
        message_id: _decode_mentions(stored or "[]")
        for ids in chunks(message_ids, PAGE)
        for message_id, stored in fetch(
            "SELECT message_id, CAST(mentions AS TEXT) FROM corpus_prediction"
            f" WHERE layer_id = %s AND message_id IN ({marks(ids)})",
            [layer.pk, *ids],
        )
    }


def texts_of(message_ids: Sequence[int]) -> dict[int, Record]:
    """All that a model is given of each message, in order, less the messages that are gone."""
    return {
        pk: Record(id=source_id, text=text, lang=lang or None, author_location=location or None)
        for ids in chunks(message_ids, PAGE)
        for pk, source_id, text, lang, location in fetch(
            "SELECT id, source_id, text, lang, author_location FROM corpus_message"
            f" WHERE id IN ({marks(ids)}) AND status <> %s ORDER BY id",
            [*ids, str(Status.WITHDRAWN)],
        )
    }


def records(layer: Layer) -> Iterator[Record]:
    """The messages that the layer has looked at, oldest first, with what it found."""
    learnt = set(layer.predictions.filter(learnt=True).values_list("message", flat=True))
    for ids in id_pages(layer.project, _STANDING):
        found = mentions(layer, ids)
        for pk, record in texts_of(sorted(found)).items():
            yield Record(
                id=record.id,
                text=record.text,
                predicted_by=layer.model,
                seen_in_training=pk in learnt,
                mentions=list(found[pk]),
            )


def write(
    layer: Layer, found: Mapping[int, Sequence[MentionRecord]], learnt: Collection[int] = ()
) -> int:
    """Store mentions that are in order and fit their texts. Returns how many messages gained some.

    A message that the layer has looked at before, or that is gone by now, is passed over.
    """
    written = 0
    for ids in chunks(found, PAGE):
        with transaction.atomic():
            hold(layer.project)
            if not Layer.objects.filter(pk=layer.pk).exists():
                raise Refusal(f'The layer "{layer}" has been deleted.')
            rows = [(layer.pk, pk, *_stored(found[pk]), pk in learnt) for pk in _open(layer, ids)]
            columns = ("layer_id", "message_id", "spans", "mentions", "learnt")
            insert_many("corpus_prediction", columns, rows)
        written += len(rows)
    return written


def _open(layer: Layer, ids: Sequence[int]) -> list[int]:
    rows = fetch(
        f"SELECT m.id FROM corpus_message m WHERE m.id IN ({marks(ids)}) AND m.status <> %s AND"
        " NOT EXISTS (SELECT 1 FROM corpus_prediction WHERE layer_id = %s AND message_id = m.id)"
        " ORDER BY m.id",
        [*ids, str(Status.WITHDRAWN), layer.pk],
    )
    return [pk for (pk,) in rows]


def _stored(found: Sequence[MentionRecord]) -> tuple[str, str | None]:
    if not found:
        return "[]", None
    spans = [(each.start, each.end, each.confidence) for each in found]
    return msgspec.json.encode(spans).decode(), msgspec.json.encode(found).decode()


def record_influence(layers: Iterable[Layer], way: Influence.Way) -> None:
    """Note that these layers had a part in the gold. It is safe to say so again and again."""
    rows = [
        Influence(project_id=each.project_id, name=each.name, model=each.model, way=way)
        for each in layers
    ]
    Influence.objects.bulk_create(rows, ignore_conflicts=True)
