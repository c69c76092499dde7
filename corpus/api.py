"""What all API views share: an access rule, and errors as `{"detail": ...}`."""

from collections.abc import Mapping
from typing import Any, cast

from django.contrib.auth.models import User
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView, exception_handler

from corpus.access import Access, admit
from corpus.database import outage
from corpus.errors import Refusal
from corpus.json_bodies import AlwaysJSON
from corpus.models import Project


class Endpoint(APIView):
    """Set `access`. A `slug` in the route is taken out of the arguments and gives `project`."""

    access: Access
    project: Project
    user: User
    permission_classes = ()
    content_negotiation_class = AlwaysJSON

    def dispatch(self, request: Any, *args: Any, **route: Any) -> Any:
        self.slug = route.pop("slug", "")
        return super().dispatch(request, *args, **route)

    def check_permissions(self, request: Request) -> None:
        if self.access == Access.PUBLIC:
            return
        if not request.successful_authenticator:
            raise exceptions.NotAuthenticated
        if self.access != Access.WORKER:
            self.user = cast(User, request.user)
            if project := admit(self.user, self.access, self.slug):
                self.project = project


def validated(serializer: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    checked = serializer(data=data)
    checked.is_valid(raise_exception=True)
    return checked.validated_data


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refusal):
        return Response({"detail": str(error)}, error.status)
    if detail := outage(error):
        return Response({"detail": detail}, 503, headers={"Retry-After": "5"})
    if isinstance(error, exceptions.ValidationError):
        return Response({"detail": " ".join(_sentences(error.detail))}, 400)
    return exception_handler(error, context)


def _sentences(detail: Any, field: str = "") -> list[str]:
    if isinstance(detail, Mapping):
        named = {f"{field}.{key}".lstrip("."): inner for key, inner in detail.items()}
        return [line for name, inner in named.items() for line in _sentences(inner, name)]
    if isinstance(detail, list):
        return [line for inner in detail for line in _sentences(inner, field)]
    return [f"{field}: {detail}" if field else detail]
