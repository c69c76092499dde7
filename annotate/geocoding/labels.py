"""City names for the base map."""

from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from corpus.access import Access
from corpus.api import Endpoint, validated
from corpus.gazetteer import open_gazetteer
from corpus.gazetteer.places import parse_box


class LabelQuery(serializers.Serializer):
    box = serializers.CharField(help_text="west,south,east,north in degrees.")


class CityLabel(serializers.Serializer):
    name = serializers.CharField()
    lat = serializers.FloatField()
    lon = serializers.FloatField()


class Labels(Endpoint):
    access = Access.USER

    @extend_schema(
        parameters=[LabelQuery],
        responses=inline_serializer("CityLabels", {"cities": CityLabel(many=True)}),
    )
    def get(self, request: Request) -> Response:
        """The largest cities in a box."""
        box = parse_box(validated(LabelQuery, request.query_params)["box"])
        cities = open_gazetteer().largest(box, limit=60)
        return Response({"cities": [{"name": c.name, "lat": c.lat, "lon": c.lon} for c in cities]})
