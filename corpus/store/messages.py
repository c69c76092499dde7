"""A project's messages as records, read a page at a time so that memory stays flat."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import lru_cache

import msgspec

from corpus.database import fetch, marks
from corpus.models import ACCEPTED, Dispute, Project, Status
from corpus.store import mention_rows
from corpus.text.records import AnswerRecord, DisputeRecord, Exported, decode_spans, text_hash

COMPLETE = (Status.COMPLETE,)
EVERY = tuple(Status)
PAGE = 500
# A worker merged from another project has this and their key as `external_id`.
FOREIGN_KEY = "key:"

# One statement, so that a message's status and its mentions are of the same moment.
_MESSAGES = f"""
    SELECT m.id, m.source_id, m.text, m.author, m.author_location, m.created_at, m.lang, m.lat,
      m.lon, m.keyword, m.status, CAST(m.meta AS TEXT), m.handle, m.original_id,
      m.original_author, m.original_handle, m.assisted_by, m.weight, {mention_rows.SELECTED}
    FROM corpus_message m LEFT JOIN corpus_mention n ON n.message_id = m.id
    WHERE m.id IN ({{ids}}) ORDER BY m.id, n.start
"""


def pseudonym(worker_id: int) -> str:
    """What stands for a worker outside the project. It says nothing of who they are."""
    return f"worker-{worker_id}"


def worker_key(project: Project, worker_id: int) -> str:
    """Unique to a worker, and the same in every project that their answers are merged into."""
    return f"{_tag(project.pk, project.created_at)}-{worker_id}"


@lru_cache(64)
def _tag(project_id: int, created_at: datetime) -> str:
    return text_hash(f"{project_id} {created_at.timestamp()}")[:10]


def records(
    project: Project,
    *,
    statuses: Sequence[str] = COMPLETE,
    answers: bool = False,
    disputes: bool = False,
) -> Iterator[Exported]:
    """The messages in these statuses, oldest first. `answers` holds only those that are votes."""
    for page in pages(project, statuses=statuses, answers=answers, disputes=disputes):
        yield from page.values()


def pages(
    project: Project,
    *,
    statuses: Sequence[str] = COMPLETE,
    answers: bool = False,
    disputes: bool = False,
) -> Iterator[dict[int, Exported]]:
    """As `records`, some hundreds at a time and by primary key. No transaction is left open."""
    for ids in id_pages(project, statuses):
        page = _messages(ids, statuses)
        if answers:
            given = _answers(project, ids)
            for pk, record in page.items():
                record.answers = given[pk] if record.status != Status.WITHDRAWN else []
        if disputes:
            found = _disputes(ids)
            for pk, record in page.items():
                record.disputes = found[pk]
        yield page


def _messages(ids: Sequence[int], statuses: Sequence[str]) -> dict[int, Exported]:
    page: dict[int, Exported] = {}
    wanted, accepted = set(statuses), set(ACCEPTED)
    for row in fetch(_MESSAGES.format(ids=marks(ids)), ids):
        pk, source_id, text, author, location, created_at, lang, lat, lon, keyword = row[:10]
        status, meta, handle, original_id, original_author, original_handle = row[10:16]
        assisted_by, weight, mention = row[16], row[17], row[18:]
        if status not in wanted:
            continue
        if (record := page.get(pk)) is None:
            record = page[pk] = Exported(
                id=source_id,
                text=text,
                author=author or None,
                handle=handle or None,
                original_id=original_id or None,
                original_author=original_author or None,
                original_handle=original_handle or None,
                author_location=location or None,
                created_at=created_at and created_at.replace(tzinfo=UTC),
                lang=lang or None,
                lat=lat,
                lon=lon,
                keyword=keyword or None,
                weight=weight,
                status=status,
                meta=meta and msgspec.json.decode(meta),
                assisted_by=assisted_by if assisted_by and status in accepted else None,
                mentions=[] if status in accepted else None,
            )
        if mention[0] is not None and record.mentions is not None:
            record.mentions.append(mention_rows.from_row(mention))
    return page


def _answers(project: Project, ids: Sequence[int]) -> dict[int, list[AnswerRecord]]:
    given = defaultdict(list)
    for pk, spans, worker_id, provider, name in fetch(
        "SELECT a.message_id, CAST(a.spans AS TEXT), w.id, w.provider, w.external_id"
        " FROM corpus_answer a LEFT JOIN corpus_worker w ON w.id = a.worker_id"
        f" WHERE a.message_id IN ({marks(ids)}) AND a.excluded = '' ORDER BY a.id",
        ids,
    ):
        answer = AnswerRecord(worker_id and pseudonym(worker_id), decode_spans(spans))
        if provider == "import" and name.startswith(FOREIGN_KEY):
            answer.key = name.removeprefix(FOREIGN_KEY)
        elif worker_id:
            answer.key = worker_key(project, worker_id)
        given[pk].append(answer)
    return given


def _disputes(ids: Sequence[int]) -> dict[int, list[DisputeRecord]]:
    found = defaultdict(list)
    rows = Dispute.objects.filter(message__in=ids).order_by("start", "pk")
    columns = ("message", "start", "end", "category", "confirmed_by")
    for pk, start, end, category, confirmed_by in rows.values_list(*columns):
        found[pk].append(DisputeRecord(start, end, category, confirmed_by is not None))
    return found


def id_pages(project: Project, statuses: Sequence[str]) -> Iterator[list[int]]:
    """The ids of the messages in these statuses, some hundreds at a time and in order."""
    # A query for each status walks the index; one for them all would sort the project every page.
    sql = "SELECT id FROM corpus_message WHERE project_id = %s AND status = %s AND id > %s"
    sql += f" ORDER BY id LIMIT {PAGE}"
    last = 0
    while ids := {pk for each in statuses for (pk,) in fetch(sql, [project.pk, str(each), last])}:
        page = sorted(ids)[:PAGE]
        last = page[-1]
        yield page
