"""What a reader is told and keeps while it reads, and a record with what a platform says of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from msgspec import UNSET, Struct, UnsetType

from corpus.readers.columns import Columns
from corpus.readers.labels import Labels
from corpus.readers.questions import Question
from corpus.readers.report import Report
from corpus.text.records import MentionRecord, Record

# As `read_as`: the files are a model's output, whatever their tool would make of them.
PREDICTIONS = "predictions"


class Post(Record, omit_defaults=True, kw_only=True, gc=False):
    retweet: bool = False
    # The application that sent it.
    client: str | None = None
    public: bool = True


class Annotation(Struct):
    """What one person marked in one text with an annotation tool."""

    worker: str | None
    # None if it is about something other than spans, such as the text's topic.
    marks: list[MentionRecord] | None
    # A "lone" one is gold if no text of its file has another, and otherwise an answer.
    role: Literal["answer", "gold", "lone"] = "answer"
    key: str | UnsetType = UNSET


class Sheet(Struct):
    name: str
    rows: int
    columns: list[str]
    has_text: bool
    chosen: bool = False


class Sieve(Protocol):
    """Lets a reader skip the work on posts that nobody wants. Only some readers ask it."""

    def match(self, text: str, retweet: bool, lang: str | None) -> Any:
        """What is found in a text, or None."""

    def wants(self, post: Record, match: Any) -> bool:
        """Asked about a post whose text matched, before its time and point are read."""


@dataclass(slots=True)
class ReadContext:
    columns: Columns
    report: Report
    # Whether ambiguous dates and points stop the file, or are left out.
    strict: bool = False
    # For a caller whose results must line up with its input: X's notices of withheld posts stay.
    keeps_withheld: bool = field(default=False, kw_only=True)
    # Told the id of each post that the source says was deleted.
    deleted: Callable[[str], object] = field(default=lambda post_id: None)
    sieve: Sieve | None = None
    # Called every few milliseconds, also while no record comes. It may raise, to stop the reading.
    watch: Callable[[], object] = field(default=lambda: None)
    # By file and field, whether its "mentions" or "answers" turned out to be labels.
    verdicts: dict[tuple[str, str], bool] = field(default_factory=dict)
    # The column names of the table being read, which of them holds each field, and its sheets.
    header: Sequence[str] = ()
    mapping: dict[str, str] = field(default_factory=dict)
    sheets: list[Sheet] = field(default_factory=list)
    # Whether the last record's id was generated, and how many lines the last file or cut had.
    generated: bool = False
    lines: int = 0
    # An annotation tool's texts, which wait for the end of their file, each with its first line.
    held: dict[tuple[str, str], tuple[int, Record, list[Annotation]]] = field(default_factory=dict)
    # For tools with a file for each annotator: by a text's hash, that of its spans, and the file.
    first_spans: dict[int, tuple[int, str]] = field(default_factory=dict)
    # The models whose predictions Label Studio's tasks hold, in the order in which they were met.
    model_versions: dict[str, None] = field(default_factory=dict)
    labels: Labels = field(init=False)
    read_as: str | None = field(init=False)
    # Whether mentions or answers are of any use to the caller.
    wants_labels: bool = field(init=False)

    def __post_init__(self) -> None:
        self.read_as = self.columns.get("read_as")
        if self.read_as == "text":
            self.columns = {**self.columns, "mentions": "", "answers": ""}
        self.labels = Labels(self.columns, self.report)
        self.wants_labels = self.wants("mentions") or self.wants("answers")

    def wants(self, field: str) -> bool:
        return self.columns.get(field) != ""

    @property
    def insists(self) -> bool:
        """Whether the user has said that the files are labelled."""
        return self.read_as not in (None, "text")

    @property
    def wants_predictions(self) -> bool:
        return self.read_as == PREDICTIONS

    def doubt(self, kind: str, problem: str, option: str, advice: str, line: bool = True) -> None:
        """Ask if reading is strict, and otherwise say what is left out."""
        if self.strict:
            place = f", line {self.report.line}" if line else ""
            raise Question(f"{self.report.file}{place}: {problem}.", option, advice)
        self.report.note(kind, f"{problem}. {advice.removesuffix('.')}")
