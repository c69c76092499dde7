from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotate.agreement import adjudication, analysis, schedule
from annotate.agreement.ballots import rules_of
from annotate.agreement.categories import CATEGORIES
from annotate.agreement.reopening import rules_changed
from annotate.agreement.resolutions import RESOLUTIONS
from annotate.agreement.verdicts import AUDIT_SHARE
from annotate.providers.budget import money
from corpus.access import Access, UserRequest, page, role_in
from corpus.models import Project, Role


@page(Access.EXPERT)
def disputes(request: UserRequest, project: Project) -> HttpResponse:
    category = request.GET.get("category", "")
    category = category if category in CATEGORIES else ""
    sizes = adjudication.queue_sizes(project)
    start = {
        "category": category,
        "names": {code: each.name for code, each in CATEGORIES.items()},
        "queue": {**sizes, "messages": adjudication.next_cases(project, category)},
    }
    context = {"project": project, "start": start}
    context["manages"] = role_in(request.user, project) == Role.MANAGER
    return render(request, "agreement/disputes.html", context)


@page(Access.MANAGER)
def resolutions(request: UserRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        project.resolutions = [name for name in RESOLUTIONS if name in request.POST]
        project.save(update_fields=["resolutions"])
        rules_changed(project)
        messages.success(request, "Saved. Undecided messages follow the new resolutions.")
        return redirect("resolutions", project.slug)
    context = {"project": project, "offered": RESOLUTIONS, "chosen": rules_of(project).resolutions}
    return render(request, "agreement/resolutions.html", context)


@page(Access.MANAGER)
def analysis_page(request: UserRequest, project: Project) -> HttpResponse:
    stored, job = analysis.latest(project)
    context: dict[str, Any] = {
        "project": project,
        "stored": stored,
        "job": job,
        "schedule": schedule,
        "audit_share": AUDIT_SHARE,
    }
    if stored:
        report = context["report"] = stored.report
        shares = (
            row[name] or 0 for row in report["categories"] for name in ("share", "paper_share")
        )
        context["widest"] = max(shares)
        if cents := report["cost"]["cents_per_mention"]:
            context["money_per_mention"] = money(round(cents), project)
    return render(request, "agreement/analysis.html", context)
