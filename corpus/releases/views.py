from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from corpus import status
from corpus.access import Access, UserRequest, page
from corpus.errors import Refusal
from corpus.exports.formats import FORMATS
from corpus.jobs import queue
from corpus.models import Project, Status
from corpus.releases import building, withdrawing
from corpus.releases.api import release_or_404


class ReleaseForm(forms.Form):
    version = forms.CharField(max_length=50, help_text="Such as 1.0.")
    split = forms.CharField(initial="80/10/10", help_text="Train, dev and test, in percent.")
    seed = forms.IntegerField(initial=0, min_value=0, max_value=2**31 - 1)
    creators = forms.CharField(required=False, max_length=500, help_text="Whom the citation names.")
    licence = forms.CharField(required=False, max_length=200, help_text="Of the annotations.")
    holds = forms.ChoiceField(
        initial="texts",
        widget=forms.RadioSelect,
        choices={
            "texts": "Texts, without authors, profile locations or origin coordinates",
            "ids": "Ids and offsets only, as X’s terms require",
            "personal": "Texts with authors, profile locations and origin coordinates",
        },
    )
    also = forms.MultipleChoiceField(
        label="Also write each split as",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        choices={name: each.label for name, each in FORMATS.items() if name != "jsonl"},
    )
    answers = forms.BooleanField(required=False, label="Add workers’ answers, under pseudonyms")


@page(Access.MANAGER)
def releases(request: UserRequest, project: Project) -> HttpResponse:
    form = ReleaseForm(request.POST or None)
    if form.is_valid():
        asked = dict(form.cleaned_data)
        holds = asked.pop("holds")
        try:
            plan = building.plan(
                project, **asked, ids_only=holds == "ids", personal=holds == "personal"
            )
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            return redirect(queue.start(**plan, user=request.user))
    counts = status.counts(project.pk)
    found = project.releases.defer("held", "datasheet").annotate(marked=Count("withdrawn"))
    context = {
        "form": form,
        "releases": found.order_by("-pk"),
        "complete": counts.pop(Status.COMPLETE),
        "undecided": sum(counts.values()) - counts[Status.WITHDRAWN],
    }
    return render(request, "releases/list.html", {"project": project, **context})


@page(Access.MANAGER)
def release(request: UserRequest, project: Project, version: str) -> HttpResponse:
    found = release_or_404(project, version)
    if request.method == "POST" and "delete" in request.POST:
        building.delete_release(found)
        messages.success(request, f"Release {version} and its zip are deleted.")
        return redirect("releases", project.slug)
    withdrawn = found.withdrawn.order_by("pk").values_list("source_id", flat=True)
    context = {"project": project, "release": found, "withdrawn": withdrawn}
    return render(request, "releases/release.html", context)


@page(Access.MANAGER)
@require_POST
def withdraw(request: UserRequest, project: Project, pk: int) -> HttpResponse:
    message = get_object_or_404(project.messages, pk=pk)
    done = withdrawing.withdraw(project, [message.source_id])
    (messages.warning if done.releases else messages.success)(request, done.summary())
    return redirect("message", project.slug, pk)
