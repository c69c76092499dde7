"""What a project's overview suggests doing next."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize

from annotate.audit import audits
from annotate.audit.options import FEWEST_LABELS
from annotate.geocoding import seats
from annotate.review import review_queue
from annotate.tagging import pauses
from corpus.models import Job, Project, Role, Status
from corpus.store import status_machine
from corpus.web import access
from corpus.web.access import Access, UserRequest, page

WORTH_A_LOOK = 0.25


@dataclass(frozen=True)
class Step:
    title: str
    why: str
    action: str
    route: str


def next_steps(project: Project, user: User, counts: dict[str, int], manager: bool) -> list[Step]:
    steps = []

    def add(count: int, title: str, why: str, action: str, route: str) -> None:
        if count:
            messages = f"{count:,} message{pluralize(count)}"
            steps.append(Step(title.format(messages), why, action, route))

    if manager:
        empty = not any(counts.values())
        add(empty, "Import messages", "Add every post of a file.", "Import", "import")
        add(
            empty,
            "Or draw a sample",
            "Pick posts by keyword from a large collection.",
            "Sample",
            "sample",
        )
        if paused := pauses.paused(project).count():
            title = f"Decide on {paused:,} paused worker{pluralize(paused)}"
            why = "They kept failing checks. Let them go on, or block them."
            steps.append(Step(title, why, "Open workers", "workers"))
        why = "Invite workers by link, or hire a crowd under Batches."
        add(counts[Status.TAGGING], "Get {} tagged", why, "Invite workers", "workers")
    if project.layers.exists():
        why = "Accept or correct what a model found, at one key a message."
        add(counts[Status.TAGGING], "Label {} yourself", why, "Open suggestions", "correction")
    elif manager:
        why = "With its suggestions you can label by yourself, or pay a crowd for fewer answers."
        add(counts[Status.TAGGING], "Let a model read {}", why, "Add a layer", "layers")
    why = "The workers found no majority. One key settles the usual case."
    add(counts[Status.DISPUTED], "Settle {}", why, "Open disputes", "disputes")
    on_map = counts[Status.GEOCODING] + counts[Status.RECONCILING]
    awaiting = sum(seats.awaiting(project, user).values())
    add(awaiting, "Geocode {}", "Pick each place on the map.", "Open the workbench", "geocode")
    steps += _checks(project, counts, manager)
    if manager:
        if on_map and project.experts == 2 and not project.memberships.values("pk")[1:]:
            why = "Each message needs two. To work alone, choose one expert in Settings."
            add(1, "Add a second expert", why, "Add people", "people")
        why = "The experts could not settle them."
        add(counts[Status.FLAGGED], "Rule on {}", why, "Open flagged", "flagged")
        why = "Take the corpus as it stands, or freeze it under Releases."
        add(counts[Status.COMPLETE], "Download {}", why, "Download", "export")
    return steps


def _checks(project: Project, counts: dict[str, int], manager: bool) -> Iterator[Step]:
    if review_queue.waiting(project).filter(chance__gte=WORTH_A_LOOK).exists():
        why = "Some accepted messages are probably wrong. The most doubted come first."
        yield Step("Review doubted messages", why, "Open review", "review")
    if audits.open_audit(project):
        why = "Label its messages blind. The figures appear when it is finished."
        yield Step("Finish the audit", why, "Open the audit", "audits")
    elif manager and counts[Status.COMPLETE] >= FEWEST_LABELS and not project.audits.exists():
        why = "Labelling a random sample afresh tells you, and your readers, how good it is."
        yield Step("Audit the corpus", why, "Open audits", "audits")


@page(Access.EXPERT)
def overview(request: UserRequest, project: Project) -> HttpResponse:
    counts = status_machine.counts(project.pk)
    manager = access.role_in(request.user, project) == Role.MANAGER
    context = {
        "agreement": float(project.agreement),
        "manager": manager,
        "counts": counts,
        "total": sum(counts.values()),
        "statuses": [
            (status.value, counts[status], status.label)
            for status in Status
            if status != Status.WITHDRAWN
        ],
        "steps": next_steps(project, request.user, counts, manager),
        "jobs": project.jobs.filter(parent=None, state__in=Job.ACTIVE)[:5] if manager else [],
    }
    return render(request, "site/overview.html", context)
