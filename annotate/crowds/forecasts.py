"""What a budget, or a batch's draft, is expected to buy."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from math import ceil

import numpy as np

from annotate.crowds import budget, prices
from annotate.forecast.forecaster import Forecaster, Outcome
from annotate.forecast.messages import read_queue, taken_on, wanting
from annotate.forecast.simulation import Draws, Range
from annotate.models import Batch, CrowdSettings
from corpus.base.errors import Refusal
from corpus.base.options import option
from corpus.models import Project, Status

# Enough for the adaptive policy to learn from, unless few of them name a place.
FIRST_BATCH_MESSAGES = 150


@dataclass(frozen=True)
class ForecastOptions:
    budget: float | None = option(
        None,
        "The money to spend, fees included.",
        label="Money",
        note="In the project's currency, such as 250 or 99.50.",
        metavar="AMOUNT",
        low=0.01,
        high=10**7,
    )
    answers: int | None = option(
        None,
        "One answer is one worker's reading of one message.",
        label="Or paid answers",
        note="How many to buy, in place of a sum of money.",
        low=1,
        high=10**9,
    )
    answer_cents: float | None = option(
        None,
        "Fees included. Left out: as in your latest paid batch, or else on Prolific.",
        label="Price of an answer",
        note="In cents or pence.",
        metavar="CENTS",
        low=0.01,
        high=100_000,
    )


@dataclass(frozen=True, slots=True)
class Purchase(Outcome):
    cost_cents: Range


@dataclass(frozen=True, slots=True)
class BudgetForecast:
    # Messages in tagging.
    waiting: int
    currency: str
    answer_cents: float
    # Both are null when no budget was given.
    budget_answers: int | None
    buys: Purchase | None
    to_finish: Purchase
    # What the figures rest on, as sentences.
    measured: list[str]
    assumed: list[str]


@dataclass(frozen=True, slots=True)
class Quote:
    """For a draft. The batch's own `cost_cents` is the most that it can cost."""

    likely_cents: Range
    # On our page: what its answers buy. In HITs: finishing its messages, top-ups included.
    buys: Purchase
    notes: list[str]


def forecast(project: Project, options: ForecastOptions) -> BudgetForecast:
    if options.budget and options.answers:
        raise Refusal("Give the budget as money or as answers, not as both.")
    currency = CrowdSettings.of(project.pk).currency
    forecaster = Forecaster(project)
    grounds = list(forecaster.grounds())
    if not (cents := options.answer_cents):
        cents, measured, source = prices.answer_price(project)
        grounds.append((measured, f"100 answers cost {_money(100 * cents, currency)}, {source}."))
    answers = options.answers
    if options.budget:
        answers = int(round(100 * options.budget / cents, 6))
    simulation = forecaster.simulate(read_queue(taken_on(project) + wanting(project)))
    return BudgetForecast(
        waiting=simulation.length,
        currency=currency,
        answer_cents=round(cents, 3),
        budget_answers=answers,
        buys=None if answers is None else _priced(forecaster, simulation.within(answers), cents),
        to_finish=_priced(forecaster, simulation.first(simulation.length), cents),
        measured=[sentence for measured, sentence in grounds if measured],
        assumed=[sentence for measured, sentence in grounds if not measured],
    )


def quote(batch: Batch, currency: str) -> Quote:
    forecaster, answers = Forecaster(batch.project), prices.answers_ordered(batch)
    cents = batch.cost_cents / max(answers, 1)
    if batch.hosted:
        return _quote_hosted(batch, forecaster, answers, cents, currency)
    return _quote_hits(batch, forecaster, answers, cents, currency)


