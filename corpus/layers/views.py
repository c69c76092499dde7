from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from corpus.base.errors import Refusal
from corpus.geoparser.recognisers import is_llm
from corpus.layers import catalogue, recipes, store
from corpus.layers.api import plan_for_web, start_adding, start_run
from corpus.layers.runs import RunOptions
from corpus.models import Job, Project
from corpus.publish.fields import field_names
from corpus.readers.options import PredictionOptions
from corpus.web import inputs
from corpus.web.access import Access, UserRequest, page
from corpus.web.options import with_options

SHOWN_MESSAGES = 25
_LABELS = ("place_labels", "other_labels")


class LayerForm(forms.Form):
    name = forms.CharField(
        label="Name of the layer", required=False, max_length=catalogue.LONGEST_NAME
    )
    place_labels = forms.CharField(
        label="Labels that mark places",
        help_text="Those that Geoloom does not know, with commas between them.",
        required=False,
        max_length=2000,
    )
    other_labels = forms.CharField(
        label="Labels that mark no places", required=False, max_length=2000
    )

    def asked(self) -> dict[str, Any]:
        """Raises a Refusal, which leads back to the form as it was filled in."""
        if not self.is_valid():
            problems = (f"{self[name].label}: {said[0]}" for name, said in self.errors.items())
            raise Refusal(" ".join(problems))
        given = {name: value for name, value in self.cleaned_data.items() if value != ""}
        labels = {name: field_names(given.get(name, "")) for name in _LABELS}
        return {"name": "", **given, **labels}


@with_options(PredictionOptions)
class FilesForm(LayerForm, inputs.ReadingForm):
    pass


@with_options(RunOptions)
class RunForm(LayerForm):
    address = forms.CharField(required=False, max_length=2000)


@page(Access.MANAGER)
def layers(request: UserRequest, project: Project) -> HttpResponse:
    offered = recipes.offered(project)
    run_form = RunForm(auto_id="run_%s")
    run_form.fields["recogniser"].widget = forms.Select(choices=offered.items())
    run_form.fields["recogniser"].help_text = ""
    run_form.fields["name"].widget.attrs["placeholder"] = "After the model"
    files_form = FilesForm(auto_id="files_%s")
    files_form.fields["name"].widget.attrs["placeholder"] = "After the file"
    context = {
        "layers": catalogue.summaries(project),
        "jobs": project.jobs.filter(key__startswith="layer:", state__in=Job.ACTIVE),
        "run_form": run_form,
        "files_form": files_form,
        "has_llm": any(map(is_llm, offered)),
        "has_messages": project.messages.exists(),
    }
    return render(request, "layers/list.html", context)


@page(Access.MANAGER)
@require_POST
def add(request: UserRequest, project: Project) -> HttpResponse:
    asked = FilesForm(request.POST).asked() | {"file": request.FILES.getlist("file")}
    return redirect(start_adding(project, asked, request.user))


@page(Access.MANAGER)
def run(request: UserRequest, project: Project) -> HttpResponse:
    """Starts a run. For an LLM, it first shows what would be sent, and where."""
    posted = request.method == "POST"
    asked = RunForm(request.POST if posted else request.GET).asked()
    plan = plan_for_web(project, asked)
    if posted and (not plan.address or "address" in asked):
        return redirect(start_run(plan, asked.get("address", ""), request.user))
    if not plan.address:
        return redirect("layers", project.slug)
    if posted:
        kept = request.POST.copy()
        kept.pop("csrfmiddlewaretoken", None)
        return redirect(f"{request.path}?{kept.urlencode()}")
    initial = {name: getattr(plan.asked, name) for name in ("limit", "token_budget")}
    context = {"plan": plan, "preview": plan.preview(), "form": RunForm(initial=initial)}
    return render(request, "layers/send.html", context)


@page(Access.MANAGER)
def layer(request: UserRequest, project: Project, pk: int) -> HttpResponse:
    found = get_object_or_404(project.layers, pk=pk)
    if "delete" in request.POST:
        catalogue.delete(found)
        messages.success(request, f"The layer {found} has been deleted.")
        return redirect("layers", project.slug)
    if "evidence" in request.POST:
        catalogue.use_as_evidence(found, request.POST["evidence"] == "yes")
        return redirect(request.get_full_path())
    naming = found.predictions.filter(mentions__isnull=False).order_by("message")
    keys = naming.values_list("message", flat=True)
    shown = Paginator(keys, SHOWN_MESSAGES).get_page(request.GET.get("page"))
    mentions = store.mentions(found, shown)
    influences = project.influences.filter(model=found.model).order_by("way")
    context = {
        "layer": catalogue.summary(found),
        "ways": dict.fromkeys(each.get_way_display() for each in influences),
        "page": shown,
        "posts": [
            (key, record.text, mentions.get(key, []))
            for key, record in store.texts_of(list(shown)).items()
        ],
    }
    return render(request, "layers/layer.html", context)
