"""The side bar: the steps of a study in their order, each of which unfolds to its pages."""

from typing import Any, NamedTuple

from django.template import Context, Library
from django.urls import reverse

from corpus.models import Project, Role
from corpus.web import access

register = Library()


class Link(NamedTuple):
    label: str
    route: str
    for_experts: bool = False


FIRST = [Link("Overview", "project", True), Link("Messages", "messages", True)]
STEPS = {
    "Collect": [Link("Import", "import"), Link("Sample", "sample")],
    "Tag": [
        Link("Forecast", "forecast"),
        Link("Workers", "workers"),
        Link("Batches", "batches"),
        Link("Disputes", "disputes", True),
        Link("Suggestions", "correction", True),
    ],
    "Geocode": [
        Link("Workbench", "geocode", True),
        Link("Flagged", "flagged"),
        Link("Experts", "experts"),
        Link("Study area", "study_area"),
    ],
    "Check": [
        Link("Review", "review", True),
        Link("Audit", "audits", True),
        Link("Analysis", "analysis"),
        Link("Corpus map", "corpus_map", True),
    ],
    "Publish": [
        Link("Download", "export"),
        Link("Releases", "releases"),
        Link("Withdraw", "withdrawals"),
    ],
}
OTHERS = {
    "Models": [
        Link("Layers", "layers"),
        Link("Scores", "evaluations"),
        Link("Locate", "locate"),
    ],
    "Manage": [Link("People", "people"), Link("Settings", "project_settings")],
}


@register.inclusion_tag("sidebar.html", takes_context=True)
def sidebar(context: Context, project: Project) -> dict[str, Any]:
    """An expert has few pages, so theirs is a plain list."""
    request, groups = context["request"], STEPS | OTHERS
    every = [*FIRST, *(link for links in groups.values() for link in links)]
    urls = {link: reverse(link.route, args=[project.slug]) for link in every}
    first = FIRST
    if access.role_in(request.user, project) != Role.MANAGER:
        first, groups = [link for link in every if link.for_experts], {}
    current = max(
        (url for url in urls.values() if request.path.startswith(url)), key=len, default=""
    )
    return {
        "project": project,
        "current": current,
        "first": [(link.label, urls[link]) for link in first],
        "groups": [
            {
                "heading": heading,
                "step": number if heading in STEPS else None,
                "links": [(link.label, urls[link]) for link in links],
                "open": any(urls[link] == current for link in links),
            }
            for number, (heading, links) in enumerate(groups.items(), 1)
        ],
    }
