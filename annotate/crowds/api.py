from typing import Annotated, Any, NotRequired

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.crowds import drafts, lifecycle, payroll, results_files, sync
from annotate.crowds.entry_link import ending
from annotate.crowds.forecast_web import QuoteSerializer
from annotate.crowds.overview import Overview, message_ids, messages_in_order, overview, quoted
from annotate.crowds.providers import csv_files
from annotate.models import Assignment, Batch
from annotate.tagging.api import WorkerEndpoint
from corpus.jobs import queue
from corpus.models import Message
from corpus.store import uploads
from corpus.store.messages import pseudonym
from corpus.web.api import PAGE, ManagerEndpoint, page_of, reply, validated
from corpus.web.jobs import JobSerializer, started

BatchSerializer = reply("Batch", Overview, forecast=QuoteSerializer(allow_null=True))
PayeeSerializer = reply("Payee", payroll.Payee)


class TermsSerializer(serializers.ModelSerializer):
    live = serializers.BooleanField(required=False, help_text="Leave Mechanical Turk's sandbox.")

    class Meta:
        model = Batch
        fields = ["provider", *(name.replace("slots", "places") for name in drafts.TERMS), "live"]
        extra_kwargs: dict[str, Any] = {name: {"required": False} for name in drafts.TERMS}
        extra_kwargs["places"] = {"source": "slots"}


class ConfirmationSerializer(serializers.Serializer):
    confirm_cents = serializers.IntegerField(
        default=None, help_text="Where real money is spent: the amount, as the batch states it."
    )


def _ids(**options: Any) -> Any:
    key = serializers.IntegerField(min_value=1, max_value=2**63 - 1)
    return serializers.ListField(child=key, max_length=10_000, **options)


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
        fields += ["irregularity", "problem"]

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


class BatchEndpoint(ManagerEndpoint):
    def batch(self, pk: int) -> Batch:
        return get_object_or_404(self.project.batches, pk=pk)

    def carry_out(self, batch: Batch, verb: str) -> Response:
        job = sync.batch_job(batch, verb, url=batch.get_absolute_url())
        return started(queue.start(job, self.user))


class Batches(BatchEndpoint):
    @extend_schema(operation_id="projects_batches_list", responses=BatchSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The project's batches, oldest first."""
        return Response([overview(batch) for batch in self.project.batches.order_by("pk")])

    @extend_schema(request=TermsSerializer, responses={201: BatchSerializer})
    def post(self, request: Request) -> Response:
        """Plan and price a draft. Nothing is on offer until it is published."""
        batch = drafts.draft_batch(self.project, **validated(TermsSerializer, request.data))
        return Response(quoted(batch), 201)


class BatchDetail(BatchEndpoint):
    @extend_schema(responses=BatchSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A batch's progress and cost."""
        return Response(quoted(self.batch(pk)))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Discard a draft."""
        lifecycle.discard(self.batch(pk))
        return Response(status=204)


class Publish(BatchEndpoint):
    @extend_schema(request=ConfirmationSerializer, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Publish a draft. `confirm_cents` is its `cost_cents`."""
        batch = self.batch(pk)
        lifecycle.publish(batch, validated(ConfirmationSerializer, request.data)["confirm_cents"])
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
        lifecycle.stop(batch := self.batch(pk))
        return self.carry_out(batch, "Stop")


class TopUp(BatchEndpoint):
    @extend_schema(request=None, responses={201: BatchSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Draft a batch on the same terms for this one's messages that want more answers."""
        return Response(quoted(drafts.top_up(self.batch(pk))), 201)


class Approve(BatchEndpoint):
    @extend_schema(request=ApprovalSerializer, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Pay for assignments. For all stored work, `confirm_cents` is `payable_cents`."""
        batch, body = self.batch(pk), validated(ApprovalSerializer, request.data)
        lifecycle.approve(batch, body["assignments"] or (), body["confirm_cents"])
        return self.carry_out(batch, "Pay for")


class Reject(BatchEndpoint):
    @extend_schema(request=RejectionSerializer, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Refuse pay for assignments. Their answers stop counting."""
        batch, body = self.batch(pk), validated(RejectionSerializer, request.data)
        lifecycle.reject(batch, body["assignments"], body["reason"])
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
        return started(
            queue.start(
                results_files.results_job(self.project, [str(uploads.store(upload))]), self.user
            )
        )


class PaymentSerializer(serializers.Serializer):
    confirm_cents = serializers.IntegerField(help_text="The sum that you paid, as the list has it.")
    worker = serializers.IntegerField(
        default=None, min_value=1, max_value=2**62, help_text="Left out: everyone."
    )


class Payroll(ManagerEndpoint):
    @extend_schema(responses=PayeeSerializer(many=True))
    def get(self, request: Request) -> Response:
        """What each person is owed on entry links and Turkle, where you pay by hand."""
        return Response(payroll.payroll(self.project))

    @extend_schema(request=PaymentSerializer, responses=PayeeSerializer(many=True))
    def post(self, request: Request) -> Response:
        """Record that you have paid what is owed."""
        body = validated(PaymentSerializer, request.data)
        payroll.mark_paid(self.project, body["confirm_cents"], body["worker"])
        return self.get(request)


class PayrollFile(ManagerEndpoint):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> HttpResponse:
        """The same list, for a spreadsheet."""
        headers = {"Content-Disposition": f'attachment; filename="{self.project.slug}-pay.csv"'}
        return HttpResponse(payroll.spreadsheet(self.project), "text/csv", headers=headers)


EndingSerializer = reply(
    "Ending",
    state=Annotated[
        str, "working, done, incomplete, abandoned, unused, declined, rejected or paused."
    ],
    code=str | None,
    url=str | None,
    heading=NotRequired[Annotated[str, "With `text`, what the worker is told, in their language."]],
    text=NotRequired[str],
    reason=NotRequired[Annotated[str, "Why the manager rejected it."]],
)


class Ending(WorkerEndpoint):
    @extend_schema(request=None, responses={200: EndingSerializer, 204: None})
    def post(self, request: Request) -> Response:
        """The state of the worker's assignment and, once it is done, its completion code."""
        reason = ending(self.worker)
        return Response(reason) if reason else Response(status=204)
