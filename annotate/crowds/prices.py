"""What one answer costs."""

from typing import NamedTuple

from annotate.crowds.providers import provider_of
from annotate.models import Batch, CrowdSettings
from corpus.models import Project

# Prolific's fee for academic studies.
_USUAL_FEE = 1 / 3


class Price(NamedTuple):
    cents: float
    # Whether it is the project's own, and where it comes from.
    measured: bool
    source: str


def votes_an_assignment(batch: Batch) -> int:
    """On our page, some of an assignment's messages are checks."""
    every = CrowdSettings.of(batch.project_id).check_every
    checks = batch.project.checks.filter(retired=False).count()
    return batch.per_assignment - min(checks, batch.per_assignment // every)


def answers_ordered(batch: Batch) -> int:
    if batch.hosted:
        return batch.slots * votes_an_assignment(batch)
    return sum(len(ids) * slots for ids, slots in batch.hits.values_list("message_ids", "slots"))


def answer_price(project: Project) -> Price:
    """That of the latest paid batch, or else of one on Prolific's default terms. Fees included."""
    paid = project.batches.filter(cost_cents__gt=0, sandbox=False).order_by("pk").last()
    if paid and (answers := answers_ordered(paid)):
        return Price(paid.cost_cents / answers, True, f"as in {str(paid).lower()}")
    usual = Batch(project=project, provider=Batch.Provider.PROLIFIC)
    terms = provider_of(usual).defaults({})
    usual.per_assignment = terms["per_assignment"]
    cents = terms["reward_cents"] * (1 + _USUAL_FEE) / votes_an_assignment(usual)
    return Price(cents, False, "from Prolific's recommended hourly pay and a third more in fees")
