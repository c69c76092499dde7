import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from corpus import uploads
from corpus.access import Access
from corpus.api import Endpoint, validated
from corpus.gazetteer import jobs, open_gazetteer
from corpus.gazetteer.places import FEATURE_CLASSES, parse_box
from corpus.jobs.api import JobSerializer
from corpus.models import Job


class CandidateSerializer(serializers.Serializer):
    geonames_id = serializers.IntegerField()
    name = serializers.CharField()
    lat = serializers.FloatField()
    lon = serializers.FloatField()
    feature_class = serializers.CharField(allow_blank=True)
    feature_code = serializers.CharField(allow_blank=True)
    country = serializers.CharField(allow_blank=True)
    admin1 = serializers.CharField(allow_blank=True)
    admin2 = serializers.CharField(allow_blank=True)
    population = serializers.IntegerField()
    feature_type = serializers.CharField()
    hierarchy = serializers.CharField()
    reason = serializers.CharField()
    score = serializers.FloatField(help_text="From 0 to 1: the ranker's belief in this place.")


class PlaceQuerySerializer(serializers.Serializer):
    q = serializers.CharField(
        max_length=200, allow_blank=True, help_text="A name, the start of one, or an id."
    )
    country = serializers.CharField(
        max_length=60, required=False, help_text="An ISO code or a name."
    )
    feature_class = serializers.ChoiceField(list(FEATURE_CLASSES), required=False)
    box = serializers.CharField(required=False, help_text="west,south,east,north in degrees.")
    limit = serializers.IntegerField(min_value=1, max_value=100, default=20)


class FoundPlacesSerializer(serializers.Serializer):
    edition = serializers.CharField()
    places = CandidateSerializer(many=True)


class Search(Endpoint):
    access = Access.USER

    @extend_schema(parameters=[PlaceQuerySerializer], responses=FoundPlacesSerializer)
    def get(self, request: Request) -> Response:
        """Places by name, the likeliest first."""
        query = validated(PlaceQuerySerializer, request.query_params)
        if "box" in query:
            query["box"] = parse_box(query["box"])
        gazetteer = open_gazetteer()
        places = gazetteer.search(query.pop("q"), **query)
        return Response({"edition": gazetteer.edition, "places": msgspec.to_builtins(places)})


class DumpFilesSerializer(serializers.Serializer):
    file = serializers.ListField(child=serializers.FileField(), min_length=1)


class Loads(Endpoint):
    access = Access.ADMIN

    @extend_schema(request=DumpFilesSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Replace the gazetteer, for every project, with GeoNames' files."""
        files = validated(DumpFilesSerializer, request.data)["file"]
        return _started(jobs.start_load(self.user, [uploads.store(file) for file in files]))


class PlacesFileSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="A table with the columns name, lat and lon.")


class LocalPlaces(Endpoint):
    access = Access.ANY_MANAGER

    @extend_schema(request=PlacesFileSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Add places that GeoNames lacks."""
        file = validated(PlacesFileSerializer, request.data)["file"]
        return _started(jobs.start_adding(self.user, uploads.store(file)))


class Changes(Endpoint):
    access = Access.ANY_MANAGER

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Report the places in your projects that this edition has dropped or moved."""
        return _started(jobs.start_comparison(self.user))


def _started(job: Job) -> Response:
    return Response(JobSerializer(job).data, 202)
