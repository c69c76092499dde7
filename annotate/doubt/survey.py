"""The job that gives every accepted message of a project its doubt."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from annotate.adaptive.features import Predictions
from annotate.adaptive.policy import Weights
from annotate.decisions import CHUNK, chosen_by_policy, load_ballots, lock_messages, rules_of
from annotate.doubt import predictions, versions
from annotate.doubt.assessment import Assessment, Check, Subject, parts
from annotate.doubt.layer_records import LayerRecords
from annotate.doubt.mentions import at_span, bears_out, same_place, spans_of
from annotate.doubt.places import CANDIDATES, PlaceDoubts
from annotate.doubt.suspects import Origin
from annotate.doubt.versions import Finding, Version
from annotate.doubt.weights import Lesson, Reason, doubt, first_weights, fit
from annotate.models import Doubt, DoubtSurvey, Edit
from annotate.rules.ballots import Ballot
from corpus.base.chunks import chunks
from corpus.base.progress import Progress
from corpus.base.reports import ratio
from corpus.database import give_way, newest_id
from corpus.gazetteer.places import Candidate
from corpus.gazetteer.service import open_gazetteer
from corpus.jobs import queue
from corpus.jobs.queue import JobRequest
from corpus.jobs.runner import RunningJob
from corpus.models import ACCEPTED, UNDECIDED, Message, Project, Revision, StatusChange
from corpus.store.messages import id_pages
from corpus.text.records import MentionRecord

MOST_REASONS = 3
# The job rests this many times as long as it ran, so that it never takes much of a server.
_REST = 5
# An auditor errs too, so their disagreement is strong evidence and no proof.
_AUDITOR_RIGHT = 0.7


class _Message(NamedTuple):
    pk: int
    ballot: Ballot
    author_location: str
    fair: bool
    # None while it is undecided.
    version: Version | None
    findings: Sequence[Finding]
    predictions: Predictions

    @property
    def truth(self) -> Sequence[MentionRecord] | None:
        return self.findings[-1].truth if self.findings else None

    @property
    def first_checked(self) -> Version | None:
        """What the first check was given, if it teaches anything about the rate of errors."""
        return self.findings[0].given if self.findings and self.findings[0].impartial else None

    @property
    def subject(self) -> Subject:
        tagging, given = self.version and self.version.tagging, self.first_checked
        truth = None if self.truth is None else spans_of(self.truth)
        if tagging and tagging.spans == truth:
            tagging = tagging._replace(origin=Origin.CHECKED)
        check = Check(given.tagging, truth) if given and truth is not None else None
        prompted = versions.is_prompted(self.version, self.findings)
        return Subject(self.ballot, tagging, self.fair, check, self.predictions, prompted)


class Latest(NamedTuple):
    stored: DoubtSurvey | None
    is_stale: bool = False
    # Why the job that renews it has not succeeded.
    problem: str = ""


def latest(project: Project) -> Latest:
    """The stored survey. If it is out of date and has had its rest, this starts its renewal."""
    stored = DoubtSurvey.objects.filter(project=project).first()
    if stored and stored.fingerprint == _fingerprint(project):
        return Latest(stored)
    if stored and stored.at + timedelta(seconds=_REST * stored.seconds) > timezone.now():
        return Latest(stored, True)
    key = f"doubt-{project.pk}"
    request = JobRequest(assess_doubt, "Assessing doubt", project=project, key=key, routine=True)
    return Latest(stored, True, queue.start(request).error)


def assess_doubt(job: RunningJob) -> None:
    assert job.row.project
    refresh(job.row.project, job.progress)


def refresh(project: Project, progress: Progress) -> DoubtSurvey:
    """Bring the doubts up to date, here and now."""
    fingerprint, started = _fingerprint(project), time.monotonic()
    if fresh := DoubtSurvey.objects.filter(project=project, fingerprint=fingerprint).first():
        return fresh
    last_edit, total, done = newest_id(Edit), project.messages.count(), 0
    places = PlaceDoubts(
        version.mentions
        for ids in id_pages(project, ACCEPTED)
        for version in versions.current(ids).values()
    )
    weights, totals = first_weights(), defaultdict[str, float](int)
    layers = LayerRecords(rules_of(project))
    for part in parts(_messages(project), lambda message: message.ballot.text):
        open_gazetteer(progress)
        judge = _Judge(part, places)
        layers.add(judge.spans)
        weights = fit(judge.lessons(), weights)
        rows = list(judge.doubts(weights, totals))
        _store(project, rows, last_edit)
        progress(done := done + len(part), total, "")
    Doubt.objects.filter(project=project).exclude(message__status__in=ACCEPTED).delete()
    fields = {
        "fingerprint": fingerprint,
        "last_edit": last_edit,
        "messages": totals["messages"],
        "expected_wrong": totals["wrong"],
        "checks": totals["checks"],
        "adaptive_accuracy": ratio(totals["adaptive, right"], totals["adaptive"]),
        "layers": dict(layers),
        "seconds": time.monotonic() - started,
    }
    return DoubtSurvey.objects.update_or_create(project=project, defaults=fields)[0]


def _fingerprint(project: Project) -> str:
    newest = [newest_id(model) for model in (StatusChange, Revision, Message, Edit)]
    undone = Edit.objects.filter(project=project).aggregate(at=Max("undone_at"))
    audited = project.audits.aggregate(at=Max("finished_at"))
    return str((newest, undone, audited, project.messages.count(), predictions.stamp(project)))


def _messages(project: Project) -> Iterator[_Message]:
    """Those that were checked come first, so that all others gain from what they teach."""
    checked = {
        *versions.looks().filter(project=project).values_list("message", flat=True),
        *versions.audited().filter(audit__project=project).values_list("message", flat=True),
    }
    for ids in chunks(sorted(checked), CHUNK):
        yield from _load(project, ids)
    for page in id_pages(project, [*UNDECIDED, *ACCEPTED]):
        yield from _load(project, [pk for pk in page if pk not in checked])


def _load(project: Project, ids: Sequence[int]) -> Iterator[_Message]:
    ballots, current = load_ballots(ids, "m.status <> 'withdrawn'"), versions.current(ids)
    chosen, found = chosen_by_policy(ballots), versions.findings(ids)
    locations = dict(Message.objects.filter(pk__in=ids).values_list("pk", "author_location"))
    ballots = {pk: ballot for pk, ballot in ballots.items() if ballot.votes or pk in current}
    predicted = predictions.load(project, ballots)
    for pk, ballot in ballots.items():
        fair = pk not in chosen and len(ballot.votes) >= project.min_answers
        location, version = locations.get(pk, ""), current.get(pk)
        yield _Message(pk, ballot, location, fair, version, found.get(pk, ()), predicted[pk])


class _Judge:
    """The evidence about the spans and the places of some thousands of messages."""

    def __init__(self, messages: Sequence[_Message], places: PlaceDoubts) -> None:
        self._messages, self._places = messages, places
        self.spans = Assessment([message.subject for message in messages])

    def lessons(self) -> Iterator[Lesson]:
        yield from self.spans.all_lessons()
        checked = [message for message in self._messages if message.first_checked]
        firsts = [message.first_checked for message in checked]
        for message, ranked in zip(checked, _ranked(checked, firsts), strict=True):
            for mention, candidates in ranked:
                if right := at_span(mention, message.truth or ()):
                    now = at_span(mention, message.version.mentions if message.version else ())
                    features, _ = self._places.examine(mention, candidates, now)
                    yield features, not same_place(mention, right)

    def doubts(self, weights: Weights, totals: dict[str, float]) -> Iterator[Doubt]:
        every = _ranked(self._messages, [message.version for message in self._messages])
        for number, (message, ranked) in enumerate(zip(self._messages, every, strict=True)):
            if not (version := message.version):
                continue
            reasons = self.spans.reasons(number, weights)
            _count_decision(totals, message, doubt(reasons))
            for mention, candidates in ranked:
                checked = bears_out(message.truth or (), mention)
                reasons.append(self._places.reason(mention, candidates, weights, checked))
            # An auditor's word comes first, whatever the model makes of the same words.
            reasons = _from_audit(message, version) + sorted(reasons, key=lambda each: -each.chance)
            totals["messages"] += 1
            totals["checks"] += bool(message.first_checked)
            totals["wrong"] += doubt(reasons)
            yield Doubt(
                message_id=message.pk,
                chance=doubt(reasons),
                reasons=_first_few(reasons),
                revision=version.revision,
                waiting=message.truth is None or bool(_differences(version, message.truth)),
            )


def _first_few(reasons: Sequence[Reason]) -> list[Reason]:
    """Only one for each thing that a reviewer could change."""
    found: dict[tuple[int, int, bool], Reason] = {}
    for reason in reasons:
        found.setdefault((reason.start, reason.end, reason.about_place), reason)
    return list(found.values())[:MOST_REASONS]


def _ranked(
    messages: Sequence[_Message], of_each: Sequence[Version | None]
) -> Iterator[list[tuple[MentionRecord, list[Candidate]]]]:
    """For each message, the mentions of its version that have a place, with their candidates."""
    placed = [[m for m in (each.mentions if each else ()) if m.has_place] for each in of_each]
    asked = (
        (message.ballot.text, spans_of(mentions), message.author_location, message.ballot.lang)
        for message, mentions in zip(messages, placed, strict=True)
        if mentions
    )
    # Without the project's precedents, which would only repeat the choices that are in doubt.
    ranked = open_gazetteer().rank_many(asked, top=CANDIDATES)
    for mentions in placed:
        yield list(zip(mentions, next(ranked), strict=True)) if mentions else []


def _differences(version: Version, truth: Sequence[MentionRecord]) -> list[MentionRecord]:
    missing = [mention for mention in truth if not at_span(mention, version.mentions)]
    return [*missing, *(each for each in version.mentions if not bears_out(truth, each))]


def _from_audit(message: _Message, version: Version) -> list[Reason]:
    if not (message.findings and message.findings[-1].is_audit):
        return []
    truth = message.findings[-1].truth
    reasons = []
    for mention in _differences(version, truth):
        ours, theirs = at_span(mention, version.mentions), at_span(mention, truth)
        wording = "was marked by an auditor." if theirs else "was not marked so by an auditor."
        if about_place := bool(ours and theirs):
            wording = "was given another place by an auditor."
        reasons.append(Reason(mention.start, mention.end, _AUDITOR_RIGHT, wording, about_place))
    return reasons


def _count_decision(totals: dict[str, float], message: _Message, chance: float) -> None:
    """Add to the adaptive policy's record: what a check found, or else what is expected."""
    decision = message.findings[0].given if message.findings else message.version
    if decision and decision.policy == "adaptive":
        truth = message.truth
        right = 1 - chance if truth is None else spans_of(truth) == spans_of(decision.mentions)
        totals["adaptive"] += 1
        totals["adaptive, right"] += right


def _store(project: Project, rows: Sequence[Doubt], last_edit: int) -> None:
    for some in chunks(rows, CHUNK):
        for row in some:
            row.project, row.last_edit = project, last_edit
        with transaction.atomic():
            statuses = lock_messages(project, [row.message_id for row in some])
            Doubt.objects.bulk_create(
                [row for row in some if statuses.get(row.message_id) in ACCEPTED],
                update_conflicts=True,
                update_fields=["chance", "reasons", "revision", "last_edit", "waiting"],
                unique_fields=["message"],
            )
        give_way()
