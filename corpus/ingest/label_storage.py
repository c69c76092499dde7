"""Storing the answers and gold that records bring, for new messages and for those already here."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from corpus import database
from corpus.database import fetch, marks
from corpus.models import UNDECIDED, WITH_EXPERTS, Project, Revision, Status, Worker
from corpus.pipeline import pipeline
from corpus.readers import limits
from corpus.readers.report import Report
from corpus.store import status_machine
from corpus.store.bulk import insert_many
from corpus.store.messages import FOREIGN_KEY, pseudonym, worker_key
from corpus.store.revisions import FOR_REVIEW, Acceptance, accept, write_revisions
from corpus.text.records import AnswerRecord, Record, Span, decode_spans

IMPORTED = "import"
_ANSWER = ("message_id", "worker_id", "spans", "excluded", "added_by_id", "at")


class Labelled(NamedTuple):
    record: Record
    at: tuple[str, int]


class _Message(NamedTuple):
    pk: int
    status: str
    claimed: int


class _Given:
    """The answers that a message has, excluded ones too."""

    def __init__(self) -> None:
        # By every name under which a file may give their worker.
        self.named: dict[str, tuple[Span, ...]] = {}
        # The project's own workers, by the pseudonyms in exports that have no keys.
        self.own: dict[str, tuple[Span, ...]] = {}
        self.unnamed: Counter[tuple[Span, ...]] = Counter()


class LabelStore:
    """Its methods are called inside a transaction, with the project held."""

    def __init__(self, report: Report, import_id: int | None, team: str, for_review: bool) -> None:
        self._report, self._import_id = report, import_id
        self._team, self._for_review = team, for_review

    def acceptance(self, project: Project, record: Record, pk: int = 0) -> Acceptance | None:
        """What the record's mentions make of an untagged message."""
        if (mentions := record.mentions) is None:
            return None
        model = record.assisted_by or ""
        gold = Acceptance(pk, Status.TAGGING, mentions, "imported", assisted_by=model)
        if self._for_review:
            return replace(gold, note=FOR_REVIEW)
        geocoded = record.status == "complete" or not mentions
        if not geocoded and record.status not in WITH_EXPERTS:
            geocoded = any(each.has_place for each in mentions)
        gold = replace(gold, geocoded=geocoded)
        return gold if project.experts else gold.without_experts()

    def add(
        self, project: Project, new: Sequence[tuple[int, Record, Acceptance | None]]
    ) -> list[str]:
        """For messages just inserted. Returns the statuses of those that their answers decide."""
        self._add_answers(project, [(pk, a) for pk, record, _ in new for a in record.answers or ()])
        if gold := [replace(each, message_id=pk) for pk, _, each in new if each]:
            write_revisions(gold, {})
        if not (undecided := [pk for pk, _, each in new if not each]):
            return []
        pipeline().review(project, undecided)
        sql = f"SELECT status FROM corpus_message WHERE id IN ({marks(undecided)})"
        return [status for (status,) in fetch(sql, undecided)]

    def merge(self, project: Project, given: Sequence[Labelled], writes: bool) -> tuple[int, int]:
        """For messages that the project has. Returns how many answers and gold messages are new."""
        ids = [each.record.id for each in given]
        rows = fetch(
            "SELECT source_id, id, status, claimed FROM corpus_message"
            f" WHERE project_id = %s AND source_id IN ({marks(ids)}) AND status <> 'withdrawn'",
            [project.pk, *ids],
        )
        if not (messages := {row[0]: _Message(*row[1:]) for row in rows}):
            return 0, 0
        keys = [message.pk for message in messages.values()]
        stored, mentions = self._stored_answers(project, keys), _stored_mentions(keys)
        answers: list[tuple[int, AnswerRecord]] = []
        gold: dict[int, Acceptance] = {}
        for record, at in given:
            if not (message := messages.get(record.id)):
                continue
            pk = message.pk
            answers += [(pk, each) for each in self._new_answers(record, stored[pk], at)]
            if acceptance := self.acceptance(project, record, pk):
                marked = {
                    (m.start, m.end, m.geonames_id, m.osm_id or "") for m in acceptance.mentions
                }
                untouched = message.status == Status.TAGGING and not (
                    message.claimed or stored[pk].own
                )
                if untouched and pk not in gold:
                    gold[pk], mentions[pk] = acceptance, marked
                elif marked != mentions[pk] or (pk not in gold and message.status in UNDECIDED):
                    detail = "they differ from the work on this message that the project has"
                    self._report.note("Mentions left out", detail, at)
        if writes:
            self._write(project, answers, gold)
        return len(answers), len(gold)

    def _write(
        self, project: Project, answers: list[tuple[int, AnswerRecord]], gold: dict[int, Acceptance]
    ) -> None:
        answered = {pk for pk, _ in answers}
        for pk in sorted(answered | gold.keys()):
            # A worker may have decided it since it was looked at.
            if status_machine.lock(pk) != Status.TAGGING:
                gold.pop(pk, None)
        self._add_answers(project, answers)
        if gold:
            newest = database.newest_id(Revision)
            accept(list(gold.values()))
            written = Revision.objects.filter(pk__gt=newest, message__in=list(gold))
            written.update(added_by=self._import_id)
        if changed := sorted(answered - gold.keys()):
            pipeline().recount(project, changed)

    def _name(self, answer: AnswerRecord) -> str | None:
        """The `external_id` of an imported worker."""
        if answer.key:
            name = FOREIGN_KEY + answer.key
        elif answer.worker:
            name = f"{self._team}/{answer.worker}" if self._team else answer.worker
        else:
            return None
        return name[: limits.WORKER_CHARACTERS]

    def _stored_answers(self, project: Project, keys: list[int]) -> dict[int, _Given]:
        stored: dict[int, _Given] = defaultdict(_Given)
        for pk, given, worker, provider, name, team in fetch(
            "SELECT a.message_id, CAST(a.spans AS TEXT), w.id, w.provider, w.external_id, i.team"
            " FROM corpus_answer a LEFT JOIN corpus_worker w ON w.id = a.worker_id"
            " LEFT JOIN corpus_import i ON i.id = a.added_by_id"
            f" WHERE a.message_id IN ({marks(keys)})",
            keys,
        ):
            spans = tuple(sorted(decode_spans(given)))
            if worker is None:
                stored[pk].unnamed[spans] += (team or "") == self._team
                continue
            stored[pk].named[FOREIGN_KEY + worker_key(project, worker)] = spans
            if provider == IMPORTED:
                stored[pk].named[name] = spans
            else:
                stored[pk].own[pseudonym(worker)] = spans
        return stored

    def _new_answers(
        self, record: Record, stored: _Given, at: tuple[str, int]
    ) -> list[AnswerRecord]:
        """Answers without a name can be told apart only by what they mark, and are counted so."""
        new, unnamed = [], Counter[tuple[Span, ...]]()
        for answer in record.answers or ():
            name, spans = self._name(answer), tuple(answer.spans)
            if name is None:
                unnamed[spans] += 1
                if unnamed[spans] > stored.unnamed[spans]:
                    stored.unnamed[spans] += 1
                    new.append(answer)
                    continue
            elif name not in stored.named and stored.own.get(name) != spans:
                stored.named[name] = spans
                new.append(answer)
                continue
            if name and stored.named.get(name, spans) != spans:
                detail = (
                    f"{answer.worker} has answered otherwise; if that is someone else, use --team"
                )
                self._report.note("Second answers left out", detail, at)
            else:
                detail = "it counts once; if it is another person's, name their team with --team"
                self._report.note("Answers that the project already has", detail, at)
        return new

    def _add_answers(self, project: Project, answers: list[tuple[int, AnswerRecord]]) -> None:
        if not answers:
            return
        names = [self._name(answer) for _, answer in answers]
        workers = _workers(project, set(filter(None, names)))
        now, rows = database.stored_now(), []
        for (pk, answer), name in zip(answers, names, strict=True):
            worker, blocked = workers[name] if name else (None, False)
            spans = msgspec.json.encode(answer.spans).decode()
            rows.append((pk, worker, spans, "blocked" if blocked else "", self._import_id, now))
        insert_many("corpus_answer", _ANSWER, rows)


