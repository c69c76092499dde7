from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from annotate.adaptive import schedule
from annotate.audit.views import figures_context
from annotate.crowds.budget import money
from annotate.decisions import rules_of
from annotate.doubt import survey
from annotate.recounts import rules_changed
from annotate.review import analysis, layer_standings
from annotate.review.disputes import last_settled, next_cases, queue_sizes
from annotate.rules.ballots import CHECKED_SHARE
from annotate.rules.categories import CATEGORIES
from annotate.rules.resolutions import RESOLUTIONS
from corpus.models import Project, Role
from corpus.web.access import Access, UserRequest, page, role_in


@page(Access.EXPERT)
def disputes(request: UserRequest, project: Project) -> HttpResponse:
    category = request.GET.get("category", "")
    category = category if category in CATEGORIES else ""
    sizes = queue_sizes(project)
    start = {
        "category": category,
        "pages": reverse("messages", args=[project.slug]),
        "last": last_settled(project, request.user),
        "names": {code: each.name for code, each in CATEGORIES.items()},
        "queue": {**sizes, "messages": next_cases(project, category)},
    }
    manages = role_in(request.user, project) == Role.MANAGER
    return render(request, "review/disputes.html", {"start": start, "manages": manages})


@page(Access.MANAGER)
def resolutions(request: UserRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        project.resolutions = [name for name in RESOLUTIONS if name in request.POST]
        project.save(update_fields=["resolutions"])
        rules_changed(project)
        messages.success(request, "Saved. Undecided messages follow the new resolutions.")
        return redirect("resolutions", project.slug)
    context = {"offered": RESOLUTIONS, "chosen": rules_of(project).resolutions}
    return render(request, "review/resolutions.html", context)


@page(Access.MANAGER)
def analysis_page(request: UserRequest, project: Project) -> HttpResponse:
    stored, job = analysis.latest(project)
    context: dict[str, Any] = {
        "stored": stored,
        "job": job,
        "schedule": schedule,
        "checked_share": CHECKED_SHARE,
        "checks": analysis.checks(project),
        **figures_context(project),
    }
    if layers := layer_standings.standings(project):
        context["layer_headings"] = layer_standings.HEADINGS
        context["layer_rows"] = list(layer_standings.rows(layers))
        context["layers_are_stale"] = survey.latest(project).is_stale
    if stored:
        report = context["report"] = stored.report
        shares = (
            row[name] or 0 for row in report["categories"] for name in ("share", "paper_share")
        )
        context["widest"] = max(shares)
        if cents := report["cost"]["cents_per_mention"]:
            context["money_per_mention"] = money(round(cents), project)
    return render(request, "review/analysis.html", context)
