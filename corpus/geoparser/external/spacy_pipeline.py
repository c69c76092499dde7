"""The entities that a spaCy pipeline finds."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import spacy

from corpus.base.errors import Refusal
from corpus.geoparser.external.entities import Entity


class SpacyPipeline:
    def __init__(self, name: str) -> None:
        """`name` is an installed pipeline or a folder."""
        try:
            self._nlp = spacy.load(name if spacy.util.is_package(name) else Path(name).expanduser())
        except (OSError, ValueError, ImportError, AttributeError) as error:
            installed = ", ".join(sorted(spacy.util.get_installed_models())) or "none"
            raise Refusal(
                f"spaCy cannot load {name} (installed: {installed}): {_first_line(error)}\n"
                "To install a pipeline: python -m spacy download NAME"
            ) from None
        self.labels = {
            label
            for step, component in self._nlp.pipeline
            if "doc.ents" in self._nlp.get_pipe_meta(step).assigns
            or getattr(component, "annotate_ents", False)
            for label in getattr(component, "labels", ())
        }

    def entities(self, texts: Sequence[str]) -> Iterator[list[Entity]]:
        for doc in self._nlp.pipe(texts):
            yield [Entity(each.start_char, each.end_char, each.label_) for each in doc.ents]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
