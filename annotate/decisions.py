"""Applying a project's policy to the answers that its stored messages have."""

import time
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache

import msgspec

from annotate.adaptive.features import Opinion, Outlook, WordRates
from annotate.adaptive.policy import PolicyModel, by_confidence
from annotate.models import Forecast, Unexplained
from annotate.rules.ballots import Ballot, is_checked
from annotate.rules.majority import Rules
from annotate.rules.resolutions import DEFAULTS, IsName
from annotate.rules.verdicts import Verdict, by_majority
from corpus.database import execute, fetch, marks
from corpus.models import Dispute, Message, Project, Status
from corpus.store import status_machine
from corpus.store.revisions import Acceptance, accept
from corpus.text.detection import language_code
from corpus.text.records import MentionRecord, decode_spans

CHUNK = 500


def rules_of(project: Project) -> Rules:
    chosen = DEFAULTS if project.resolutions is None else frozenset(project.resolutions)
    return Rules(project.min_answers, project.max_answers, Fraction(str(project.agreement)), chosen)


def load_ballots(message_ids: Sequence[int], condition: str = "TRUE") -> dict[int, Ballot]:
    """Those of the messages `m` that meet an SQL condition, in order."""
    ballots: dict[int, Ballot] = {}
    if not message_ids:
        return ballots
    for pk, source_id, text, lang, default, spans, worker in fetch(
        "SELECT m.id, m.source_id, m.text, m.lang, p.language, CAST(a.spans AS TEXT), a.worker_id"
        " FROM corpus_message m JOIN corpus_project p ON p.id = m.project_id"
        " LEFT JOIN corpus_answer a ON a.message_id = m.id AND a.excluded = ''"
        f" WHERE m.id IN ({marks(message_ids)}) AND {condition} ORDER BY m.id, a.id",
        message_ids,
    ):
        if pk not in ballots:
            ballots[pk] = Ballot(source_id, text, lang=language_code(lang) or default)
        if spans is not None:
            ballots[pk].add(decode_spans(spans), worker)
    return ballots


def chosen_by_policy(ballots: Mapping[int, Ballot]) -> set[int]:
    """The messages whose number of answers depends on what they said, so that they are no fair
    sample of the crowd's work.
    """
    ahead = Forecast.objects.filter(message_id__in=list(ballots), ahead=True)
    return {pk for pk in ahead.values_list("pk", flat=True) if not is_checked(ballots[pk])}


def lock_messages(project: Project, message_ids: Sequence[int]) -> dict[int, str]:
    """Hold the messages until the transaction ends, and return their statuses."""
    # In the order of their ids, as submissions take them, so that neither waits for the other.
    rows = Message.objects.filter(pk__in=message_ids).select_for_update(no_key=True).order_by("pk")
    found = rows.values_list("pk", "project_id", "status")
    return {pk: status for pk, project_id, status in found if project_id == project.pk}


_decode_words = msgspec.json.Decoder(WordRates).decode
_decode_opinions = msgspec.json.Decoder(list[Opinion]).decode


def review(project: Project, message_ids: Sequence[int]) -> None:
    """Accept, dispute or ask again for each message in `tagging` that awaits no answer.

    The caller holds the messages' locks, in a transaction, and passes a few thousand at most.
    """
    ballots = load_ballots(message_ids, "m.status = 'tagging' AND m.wanted = 0 AND m.claimed = 0")
    carry_out(ballots, judge(project, ballots))


def first_ask(project: Project) -> int:
    """How many answers a message without any starts by wanting."""
    return 1 if _model(project) else project.min_answers


def judge(
    project: Project, ballots: Mapping[int, Ballot], is_name: IsName | None = None
) -> dict[int, Verdict]:
    """The adaptive policy needs a model and the message's forecast; until then the rule decides."""
    rules, model = rules_of(project), _model(project) if ballots else None
    forecasts = _forecasts(list(ballots)) if model else {}
    return {
        pk: by_confidence(ballot, rules, model, forecasts[pk], is_name)
        if model and pk in forecasts
        else by_majority(ballot, rules, is_name)
        for pk, ballot in ballots.items()
    }


