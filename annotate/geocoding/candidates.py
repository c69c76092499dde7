"""Ranked candidates for every accepted mention (Wallgrün et al. 2014, §2.3)."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from annotate.geocoding import cases, originals, precedents, spans_only, study_areas
from annotate.geocoding.ranking import Asked, Ranking
from annotate.models import Candidates, Case, Precedent, Seat
from corpus.base.errors import Refusal, Unavailable
from corpus.database import fetch, give_way, insert_rows
from corpus.gazetteer import places
from corpus.gazetteer.places import Candidate
from corpus.jobs import queue
from corpus.jobs.queue import JobRequest
from corpus.jobs.runner import RunningJob
from corpus.models import Job, Mention, Message, Project, Status
from corpus.store import status_machine
from corpus.text.records import Span

MESSAGES_A_TRANSACTION = 200


def start_due() -> None:
    """Start the job of each project that has work for it."""
    due = Message.objects.filter(project=OuterRef("pk"), status=Status.ALTERNATES)
    half_done = Case.objects.filter(
        project=OuterRef("pk"), waiting__gt=Case.NOBODY, seats__state=Seat.State.ANSWERED
    )
    overdue = Seat.objects.filter(
        project=OuterRef("pk"), state=Seat.State.HELD, deadline__lt=timezone.now()
    )
    unwanted = Message.objects.filter(project=OuterRef("pk"), status=Status.GEOCODING)
    has_work = (
        Q(Exists(due))
        | Q(pk__in=study_areas.due_projects())
        | Q(Exists(overdue))
        | Q(Exists(half_done), experts=1)
        | Q(Exists(unwanted), experts=0)
    )
    for project in Project.objects.filter(has_work):
        title, arguments = "Find candidate places", {"project_id": project.pk}
        queue.start(
            JobRequest(
                find_candidates, title, arguments, project=project, key=_key(project), routine=True
            )
        )


def experts_added(project: Project) -> None:
    """Call it when a project that had no experts is set to one or two."""
    arguments = {"project_id": project.pk, "reopen": True}
    title = "Send the messages to the experts"
    queue.start(JobRequest(find_candidates, title, arguments, project=project, routine=True))


def backlog(project: Project) -> dict[str, Any]:
    """How many messages lack candidates, and why if they are late."""
    waiting = project.messages.filter(status=Status.ALTERNATES).count()
    job, problem = _unfinished_job(project), ""
    if waiting and job and job.error:
        cause = "has failed" if job.state == Job.State.FAILED else "cannot reach the gazetteer"
        problem = (
            f"The search for candidates {cause}. It will be tried again; the Jobs page has more."
        )
    return {"alternates": waiting, "problem": problem}


def find_candidates(job: RunningJob, project_id: int, reopen: bool = False) -> dict[str, int]:
    """If the gazetteer is away this raises, and the messages wait in `alternates`."""
    project = Project.objects.get(pk=project_id)
    cases.expire(project)
    if not project.experts:
        spans_only.complete_waiting(project)
    elif reopen:
        spans_only.reopen(project)
    cases.complete_lone(project)
    study_areas.learn_if_due(project)
    due = project.messages.filter(status=Status.ALTERNATES).order_by("pk")
    rows = due.values_list("pk", "text", "author_location", "lang")
    done, reached, total = 0, 0, due.count()
    while page := list(rows.filter(pk__gt=reached)[:MESSAGES_A_TRANSACTION]):
        ranking = Ranking(project, job.progress)
        job.progress(done, max(total, done))
        mentions = _mentions([pk for pk, *_ in page])
        asked = [
            Asked(text, [(start, end) for _, start, end, _ in mentions[pk]], *about)
            for pk, text, *about in page
        ]
        ranked = zip(page, ranking.rank(asked), strict=True)
        packed = {row[0]: [pack(candidates) for candidates in lists] for row, lists in ranked}
        done += _open_cases(project_id, mentions, packed, ranking)
        reached = page[-1][0]
        give_way()
    return {"messages": done}


def rank_spans(
    message: Message, spans: Sequence[Span], *, blind: bool = False
) -> tuple[list[list[dict[str, Any]]], str]:
    """Candidates for spans as someone has redrawn them, and the gazetteer's edition."""
    ranking = Ranking(message.project)
    [ranked] = ranking.rank([_asked(message, spans)], blind=blind)
    return [unpack(pack(candidates)) for candidates in ranked], ranking.edition


def stored(message_id: int) -> list[dict[str, Any]]:
    """The message's mentions, each with its candidates."""
    rows = fetch(
        'SELECT m.id, m.start, m."end", m.text, m.label, a.edition, a.basis, a.packed'
        " FROM corpus_mention m LEFT JOIN annotate_candidates a ON a.mention_id = m.id"
        " WHERE m.message_id = %s ORDER BY m.start",
        [message_id],
    )
    names = ("id", "start", "end", "text", "label", "edition", "basis", "candidates")
    return [
        dict(zip(names, (*row, unpack(packed) if packed else []), strict=True))
        for *row, packed in rows
    ]


