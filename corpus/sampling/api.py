from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from corpus.access import Access
from corpus.api import Endpoint, validated
from corpus.importing import inputs
from corpus.importing.api import FilesSerializer, handles, words
from corpus.jobs.api import JobSerializer
from corpus.models import Sample
from corpus.sampling.design import DROPPED, PRESETS, Design, make_design
from corpus.sampling.jobs import start_sample


class DrawSerializer(FilesSerializer):
    collection = words("Names in the server's collections folder.")
    preset = serializers.ChoiceField(list(PRESETS), required=False)
    keywords = words("Words, hashtags or phrases.")
    per_keyword = serializers.IntegerField(required=False, min_value=1)
    size = serializers.IntegerField(required=False, min_value=1, help_text="Without keywords.")
    require = words("Words that each message must have.")
    languages = words("Language codes.")
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)
    box = serializers.CharField(required=False, max_length=100, help_text="west,south,east,north")
    has_coordinates = serializers.BooleanField(required=False)
    keep = serializers.ListField(child=serializers.ChoiceField(DROPPED), required=False)
    seed = serializers.IntegerField(required=False)


class SampleSerializer(serializers.ModelSerializer):
    class Meta:
        model = Sample
        fields = ["id", "created_at", "design", "report"]


class Samples(Endpoint):
    access = Access.MANAGER

    @extend_schema(responses=SampleSerializer(many=True))
    def get(self, request: Request) -> Response:
        """How each of the project's samples was drawn, and what it found."""
        return Response(SampleSerializer(self.project.samples.order_by("pk"), many=True).data)

    @extend_schema(request=DrawSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Draw a sample from uploaded files or the server's collections."""
        given = validated(DrawSerializer, request.data)
        design = make_design(
            **{key: given.get(key) for key in ("preset", *Design.__struct_fields__)}
        )
        paths = inputs.paths(handles(given), given.get("collection", ()))
        job = start_sample(self.project, self.user, paths, design, inputs.columns(given))
        return Response(JobSerializer(job).data, 202)