def _model(project: Project) -> PolicyModel | None:
    if project.policy == Project.Policy.ADAPTIVE:
        for (stored,) in fetch(
            "SELECT model FROM annotate_fit WHERE project_id = %s", [project.pk]
        ):
            return _decode_model(stored) if stored else None
    return None


@lru_cache(8)
def _decode_model(stored: str) -> PolicyModel:
    return msgspec.json.decode(stored, type=PolicyModel)


def _forecasts(ids: Sequence[int]) -> dict[int, Outlook]:
    sql = "SELECT message_id, words, opinions FROM annotate_forecast"
    return {
        pk: Outlook(_decode_words(words), _decode_opinions(opinions))
        for pk, words, opinions in fetch(f"{sql} WHERE message_id IN ({marks(ids)})", ids)
    }


def carry_out(ballots: Mapping[int, Ballot], verdicts: Mapping[int, Verdict]) -> None:
    """Act on verdicts for locked messages in `tagging` for which nobody owes an answer."""
    accept(acceptances(ballots, verdicts, Status.TAGGING))
    undecided = {pk: verdict.buy for pk, verdict in verdicts.items() if verdict.mentions is None}
    ask({pk: more for pk, more in undecided.items() if more})
    disputed = [pk for pk, more in undecided.items() if not more]
    dispute(disputed, Status.TAGGING, "undecided after the last answer")


def acceptances(
    ballots: Mapping[int, Ballot], verdicts: Mapping[int, Verdict], status: str
) -> list[Acceptance]:
    return [
        Acceptance(
            message_id=pk,
            old_status=status,
            mentions=verdict.mentions,
            policy=verdict.policy,
            confidence=verdict.confidence,
            answers=len(ballots[pk].votes),
            votes=support(ballots[pk], verdict.mentions),
            resolutions=verdict.resolutions,
        )
        for pk, verdict in verdicts.items()
        if verdict.mentions is not None
    ]


def support(ballot: Ballot, mentions: Sequence[MentionRecord]) -> list[int]:
    return [sum((m.start, m.end) in vote for vote in ballot.votes) for m in mentions]


def ask(more: Mapping[int, int]) -> None:
    """Make each message await this many more answers, counting those already claimed."""
    # Workers pass over a message that wants nothing, so it must come round again. They find
    # their place in the queue by these stamps, so no two are alike.
    now = time.time_ns() // 1000
    for stamp, (pk, count) in enumerate(more.items(), start=now):
        execute(
            "UPDATE corpus_message"
            " SET wanted = CASE WHEN claimed < %s THEN %s - claimed ELSE 0 END,"
            " reopened = CASE WHEN wanted = 0 AND claimed < %s THEN %s ELSE reopened END"
            " WHERE id = %s AND wanted + claimed <> %s",
            [count, count, count, stamp, pk, count],
        )


def dispute(message_ids: Sequence[int], status: str, reason: str) -> None:
    """Put messages in the adjudication queue; a routine job suggests their categories."""
    explain_again(status_machine.move(message_ids, status, Status.DISPUTED, reason))


def explain_again(message_ids: Sequence[int]) -> None:
    """Have categories suggested for those of the messages that are disputed."""
    if message_ids:
        disputed = Message.objects.filter(pk__in=message_ids, status=Status.DISPUTED)
        rows = [
            Unexplained(message_id=pk, project_id=project_id)
            for pk, project_id in disputed.values_list("pk", "project")
        ]
        Unexplained.objects.bulk_create(rows, ignore_conflicts=True)


def leave_queue(message_ids: Sequence[int]) -> None:
    """Take messages' labels out of the adjudication queue. They stay, for the record."""
    Dispute.objects.filter(message__in=message_ids).update(waiting=False)
