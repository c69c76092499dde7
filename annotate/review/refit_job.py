"""Keeping a live project's adaptive policy fitted, and its messages forecast."""

from collections import ChainMap
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec
from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from annotate.adaptive import schedule
from annotate.adaptive.features import Outlook
from annotate.adaptive.policy import Example
from annotate.decisions import CHUNK, chosen_by_policy, load_ballots, lock_messages, rules_of
from annotate.doubt import predictions
from annotate.models import agreement as models
from annotate.recounts import reconsider, rules_changed
from corpus.base.chunks import chunks
from corpus.database import fetch, give_way, newest_id
from corpus.gazetteer.service import open_gazetteer
from corpus.jobs import queue
from corpus.jobs.queue import JobRequest
from corpus.jobs.runner import RunningJob
from corpus.models import UNDECIDED, Answer, Influence, Job, Message, Project, Status
from corpus.text.records import Span

if TYPE_CHECKING:
    from annotate.adaptive.fit import Learned


# Undecided messages of each kind that get a fresh forecast at each refit; more than workers can
# reach before the next.
_LOOK_AHEAD = 6000


def start_due() -> None:
    for project in Project.objects.filter(policy=Project.Policy.ADAPTIVE):
        if _is_due(project):
            title, key = "Refitting the adaptive policy", f"refit-{project.pk}"
            queue.start(JobRequest(refit, title, project=project, key=key, routine=True))


def _is_due(project: Project) -> bool:
    fit = models.Fit.objects.get_or_create(project=project)[0]
    # Only new answers are counted, since counting all of a large project's takes a second.
    newest = newest_id(Answer)
    if newest - fit.last_answer >= 20:
        # CROSS JOIN makes SQLite start from the new answers.
        [(count,)] = fetch(
            "SELECT COUNT(*) FROM corpus_answer a CROSS JOIN corpus_message m"
            " WHERE m.id = a.message_id AND a.id > %s AND a.id <= %s AND m.project_id = %s",
            [fit.last_answer, newest, project.pk],
        )
        unchanged = models.Fit.objects.filter(project=project, last_answer=fit.last_answer)
        unchanged.update(answers=F("answers") + count, last_answer=newest)
        fit.answers += count
    unforecast = project.messages.filter(status__in=UNDECIDED, pk__gt=fit.last_message)
    return (
        schedule.is_due(fit.answers_then, fit.answers)
        or schedule.is_due(fit.adjudications_then, fit.adjudications, least=20)
        or (bool(fit.model) and (unforecast.exists() or _layers_changed(project, fit)))
    )


def _layers_changed(project: Project, fit: models.Fit) -> bool:
    # A job that is still filling a layer would call for one refit after another.
    busy = project.jobs.filter(state=Job.State.RUNNING, routine=False)
    return fit.layers_then != predictions.stamp(project) and not busy.exists()


def refit(job: RunningJob) -> None:
    from annotate.adaptive.fit import fit

    project = job.row.project
    assert project
    state = models.Fit.objects.filter(project=project)
    if not (before := state.first()):
        return
    newest, stamp = newest_id(Message), predictions.stamp(project)
    examples = load_examples(project)
    if schedule.is_enough(each.ballot for each in examples.values() if each.fair or before.model):
        open_gazetteer(job.progress)
        learned = fit(list(examples.values()), rules_of(project))
        model = msgspec.json.encode(learned.model).decode()
        earned = {name: each.weight for name, each in learned.layers.earned.items()}
        predictions.note_influence(project, earned, Influence.Way.POLICY)
        weights = {name: 0.0 for each in examples.values() for name in each.predictions} | earned
        state.update(model=model, audit=learned.checks, layers=weights, at=timezone.now())
        held_out = dict(zip(examples, learned.forecasts, strict=True))
        # No forecast may go on citing a layer that is gone, or that has lost its weight.
        is_lost = any(weight and name not in earned for name, weight in before.layers.items())
        ids, done = _to_forecast(project, 0 if is_lost else before.last_message), 0
        for chunk in chunks(ids, CHUNK):
            project.refresh_from_db()
            _forecast(project, chunk, learned, held_out)
            job.progress(done := done + len(chunk), len(ids))
            give_way()
        state.update(last_message=newest, layers_then=stamp)
    elif before.model:
        # Withdrawn messages or excluded answers have left too little, so the rule takes over.
        state.update(model="", audit=None, at=timezone.now(), last_message=0)
        rules_changed(project)
    state.update(answers_then=before.answers, adjudications_then=before.adjudications)


