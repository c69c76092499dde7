from typing import Annotated, Any

from django.contrib.auth.models import User
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from corpus.base.errors import Refusal
from corpus.jobs import queue
from corpus.layers import catalogue, recipes, store
from corpus.layers.files import file_job
from corpus.layers.runs import Plan, RunOptions, plan_run
from corpus.models import Job, Layer, Project
from corpus.publish.writers.documents import jsonl
from corpus.publish.writers.formats import buffered
from corpus.readers.options import FileOptions, LabelOptions, PredictionOptions
from corpus.web import inputs
from corpus.web.api import ManagerEndpoint, reply, validated
from corpus.web.jobs import JobSerializer, started
from corpus.web.options import with_options

LayerSerializer = reply("Layer", catalogue.Summary)
RecogniserSerializer = reply("Recogniser", name=str, label=str)
PreviewSerializer = reply(
    "LayerRunPreview",
    name=str,
    recogniser=str,
    messages=int,
    address=Annotated[str | None, "Where the texts would go. Null if they stay on this server."],
    prompt=list[dict],
    estimated_tokens=int,
)


class NamedSerializer(serializers.Serializer):
    name = serializers.CharField(
        default="", allow_blank=True, help_text="By default, after the file or the model."
    )


@with_options(PredictionOptions)
@with_options(LabelOptions)
@with_options(FileOptions)
class LayerFilesSerializer(NamedSerializer):
    file = serializers.ListField(child=serializers.FileField(), required=False)
    collection = inputs.words("Names in the server's folder of collections.")


@with_options(LabelOptions)
@with_options(RunOptions)
class LayerRunSerializer(NamedSerializer):
    dry_run = serializers.BooleanField(default=False, help_text="Only say what it would do.")
    address = serializers.CharField(
        default="", allow_blank=True, help_text="For an LLM: the address that a dry run gives."
    )


class LayerSettingsSerializer(serializers.Serializer):
    evidence = serializers.BooleanField()


def start_adding(project: Project, asked: dict[str, Any], user: User) -> Job:
    paths = inputs.paths(inputs.handles(asked, project), asked.get("collection", ()))
    return queue.start(file_job(project, asked["name"], paths, inputs.columns(asked)), user)


def plan_for_web(project: Project, asked: dict[str, Any]) -> Plan:
    """A layer that a command began may go on with its model, which an administrator chose."""
    recipes.check_offered(project, asked.get("recogniser", ""))
    return plan_run(project, asked["name"], asked)


def start_run(plan: Plan, agreed_address: str, user: User) -> Job:
    if plan.address and agreed_address != plan.address:
        raise Refusal(
            f"Nothing was sent. The texts would go to {plan.address}: to agree, give that address."
        )
    return queue.start(plan.job(), user)


def download(layer: Layer) -> StreamingHttpResponse:
    name = f"{layer.project.slug}-{layer.name}.jsonl"
    return StreamingHttpResponse(
        buffered(jsonl(store.records(layer))),
        content_type="application/jsonl",
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


class Layers(ManagerEndpoint):
    @extend_schema(operation_id="layers_list", responses=LayerSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The project's layers of predictions."""
        return Response(catalogue.summaries(self.project))

    @extend_schema(request=LayerFilesSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Make a layer of files that hold a model's output, or add to one."""
        asked = validated(LayerFilesSerializer, request.data)
        return started(start_adding(self.project, asked, self.user))


class Recognisers(ManagerEndpoint):
    @extend_schema(responses=RecogniserSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The recognisers that this server can run."""
        offered = recipes.offered(self.project).items()
        return Response([{"name": name, "label": label} for name, label in offered])

    @extend_schema(
        request=LayerRunSerializer, responses={200: PreviewSerializer, 202: JobSerializer}
    )
    def post(self, request: Request) -> Response:
        """Run one of them on the messages that a layer lacks."""
        asked = validated(LayerRunSerializer, request.data)
        plan = plan_for_web(self.project, asked)
        if asked["dry_run"]:
            return Response(plan.preview())
        return started(start_run(plan, asked["address"], self.user))


class LayerDetail(ManagerEndpoint):
    @extend_schema(responses=LayerSerializer)
    def get(self, request: Request, name: str) -> Response:
        """One layer."""
        return Response(catalogue.summary(get_object_or_404(self.project.layers, name=name)))

    @extend_schema(request=LayerSettingsSerializer, responses=LayerSerializer)
    def put(self, request: Request, name: str) -> Response:
        """Say whether doubt and the adaptive policy may weigh it."""
        layer = get_object_or_404(self.project.layers, name=name)
        catalogue.use_as_evidence(
            layer, validated(LayerSettingsSerializer, request.data)["evidence"]
        )
        return Response(catalogue.summary(layer))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        """Delete a layer. What experts have accepted from it stays."""
        catalogue.delete(get_object_or_404(self.project.layers, name=name))
        return Response(status=204)


class LayerPredictions(ManagerEndpoint):
    @extend_schema(responses={(200, "application/jsonl"): OpenApiTypes.BINARY})
    def get(self, request: Request, name: str) -> StreamingHttpResponse:
        """The layer's predictions, as message records."""
        return download(get_object_or_404(self.project.layers, name=name))
