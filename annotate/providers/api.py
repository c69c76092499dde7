from functools import partial
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.models import Assignment, Batch
from annotate.providers import actions, csv_files, drafting, running
from annotate.providers.overview import Overview, message_ids, messages_in_order, overview
from corpus.access import Access
from corpus.api import Endpoint, validated
from corpus.exports.records import pseudonym
from corpus.jobs.api import JobSerializer
from corpus.models import Job, Message

PAGE = OpenApiParameter("page", int, description="From 1, with 500 rows to a page.")
_FIELDS: dict[Any, Any] = {
    int: serializers.IntegerField,
    str: serializers.CharField,
    bool: serializers.BooleanField,
    float | None: partial(serializers.FloatField, allow_null=True),
}


def serializer_of(name: str, shape: type) -> Any:
    """Describe a dataclass to the schema. The renderer writes dataclasses without help."""
    fields = {field: _FIELDS[kind]() for field, kind in shape.__annotations__.items()}
    return type(f"{name}Serializer", (serializers.Serializer,), fields)


BatchSerializer = serializer_of("Batch", Overview)


def page_of(rows: Any, request: Request) -> list[Any]:
    """The rows of the requested page; none past the end."""
    pages = Paginator(rows, 500)
    number = validated(PageSerializer, request.query_params)["page"]
    return list(pages.page(number)) if number <= pages.num_pages else []


class PageSerializer(serializers.Serializer):
    page = serializers.IntegerField(default=1, min_value=1)


class TermsSerializer(serializers.ModelSerializer):
    live = serializers.BooleanField(required=False, help_text="Leave Mechanical Turk's sandbox.")

    class Meta:
        model = Batch
        fields = ["provider", *drafting.TERMS, "live"]
        extra_kwargs = {name: {"required": False} for name in drafting.TERMS}


class ConfirmationSerializer(serializers.Serializer):
    confirm_cents = serializers.IntegerField(
        default=None, help_text="Where real money is spent: the amount, as the batch states it."
    )


def _ids(**options: Any) -> Any:
    return serializers.ListField(child=serializers.IntegerField(), max_length=10_000, **options)


class ApprovalSerializer(ConfirmationSerializer):
    assignments = _ids(default=None, allow_empty=False, help_text="Left out: all stored work.")


class RejectionSerializer(serializers.Serializer):
    assignments = _ids(allow_empty=False)
    reason = serializers.CharField()


class ResultsFileSerializer(serializers.Serializer):
    file = serializers.FileField()


class AssignmentSerializer(serializers.ModelSerializer):
    worker = serializers.SerializerMethodField()
    answers = serializers.SerializerMethodField()

    class Meta:
        model = Assignment
        fields = ["id", "worker", "work", "pay", "answers", "seconds", "feedback"]

    def get_worker(self, assignment: Assignment) -> str:
        return pseudonym(assignment.worker_id)

    def get_answers(self, assignment: Assignment) -> int:
        return len(assignment.message_ids)


class BatchMessageSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="source_id")
    status = serializers.CharField()

    class Meta:
        model = Message
        fields = ["id", "text", "status"]


class BatchEndpoint(Endpoint):
    access = Access.MANAGER

    def batch(self, pk: int) -> Batch:
        return get_object_or_404(self.project.batches, pk=pk)

    def carry_out(self, batch: Batch, verb: str) -> Response:
        return started(running.start(batch, verb, self.user))


def started(job: Job) -> Response:
    return Response(JobSerializer(job).data, 202)


class Batches(BatchEndpoint):
    @extend_schema(operation_id="projects_batches_list", responses=BatchSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The project's batches, oldest first."""
        return Response([overview(batch) for batch in self.project.batches.order_by("pk")])

    @extend_schema(request=TermsSerializer, responses={201: BatchSerializer})
    def post(self, request: Request) -> Response:
        """Plan and price a draft. Nothing is on offer until it is published."""
        batch = drafting.draft_batch(self.project, **validated(TermsSerializer, request.data))
        return Response(overview(batch), 201)


class BatchDetail(BatchEndpoint):
    @extend_schema(responses=BatchSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A batch's progress and cost."""
        return Response(overview(self.batch(pk)))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Discard a draft."""
        actions.discard(self.batch(pk))
        return Response(status=204)


class Publish(BatchEndpoint):
    @extend_schema(request=ConfirmationSerializer, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Publish a draft. `confirm_cents` is its `cost_cents`."""
        batch = self.batch(pk)
        actions.publish(batch, validated(ConfirmationSerializer, request.data)["confirm_cents"])
        return self.carry_out(batch, "Publish")


class Collect(BatchEndpoint):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Fetch new work now."""
        return self.carry_out(self.batch(pk), "Collect")


class Stop(BatchEndpoint):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Take a batch off offer."""
        actions.stop(batch := self.batch(pk))
        return self.carry_out(batch, "Stop")


class TopUp(BatchEndpoint):
    @extend_schema(request=None, responses={201: BatchSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Draft a batch on the same terms for this one's messages that want more answers."""
        return Response(overview(drafting.top_up(self.batch(pk))), 201)


class Approve(BatchEndpoint):
    @extend_schema(request=ApprovalSerializer, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Pay for assignments. For all stored work, `confirm_cents` is `payable_cents`."""
        batch, body = self.batch(pk), validated(ApprovalSerializer, request.data)
        actions.approve(batch, body["assignments"] or (), body["confirm_cents"])
        return self.carry_out(batch, "Pay for")


class Reject(BatchEndpoint):
    @extend_schema(request=RejectionSerializer, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Refuse pay for assignments. Their answers stop counting."""
        batch, body = self.batch(pk), validated(RejectionSerializer, request.data)
        actions.reject(batch, body["assignments"], body["reason"])
        return self.carry_out(batch, "Review")


class Assignments(BatchEndpoint):
    @extend_schema(parameters=[PAGE], responses=AssignmentSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """A batch's assignments."""
        rows = page_of(self.batch(pk).assignments.order_by("pk"), request)
        return Response(AssignmentSerializer(rows, many=True).data)


class Messages(BatchEndpoint):
    @extend_schema(parameters=[PAGE], responses=BatchMessageSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """A batch's messages."""
        rows = messages_in_order(page_of(message_ids(self.batch(pk)), request))
        return Response(BatchMessageSerializer(rows, many=True).data)


class BatchFile(BatchEndpoint):
    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int, name: str) -> HttpResponse:
        """template.html or input.csv of a published csv batch."""
        content = csv_files.write_file(self.batch(pk), name)
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return HttpResponse(content, "application/octet-stream", headers=headers)


class Results(BatchEndpoint):
    @extend_schema(
        request={"multipart/form-data": ResultsFileSerializer}, responses={202: JobSerializer}
    )
    def post(self, request: Request) -> Response:
        """Load a results file from Turkle or Mechanical Turk."""
        upload = validated(ResultsFileSerializer, request.data)["file"]
        return started(csv_files.start_loading(self.project, upload, self.user))
