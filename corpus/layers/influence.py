"""Whether a model helped to make the gold that it is scored against."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from corpus.models import Influence, Project
from corpus.text.records import Record

Way = Influence.Way


def model_behind(predicted_by: str | None) -> str | None:
    """Readers say "a spaCy pipeline" or the like where a file does not name its model."""
    return None if not predicted_by or predicted_by.startswith("a ") else predicted_by[:200]


class HelpWithGold:
    """A model is known by its own name, and by that of every layer that has held its output."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._models: set[str] = set()
        # For each set of names that gold messages credit, how many of them do.
        self._credited: dict[frozenset[str], int] = {}

    def add_model(self, model: str | None) -> None:
        self._models.update([model] if model else [])

    def watch_predictions(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            if record.predicted_by not in self._models:
                self.add_model(model_behind(record.predicted_by))
            yield record

    def watch_gold(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            credits = (record.assisted_by, *(each.proposed_by for each in record.mentions or ()))
            if names := frozenset(filter(None, credits)):
                self._credited[names] = self._credited.get(names, 0) + 1
            yield record

    def ways(self, until: datetime | None) -> list[str]:
        """`until` is when the gold left the project, or None if it is not the project's."""
        influences = self._project.influences.filter(model__in=self._models)
        # A layer may bear the name of a deleted one that held another model.
        layers = self._project.layers.exclude(name__in=self._project.influences.values("name"))
        names = {
            *self._models,
            *influences.values_list("name", flat=True),
            *layers.filter(model__in=self._models).values_list("name", flat=True),
        }
        ways = []
        if count := sum(n for credited, n in self._credited.items() if credited & names):
            ways.append(f"its suggestions were accepted or corrected in {count:,} of the messages")
        if until:
            earlier = influences.filter(since__lte=until).exclude(way=Way.SUGGESTIONS)
            ways += [Way(way).label for way in sorted(set(earlier.values_list("way", flat=True)))]
        return ways
