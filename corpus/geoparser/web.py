from typing import Annotated, NotRequired

from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from corpus.base.errors import Refusal
from corpus.geoparser import project_models
from corpus.jobs import queue
from corpus.models import Project
from corpus.project_options import language_names
from corpus.text.records import Record
from corpus.web.access import Access, UserRequest, admit, page, projects_of
from corpus.web.api import Endpoint, ManagerEndpoint, reply, validated
from corpus.web.jobs import JobSerializer, started

MOST_MESSAGES, MOST_CHARACTERS = 1000, 200_000


class TextToParseSerializer(serializers.Serializer):
    id = serializers.CharField(default="", allow_blank=True)
    text = serializers.CharField(trim_whitespace=False, allow_blank=True)
    author_location = serializers.CharField(
        default=None, allow_null=True, allow_blank=True, max_length=500
    )
    lang = serializers.CharField(
        default=None,
        allow_null=True,
        allow_blank=True,
        max_length=35,
        help_text="Such as `pt`. Otherwise the project's language, or else the one detected.",
    )
    meta = serializers.DictField(default=None, allow_null=True, help_text="Returned as it is.")


class ParseSerializer(TextToParseSerializer):
    text = serializers.CharField(trim_whitespace=False, allow_blank=True, required=False)
    messages = serializers.ListField(
        child=TextToParseSerializer(),
        required=False,
        max_length=MOST_MESSAGES,
        help_text="Several texts, instead of `text`.",
    )
    project = serializers.SlugField(
        required=False, help_text="Use this project's trained model, language and study area."
    )
    area = serializers.CharField(
        required=False,
        allow_blank=True,
        help_text="A study area: countries, places or boxes, or `auto` to learn it from the texts.",
    )


ParsedMentionSerializer = reply(
    "ParsedMention",
    start=int,
    end=int,
    text=str,
    confidence=Annotated[float, "That the span is a mention."],
    geonames_id=int | None,
    name=str | None,
    lat=float | None,
    lon=float | None,
    hierarchy=NotRequired[str],
    osm_id=NotRequired[str],
    local_id=NotRequired[int],
    wikidata_id=NotRequired[str],
    box=NotRequired[list[float]],
    geometry=NotRequired[dict],
    radius_km=NotRequired[float],
)
ParsedMessageSerializer = reply(
    "ParsedMessage",
    id=NotRequired[str],
    text=NotRequired[str],
    predicted_by=NotRequired[str],
    mentions=ParsedMentionSerializer(many=True, required=False),
)
ParsedSerializer = reply(
    "Parsed", ParsedMessageSerializer, messages=ParsedMessageSerializer(many=True, required=False)
)


class Parse(Endpoint):
    access = Access.USER

    @extend_schema(request=ParseSerializer, responses=ParsedSerializer)
    def post(self, request: Request) -> Response:
        """Find and resolve the mentions in a text, or in each of `messages`."""
        from corpus.geoparser.model import UNTRAINED
        from corpus.geoparser.parser import parse, study_area

        asked = validated(ParseSerializer, request.data)
        if ("text" in asked) == ("messages" in asked):
            raise Refusal("Send either a text or a list of messages.")
        slug, written_area = asked.pop("project", ""), asked.pop("area", "")
        project = admit(self.user, Access.EXPERT, slug) if slug else None
        records = [Record(**each) for each in asked.get("messages", [asked])]
        if sum(len(record.text) for record in records) > MOST_CHARACTERS:
            raise Refusal(f"A call takes {MOST_CHARACTERS:,} characters. For more: geoloom parse")
        model = project_models.model_of(project) if project else UNTRAINED
        language = project.language if project else None
        area = study_area(written_area, lambda: records, model, language)
        if project and not written_area:
            area = project_models.area_of(project)
        parsed = list(parse(records, model, language=language, area=area))
        return Response(parsed[0] if "text" in asked else {"messages": parsed})


class ProjectParser(ManagerEndpoint):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> FileResponse:
        """The project's trained model, for `geoloom parse --model`."""
        stream = project_models.trained_path(self.project).open("rb")
        return FileResponse(stream, as_attachment=True, filename=f"{self.project.slug}-parser.npz")

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Train the geoparser on the project's accepted mentions."""
        job = queue.start(project_models.training_job(self.project), self.user)
        return started(job)


@page(Access.USER)
def parse(request: UserRequest) -> HttpResponse:
    trained = [
        each for each in projects_of(request.user) if project_models.model_path(each).exists()
    ]
    languages = [(code, name) for code, name in language_names().items() if len(code) == 2]
    context = {"trained": trained, "most": MOST_CHARACTERS, "languages": languages}
    return render(request, "geoparser/parse.html", context)


@page(Access.MANAGER)
@require_POST
def train(request: UserRequest, project: Project) -> HttpResponse:
    return redirect(queue.start(project_models.training_job(project), request.user))


urlpatterns = [
    path("parse/", parse, name="parse"),
    path("projects/<slug:slug>/geoparsers/train/", train, name="train_parser"),
    path("api/parse", Parse.as_view(), name="api_parse"),
    path("api/projects/<slug:slug>/parser", ProjectParser.as_view(), name="api_parser"),
]
