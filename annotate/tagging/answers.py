"""A message's wanted answers: taking them on, giving them back and delivering them.

Hosted tasks and marketplace batches both go through here, inside a transaction of their own.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from annotate.agreement.deciding import review
from corpus import status
from corpus.database import execute, fetch
from corpus.models import Project
from corpus.records import Span


@dataclass(frozen=True, slots=True)
class Delivery:
    message_id: int
    worker_id: int
    # Already through `check_spans`.
    spans: Sequence[Span]
    # False for late work, whose claim was given back: it counts only if an answer is still wanted.
    claimed: bool = True
    seconds: float | None = None
    excluded: str = ""


def claim(message_id: int, count: int = 1) -> bool:
    """Take on some of a message's wanted answers, if that many are left."""
    sql = "UPDATE corpus_message SET wanted = wanted - %s, claimed = claimed + %s"
    return bool(execute(f"{sql} WHERE id = %s AND wanted >= %s", count, count, message_id, count))


def release(message_id: int, count: int = 1, *, reopened: int | None = None) -> None:
    """Give claimed answers back. With `reopened`, the message goes to the head of the queue."""
    execute(
        "UPDATE corpus_message SET claimed = claimed - %s, reopened = COALESCE(%s, reopened),"
        " wanted = CASE status WHEN 'tagging' THEN wanted + %s ELSE 0 END WHERE id = %s",
        *(count, reopened, count, message_id),
    )


def deliver(project: Project, deliveries: Sequence[Delivery]) -> None:
    """Store answers, a few thousand at most, and review the messages that now await none.

    A worker's second answer to a message is dropped, and its claim given back.
    """
    now, settled = status.now(), set()
    # In the order of their ids, so that two transactions never wait for each other.
    for each in sorted(deliveries, key=lambda delivery: delivery.message_id):
        pk = each.message_id
        held = each.claimed or claim(pk)
        stored = execute(
            "INSERT INTO corpus_answer (message_id, worker_id, spans, seconds, excluded, at)"
            " VALUES (%s, %s, %s, %s, %s, %s) ON CONFLICT DO NOTHING",
            *(pk, each.worker_id, msgspec.json.encode(each.spans).decode(), each.seconds),
            *(each.excluded or ("" if held else "late"), now),
        )
        if held and (each.excluded or not stored):
            release(pk, reopened=time.time_ns() // 1000)
        elif held:
            sql = "UPDATE corpus_message SET claimed = claimed - 1, version = version + 1"
            if fetch(f"{sql} WHERE id = %s RETURNING wanted + claimed", pk) == [(0,)]:
                settled.add(pk)
    review(project, list(settled))
