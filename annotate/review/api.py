from typing import Annotated

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.audit.serializers import spans_field
from annotate.review import analysis, disputes, layer_standings
from annotate.rules.categories import CATEGORIES, Label
from corpus.jobs import queue
from corpus.web.access import Access
from corpus.web.api import Endpoint, ManagerEndpoint, Spans, reply, validated
from corpus.web.jobs import JobSerializer, started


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


DisputeLabelSerializer = reply("DisputeLabel", Label, suggested=bool, confirmed=bool)
ReadingSerializer = reply(
    "Reading", spans=Spans, count=Annotated[int, "How many workers gave exactly this answer."]
)


class DisputedIdSerializer(serializers.Serializer):
    id = serializers.CharField(max_length=500, trim_whitespace=False)


DisputedMessageSerializer = reply(
    "DisputedMessage",
    id=str,
    cursor=int,
    text=str,
    tokens=Spans,
    answers=int,
    readings=[ReadingSerializer],
    disputed=Spans,
    labels=[DisputeLabelSerializer],
)
DisputeQueueSerializer = reply(
    "DisputeQueue", total=int, categories=dict[str, int], messages=[DisputedMessageSerializer]
)


class AdjudicationSerializer(DisputedIdSerializer):
    spans = spans_field()
    confirmed = serializers.ListField(
        child=DisputeCategorySerializer(), max_length=200, required=False
    )
    note = serializers.CharField(max_length=2000, allow_blank=True, default="")


SettledSerializer = reply("Settled", status=str)


class Disputes(Endpoint):
    access = Access.EXPERT

    @extend_schema(parameters=[DisputeQuerySerializer], responses=DisputeQueueSerializer)
    def get(self, request: Request) -> Response:
        """The adjudication queue, oldest first, and its size in each category."""
        query = validated(DisputeQuerySerializer, request.query_params)
        messages = disputes.next_cases(self.project, **query)
        return Response({**disputes.queue_sizes(self.project), "messages": messages})


class Settle(Endpoint):
    access = Access.EXPERT

    @extend_schema(request=AdjudicationSerializer, responses=SettledSerializer)
    def post(self, request: Request) -> Response:
        """Decide a disputed message's spans, and confirm categories. Repeating it is harmless."""
        body = validated(AdjudicationSerializer, request.data)
        status = disputes.settle(self.project, self.user, body.pop("id"), **body)
        return Response({"status": str(status)})


class Undo(Endpoint):
    access = Access.EXPERT

    @extend_schema(request=DisputedIdSerializer, responses=DisputedMessageSerializer)
    def post(self, request: Request) -> Response:
        """Put an adjudicated message back in the queue, unless an expert has geocoded it."""
        body = validated(DisputedIdSerializer, request.data)
        return Response(disputes.undo(self.project, self.user, body["id"]))


class AnalysisReport(ManagerEndpoint):
    @extend_schema(responses={200: OpenApiTypes.OBJECT, 202: JobSerializer})
    def get(self, request: Request) -> Response:
        """The latest analysis. While `stale` is true, a newer one is being made.

        Before the first is ready, the reply is 202: ask again.
        """
        stored, job = analysis.latest(self.project)
        if stored is None:
            assert job
            return started(job)
        return Response(
            {
                **stored.report,
                **analysis.checks(self.project),
                "layers": layer_standings.standings(self.project),
                "made_at": stored.at,
                "stale": job is not None,
            }
        )

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Start a job whose report is a fresh analysis."""
        return started(queue.start(analysis.analysis_job(self.project)))
