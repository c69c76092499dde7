"""The list of projects, and a project's overview and settings."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from corpus import access, status
from corpus.access import Access, UserRequest, page
from corpus.jobs import queue
from corpus.models import Job, Project, Role
from corpus.projects import managing
from corpus.projects.deleting import check_deletable, delete_project
from corpus.projects.next_steps import MEANINGS, next_steps


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = managing.SETTINGS
        widgets = {
            name: forms.Textarea({"rows": rows})
            for name, rows in [("tag", 5), ("do_not_tag", 3), ("hard_cases", 7)]
        }


class NewProjectForm(SettingsForm):
    class Meta(SettingsForm.Meta):
        fields = ("slug", *managing.SETTINGS)


@page(Access.USER)
def home(request: UserRequest) -> HttpResponse:
    projects = []
    for project in access.projects_of(request.user).order_by("-pk"):
        counts = status.counts(project.pk)
        projects.append((project, counts, sum(counts.values())))
    context = {"projects": projects, "may_create": access.manages_any(request.user)}
    return render(request, "projects/home.html", context)


@page(Access.ANY_MANAGER)
def new_project(request: UserRequest) -> HttpResponse:
    form = NewProjectForm(request.POST or None)
    if form.is_valid():
        return redirect("project", managing.create_project(request.user, **form.cleaned_data).slug)
    return render(request, "projects/form.html", {"form": form, "project": False})


@page(Access.EXPERT)
def overview(request: UserRequest, project: Project) -> HttpResponse:
    counts = status.counts(project.pk)
    manager = access.role_in(request.user, project) == Role.MANAGER
    context = {
        "project": project,
        "agreement": float(project.agreement),
        "manager": manager,
        "counts": counts,
        "total": sum(counts.values()),
        "stages": [(stage.value, counts[stage], meaning) for stage, meaning in MEANINGS.items()],
        "steps": next_steps(project, request.user, counts, manager),
        "jobs": project.jobs.filter(parent=None, state__in=Job.ACTIVE)[:5] if manager else [],
    }
    return render(request, "projects/overview.html", context)


@page(Access.MANAGER)
def project_settings(request: UserRequest, project: Project) -> HttpResponse:
    form = SettingsForm(request.POST or None, instance=Project.objects.get(pk=project.pk))
    if form.is_valid():
        managing.change_project(project, **form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect("project_settings", project.slug)
    return render(request, "projects/form.html", {"form": form, "project": project})


@page(Access.MANAGER)
@require_POST
def delete(request: UserRequest, project: Project) -> HttpResponse:
    check_deletable(project, request.POST.get("confirm", ""))
    arguments = {"project_id": project.pk}
    return redirect(queue.start(delete_project, f"Delete {project}", arguments, user=request.user))
