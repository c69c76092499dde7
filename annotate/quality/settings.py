"""Changing what workers meet on our pages, and recording their consent."""

from typing import Any

from django.db import transaction

from annotate.models import Consent, CrowdSettings
from annotate.providers import budget
from annotate.quality.examples import parse_examples
from corpus.errors import Refusal
from corpus.models import Project, Worker

MOST_PRACTICE = 10


@transaction.atomic
def change_settings(project: Project, **changes: Any) -> CrowdSettings:
    """Save values that a form or serializer has checked."""
    if len(parse_examples(changes.get("practice", ""))) > MOST_PRACTICE:
        raise Refusal(f"A practice round has at most {MOST_PRACTICE} messages.")
    if "consent" in changes:
        # A page shows the text with these line ends, and sends it back as shown.
        changes["consent"] = changes["consent"].replace("\r\n", "\n")
    settings = budget.hold_budget(project)
    cap_cents = changes.pop("budget_cents", settings.budget_cents)
    budget.set_budget(project, cap_cents, changes.pop("currency", None))
    CrowdSettings.objects.filter(project=project).update(**changes)
    return CrowdSettings.of(project.pk)


def give_consent(worker: Worker, text: str) -> None:
    if text != CrowdSettings.of(worker.project.pk).consent:
        raise Refusal("The consent text has changed. Load the page again to read it.")
    Consent.objects.update_or_create(worker_id=worker.pk, defaults={"text": text})
