"""Applying a project's policy to the answers that its messages have."""

import time
from collections.abc import Mapping, Sequence
from functools import lru_cache

import msgspec

from annotate.agreement.adaptive import Model, by_confidence
from annotate.agreement.ballots import load_ballots, rules_of
from annotate.agreement.evidence import Forecast
from annotate.agreement.resolutions import IsName
from annotate.agreement.verdicts import Ballot, Verdict, by_majority
from corpus import status
from corpus.database import execute, fetch, marks
from corpus.models import Project, Status
from corpus.records import MentionRecord
from corpus.revisions import Acceptance, accept

_decode_forecast = msgspec.json.Decoder(Forecast).decode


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


def _model(project: Project) -> Model | None:
    if project.policy == Project.Policy.ADAPTIVE:
        for (stored,) in fetch("SELECT model FROM annotate_fit WHERE project_id = %s", project.pk):
            return _decode_model(stored) if stored else None
    return None


@lru_cache(8)
def _decode_model(stored: str) -> Model:
    return msgspec.json.decode(stored, type=Model)


def _forecasts(ids: Sequence[int]) -> dict[int, Forecast]:
    sql = f"SELECT message_id, words FROM annotate_forecast WHERE message_id IN ({marks(ids)})"
    return {pk: _decode_forecast(words) for pk, words in fetch(sql, *ids)}


def carry_out(ballots: Mapping[int, Ballot], verdicts: Mapping[int, Verdict]) -> None:
    """Act on verdicts for locked messages in `tagging` for which nobody owes an answer."""
    accept(acceptances(ballots, verdicts, Status.TAGGING))
    undecided = {pk: verdict.buy for pk, verdict in verdicts.items() if verdict.mentions is None}
    ask({pk: more for pk, more in undecided.items() if more})
    disputed = [pk for pk, more in undecided.items() if not more]
    dispute(disputed, Status.TAGGING, "undecided after the last answer")


def acceptances(
    ballots: Mapping[int, Ballot], verdicts: Mapping[int, Verdict], stage: str
) -> list[Acceptance]:
    return [
        Acceptance(
            *(pk, stage, verdict.mentions, verdict.policy),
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
            *(count, count, count, stamp, pk, count),
        )


def dispute(message_ids: Sequence[int], stage: str, reason: str) -> None:
    """Put messages in the adjudication queue; a routine job suggests their categories."""
    explain_again(status.move(message_ids, stage, Status.DISPUTED, reason))


def explain_again(message_ids: Sequence[int]) -> None:
    """Have categories suggested for those of the messages that are disputed."""
    if message_ids:
        execute(
            "INSERT INTO annotate_unexplained (message_id, project_id)"
            " SELECT id, project_id FROM corpus_message"
            f" WHERE id IN ({marks(message_ids)}) AND status = 'disputed' ON CONFLICT DO NOTHING",
            *message_ids,
        )


def leave_queue(message_ids: Sequence[int]) -> None:
    """Take messages' labels out of the adjudication queue. They stay, for the record."""
    if message_ids:
        sql = "UPDATE corpus_dispute SET waiting = FALSE"
        execute(f"{sql} WHERE message_id IN ({marks(message_ids)})", *message_ids)
