from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render

from corpus.access import Access, UserRequest, page
from corpus.errors import Refusal
from corpus.importing import inputs
from corpus.importing.forms import LayoutForm
from corpus.models import Project
from corpus.sampling.design import PRESETS, make_design
from corpus.sampling.forms import DesignForm
from corpus.sampling.jobs import start_sample
from corpus.sources.files import shown_name
from corpus.sources.preview import preview


@page(Access.MANAGER)
def sample_page(request: UserRequest, project: Project) -> HttpResponse:
    context: dict[str, Any] = {
        "project": project,
        "collections": inputs.collections(),
        "samples": project.samples.order_by("-pk")[:20],
        "paper": PRESETS["paper"],
        "form": DesignForm(),
        "layout": LayoutForm(),
    }
    if request.method == "POST":
        form, layout = DesignForm(request.POST), LayoutForm(request.POST)
        # Uploads are kept when the form comes back, so that nobody sends a large file twice.
        handles = request.POST.getlist("upload") + inputs.keep(request.FILES.getlist("file"))
        chosen = request.POST.getlist("collection")
        context |= {"form": form, "layout": layout, "chosen": chosen}
        try:
            paths = inputs.paths(handles, chosen)
            context["uploads"] = [*zip(handles, map(shown_name, paths), strict=False)]
            if form.is_valid() and layout.is_valid():
                given, columns = form.cleaned_data, inputs.columns(layout.cleaned_data)
                size = None if given["keywords"] else given["per_keyword"]
                design = make_design(**given, size=size)
                shown = [preview(path, columns) for path in paths[: len(handles)][:5]]
                if error := next((each.error for each in shown if each.error), ""):
                    layout.offer_columns(shown)
                    context["open_layout"] = True
                    raise Refusal(error)
                return redirect(start_sample(project, request.user, paths, design, columns))
        except Refusal as refusal:
            context["problem"] = str(refusal)
    return render(request, "sampling/sample.html", context)
