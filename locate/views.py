"""The pages. Their forms call the API."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from corpus.access import Access, UserRequest, page
from corpus.importing.inputs import collections
from corpus.models import Project, Status
from locate import demo, jobs, managing
from locate.choices import METHODS, RADII_KM


def _context(project: Project) -> dict[str, Any]:
    return {
        "project": project,
        "collections": collections(),
        "has_corpus": project.messages.filter(status=Status.COMPLETE).exists(),
        "methods": METHODS,
        "radii": RADII_KM,
    }


@page(Access.MANAGER)
def locators(request: UserRequest, project: Project) -> HttpResponse:
    rows = [(each, managing.manifest_of(each)) for each in project.locators.order_by("pk")]
    return render(request, "locate/list.html", _context(project) | {"locators": rows})


@page(Access.MANAGER)
def locator(request: UserRequest, project: Project, pk: int) -> HttpResponse:
    found = get_object_or_404(project.locators, pk=pk)
    if request.method == "POST":
        managing.delete(found)
        return redirect("locate", project.slug)
    context = {
        "locator": found,
        "model": managing.manifest_of(found),
        "jobs": managing.jobs_of(found).defer("report", "arguments")[:15],
    }
    return render(request, "locate/model.html", _context(project) | context)


@page(Access.MANAGER)
def explorer(request: UserRequest, project: Project, pk: int) -> HttpResponse:
    found = get_object_or_404(project.locators, pk=pk)
    managing.trained(found)
    context = {
        "locator": found,
        "model": managing.manifest_of(found),
        "located": (found.results / jobs.ESTIMATES).exists(),
        "example": demo.EXAMPLE if project.demo and found.name == demo.NAME else None,
    }
    return render(request, "locate/explorer.html", _context(project) | context)
