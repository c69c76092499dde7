"""Who may reach a route. Every page and API view names one rule, and a test walks them all."""

from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from corpus.base.errors import Refusal, TooOften, Unavailable
from corpus.models import Membership, Project, Role
from corpus.web import rate_limits, refills, repeats


class Access(StrEnum):
    PUBLIC = "public"
    WORKER = "worker"
    USER = "user"
    # These two hold in the project that the route's `slug` names.
    EXPERT = "expert"
    MANAGER = "manager"
    # An administrator, or the manager of any project.
    ANY_MANAGER = "any manager"
    ADMIN = "admin"


class UserRequest(HttpRequest):
    """For annotating views that only a signed-in user reaches."""

    user: User


def role_in(user: User, project: Project) -> str | None:
    if user.is_superuser:
        return Role.MANAGER
    roles = Membership.objects.filter(user=user, project=project).values_list("role", flat=True)
    return next(iter(roles), None)


def projects_of(user: User) -> QuerySet[Project]:
    return (
        Project.objects.all()
        if user.is_superuser
        else Project.objects.filter(memberships__user=user)
    )


def managed_by(user: User) -> QuerySet[Project]:
    if user.is_superuser:
        return Project.objects.all()
    return Project.objects.filter(memberships__user=user, memberships__role=Role.MANAGER)


def manages_any(user: User) -> bool:
    return user.is_superuser or user.memberships.filter(role=Role.MANAGER).exists()


def admit(user: User, access: Access, slug: str = "") -> Project | None:
    """Refuse a signed-in user whom the rule does not admit. Returns the route's project."""
    if access in (Access.EXPERT, Access.MANAGER):
        project = Project.objects.filter(slug=slug).first()
        role = project and role_in(user, project)
        if not role:
            raise Http404("You are in no project of this name.")
        if access == Access.MANAGER and role != Role.MANAGER:
            raise PermissionDenied("Only the project's managers may do this.")
        return project
    if access == Access.ANY_MANAGER and not manages_any(user):
        raise PermissionDenied("Only managers may do this.")
    if access == Access.ADMIN and not user.is_superuser:
        raise PermissionDenied("Only an administrator may do this.")
    return None


View = Callable[..., HttpResponseBase]


def page(access: Access) -> Callable[[View], View]:
    """Guard a page. A `slug` in the route reaches the view as `project`.

    A Refusal raised during a POST is shown on the page that sent it, with its form filled in.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: Any, **route: Any) -> HttpResponseBase:
            if access not in (Access.PUBLIC, Access.WORKER):
                if not request.user.is_authenticated:
                    return redirect_to_login(request.get_full_path())
                if project := admit(request.user, access, route.pop("slug", "")):
                    request.project = route["project"] = project
            try:
                if access in (Access.PUBLIC, Access.WORKER):
                    return view(request, **route)
                return _once(view, request, route)
            except (Refusal, Unavailable) as error:
                back = refills.sending_page(request)
                if request.method == "POST" and back and not isinstance(error, TooOften):
                    messages.error(request, str(error))
                    if not isinstance(error, repeats.Repeat):
                        refills.keep_for_next_page(request)
                    return redirect(back)
                return render(request, "refused.html", {"problem": str(error)}, status=error.status)

        guarded.access = access  # type: ignore[attr-defined]
        return guarded

    return decorate


def _once(view: View, request: HttpRequest, route: dict[str, Any]) -> HttpResponseBase:
    if not (key := repeats.sending(request)):
        return view(request, **route)
    repeats.refuse_repeat(key)
    try:
        response = view(request, **route)
    except Exception:
        rate_limits.forgive(key)
        raise
    # A download changes nothing, and its page stays open to ask for it again.
    if response.has_header("Content-Disposition"):
        rate_limits.forgive(key)
    return response


def project_context(request: HttpRequest) -> dict[str, Project]:
    """Gives templates the project that `page` admitted the user to."""
    return {"project": request.project} if hasattr(request, "project") else {}
