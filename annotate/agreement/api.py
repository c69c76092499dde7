from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.agreement import adjudication, analysis
from annotate.agreement.categories import CATEGORIES
from corpus.access import Access
from corpus.api import Endpoint, validated
from corpus.jobs.api import JobSerializer


def _spans() -> serializers.ListField:
    span = serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2)
    return serializers.ListField(child=span, max_length=1000)


class DisputeQuerySerializer(serializers.Serializer):
    category = serializers.ChoiceField(list(CATEGORIES), required=False, allow_blank=True)
    after = serializers.IntegerField(
        min_value=0, max_value=2**62, default=0, help_text="The `cursor` of the last message seen."
    )
    limit = serializers.IntegerField(min_value=1, max_value=100, default=10)


class DisputeCategorySerializer(serializers.Serializer):
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    category = serializers.ChoiceField(list(CATEGORIES))


class DisputeLabelSerializer(DisputeCategorySerializer):
    reason = serializers.CharField()
    suggested = serializers.BooleanField()
    confirmed = serializers.BooleanField()


class ReadingSerializer(serializers.Serializer):
    spans = _spans()
    count = serializers.IntegerField(help_text="How many workers gave exactly this answer.")


class DisputedIdSerializer(serializers.Serializer):
    id = serializers.CharField(max_length=500, trim_whitespace=False)


class DisputedMessageSerializer(DisputedIdSerializer):
    cursor = serializers.IntegerField()
    text = serializers.CharField()
    tokens = _spans()
    answers = serializers.IntegerField()
    readings = ReadingSerializer(many=True)
    disputed = _spans()
    labels = DisputeLabelSerializer(many=True)


class DisputeQueueSerializer(serializers.Serializer):
    total = serializers.IntegerField()
    categories = serializers.DictField(child=serializers.IntegerField())
    messages = DisputedMessageSerializer(many=True)


class AdjudicationSerializer(DisputedIdSerializer):
    spans = _spans()
    confirmed = serializers.ListField(
        child=DisputeCategorySerializer(), max_length=200, required=False
    )
    note = serializers.CharField(max_length=2000, allow_blank=True, default="")


class SettledSerializer(serializers.Serializer):
    status = serializers.CharField()


class Disputes(Endpoint):
    access = Access.EXPERT

    @extend_schema(parameters=[DisputeQuerySerializer], responses=DisputeQueueSerializer)
    def get(self, request: Request) -> Response:
        """The adjudication queue, oldest first, and its size in each category."""
        query = validated(DisputeQuerySerializer, request.query_params)
        messages = adjudication.next_cases(self.project, **query)
        return Response({**adjudication.queue_sizes(self.project), "messages": messages})


class Settle(Endpoint):
    access = Access.EXPERT

    @extend_schema(request=AdjudicationSerializer, responses=SettledSerializer)
    def post(self, request: Request) -> Response:
        """Decide a disputed message's spans, and confirm categories. Repeating it is harmless."""
        body = validated(AdjudicationSerializer, request.data)
        stage = adjudication.settle(self.project, self.user, body.pop("id"), **body)
        return Response({"status": str(stage)})


class Undo(Endpoint):
    access = Access.EXPERT

    @extend_schema(request=DisputedIdSerializer, responses=DisputedMessageSerializer)
    def post(self, request: Request) -> Response:
        """Put an adjudicated message back in the queue, unless an expert has geocoded it."""
        body = validated(DisputedIdSerializer, request.data)
        return Response(adjudication.undo(self.project, self.user, body["id"]))


class AnalysisReport(Endpoint):
    access = Access.MANAGER

    @extend_schema(responses={200: OpenApiTypes.OBJECT, 202: JobSerializer})
    def get(self, request: Request) -> Response:
        """The latest analysis. While `stale` is true, a newer one is being made.

        Before the first is ready, the reply is 202: ask again.
        """
        stored, job = analysis.latest(self.project)
        if stored is None:
            return Response(JobSerializer(job).data, 202)
        return Response({**stored.report, "made_at": stored.at, "stale": job is not None})

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Start a job whose report is a fresh analysis."""
        return Response(JobSerializer(analysis.start_analysis(self.project)).data, 202)
