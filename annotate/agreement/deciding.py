"""Applying a project's policy to the answers that its messages have."""

import time
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

import msgspec

from annotate.agreement.majority import Rules, answers_to_buy, find_consensus
from corpus import status
from corpus.database import execute, fetch, marks
from corpus.models import Project, Status
from corpus.records import MentionRecord, Span
from corpus.revisions import Acceptance, accept
from corpus.tokens import trim_spans

_decode_spans = msgspec.json.Decoder(list[Span]).decode


def review(project: Project, message_ids: Sequence[int]) -> None:
    """Accept, dispute or ask again for each message in `tagging` that awaits no answer.

    The caller holds the messages' locks, in a transaction, and passes a few thousand at most.
    """
    if not message_ids:
        return
    rules = Rules(project.min_answers, project.max_answers, Fraction(project.agreement))
    texts: dict[int, str] = {}
    votes = defaultdict(list)
    for pk, text, spans in fetch(
        "SELECT m.id, m.text, CAST(a.spans AS TEXT) FROM corpus_message m"
        " LEFT JOIN corpus_answer a ON a.message_id = m.id AND a.excluded = ''"
        f" WHERE m.id IN ({marks(message_ids)}) AND m.status = 'tagging'"
        " AND m.wanted = 0 AND m.claimed = 0",
        *message_ids,
    ):
        texts[pk] = text
        if spans is not None:
            votes[pk].append(trim_spans(text, _decode_spans(spans)))

    accepted, disputed = [], []
    for pk, text in texts.items():
        have = len(votes[pk])
        won = find_consensus(votes[pk], rules.agreement) if have >= rules.min_answers else None
        if won is not None:
            mentions = [MentionRecord(start, end, text[start:end]) for start, end in won]
            support = [sum(span in vote for vote in votes[pk]) for span in won]
            accepted.append(
                Acceptance(pk, Status.TAGGING, mentions, "majority", answers=have, votes=support)
            )
        elif more := answers_to_buy(have, rules):
            sql = "UPDATE corpus_message SET wanted = %s, reopened = %s WHERE id = %s"
            execute(sql, more, time.time_ns() // 1000, pk)
        else:
            disputed.append(pk)
    accept(accepted)
    status.move(disputed, Status.TAGGING, Status.DISPUTED, "no majority at the cap")


def first_ask(project: Project) -> int:
    """How many answers a message without any starts by wanting."""
    return project.min_answers
