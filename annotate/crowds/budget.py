"""What a project has spent and promised, and the cap on both."""

from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import Sum

from annotate.models import Assignment, Batch, CrowdSettings
from corpus.base.errors import Refusal
from corpus.models import Project

_SIGNS = {"USD": "$", "GBP": "£"}


def money(cents: int, project: Project) -> str:
    return in_currency(cents, CrowdSettings.of(project.pk).currency)


def in_currency(cents: int, currency: str) -> str:
    return f"{_SIGNS[currency]}{Decimal(cents) / 100:,.2f}"


def share_cents(batch: Batch, assignments: int) -> int:
    """What so many of a batch's assignments cost, with their share of its fees."""
    return -(-batch.cost_cents * assignments // batch.slots) if batch.slots else 0


def spent_cents(project: Project) -> int:
    """Real money paid for approved work, fees included."""
    return sum(
        share_cents(batch, batch.assignments.filter(pay=Assignment.Pay.APPROVED).count())
        for batch in project.batches.filter(sandbox=False, cost_cents__gt=0)
    )


def committed_cents(project: Project) -> int:
    """The most that the published batches can cost. A sandbox costs nothing."""
    batches = project.batches.filter(cost_cents__gt=0, sandbox=False)
    return sum(map(most_cents, batches.exclude(state=Batch.State.DRAFT)))


def left_cents(project: Project) -> int | None:
    """What the cap leaves for further batches; None without a cap."""
    cap_cents = CrowdSettings.of(project.pk).budget_cents
    return None if cap_cents is None else max(0, cap_cents - committed_cents(project))


def most_cents(batch: Batch) -> int:
    """What a batch costs if all its work is paid: what is in, and what may still come."""
    payable = batch.assignments.exclude(pay__in=Assignment.UNPAID)
    if batch.state == Batch.State.CLOSED:
        return share_cents(batch, payable.count())
    if batch.hosted:
        assignments = batch.slots + payable.exclude(irregularity="").count()
    else:
        assignments = payable.count() + batch.hits.aggregate(owed=Sum("owed", default=0))["owed"]
    return max(batch.cost_cents, share_cents(batch, assignments))


def has_room(batch: Batch, irregular: int) -> bool:
    """Whether the cap allows paying so many more of the assignments that were never ordered."""
    cap_cents = CrowdSettings.of(batch.project_id).budget_cents
    if cap_cents is None or not batch.spends_money or not irregular:
        return True
    # Those that await a decision are committed, but need not ever be paid.
    optional = Assignment.objects.filter(pay=Assignment.Pay.DUE).exclude(irregularity="")
    optional_cents = sum(
        min(share_cents(each, optional.filter(batch=each).count()), _beyond_price_cents(each))
        for each in batch.project.batches.filter(cost_cents__gt=0, sandbox=False)
    )
    certain_cents = committed_cents(batch.project) - optional_cents
    return certain_cents + share_cents(batch, irregular) <= cap_cents


def _beyond_price_cents(batch: Batch) -> int:
    return most_cents(batch) - (0 if batch.state == Batch.State.CLOSED else batch.cost_cents)


def warning(project: Project) -> str:
    """Work that nobody ordered, or that came after a stop, can take a project past its cap."""
    cap_cents = CrowdSettings.of(project.pk).budget_cents
    if cap_cents is None or (promised := committed_cents(project)) <= cap_cents:
        return ""
    return (
        f"The budget of {money(cap_cents, project)} is passed: paying for all the work that is"
        f" ordered or has come in costs {money(promised, project)}."
    )


def hold_budget(project: Project) -> CrowdSettings:
    """The project's settings, locked until the transaction ends."""
    return CrowdSettings.objects.select_for_update().get_or_create(project=project)[0]


def check_affordable(batch: Batch, cap_cents: int | None) -> None:
    # A rehearsal in the sandbox meets the cap as the real thing would, but never uses it up.
    promised = committed_cents(batch.project)
    if cap_cents is not None and batch.cost_cents and promised + batch.cost_cents > cap_cents:
        cost, left = batch.cost_cents, max(0, cap_cents - promised)
        raise Refusal(
            f"{batch} can cost {money(cost, batch.project)}, but only {money(left, batch.project)}"
            " of the budget is left. Make a smaller batch or raise the budget."
        )


@transaction.atomic
def set_budget(project: Project, cap_cents: int | None, currency: str | None = None) -> None:
    settings = hold_budget(project)
    promised = committed_cents(project)
    # A cap that is already passed may be kept or raised.
    lowered = cap_cents is not None and (
        settings.budget_cents is None or cap_cents < settings.budget_cents
    )
    if lowered and (cap_cents or 0) < promised:
        raise Refusal(
            f"Published batches can already cost {money(promised, project)}."
            " Stop them first, or set a budget of at least that."
        )
    if currency and currency != settings.currency:
        if project.batches.filter(cost_cents__gt=0, sandbox=False).exists():
            raise Refusal(
                "The currency cannot change once a batch has been priced in it."
                " If that batch is a draft, discard it first."
            )
        settings.currency = currency
    settings.budget_cents = cap_cents
    settings.save()


def standing(project: Project) -> dict[str, Any]:
    settings = CrowdSettings.of(project.pk)
    return {
        "currency": settings.currency,
        "budget_cents": settings.budget_cents,
        "committed_cents": committed_cents(project),
        "spent_cents": spent_cents(project),
    }
