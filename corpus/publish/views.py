from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from corpus.base.errors import Refusal
from corpus.jobs import queue
from corpus.models import Project, Status
from corpus.publish.api import release_or_404
from corpus.publish.exports import exported_statuses
from corpus.publish.releases import builder
from corpus.publish.releases.archive import ReleaseOptions, SkewOptions
from corpus.publish.releases.reissue import reissue_job
from corpus.publish.releases.skew import Skewed
from corpus.publish.releases.stored import delete_release
from corpus.publish.writers.formats import FORMATS
from corpus.store import status_machine
from corpus.web.access import Access, UserRequest, page
from corpus.web.options import with_options

_SPLIT_BY = {
    "": "Authors and copies",
    "created_at": "Time",
    "keyword": "Keyword",
    "lang": "Language",
}


@with_options(SkewOptions)
@with_options(ReleaseOptions, without=["ids_only", "personal", "keep", "split_by"])
class ReleaseForm(forms.Form):
    version = forms.CharField(max_length=50, help_text="Such as 1.0.")
    holds = forms.ChoiceField(
        initial="texts",
        widget=forms.RadioSelect,
        choices={
            "texts": "Texts, without authors, profile locations or origin coordinates",
            "ids": "Ids and offsets only, as X’s terms require",
            "personal": "Texts with authors, profile locations and origin coordinates",
        },
    )

    def __init__(self, project: Project, *arguments: Any) -> None:
        super().__init__(*arguments)
        others = {name: each.label for name, each in FORMATS.items() if name != "jsonl"}
        self.fields["also"].widget.choices = others.items()
        own = {name: name for name in builder.own_fields(project)}
        self.fields["keep"] = forms.MultipleChoiceField(
            label="Your own fields to include",
            help_text="The others stay out of the release.",
            choices=own,
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )
        self.fields["split_by"] = forms.ChoiceField(
            help_text="A field with train, dev and test in it is followed; dates split by time;"
            " any other field’s groups are kept whole.",
            choices=_SPLIT_BY | own,
            required=False,
        )


@page(Access.MANAGER)
def releases(request: UserRequest, project: Project) -> HttpResponse:
    form, question = ReleaseForm(project, request.POST or None), ""
    if form.is_valid():
        asked = dict(form.cleaned_data)
        holds = asked.pop("holds")
        try:
            job = builder.release_job(
                project, **asked, ids_only=holds == "ids", personal=holds == "personal"
            )
            return redirect(queue.start(job, request.user))
        except Skewed as skewed:
            question = skewed.finding
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    counts = status_machine.counts(project.pk)
    found = project.releases.defer("held", "datasheet").annotate(marked=Count("withdrawn"))
    context = {
        "form": form,
        "question": question,
        "releases": found.order_by("-pk"),
        "complete": counts.pop(Status.COMPLETE),
        "undecided": sum(counts.values()) - counts[Status.WITHDRAWN],
    }
    return render(request, "publish/releases.html", context)


@page(Access.MANAGER)
def release(request: UserRequest, project: Project, version: str) -> HttpResponse:
    if "delete" in request.POST:
        # A second click finds it gone.
        for found in project.releases.filter(version=version):
            delete_release(found)
        messages.success(request, f"Release {version} and its zip are deleted.")
        return redirect("releases", project.slug)
    found, problem = release_or_404(project, version), ""
    new_version = request.POST.get("version", f"{version}.1").strip()
    if "reissue" in request.POST:
        try:
            return redirect(queue.start(reissue_job(found, new_version), request.user))
        except Refusal as refusal:
            problem = str(refusal)
    context = {
        "release": found,
        "withdrawn": found.withdrawn.order_by("pk").values_list("source_id", flat=True),
        "new_version": new_version,
        "problem": problem,
    }
    return render(request, "publish/release.html", context)


@page(Access.MANAGER)
def export_page(request: UserRequest, project: Project) -> HttpResponse:
    counts = status_machine.counts(project.pk)
    complete = counts[Status.COMPLETE]
    unfinished = sum(counts.values()) - complete - counts[Status.WITHDRAWN]
    problem = ""
    if form := FORMATS.get(request.GET.get("format", "")):
        if any(counts[status] for status in exported_statuses(form, "all" in request.GET)):
            return redirect(
                f"{reverse('api_export', args=[project.slug])}?{request.GET.urlencode()}"
            )
        problem = _why_empty(unfinished, "all" in request.GET)
    context = {"formats": FORMATS, "complete": complete, "other": unfinished, "problem": problem}
    return render(request, "publish/export.html", context)


def _why_empty(unfinished: int, asked_for_all: bool) -> str:
    if not unfinished:
        return "There is nothing to download, since the project has no messages."
    if asked_for_all:
        return (
            "There is nothing to download in that format, since no message’s mentions are decided"
            " yet. Choose a format that also holds undecided messages, such as the first."
        )
    return (
        "There is nothing to download, since no message is complete yet."
        " Tick “Messages that are not complete” to get the others."
    )
