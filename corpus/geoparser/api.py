from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from corpus.access import Access, admit
from corpus.api import Endpoint, validated
from corpus.errors import Refusal
from corpus.geoparser import stored
from corpus.jobs import queue
from corpus.jobs.api import JobSerializer
from corpus.records import Record

MOST_MESSAGES, MOST_CHARACTERS = 1000, 200_000


class TextToParseSerializer(serializers.Serializer):
    id = serializers.CharField(default="", allow_blank=True)
    text = serializers.CharField(trim_whitespace=False, allow_blank=True)
    author_location = serializers.CharField(
        default=None, allow_null=True, allow_blank=True, max_length=500
    )


class ParseSerializer(TextToParseSerializer):
    text = serializers.CharField(trim_whitespace=False, allow_blank=True, required=False)
    messages = serializers.ListField(
        child=TextToParseSerializer(),
        required=False,
        max_length=MOST_MESSAGES,
        help_text="Several texts, instead of `text`.",
    )
    project = serializers.SlugField(required=False, help_text="Use this project's trained model.")


class ParsedMentionSerializer(serializers.Serializer):
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    text = serializers.CharField()
    confidence = serializers.FloatField(help_text="That the span is a mention.")
    geonames_id = serializers.IntegerField(allow_null=True)
    name = serializers.CharField(allow_null=True)
    lat = serializers.FloatField(allow_null=True)
    lon = serializers.FloatField(allow_null=True)
    hierarchy = serializers.CharField(required=False)


class ParsedMessageSerializer(serializers.Serializer):
    id = serializers.CharField(required=False)
    text = serializers.CharField(required=False)
    mentions = ParsedMentionSerializer(many=True, required=False)


class ParsedSerializer(ParsedMessageSerializer):
    messages = ParsedMessageSerializer(many=True, required=False)


class Parse(Endpoint):
    access = Access.USER

    @extend_schema(request=ParseSerializer, responses=ParsedSerializer)
    def post(self, request: Request) -> Response:
        """Find and resolve the mentions in a text, or in each of `messages`."""
        from corpus.geoparser.model import UNTRAINED
        from corpus.geoparser.parsing import parse

        asked = validated(ParseSerializer, request.data)
        if ("text" in asked) == ("messages" in asked):
            raise Refusal("Send either a text or a list of messages.")
        slug = asked.pop("project", "")
        project = admit(self.user, Access.EXPERT, slug) if slug else None
        records = [Record(**each) for each in asked.get("messages", [asked])]
        if sum(len(record.text) for record in records) > MOST_CHARACTERS:
            raise Refusal(f"A call takes {MOST_CHARACTERS:,} characters. For more: geoloom parse")
        parsed = list(parse(records, stored.model_of(project) if project else UNTRAINED))
        return Response(parsed[0] if "text" in asked else {"messages": parsed})


class ProjectParser(Endpoint):
    access = Access.MANAGER

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> FileResponse:
        """The project's trained model, for `geoloom parse --model`."""
        stream = stored.trained_path(self.project).open("rb")
        return FileResponse(stream, as_attachment=True, filename=f"{self.project.slug}-parser.npz")

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Train the geoparser on the project's accepted mentions."""
        job = queue.start(**stored.plan(self.project), user=self.user)
        return Response(JobSerializer(job).data, 202)
