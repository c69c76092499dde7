"""What all API views share: an access rule, and errors as `{"detail": ...}`."""

from collections.abc import Mapping
from datetime import date, datetime
from types import UnionType
from typing import Annotated, Any, NotRequired, Union, cast, get_args, get_origin, get_type_hints

from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from drf_spectacular.utils import OpenApiParameter
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView, exception_handler

from corpus.base.errors import Refusal
from corpus.database import outage
from corpus.models import Project
from corpus.web import wording
from corpus.web.access import Access, admit
from corpus.web.rest_defaults import AlwaysJSON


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


class ManagerEndpoint(Endpoint):
    access = Access.MANAGER


def validated(serializer: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    checked = serializer(data=data)
    checked.is_valid(raise_exception=True)
    return checked.validated_data


def explain(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    """`{"detail": ...}`, or a page for someone who has followed a link to a download."""
    request = context["request"]
    from_page = "Authorization" not in request.headers
    if isinstance(error, Refusal):
        reword = wording.for_page if from_page else wording.for_api
        response = Response({"detail": reword(str(error))}, error.status)
    elif detail := outage(error):
        return Response({"detail": detail}, 503, headers={"Retry-After": "5"})
    elif isinstance(error, exceptions.ValidationError):
        response = Response({"detail": " ".join(_sentences(error.detail))}, 400)
    elif handled := exception_handler(error, context):
        response = handled
    else:
        return None
    if from_page and request.method == "GET" and "text/html" in request.headers.get("Accept", ""):
        if isinstance(error, exceptions.NotAuthenticated):
            return redirect_to_login(request.get_full_path())
        problem = {"problem": response.data["detail"]}
        return render(request._request, "refused.html", problem, status=response.status_code)
    return response


def _sentences(detail: Any, field: str = "") -> list[str]:
    if isinstance(detail, Mapping):
        named = {f"{field}.{key}".lstrip("."): inner for key, inner in detail.items()}
        return [line for name, inner in named.items() for line in _sentences(inner, name)]
    if isinstance(detail, list):
        return [line for inner in detail for line in _sentences(inner, field)]
    return [f"{field}: {detail}" if field else detail]


PAGE = OpenApiParameter("page", int, description="From 1, with 500 rows to a page.")


def page_of(rows: Any, request: Request) -> list[Any]:
    """The rows of the requested page; none past the end."""
    pages = Paginator(rows, 500)
    number = validated(PageSerializer, request.query_params)["page"]
    return list(pages.page(number)) if number <= pages.num_pages else []


class PageSerializer(serializers.Serializer):
    page = serializers.IntegerField(default=1, min_value=1)


_FIELDS: dict[Any, Any] = {
    int: serializers.IntegerField,
    float: serializers.FloatField,
    str: serializers.CharField,
    bool: serializers.BooleanField,
    dict: serializers.DictField,
    date: serializers.DateField,
    datetime: serializers.DateTimeField,
}


Spans = Annotated[list[list[int]], "Pairs of start and exclusive end, in code points."]


def reply(name: str, shape: Any = None, /, **fields: Any) -> Any:
    """Describe a reply to the schema, by a dataclass, struct or other reply and by its own fields.

    The renderer writes the reply itself. A field's type may be wrapped in `NotRequired`, and in
    `Annotated` with its help. `[Other]` is a list of other replies.
    """
    is_reply = isinstance(shape, serializers.SerializerMetaclass)
    kinds = get_type_hints(shape, include_extras=True) if shape and not is_reply else {}
    described = {field: _field(kind) for field, kind in (kinds | fields).items()}
    return type(f"{name}Serializer", (shape if is_reply else serializers.Serializer,), described)


def _field(kind: Any, **options: Any) -> Any:
    if isinstance(kind, serializers.Field):
        return kind
    if isinstance(kind, list):
        return kind[0](many=True, **options)
    origin, inner = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _field(inner[0], help_text=inner[1], **options)
    if origin is NotRequired:
        return _field(inner[0], required=False, **options)
    if origin in (Union, UnionType):
        return _field(inner[0], allow_null=True, **options)
    if origin in (list, dict):
        container: Any = serializers.ListField if origin is list else serializers.DictField
        return container(child=_field(inner[-1]), **options)
    return _FIELDS.get(kind, kind)(**options)