def refreshed(message: Message, *, by_precedents: bool = False) -> list[dict[str, Any]]:
    """As `stored`, but ranked again if they are missing or out of date. They do in an outage.

    Most candidates are found before any expert has started, so one who takes a message also gets
    them ranked again `by_precedents`, if the experts' habits favour another place by now.
    """
    mentions = stored(message.pk)
    names = (mention["text"] for mention in mentions)
    chosen = precedents.chosen(message.project_id, names) if by_precedents else {}
    with suppress(Unavailable, Refusal):
        ranking = Ranking(message.project)
        if any(_is_stale(each, ranking) or _overruled(each, chosen) for each in mentions):
            spans = [(each["start"], each["end"]) for each in mentions]
            [ranked] = ranking.rank([_asked(message, spans)])
            for mention, packed in zip(mentions, map(pack, ranked), strict=True):
                fields = {"edition": ranking.edition, "basis": ranking.basis}
                # Mentions that an expert's correction made have no row, and get none.
                Candidates.objects.filter(pk=mention["id"]).update(packed=packed, **fields)
                mention.update(fields, candidates=unpack(packed))
    return mentions


def _asked(message: Message, spans: Sequence[Span]) -> Asked:
    return Asked(message.text, spans, message.author_location, message.lang)


def _is_stale(mention: dict[str, Any], ranking: Ranking) -> bool:
    return (mention["edition"], mention["basis"]) != (ranking.edition, ranking.basis)


def _overruled(mention: dict[str, Any], chosen: places.Chosen) -> bool:
    times = chosen.get(precedents.key_of(mention["text"]))
    top = mention["candidates"][0]["id"] if mention["candidates"] else 0
    return times is not None and times.get(top, 0) < max(times.values())


def _unfinished_job(project: Project) -> Job | None:
    return project.jobs.filter(key=_key(project)).exclude(state=Job.State.DONE).last()


def _key(project: Project) -> str:
    return f"alternates:{project.pk}"


def _mentions(message_ids: Sequence[int]) -> dict[int, list[tuple[int, int, int, str]]]:
    rows = Mention.objects.filter(message__in=message_ids).order_by("message", "start")
    found: dict[int, list[Any]] = {pk: [] for pk in message_ids}
    for pk, *mention in rows.values_list("message", "pk", "start", "end", "text"):
        found[pk].append(mention)
    return found


@transaction.atomic
def _open_cases(
    project_id: int,
    mentions: dict[int, list[Any]],
    packed: dict[int, list[bytes]],
    ranking: Ranking,
) -> int:
    ids = list(packed)
    Message.objects.filter(pk__in=ids).update(version=F("version") + 1)
    # A message that was accepted again during the ranking waits for the next job.
    unchanged = [pk for pk, now in _mentions(ids).items() if now == mentions[pk]]
    originals.keep(unchanged)
    # Gold under review goes to the experts even if it says that the text names no place.
    empty = sorted({pk for pk in unchanged if not mentions[pk]} - originals.among(unchanged))
    status_machine.move(empty, Status.ALTERNATES, Status.COMPLETE, "no mentions")
    moved = sorted(
        status_machine.move(unchanged, Status.ALTERNATES, Status.GEOCODING, "candidates stored")
    )
    if not moved:
        return 0
    cases.discard(moved)
    rows = [
        (mention[0], ranking.edition, ranking.basis, candidates)
        for pk in moved
        for mention, candidates in zip(mentions[pk], packed[pk], strict=True)
    ]
    own = [row[0] for row in rows]
    Candidates.objects.filter(pk__in=own).delete()
    Precedent.objects.filter(mention__in=own).delete()
    insert_rows("annotate_candidates", ("mention_id", "edition", "basis", "packed"), rows)
    anchors = {pk: mentions[pk][0][0] for pk in moved if mentions[pk]}
    fronts = dict(Message.objects.filter(pk__in=moved).values_list("pk", "front"))
    columns = ("message_id", "project_id", "anchor_id", "waiting", "front")
    opened = [(pk, project_id, anchors.get(pk), Case.NOBODY, fronts[pk]) for pk in moved]
    insert_rows("annotate_case", columns, opened)
    return len(moved)


_VERSION = b"\x01"
_OFTEN_UNSET = (
    "osm_id local_id wikidata_id box radius_km point_estimated match display_name".split()
)


def pack(candidates: Sequence[Candidate]) -> bytes:
    """A few kilobytes: a version byte, then deflated JSON columns. Shapes are left out."""
    fields = zip(*map(msgspec.structs.astuple, candidates), strict=True)
    columns = dict(zip(Candidate.__struct_fields__, fields, strict=False))
    columns["score"] = tuple(round(score, 2) for score in columns.get("score", ()))
    for name in ("geometry", *(name for name in _OFTEN_UNSET if not any(columns.get(name, ())))):
        columns.pop(name, None)
    if columns.get("id") == columns.get("geonames_id"):
        columns.pop("id", None)
    return _VERSION + zlib.compress(msgspec.json.encode(columns))


def unpack(packed: bytes | memoryview) -> list[dict[str, Any]]:
    columns = msgspec.json.decode(zlib.decompress(packed[len(_VERSION) :]))
    columns.setdefault("id", columns.get("geonames_id", []))
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
