"""Adding records to a project, in transactions so short that workers never notice."""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from datetime import UTC, datetime
from typing import Any

import msgspec
from django.db import connection, transaction

from corpus.base.errors import Refusal
from corpus.database import fetch, marks
from corpus.ingest.label_storage import Labelled, LabelStore
from corpus.models import Import, Project, Status
from corpus.pipeline import pipeline
from corpus.readers.reader import GENERATED, generated_id
from corpus.readers.report import Report
from corpus.readers.survey import Located
from corpus.readers.validation import check
from corpus.store.bulk import insert_many
from corpus.store.erasures import Bars
from corpus.store.projects import project_of
from corpus.store.revisions import Acceptance
from corpus.text.records import Record

TRANSACTION_SECONDS = 0.02
FEWEST_ROWS, MOST_ROWS = 2000, 4000
WITHDRAWN_EARLIER = "Withdrawn earlier, and left out"
_COLUMNS = """project_id added_by_id sample_id status wanted source_id text author author_location
    created_at lang lat lon keyword meta handle original_id original_author
    original_handle weight""".split()
# A spreadsheet keeps fifteen digits of a number.
_ROUNDED_ID = re.compile(r"\d{15}0+")
_encode = msgspec.json.Encoder().encode


class Stored(msgspec.Struct):
    added: int = 0
    present: int = 0
    # The statuses in which the added messages began.
    stages: dict[str, int] = {}
    # What messages that the project already had have gained.
    answers_merged: int = 0
    gold_merged: int = 0


class _Row(msgspec.Struct, gc=False):
    record: Record
    at: tuple[str, int]
    # Those of `_COLUMNS` that follow the id, made ready before the transaction begins.
    values: tuple[Any, ...]


def store(project: Project, records: Iterable[Record], report: Report | None = None) -> Stored:
    """Add the records that the project lacks. Those that cannot be stored go to the report."""
    storage = Storage(project, report or Report(echo=True))
    return storage.add(checked(records, storage.report))


def checked(records: Iterable[Record], report: Report) -> Iterator[Located]:
    for record in records:
        try:
            record = check(record, report)
        except Refusal as refusal:
            report.refuse(str(refusal))
        else:
            record.id = record.id or generated_id(record)
            yield record, report.file, report.line


