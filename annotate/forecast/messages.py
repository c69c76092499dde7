"""A project's waiting messages and its record, as the simulation takes them."""

from collections.abc import Mapping, Sequence

from django.db.models import Count

from annotate import decisions
from annotate.forecast.prior import Prior, mean_marks
from annotate.forecast.scores import scores_of
from annotate.forecast.simulation import Policy, Seen, Waiting, look_at
from annotate.models import Fit, Forecast
from annotate.rules.ballots import Ballot
from annotate.tagging.queue import next_in_queue
from corpus.models import ACCEPTED, Answer, Message, Project, Status

# The record is the messages that had the latest answers. More would narrow no range, since the
# next messages differ from the last by more than chance does.
_RECORD_MESSAGES = 1200
_RECORD_ANSWERS = 12 * _RECORD_MESSAGES


def wanting(project: Project) -> list[int]:
    """The messages that want an answer, in the order in which workers come to them."""
    return [pk for (pk,) in next_in_queue(project.messages.filter(wanted__gt=0), None, "pk")]


def taken_on(project: Project) -> list[int]:
    """The other messages in tagging, whose answers are all with workers or in HITs."""
    out = project.messages.filter(status=Status.TAGGING, wanted=0)
    return list(out.order_by("pk").values_list("pk", flat=True))


def read_queue(ids: Sequence[int]) -> list[Waiting]:
    stretches = {ids[position]: stretch for position, stretch in look_at(len(ids))}
    ballots = decisions.load_ballots(list(stretches))
    rows = Message.objects.filter(pk__in=stretches).values_list("pk", "claimed", "wanted")
    counters = {pk: (claimed, wanted) for pk, claimed, wanted in rows}
    # An import may have been undone meanwhile.
    kept = [pk for pk in stretches if pk in ballots and pk in counters]
    queue = []
    for pk, score in zip(kept, scores_of([ballots[pk] for pk in kept]), strict=True):
        votes = ballots[pk].votes
        marks = mean_marks(votes) if votes else 0
        queue.append(Waiting(score, stretches[pk], len(votes), *counters[pk], marks))
    return queue


def read_record(project: Project, prior: Prior) -> tuple[Policy, list[Seen]]:
    votes = Answer.objects.filter(message__project=project, excluded="").order_by("-pk")
    latest = dict.fromkeys(votes.values_list("message", flat=True)[:_RECORD_ANSWERS])
    loaded = decisions.load_ballots(list(latest)[:_RECORD_MESSAGES], "m.status <> 'withdrawn'")
    ballots = {pk: ballot for pk, ballot in loaded.items() if ballot.votes}
    policy = _policy(project, ballots)
    courses = _follow(project, _telling(policy, ballots))
    places = _places(prior, ballots)
    scores = scores_of(list(ballots.values()))
    return policy, [
        Seen(score, places[pk], *courses.get(pk, ()))
        for pk, score in zip(ballots, scores, strict=True)
    ]


def _policy(project: Project, ballots: Mapping[int, Ballot]) -> Policy:
    rules, adaptive = decisions.rules_of(project), project.policy == Project.Policy.ADAPTIVE
    if not adaptive or Fit.objects.filter(project=project).exclude(model="").exists():
        return Policy(rules, adaptive)
    full = [each.votes for each in ballots.values() if len(each.votes) >= rules.min_answers]
    with_places = sum(2 * sum(map(bool, votes)) > len(votes) for votes in full)
    return Policy(rules, adaptive, (len(full), with_places))


def _telling(policy: Policy, ballots: Mapping[int, Ballot]) -> dict[int, Ballot]:
    """The messages on which today's policy can be tried."""
    if policy.warmed_by is not None:
        return {}
    if policy.adaptive:
        # Of the messages that were answered before it had learned, it only sees the disputed ones.
        known = Forecast.objects.filter(message_id__in=list(ballots), ahead=True)
        return {pk: ballots[pk] for pk in known.values_list("pk", flat=True)}
    chosen, least = decisions.chosen_by_policy(ballots), policy.rules.min_answers
    return {pk: b for pk, b in ballots.items() if pk not in chosen and len(b.votes) >= least}


def _follow(project: Project, ballots: Mapping[int, Ballot]) -> dict[int, tuple[int, bool, bool]]:
    """What today's rules would buy of each message's answers, whatever the rules were then.

    Gives the last three fields of `Seen`.
    """
    courses = {}
    asked = dict.fromkeys(ballots, decisions.first_ask(project))
    while asked:
        verdicts = decisions.judge(project, {pk: ballots[pk].first(n) for pk, n in asked.items()})
        for pk, verdict in verdicts.items():
            asked[pk] += verdict.buy
            if not verdict.buy or asked[pk] > len(ballots[pk].votes):
                courses[pk] = (asked.pop(pk), not verdict.buy, verdict.mentions is None)
    return courses


def _places(prior: Prior, ballots: Mapping[int, Ballot]) -> dict[int, float]:
    """Disputes hold a large part of the places, so those that are open are not left out."""
    rows = Message.objects.filter(pk__in=list(ballots)).values_list("pk", "status")
    found = {pk: (status, count) for pk, status, count in rows.annotate(Count("mentions"))}
    places = {}
    for pk, ballot in ballots.items():
        status, mentions = found.get(pk, (Status.TAGGING, 0))
        rate = prior.places_a_disputed_mark if status == Status.DISPUTED else prior.places_a_mark
        places[pk] = mentions if status in ACCEPTED else rate * mean_marks(ballot.votes)
    return places
