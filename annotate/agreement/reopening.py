"""Looking at messages again after the rules, the policy's model or the votes have changed."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import F

from annotate.agreement import deciding
from annotate.agreement.ballots import chunks, id_chunks, load_ballots, lock_messages, rules_of
from annotate.agreement.resolutions import IsName
from annotate.agreement.verdicts import majority_of
from annotate.geocoding.cases import has_expert_work
from annotate.models.agreement import Analysis, Fit, Forecast
from corpus import status
from corpus.jobs import queue
from corpus.jobs.running import Running
from corpus.models import Mention, Message, Project, Revision, Status
from corpus.revisions import accept

OPEN = (Status.TAGGING, Status.DISPUTED)
_BY_MACHINE = ("majority", "adaptive")
_AT_ONCE = 1000


@dataclass(frozen=True, slots=True)
class Outcome:
    # Accepted messages that went back to the crowd.
    reopened: list[int] = field(default_factory=list)
    # The votes no longer carry these, but a person has decided or geocoded them, so they stay.
    kept: list[int] = field(default_factory=list)


def rules_changed(project: Project) -> None:
    """Apply a project's new settings to its undecided messages. Accepted ones stay."""
    if project.policy != Project.Policy.ADAPTIVE:
        Fit.objects.filter(project=project).delete()
    undecided = Message.objects.filter(project=project, status__in=OPEN)
    ids = list(undecided.values_list("pk", flat=True)[: _AT_ONCE + 1])
    if len(ids) > _AT_ONCE:
        queue.start(apply_rules, "Applying the new rules", project=project, routine=True)
    else:
        _start_over(project, ids)


def apply_rules(job: Running) -> None:
    project, done = job.row.project, 0
    assert project
    for ids in id_chunks(project, *reversed(OPEN)):
        project.refresh_from_db()
        _start_over(project, ids)
        job.progress(done := done + len(ids))
        give_way()


@transaction.atomic
def _start_over(project: Project, message_ids: Sequence[int]) -> None:
    reconsider(project, message_ids)
    # Other rules or other votes may dispute other spans.
    deciding.explain_again(message_ids)


def give_way() -> None:
    """Between transactions, let waiting submissions have the database."""
    time.sleep(0.02)


@transaction.atomic
def reconsider(project: Project, message_ids: Sequence[int], is_name: IsName | None = None) -> None:
    """Bring those of the messages that are undecided in line with the policy and their votes."""
    stages = lock_messages(project, message_ids)
    ballots = load_ballots([pk for pk, stage in stages.items() if stage in OPEN])
    verdicts = deciding.judge(project, ballots, is_name)

    if project.policy != Project.Policy.ADAPTIVE:
        # Or the analysis would take them for messages whose answers the adaptive policy chose.
        untouched = [pk for pk, ballot in ballots.items() if not ballot.votes]
        Forecast.objects.filter(message_id__in=untouched).delete()

    disputed = {pk: verdicts.pop(pk) for pk in ballots if stages[pk] == Status.DISPUTED}
    more = {pk: verdict.buy for pk, verdict in disputed.items() if verdict.buy}
    settled = deciding.acceptances(ballots, disputed, Status.DISPUTED)
    deciding.leave_queue([*more, *(each.message_id for each in settled)])
    accept(settled)
    status.move(list(more), Status.DISPUTED, Status.TAGGING, "more answers are wanted")

    # An answer that is still owed is paid for, so the decision waits for it.
    owed = Message.objects.filter(pk__in=list(verdicts), claimed__gt=0)
    deciding.ask(more | {pk: verdicts.pop(pk).buy for pk in owed.values_list("pk", flat=True)})
    deciding.carry_out(ballots, verdicts)


def answers_changed(project: Project, message_ids: Iterable[int]) -> Outcome:
    """Review messages after some of their answers were excluded or let back in."""
    outcome = Outcome()
    for ids in chunks(sorted(set(message_ids))):
        with transaction.atomic():
            stages = lock_messages(project, ids)
            unsupported = _unsupported(project, stages)
            kept = has_expert_work(unsupported)
            reopened = {pk: stages[pk] for pk in unsupported if pk not in kept}
            Mention.objects.filter(message_id__in=list(reopened)).delete()
            by_stage = defaultdict(list)
            for pk, stage in reopened.items():
                by_stage[stage].append(pk)
            for stage, moving in by_stage.items():
                status.move(moving, stage, Status.TAGGING, "its votes changed")
            _start_over(project, ids)
            Fit.objects.filter(project=project).update(answers=F("answers") + len(ids))
        outcome.reopened.extend(reopened)
        outcome.kept.extend(sorted(kept))
    Analysis.objects.filter(project=project).update(fingerprint="")
    return outcome


def _unsupported(project: Project, stages: dict[int, str]) -> list[int]:
    """The messages that a policy accepted, and whose votes would no longer give that result."""
    accepted = [pk for pk, stage in stages.items() if stage not in (*OPEN, Status.WITHDRAWN)]
    revisions = Revision.objects.filter(message_id__in=accepted).order_by("number")
    latest = {revision.message_id: revision for revision in revisions}
    ballots = load_ballots([pk for pk, each in latest.items() if each.policy in _BY_MACHINE])
    rules = rules_of(project)
    unsupported = []
    for pk, verdict in deciding.judge(project, ballots).items():
        spans = [(start, end) for start, end in latest[pk].spans]
        # Four like answers of five stand, whatever a replacement for the fifth would say.
        certain = majority_of(ballots[pk], rules)
        if verdict.spans != spans and not (certain and certain.spans == spans):
            unsupported.append(pk)
    return unsupported
