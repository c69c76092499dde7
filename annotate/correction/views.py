from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from annotate.correction import tasks
from annotate.geocoding.views import bench_setup
from corpus.models import Project, Role
from corpus.web.access import Access, UserRequest, page, role_in


@page(Access.EXPERT)
def correction_page(request: UserRequest, project: Project) -> HttpResponse:
    manages = role_in(request.user, project) == Role.MANAGER
    names = list(project.layers.order_by("name").values_list("name", flat=True))
    if not names:
        return render(request, "correction/no_layer.html", {"manages": manages})
    named = request.GET.get("layer", "")
    layer = tasks.chosen_layer(project, request.user, named if named in names else "")
    names_only = bool(project.experts) and request.GET.get("places") == "later"
    setup = {
        **bench_setup(project),
        "calls": reverse("api_next_suggestion", args=[project.slug]).removesuffix("next"),
        "pages": reverse("messages", args=[project.slug]),
        "layer": layer.name,
        "placing": bool(project.experts) and not names_only,
        # In a corpus of spans, the map is still where labels are set.
        "map": not names_only and bool(project.experts or project.labels),
    }
    context = {"setup": setup, "layers": names, "names_only": names_only, "manages": manages}
    return render(request, "correction/correct.html", context)