def load_examples(project: Project) -> dict[int, Example]:
    votes = Answer.objects.filter(message=OuterRef("pk"), excluded="")
    answered = project.messages.filter(Exists(votes)).exclude(status=Status.WITHDRAWN)
    latest = answered.order_by("-pk").values_list("pk", flat=True)[: schedule.MOST_EXAMPLES]
    examples = {}
    for ids in chunks(list(latest)[::-1], CHUNK):
        ballots = load_ballots(ids)
        chosen = chosen_by_policy(ballots)
        predicted = predictions.load(project, ballots)
        truths, prompted = _truths(ids)
        for pk, ballot in ballots.items():
            if ballot.votes:
                fair = pk not in chosen and len(ballot.votes) >= project.min_answers
                examples[pk] = Example(ballot, fair, truths.get(pk), predicted[pk], pk in prompted)
    return dict(list(examples.items())[schedule.window([e.ballot for e in examples.values()])])


def _truths(ids: Sequence[int]) -> tuple[dict[int, list[Span]], set[int]]:
    """The spans that an expert gave in a dispute, a correction, a review or an audit, and the
    messages in which a layer may have prompted them.
    """
    from annotate.doubt import versions
    from annotate.doubt.mentions import spans_of
    from annotate.review import disputes, edits

    current, findings = versions.current(ids), versions.findings(ids)
    decided = {
        pk: version.mentions
        for pk, version in current.items()
        if version.policy in (disputes.POLICY, edits.POLICY, versions.ASSISTED)
    }
    checked = {pk: found[-1].truth for pk, found in findings.items()}
    truths = {pk: spans_of(mentions) for pk, mentions in (checked | decided).items()}
    prompted = {pk for pk in truths if versions.is_prompted(current.get(pk), findings.get(pk, ()))}
    return truths, prompted


def _to_forecast(project: Project, last_message: int) -> list[int]:
    """Those that workers and adjudicators reach next, and those that have no forecast yet."""
    ids = project.messages.values_list("pk", flat=True)
    return sorted(
        {
            *ids.filter(status=Status.TAGGING).order_by("front", "pk")[:_LOOK_AHEAD],
            *ids.filter(status=Status.DISPUTED).order_by("-pk")[:_LOOK_AHEAD],
            *ids.filter(status__in=UNDECIDED, pk__gt=last_message),
        }
    )


def _forecast(
    project: Project, ids: Sequence[int], learned: "Learned", held_out: dict[int, Outlook]
) -> None:
    ballots = load_ballots(ids)
    unseen = {pk: ballot for pk, ballot in ballots.items() if pk not in held_out}
    predicted = predictions.load(project, unseen)
    fresh = learned.forecast(list(unseen.values()), [predicted[pk] for pk in unseen])
    outlooks = ChainMap(dict(zip(unseen, fresh, strict=True)), held_out)
    rows = [
        models.Forecast(
            message_id=pk,
            words=msgspec.json.encode(outlooks[pk].words).decode(),
            opinions=msgspec.json.encode(outlooks[pk].opinions).decode(),
            ahead=len(ballot.votes) < project.min_answers,
        )
        for pk, ballot in ballots.items()
    ]
    with transaction.atomic():
        lock_messages(project, ids)
        models.Forecast.objects.bulk_create(
            rows,
            update_conflicts=True,
            update_fields=["words", "opinions"],
            unique_fields=["message"],
        )
        reconsider(project, ids)
