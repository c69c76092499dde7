from typing import Annotated, NotRequired

from rest_framework import serializers

from corpus.web.api import reply
from corpus.web.inputs import CollectionsSerializer
from corpus.web.options import with_options
from locate.options import GuessOptions, ResultOptions

MOST_MESSAGES = 1000


LocatorSerializer = reply(
    "Locator",
    id=int,
    name=str,
    model=Annotated[dict | None, "Its size and settings, once trained."],
)


class TrainingSerializer(CollectionsSerializer):
    name = serializers.CharField(max_length=80, default="default")
    corpus = serializers.BooleanField(
        default=False, help_text="Learn from the project's complete messages instead of files."
    )
    update = serializers.BooleanField(  # type: ignore[assignment]
        default=False, help_text="Add to the model of this name instead of replacing it."
    )
    replace = serializers.BooleanField(default=False, help_text="Replace the model of this name.")


class AreasSerializer(serializers.Serializer):
    areas = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=5000,
        help_text="One a line: Florida, Paris:10 (km), or Name=west,south,east,north.",
    )


AreaSerializer = reply("TakenArea", typed=str, name=str, extent=str)


@with_options(GuessOptions, "radius_km")
class LocateEvaluationSerializer(CollectionsSerializer, AreasSerializer):
    corpus = serializers.BooleanField(
        default=False, help_text="Score on the project's complete messages instead of files."
    )


class ReportFormatSerializer(serializers.Serializer):
    format = serializers.ChoiceField(["json", "csv"], default="json")


@with_options(ResultOptions)
@with_options(GuessOptions)
class PredictionSerializer(CollectionsSerializer):
    pass


class UnlocatedSerializer(serializers.Serializer):
    id = serializers.CharField(default="", allow_blank=True, max_length=500)
    text = serializers.CharField(allow_blank=True, trim_whitespace=False, max_length=100_000)
    author = serializers.CharField(default=None, allow_blank=True, allow_null=True, max_length=1000)
    author_location = serializers.CharField(
        default=None, allow_blank=True, allow_null=True, max_length=1000
    )
    lang = serializers.CharField(default=None, allow_blank=True, allow_null=True, max_length=35)
    created_at = serializers.DateTimeField(default=None, allow_null=True)


@with_options(GuessOptions)
class EstimatingSerializer(serializers.Serializer):
    messages = serializers.ListField(
        child=UnlocatedSerializer(), min_length=1, max_length=MOST_MESSAGES
    )
    surface = serializers.BooleanField(default=False, help_text="Add the first message's surface.")


ReasonSerializer = reply(
    "Reason",
    kind=Annotated[
        str, "term, region, gazetteer, language, profile, cluster, other texts or neighbours"
    ],
    text=str,
    weight=float,
)
PointSerializer = reply("Point", lat=float, lon=float)
GuessSerializer = reply(
    "Guess",
    PointSerializer,
    confidence=float,
    near=Annotated[str | None, "The nearest town."],
    reasons=ReasonSerializer(many=True, required=False),
)
EstimateSerializer = reply(
    "Estimate",
    id=str,
    guesses=[GuessSerializer],
    radius_km=int,
    unfamiliar=NotRequired[
        Annotated[float, "The chance that it is from outside the model's world."]
    ],
)
_Surface = Annotated[list[list[float]], "Latitude, longitude and height from 0 to 1."]


EstimatesSerializer = reply(
    "Estimates", estimates=[EstimateSerializer], surface=NotRequired[_Surface]
)


class TermSerializer(serializers.Serializer):
    term = serializers.CharField(max_length=200)


TermMapSerializer = reply("TermMap", term=str, uses=int, surface=_Surface)
_Boxes = Annotated[list[list[float]], "West, south, east, north and messages. Merged if too many."]


class ViewSerializer(serializers.Serializer):
    box = serializers.CharField(max_length=200, help_text="west,south,east,north")


GridSerializer = reply("Grid", leaves=int, boxes=_Boxes)


class AuthorSerializer(serializers.Serializer):
    author = serializers.CharField(max_length=1000)


ClusterSerializer = reply("Cluster", PointSerializer, messages=int, share=float)
ForgottenSerializer = reply("Forgotten", clusters=Annotated[int, "How many were erased."])


@with_options(GuessOptions, "min_confidence")
class RetrievingSerializer(ViewSerializer):
    offset = serializers.IntegerField(min_value=0, max_value=10**9, default=0)


RetrievedMessageSerializer = reply(
    "RetrievedMessage", PointSerializer, id=str, text=str, url=str, confidence=float
)
RetrievedSerializer = reply(
    "Retrieved",
    count=int,
    next=Annotated[int | None, "The offset of the next page."],
    messages=[RetrievedMessageSerializer],
)
