"""Making a recogniser of places out of a model that finds entities of many kinds."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Protocol

from corpus.base.errors import Refusal
from corpus.readers.columns import Columns, listed
from corpus.readers.labels import Labels
from corpus.readers.questions import Question
from corpus.readers.report import Report
from corpus.text.records import Span
from corpus.text.tokens import grapheme_edges, trim_spans

# The chance that a model gives when it has no estimate.
NO_CHANCE = float("nan")


class Entity(NamedTuple):
    start: int
    end: int
    label: str
    chance: float = NO_CHANCE


class EntityModel(Protocol):
    @property
    def labels(self) -> Collection[str]: ...

    def entities(self, texts: Sequence[str]) -> Iterable[list[Entity]]:
        """For each text, in order."""


class PlacesAmongEntities:
    """Which labels mark places is decided as for a file."""

    def __init__(self, name: str, model: EntityModel, columns: Columns) -> None:
        self._model, self._labels = model, Labels(columns, Report(file=name))
        verdicts = {label: self._labels.verdict(label) for label in sorted(model.labels)}
        if unknown := [label for label, verdict in verdicts.items() if verdict is None]:
            raise Question(
                f"Geoloom cannot tell whether these labels of {name} mark places:"
                f" {listed(unknown)}.",
                "place_labels",
                "Name each that does with --place-label, or those that do not with --other-label.",
            )
        if not any(verdicts.values()):
            found = listed(list(verdicts)) or "none"
            raise Refusal(f"{name} has no label that marks places (found: {found}).")

    def find(
        self, texts: Sequence[str], languages: Sequence[str], least_chance: float
    ) -> list[list[tuple[int, int, float]]]:
        found = []
        for text, entities in zip(texts, self._model.entities(texts), strict=True):
            places = [
                each
                for each in entities
                if self._labels.verdict(each.label) and not each.chance < least_chance
            ]
            spans = tidy_spans(text, [(each.start, each.end) for each in places])
            pairs = zip(spans, places, strict=True)
            found.append([(*span, each.chance) for span, each in pairs if span])
        return found


def tidy_spans(text: str, spans: Sequence[Span]) -> list[Span | None]:
    """A model's spans, in order, as a person's would be stored: whole characters, and no `#` or
    other sign at the ends. None stands for one of signs alone, or that overlaps the one before.
    """
    edges = grapheme_edges(text) if spans and not text.isascii() else None
    tidied: list[Span | None] = []
    reached = 0
    for start, end in spans:
        while edges and start not in edges:
            start -= 1
        while edges and end not in edges:
            end += 1
        trimmed = trim_spans(text, [(start, end)]) if start < end else []
        if trimmed and trimmed[0][0] >= reached:
            tidied.append(trimmed[0])
            reached = trimmed[0][1]
        else:
            tidied.append(None)
    return tidied
