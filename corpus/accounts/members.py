"""The page on which managers add people and set their roles."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from corpus.access import Access, UserRequest, page
from corpus.accounts import people
from corpus.errors import Refusal
from corpus.models import Project, Role


class PersonForm(forms.Form):
    name = forms.CharField(label="User name", max_length=150)
    role = forms.ChoiceField(choices=Role.choices)
    existing = forms.BooleanField(label="This person already has an account here", required=False)

    def clean(self) -> None:
        # Without this, a name that happens to be taken would let a stranger into the project.
        taken = people.find_user(self.cleaned_data.get("name", "")) is not None
        if taken and not self.cleaned_data["existing"]:
            self.add_error("name", "This name is taken. If it is the same person, tick the box.")
        elif self.cleaned_data["existing"] and not taken:
            self.add_error(None, "Nobody has that name. Check it, or untick the box.")


@page(Access.MANAGER)
@never_cache
def members(request: UserRequest, project: Project) -> HttpResponse:
    form = PersonForm(request.POST or None)
    if not form.is_valid():
        return _render(request, project, form=form)
    name, role = form.cleaned_data["name"], form.cleaned_data["role"]
    person, link = people.add_person(project, name, role)
    return _render(request, project, form=PersonForm(), person=person, link=link)


@page(Access.MANAGER)
@require_POST
@never_cache
def member(request: UserRequest, project: Project, pk: int) -> HttpResponse:
    membership = get_object_or_404(project.memberships, pk=pk)
    person = membership.user
    if "link" in request.POST:
        # Such a link opens the person's other projects too.
        if not request.user.is_superuser:
            raise Refusal("Only an administrator can make a new password link.")
        link = people.password_link(person)
        return _render(request, project, form=PersonForm(), person=person, link=link)
    if person == request.user and not person.is_superuser:
        raise Refusal("Ask another manager to change your own role.")
    if request.POST.get("role") in Role.values:
        people.add_person(project, person.username, request.POST["role"])
    elif "remove" in request.POST:
        membership.delete()
        messages.success(request, f"{person.username} left the project. Their work stays.")
    return redirect("people", project.slug)


def _render(request: UserRequest, project: Project, **context: object) -> HttpResponse:
    rows = project.memberships.select_related("user").order_by("user__username")
    return render(request, "accounts/people.html", {"project": project, "members": rows, **context})
