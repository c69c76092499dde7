"""The list of projects, and a project's overview and settings."""

import re
from typing import Any

from anyascii import anyascii
from django import forms
from django.contrib import messages
from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from corpus.database import fetch
from corpus.jobs import queue
from corpus.models import Project
from corpus.project_options import language_names
from corpus.store import status_machine
from corpus.web import access
from corpus.web.access import Access, UserRequest, page
from geoloom.site.demo import demo_job
from geoloom.site.projects import SETTINGS, change_project, create_project, deletion_job


class SettingsForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = [("", "Detect it in each message"), *language_names().items()]
        self.fields["language"].widget = forms.Select(choices=choices)
        self.initial["agreement"] = float(self.instance.agreement)

    class Meta:
        model = Project
        fields = SETTINGS
        widgets = {
            name: forms.Textarea({"rows": rows})
            for name, rows in [("tag", 5), ("do_not_tag", 3), ("hard_cases", 7)]
        }


class NewProjectForm(SettingsForm):
    slug = forms.CharField(
        label="Short name",
        help_text="Used in links and commands. Left empty, it is made from the name.",
        required=False,
        max_length=50,
    )

    def clean(self) -> dict[str, Any] | None:
        """Whatever is typed in either name gives a short name, such as floods-2026."""
        given = self.cleaned_data
        typed, name = given.get("slug", ""), given.get("name", "")
        if not re.fullmatch(r"[\w-]+", typed, re.ASCII):
            given["slug"] = slugify(anyascii(typed or name))[:50].strip("-")
            given["name"] = name or typed
        if not given["slug"] and "slug" not in self.errors:
            self.add_error("name", "Give the project a name with some letters or digits in it.")
        return super().clean()

    class Meta(SettingsForm.Meta):
        fields = ("slug", *SETTINGS)


@page(Access.USER)
def home(request: UserRequest) -> HttpResponse:
    projects = []
    for project in access.projects_of(request.user).order_by("-pk"):
        counts = status_machine.counts(project.pk)
        projects.append((project, counts, sum(counts.values())))
    context = {"projects": projects, "may_create": access.manages_any(request.user)}
    return render(request, "site/home.html", context)


@page(Access.ANY_MANAGER)
def new_project(request: UserRequest) -> HttpResponse:
    form = NewProjectForm(request.POST or None)
    if form.is_valid():
        return redirect("project", create_project(request.user, **form.cleaned_data).slug)
    return render(request, "site/form.html", {"form": form, "project": False})


@page(Access.MANAGER)
def project_settings(request: UserRequest, project: Project) -> HttpResponse:
    form = SettingsForm(request.POST or None, instance=Project.objects.get(pk=project.pk))
    if form.is_valid():
        change_project(project, **form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect("project_settings", project.slug)
    return render(request, "site/form.html", {"form": form})


@page(Access.MANAGER)
@require_POST
def delete(request: UserRequest, project: Project) -> HttpResponse:
    job = deletion_job(project, request.POST.get("confirm", ""))
    return redirect(queue.start(job, request.user))


@page(Access.ANY_MANAGER)
@require_POST
def demo(request: UserRequest) -> HttpResponse:
    return redirect(queue.start(demo_job(request.user)))


@page(Access.PUBLIC)
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        fetch("SELECT 1")
    except (DatabaseError, InterfaceError):
        return HttpResponse("The database is unavailable.", "text/plain", status=503)
    return HttpResponse("ok", "text/plain")