class Storage:
    """Safe to repeat, even at the same time. A `rehearsal` counts the same, and changes nothing."""

    def __init__(
        self,
        project: Project,
        report: Report,
        origin: Import | None = None,
        *,
        team: str = "",
        for_review: bool = False,
        rehearsal: bool = False,
    ) -> None:
        self.project, self.report, self.stored = project, report, Stored()
        self._origin = (origin.pk, origin.sample_id) if origin else (None, None)
        self._labels = LabelStore(report, self._origin[0], team, for_review)
        self._rehearsal = rehearsal
        # In a rehearsal, the hash of each text that would have been added, by its id.
        self._rehearsed: dict[str, int] = {}
        self._bars = Bars(project)
        withdrawn = project.messages.filter(
            status=Status.WITHDRAWN, source_id__startswith=GENERATED
        )
        self._withdrawn_ids = set(withdrawn.values_list("source_id", flat=True))
        self._pace = _Pace()

    def add(
        self,
        records: Iterable[Located],
        checkpoint: Callable[[Stored], object] = lambda stored: None,
        between: Callable[[Stored], object] = lambda stored: None,
    ) -> Stored:
        """`checkpoint` is called at the end of each transaction, and `between` after it."""
        for chunk in self._chunks(records):
            # What answers lead to is up to the project's policy, so a rehearsal must try them out.
            writes = not self._rehearsal or any(row.record.answers for row in chunk)
            with self._pace if writes else nullcontext():  # noqa: SIM117
                with transaction.atomic() if writes else nullcontext():
                    self._add(chunk, writes)
                    if not self._rehearsal:
                        checkpoint(self.stored)
                    elif writes:
                        transaction.set_rollback(True)
            between(self.stored)
        return self.stored

    def _chunks(self, records: Iterable[Located]) -> Iterator[list[_Row]]:
        adapt, pace = _time_adapter(), self._pace
        chunk, rows = [], 0
        for each, file, line in records:
            values = (
                each.text,
                each.author or "",
                each.author_location or "",
                each.created_at and adapt(each.created_at),
                each.lang or "",
                each.lat,
                each.lon,
                each.keyword or "",
                _encode(each.meta).decode() if each.meta else None,
                each.handle or "",
                each.original_id or "",
                each.original_author or "",
                each.original_handle or "",
                each.weight,
            )
            chunk.append(_Row(each, (file, line), values))
            # An answer is not only stored, but weighed by the policy.
            rows += 1 + len(each.text) // 2000 + 3 * len(each.answers or ())
            if each.mentions is not None:
                rows += 1 + len(each.mentions)
            if rows >= pace.rows:
                pace.last_rows = rows
                yield chunk
                chunk, rows = [], 0
        if chunk:
            yield chunk

    def _add(self, chunk: list[_Row], writes: bool) -> None:
        project = _held(self.project.pk) if writes else self.project
        self._bars.refresh()
        fresh, again = self._sort(chunk)
        self.stored.added += len(fresh)
        self.stored.present += len(again)
        records = [row.record for row in fresh]
        acceptances = [self._labels.acceptance(project, each) for each in records]
        statuses = list(map(_first_status, records, acceptances))
        stages = Counter(statuses)
        if writes and fresh:
            keys = self._insert(project, fresh, statuses)
            new = [
                (keys[record.id], record, gold)
                for record, gold in zip(records, acceptances, strict=True)
                if gold or record.answers
            ]
            decided = self._labels.add(project, new)
            stages["tagging"] -= len(decided)
            stages.update(decided)
        self.stored.stages = dict(Counter(self.stored.stages) + stages)
        labelled = [
            Labelled(row.record, row.at)
            for row in again
            if row.record.answers or row.record.mentions is not None
        ]
        if labelled:
            answers, gold = self._labels.merge(project, labelled, writes)
            self.stored.answers_merged += answers
            self.stored.gold_merged += gold
        if self._rehearsal:
            self._rehearsed.update((each.id, hash(each.text)) for each in records)

    def _known(self, ids: list[str]) -> dict[str, int | None]:
        """The hash of the text that each id has here, which is None if it was withdrawn."""
        rows = fetch(
            "SELECT source_id, text, status FROM corpus_message"
            f" WHERE project_id = %s AND source_id IN ({marks(ids)})",
            [self.project.pk, *ids],
        )
        known = {key: None if status == "withdrawn" else hash(text) for key, text, status in rows}
        if self._rehearsed:
            known |= {key: self._rehearsed[key] for key in ids if key in self._rehearsed}
        return known

    def _sort(self, chunk: list[_Row]) -> tuple[list[_Row], list[_Row]]:
        """The rows that are new, and those that the project has. The report gets the others."""
        known, report = self._known([row.record.id for row in chunk]), self.report
        any_withdrawn = bool(self._bars or self._withdrawn_ids)
        fresh, again = [], []
        for row in chunk:
            record, text = row.record, hash(row.record.text)
            if known.get(record.id, text) not in (text, None) and _ROUNDED_ID.fullmatch(record.id):
                detail = f"two texts share the id {record.id}, whose last digits are lost"
                report.note(
                    "Ids that a spreadsheet damaged, replaced by generated ones", detail, row.at
                )
                record.id = generated_id(record)
                known |= self._known([record.id])
            if record.id not in known:
                if any_withdrawn and self._was_withdrawn(record):
                    report.leave_out(
                        WITHDRAWN_EARLIER, "the post or its author was withdrawn", row.at
                    )
                else:
                    known[record.id] = None if record.status == "withdrawn" else text
                    fresh.append(row)
            elif known[record.id] in (text, None):
                again.append(row)
            elif record.status == Status.WITHDRAWN:
                reason = f"{record.id} is withdrawn in the file; withdraw it here to erase it"
                report.refuse(reason, row.at)
            else:
                report.refuse(
                    f"the id {record.id} already belongs to a different text. If the file's ids are"
                    " only row numbers, leave them out (--ignore id)",
                    row.at,
                )
        return fresh, again

    def _was_withdrawn(self, record: Record) -> bool:
        if self._bars and self._bars.cover(record):
            return True
        # A row without an id got one from its text and those of its other columns that were read.
        return bool(self._withdrawn_ids) and any(
            generated_id(Record(text=record.text, author=author, created_at=moment))
            in self._withdrawn_ids
            for author in {None, record.author}
            for moment in {None, record.created_at}
        )

    def _insert(self, project: Project, rows: list[_Row], statuses: list[str]) -> dict[str, int]:
        first_ask, shared = pipeline().first_ask(project), (project.pk, *self._origin)
        values = []
        for row, status in zip(rows, statuses, strict=True):
            wanted = first_ask if status == "tagging" and not row.record.answers else 0
            values.append((*shared, status, wanted, row.record.id, *row.values))
        return dict(insert_many("corpus_message", _COLUMNS, values, ["text"], "source_id, id"))


def _time_adapter() -> Callable[[datetime], Any]:
    """Django's own takes a tenth of an import's time, to find that a time in UTC is in UTC."""
    adapt = connection.ops.adapt_datetimefield_value
    if connection.vendor != "sqlite":
        return adapt
    return lambda moment: moment.isoformat(" ")[:-6] if moment.tzinfo is UTC else adapt(moment)


def _first_status(record: Record, gold: Acceptance | None) -> str:
    if gold:
        return str(gold.new_status)
    return "withdrawn" if record.status == "withdrawn" else "tagging"


def _held(project_id: int) -> Project:
    """The project as it is now, held until the transaction ends.

    A change of its rules, a withdrawal and another import all wait for this row. So each of them
    sees all of a chunk or none of it, and no two imports hold rows that the other wants.
    """
    lock = " FOR NO KEY UPDATE" if connection.vendor == "postgresql" else ""
    for row in fetch(f"SELECT * FROM corpus_project WHERE id = %s{lock}", [project_id]):
        return project_of(row)
    raise Refusal("The project has been deleted.")


class _Pace:
    """Sizes chunks by how long the last took to write, and leaves as long again between them."""

    def __init__(self) -> None:
        self.rows = float(FEWEST_ROWS)
        self.last_rows = 0
        self._started = self._free_until = 0.0

    def __enter__(self) -> None:
        # SQLite has one writer and no queue: the others poll, and must find it free.
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            time.sleep(max(0, self._free_until - time.monotonic()))
        self._started = time.monotonic()

    def __exit__(self, *error: object) -> None:
        took = time.monotonic() - self._started
        self._free_until = time.monotonic() + min(took, 2 * TRANSACTION_SECONDS)
        fits = self.last_rows * TRANSACTION_SECONDS / max(took, 1e-4)
        eased = (self.rows + min(fits, 2 * self.rows)) / 2
        self.rows = min(max(round(eased, -2), FEWEST_ROWS), MOST_ROWS)
