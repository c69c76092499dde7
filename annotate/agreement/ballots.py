"""Reading a project's rules and votes from the database."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

import msgspec

from annotate.agreement.majority import Rules
from annotate.agreement.resolutions import DEFAULTS
from annotate.agreement.verdicts import Ballot, is_audited
from annotate.models.agreement import Forecast
from corpus.database import fetch, marks
from corpus.models import Message, Project
from corpus.records import Span

CHUNK = 500
decode_spans = msgspec.json.Decoder(list[Span]).decode


def rules_of(project: Project) -> Rules:
    chosen = DEFAULTS if project.resolutions is None else frozenset(project.resolutions)
    return Rules(project.min_answers, project.max_answers, Fraction(str(project.agreement)), chosen)


def load_ballots(message_ids: Sequence[int], condition: str = "TRUE") -> dict[int, Ballot]:
    """Those of the messages `m` that meet an SQL condition, in order."""
    ballots: dict[int, Ballot] = {}
    if not message_ids:
        return ballots
    for pk, source_id, text, spans, worker in fetch(
        "SELECT m.id, m.source_id, m.text, CAST(a.spans AS TEXT), a.worker_id FROM corpus_message m"
        " LEFT JOIN corpus_answer a ON a.message_id = m.id AND a.excluded = ''"
        f" WHERE m.id IN ({marks(message_ids)}) AND {condition} ORDER BY m.id, a.id",
        *message_ids,
    ):
        if pk not in ballots:
            ballots[pk] = Ballot(source_id, text)
        if spans is not None:
            ballots[pk].add(decode_spans(spans), worker)
    return ballots


def chosen_by_policy(ballots: Mapping[int, Ballot]) -> set[int]:
    """The messages whose number of answers depends on what they said, so that they are no fair
    sample of the crowd's work.
    """
    ahead = Forecast.objects.filter(message_id__in=list(ballots), ahead=True)
    return {pk for pk in ahead.values_list("pk", flat=True) if not is_audited(ballots[pk])}


def id_chunks(project: Project, *stages: str) -> Iterator[list[int]]:
    """The ids in each stage, some hundreds at a time. No transaction is left open."""
    sql = "SELECT id FROM corpus_message WHERE project_id = %s AND status = %s AND id > %s"
    for stage in stages:
        ids = [0]
        while rows := fetch(f"{sql} ORDER BY id LIMIT {CHUNK}", project.pk, str(stage), ids[-1]):
            yield (ids := [pk for (pk,) in rows])


def chunks(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + CHUNK] for start in range(0, len(ids), CHUNK))


def lock_messages(project: Project, message_ids: Sequence[int]) -> dict[int, str]:
    """Hold the messages until the transaction ends, and return their stages."""
    # In the order of their ids, as submissions take them, so that neither waits for the other.
    rows = Message.objects.filter(pk__in=message_ids).select_for_update(no_key=True).order_by("pk")
    found = rows.values_list("pk", "project_id", "status")
    return {pk: stage for pk, project_id, stage in found if project_id == project.pk}