def _stored_mentions(keys: list[int]) -> dict[int, set[tuple[int, int, int | None, str]]]:
    found = defaultdict(set)
    sql = 'SELECT message_id, start, "end", geonames_id, osm_id FROM corpus_mention'
    for row in fetch(f"{sql} WHERE message_id IN ({marks(keys)})", keys):
        found[row[0]].add(row[1:])
    return found


def _workers(project: Project, names: set[str]) -> dict[str, tuple[int, bool]]:
    """Each name's worker, and whether they are blocked. The project's own go by their keys."""
    if not names:
        return {}
    prefix = (FOREIGN_KEY + worker_key(project, 0)).removesuffix("0")
    numbers = {name.removeprefix(prefix) for name in names if name.startswith(prefix)}
    own = project.workers.filter(pk__in=[n for n in numbers if n.isdecimal() and len(n) < 16])
    found = {f"{prefix}{pk}": (pk, blocked) for pk, blocked in own.values_list("pk", "blocked")}
    imported = project.workers.filter(provider=IMPORTED, external_id__in=names - found.keys())

    def look_up() -> None:
        for name, pk, blocked in imported.values_list("external_id", "pk", "blocked"):
            found[name] = pk, blocked

    look_up()
    if missing := sorted(names - found.keys()):
        Worker.objects.bulk_create(
            Worker(project=project, provider=IMPORTED, external_id=name) for name in missing
        )
        look_up()
    return found
