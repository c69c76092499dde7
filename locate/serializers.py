import math
from typing import Any

from rest_framework import serializers

from corpus.importing.api import FilesSerializer
from locate.choices import INHIBITION_KM, METHODS, MOST_GUESSES, RADII_KM

MOST_MESSAGES = 1000


class Finite(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if not math.isfinite(number := super().to_internal_value(data)):
            self.fail("invalid")
        return number


def radius() -> serializers.ChoiceField:
    meaning = "Confidence is the chance of lying within this distance."
    return serializers.ChoiceField(RADII_KM, default=161, help_text=meaning)


def least_confidence() -> Finite:
    return Finite(min_value=0, max_value=1, default=0)


class LocatorSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    model = serializers.DictField(allow_null=True, help_text="Its size and settings, once trained.")


class LocateFilesSerializer(FilesSerializer):
    collection = serializers.ListField(
        child=serializers.CharField(max_length=300),
        required=False,
        max_length=1000,
        help_text="Names in the server's folder of collections.",
    )


class TrainingSerializer(LocateFilesSerializer):
    name = serializers.CharField(max_length=80, default="default")
    corpus = serializers.BooleanField(
        default=False, help_text="Learn from the project's complete messages instead of files."
    )
    update = serializers.BooleanField(  # type: ignore[assignment]
        default=False, help_text="Add to the model of this name instead of replacing it."
    )


class LocateEvaluationSerializer(LocateFilesSerializer):
    corpus = serializers.BooleanField(
        default=False, help_text="Score on the project's complete messages instead of files."
    )
    areas = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=5000,
        help_text="One a line: Florida, Paris:10 (km), or Name=west,south,east,north.",
    )
    radius_km = radius()


class AskingSerializer(serializers.Serializer):
    method = serializers.ChoiceField(list(METHODS), default="best")
    guesses = serializers.IntegerField(min_value=1, max_value=MOST_GUESSES, default=1)
    radius_km = radius()
    min_confidence = least_confidence()
    inhibition_km = Finite(min_value=0, max_value=20_000, default=INHIBITION_KM)
    explain = serializers.BooleanField(default=False)


class PredictionSerializer(LocateFilesSerializer, AskingSerializer):
    pass


class UnlocatedSerializer(serializers.Serializer):
    id = serializers.CharField(default="", allow_blank=True, max_length=500)
    text = serializers.CharField(allow_blank=True, trim_whitespace=False, max_length=100_000)
    author = serializers.CharField(default=None, allow_blank=True, allow_null=True, max_length=1000)
    created_at = serializers.DateTimeField(default=None, allow_null=True)


class EstimatingSerializer(AskingSerializer):
    messages = serializers.ListField(
        child=UnlocatedSerializer(), min_length=1, max_length=MOST_MESSAGES
    )
    surface = serializers.BooleanField(default=False, help_text="Add the first message's surface.")


class ReasonSerializer(serializers.Serializer):
    kind = serializers.CharField(help_text="term, region, gazetteer, cluster or other texts")
    text = serializers.CharField()
    weight = serializers.FloatField()


class PointSerializer(serializers.Serializer):
    lat = serializers.FloatField()
    lon = serializers.FloatField()


class GuessSerializer(PointSerializer):
    confidence = serializers.FloatField()
    reasons = ReasonSerializer(many=True, required=False)


class EstimateSerializer(serializers.Serializer):
    id = serializers.CharField()
    guesses = GuessSerializer(many=True)
    radius_km = serializers.IntegerField()


def rows(meaning: str, required: bool = True) -> serializers.ListField:
    row = serializers.ListField(child=serializers.FloatField())
    return serializers.ListField(child=row, help_text=meaning, required=required)


class EstimatesSerializer(serializers.Serializer):
    estimates = EstimateSerializer(many=True)
    surface = rows("Latitude, longitude and height from 0 to 1.", required=False)


class TermSerializer(serializers.Serializer):
    term = serializers.CharField(max_length=200)


class TermMapSerializer(TermSerializer):
    uses = serializers.IntegerField()
    surface = rows("Latitude, longitude and height from 0 to 1.")


class ViewSerializer(serializers.Serializer):
    box = serializers.CharField(max_length=200, help_text="west,south,east,north")


class GridSerializer(serializers.Serializer):
    leaves = serializers.IntegerField()
    boxes = rows("West, south, east, north and messages. Merged when there are too many.")


class AuthorSerializer(serializers.Serializer):
    author = serializers.CharField(max_length=1000)


class ClusterSerializer(PointSerializer):
    messages = serializers.IntegerField()
    share = serializers.FloatField()


class ForgottenSerializer(serializers.Serializer):
    clusters = serializers.IntegerField(help_text="How many were erased.")


class RetrievingSerializer(ViewSerializer):
    min_confidence = least_confidence()
    offset = serializers.IntegerField(min_value=0, max_value=10**9, default=0)


class RetrievedMessageSerializer(PointSerializer):
    id = serializers.CharField()
    text = serializers.CharField()
    url = serializers.CharField()
    confidence = serializers.FloatField()


class RetrievedSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    next = serializers.IntegerField(allow_null=True, help_text="The offset of the next page.")
    messages = RetrievedMessageSerializer(many=True)
