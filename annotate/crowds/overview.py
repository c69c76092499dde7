"""How a batch stands, for its page, the API and the command."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from django.db.models import Count, Q

from annotate.crowds import budget, lifecycle
from annotate.crowds.entry_link import door_of
from annotate.crowds.forecasts import Quote, quote
from annotate.crowds.providers import provider_of
from annotate.models import Assignment, Batch, CrowdSettings
from annotate.tagging.queue import next_in_queue
from corpus.base.errors import Refusal, Unavailable
from corpus.models import Message

Work, Pay = Assignment.Work, Assignment.Pay
_UNORDERED = (Assignment.Irregularity.DUPLICATE, Assignment.Irregularity.SURPLUS)
MTURK_IS_CLOSED = (
    "Amazon closed Mechanical Turk on 30 September 2026, so this route is tested against a"
    " stand-in only."
)


@dataclass(frozen=True, slots=True)
class Overview:
    id: int
    provider: str
    state: str
    sandbox: bool
    spends_money: bool
    size: int
    per_assignment: int
    # Its slots, under the name that the API and --places give them.
    places: int
    currency: str
    reward_cents: int
    fee_cents: int
    cost_cents: int
    spent_cents: int
    working: int
    done: int
    due: int
    # Of those that are due, the ones whose work is stored, and what they cost.
    payable: int
    payable_cents: int
    # The others that are due. Each is paid only if the manager names it.
    held: int
    deciding: int
    approved: int
    rejected: int
    entry_url: str
    completion_code: str
    warning: str
    problem: str
    # For a draft that is asked for by itself, unless the gazetteer is away.
    forecast: Quote | None = None


def quoted(batch: Batch) -> Overview:
    """With a draft's forecast, which takes too long for a list."""
    facts = overview(batch)
    if batch.state == Batch.State.DRAFT:
        # The draft must stay within reach, to be published or discarded.
        with suppress(Unavailable, Refusal):
            return replace(facts, forecast=quote(batch, facts.currency))
    return facts


def overview(batch: Batch) -> Overview:
    kinds = {
        "working": Q(work=Work.WORKING),
        "done": Q(work=Work.DONE) & ~Q(pay=Pay.REJECTED) & ~Q(irregularity__in=_UNORDERED),
        "due": Q(pay=Pay.DUE),
        "deciding": Q(pay__in=[Pay.APPROVING, Pay.REJECTING]),
        "approved": Q(pay=Pay.APPROVED),
        "rejected": Q(pay=Pay.REJECTED),
    }
    counts = batch.assignments.aggregate(**{n: Count("pk", filter=q) for n, q in kinds.items()})
    counts["payable"] = lifecycle.payable(batch).count()
    counts["held"] = counts["due"] - counts["payable"]
    # Someone who finished after their time ran out may have been replaced.
    counts["done"] = min(counts["done"], batch.slots or counts["done"])
    linked = batch.provider == Batch.Provider.LINK and batch.published_at
    own = ("id", "provider", "state", "sandbox", "spends_money", "size", "per_assignment")
    money = ("reward_cents", "cost_cents", "completion_code", "problem")
    return Overview(
        **{name: getattr(batch, name) for name in (*own, *money)},
        **counts,
        places=batch.slots,
        currency="USD" if batch.sandbox else CrowdSettings.of(batch.project_id).currency,
        fee_cents=batch.cost_cents - batch.reward_cents * batch.slots,
        spent_cents=budget.share_cents(batch, counts["approved"]),
        payable_cents=budget.share_cents(batch, counts["payable"]),
        entry_url=door_of(batch).entry_url if linked else "",
        warning=" ".join(filter(None, _warnings(batch))),
    )


def _warnings(batch: Batch) -> Iterator[str]:
    yield provider_of(batch).warning()
    if batch.sandbox or batch.state == Batch.State.DRAFT or not batch.cost_cents:
        return
    if (most_cents := budget.most_cents(batch)) > batch.cost_cents:
        most, price = (budget.money(each, batch.project) for each in (most_cents, batch.cost_cents))
        yield (
            f"More work came in than was ordered. Paying for all of it costs {most}, which passes"
            f" the {price} budgeted for this batch."
        )
    yield budget.warning(batch.project)


def message_ids(batch: Batch) -> list[int]:
    """A batch's messages. A hosted batch draws on the queue, so its draft has those at the head."""
    if batch.hosted and batch.state == Batch.State.DRAFT:
        wanting = batch.project.messages.filter(wanted__gt=0)
        return [pk for (pk,) in next_in_queue(wanting, batch.size, "pk")]
    rows = (batch.assignments if batch.hosted else batch.hits).order_by("pk")
    lists = rows.values_list("message_ids", flat=True)
    return list(dict.fromkeys(pk for ids in lists for pk in ids))


def messages_in_order(ids: list[int]) -> list[Message]:
    found = Message.objects.in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]