def _quote_hosted(
    batch: Batch, forecaster: Forecaster, answers: int, cents: float, currency: str
) -> Quote:
    """Participants go on until the slots are filled, or no message wants an answer."""
    project = batch.project
    queue = read_queue(wanting(project))
    simulation = forecaster.simulate(queue, claims_paid=True)
    bought = simulation.within(answers)
    # At the end of the queue, each further answer needs another participant, who is paid in full.
    tails = (0, project.min_answers - 1, project.max_answers - 1)
    votes = prices.votes_an_assignment(batch)
    likely = Range(
        *(
            budget.share_cents(batch, min(batch.slots, ceil(used / votes) + tail))
            for used, tail in zip(Range.of(bought.answers).ends(), tails, strict=True)
        )
    )
    notes = []
    if likely.likely < batch.cost_cents:
        notes.append(
            "The queue is likely to run out before every assignment is taken. Stop the batch"
            " then: those that nobody took cost nothing."
        )
    elif forecaster.policy.adaptive and batch.cost_cents and simulation.length > batch.size:
        own = Range.of(simulation.first(batch.size).answers * cents)
        notes.append(
            f"Finishing {batch.size:,} messages is likely to cost {span(own, currency)}."
            " Participants go on through the queue until every assignment is done."
        )
    if (needed := min((each.wanted for each in queue), default=0)) > batch.slots:
        bought = simulation.first(0)._replace(answers=bought.answers)
        notes = [
            f"A message needs answers from {needed} different people, so {batch.slots} cannot"
            " finish any. Their answers count towards a later batch."
        ]
    buys = _purchase(forecaster.outcome(bought), likely)
    return Quote(likely, buys, notes)


def _quote_hits(
    batch: Batch, forecaster: Forecaster, answers: int, cents: float, currency: str
) -> Quote:
    """A HIT's answers are all bought, whatever the first ones say."""
    own = {pk for ids in batch.hits.values_list("message_ids", flat=True) for pk in ids}
    tagging = batch.project.messages.filter(status=Status.TAGGING).values_list("pk", flat=True)
    queue = read_queue([pk for pk in tagging.order_by("pk") if pk in own])
    simulation = forecaster.simulate(queue)
    buys = _priced(forecaster, simulation.first(simulation.length), cents)
    notes = []
    if buys.answers.likely > answers:
        notes.append(
            f"This batch buys {answers:,} answers. Some messages will want more, which you buy"
            " with a top-up."
        )
    if forecaster.policy.warmed_by is not None and batch.size > 2 * FIRST_BATCH_MESSAGES:
        unreserved = [each._replace(claimed=0, wanted=each.claimed + each.wanted) for each in queue]
        stepwise = forecaster.simulate(unreserved).first(batch.size).answers
        needs = span(Range.of(stepwise * cents), currency) if cents else ""
        needs = needs or f"{np.median(stepwise):,.0f} answers"
        notes.append(
            "The adaptive policy has not learned yet, so it saves nothing in this batch. With a"
            f" first batch of {FIRST_BATCH_MESSAGES} messages and the others after it, finishing"
            f" them all is likely to cost {needs}."
        )
    return Quote(Range(*[batch.cost_cents] * 3), buys, notes)


def _priced(forecaster: Forecaster, draws: Draws, cents: float) -> Purchase:
    return _purchase(forecaster.outcome(draws), Range.of(draws.answers * cents))


def _purchase(outcome: Outcome, cost_cents: Range) -> Purchase:
    figures = {field.name: getattr(outcome, field.name) for field in fields(Outcome)}
    return Purchase(**figures, cost_cents=cost_cents)


def _money(cents: float, currency: str) -> str:
    return budget.in_currency(round(cents), currency)


def span(cents: Range, currency: str) -> str:
    low, likely, high = (_money(each, currency) for each in cents.ends())
    return likely if low == high else f"{likely} ({low} to {high})"


def figures(purchase: Purchase, currency: str) -> Iterable[tuple[str, str, str]]:
    """For pages and commands: each figure's name, its likely value, and its range if it has one."""
    shown = {
        "Posts": [f"{each:,}" for each in purchase.posts.ends()],
        "Places": [f"{each:,}" for each in purchase.places.ends()],
        "Expert hours": [f"{each:,.1f}" for each in purchase.expert_hours.ends()],
        "Disputes": [f"{each:,}" for each in purchase.disputes.ends()],
        "Answers": [f"{each:,}" for each in purchase.answers.ends()],
    }
    if purchase.cost_cents.high:
        shown["Cost"] = [_money(each, currency) for each in purchase.cost_cents.ends()]
    return [
        (name, likely, "" if low == high else f"{low} to {high}")
        for name, (low, likely, high) in shown.items()
    ]
