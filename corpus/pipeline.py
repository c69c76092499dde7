"""The few things that `corpus` must ask of the apps above it. `geoloom.pipeline` answers."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol

from django.conf import settings
from django.utils.module_loading import import_string

from corpus.base.progress import Progress
from corpus.models import Project
from corpus.text.records import Record


class ErrorRate(NamedTuple):
    """What the latest finished audit says of a corpus. Without one, that its rate is unknown."""

    statement: str
    # Labels and values.
    figures: list[tuple[str, str]]
    # Plain JSON, without texts or names.
    audit: dict[str, Any] | None


class Rater(Protocol):
    """A model that says how much a sample should prefer each post."""

    # These two change whenever its ratings may.
    model: str
    edition: str
    # How many of the project's messages it has learnt from.
    trained_on: int

    def rate(self, records: Sequence[Record], prefer: str, language: str) -> list[float]:
        """From each text alone: how many places it names, or the doubt about them in bits."""


class Pipeline(Protocol):
    @property
    def jobs(self) -> Mapping[str, str]:
        """For each kind of job, where its function is, as `module:name`."""

    def first_ask(self, project: Project) -> int:
        """How many answers a message without any starts by wanting."""

    def review(self, project: Project, message_ids: Sequence[int]) -> None:
        """Apply the project's policy to messages that came with answers. They are locked."""

    def recount(self, project: Project, message_ids: Sequence[int]) -> None:
        """Review stored messages again, after an import or its undoing changed their answers."""

    def with_expert_work(self, message_ids: Sequence[int]) -> set[int]:
        """Those of the messages for which an expert has chosen places."""

    def has_unsettled_work(self, project: Project) -> bool:
        """Whether a batch is live, or work on it is still to be paid."""

    def agreement_figures(self, project: Project) -> list[tuple[str, str]]:
        """What a datasheet says about the tagging, as labels and values."""

    def expert_work(self, message_ids: Sequence[int]) -> Mapping[int, Mapping[str, Any]]:
        """By message, each expert's own choices (`experts`) and their `discussion`."""

    def tagging_method(self, project: Project) -> list[str]:
        """Sentences on how spans were decided, and on the part that models had in it."""

    def error_rate(self, project: Project) -> ErrorRate: ...

    def study_area(self, project: Project) -> dict[str, Any] | None:
        """A `corpus.gazetteer.area.StudyArea`, as plain values."""

    def erase(self, message_ids: Sequence[int]) -> None:
        """Erase all that may quote these withdrawn messages."""

    def forget_authors(self, project: Project, authors: Collection[str]) -> None:
        """Erase what the project's models know of these authors, and their files of results.

        No transaction is open.
        """

    def rater(self, project: Project, progress: Progress) -> Rater:
        """The project's trained recogniser if it has one, and else the built-in one."""

    def start_routine_jobs(self) -> None:
        """Queue the work that messages are waiting for."""


@cache
def pipeline() -> Pipeline:
    return import_string(settings.PIPELINE)
