"""Models and their jobs. Histories reveal homes, so every call is for managers alone."""

from typing import Any

import msgspec
from django.http import FileResponse, Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from corpus.access import Access
from corpus.api import Endpoint, validated
from corpus.errors import Refusal
from corpus.importing import inputs
from corpus.importing.api import handles
from corpus.jobs.api import JobSerializer
from corpus.models import Job
from locate import jobs, managing, serializers
from locate.choices import Asking
from locate.models import Locator

MOST_AREAS = 30


class LocatorEndpoint(Endpoint):
    access = Access.MANAGER

    def locator(self, pk: int) -> Locator:
        return get_object_or_404(self.project.locators, pk=pk)


def asking_of(given: dict[str, Any]) -> dict[str, Any]:
    return {name: given[name] for name in Asking.__struct_fields__}


def _source(given: dict[str, Any]) -> dict[str, Any]:
    """A job's `paths` and `columns`. No paths stands for the project's corpus."""
    if given.get("corpus"):
        return {"paths": []}
    paths = inputs.paths(handles(given), given.get("collection", ()))
    return {"paths": paths, "columns": inputs.columns(given)}


def _described(locator: Locator) -> dict[str, Any]:
    model = msgspec.to_builtins(managing.manifest_of(locator))
    return {"id": locator.pk, "name": locator.name, "model": model}


def started(job: Job) -> Response:
    return Response(JobSerializer(job).data, 202, headers={"Location": job.get_absolute_url()})


class Locators(LocatorEndpoint):
    @extend_schema(operation_id="locate_list", responses=serializers.LocatorSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The project's location models."""
        return Response([_described(each) for each in self.project.locators.order_by("pk")])

    @extend_schema(request=serializers.TrainingSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Train a model on geotagged files or on the project's corpus, or add to one."""
        given = validated(serializers.TrainingSerializer, request.data)
        arguments = _source(given) | {"update": given["update"]}
        locator = managing.named(self.project, given["name"], create=not given["update"])
        return started(managing.start(jobs.train_model, locator, self.user, **arguments))


class LocatorDetail(LocatorEndpoint):
    @extend_schema(responses=serializers.LocatorSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A model's size and settings."""
        return Response(_described(self.locator(pk)))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Delete a model with its histories and estimates."""
        managing.delete(self.locator(pk))
        return Response(status=204)


class Predictions(LocatorEndpoint):
    @extend_schema(request=serializers.PredictionSerializer, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Locate every message of some files. The job's report has the `download` address."""
        locator, given = self.locator(pk), validated(serializers.PredictionSerializer, request.data)
        arguments = _source(given) | {"asking": asking_of(given)}
        return started(managing.start(jobs.predict_files, locator, self.user, **arguments))


class PredictionFile(LocatorEndpoint):
    @extend_schema(responses={(200, "application/jsonl"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int, job: int) -> FileResponse:
        """A prediction job's result. It is kept for a week, or until the model changes."""
        try:
            stream = (self.locator(pk).results / f"{job}.jsonl").open("rb")
        except OSError:
            raise Http404("That result is no longer here. Locate the file again.") from None
        options = {"filename": "locations.jsonl", "content_type": "application/jsonl"}
        return FileResponse(stream, as_attachment=True, **options)


class Evaluations(LocatorEndpoint):
    @extend_schema(request=serializers.LocateEvaluationSerializer, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Score every method against geotags and against geocoded places."""
        locator = self.locator(pk)
        given = validated(serializers.LocateEvaluationSerializer, request.data)
        areas = [line.strip() for line in given["areas"].splitlines() if line.strip()]
        if len(areas) > MOST_AREAS:
            raise Refusal(f"An evaluation takes up to {MOST_AREAS} areas.")
        arguments = _source(given) | {"areas": areas, "radius_km": given["radius_km"]}
        return started(managing.start(jobs.evaluate_model, locator, self.user, **arguments))


class Forget(LocatorEndpoint):
    @extend_schema(request=serializers.AuthorSerializer, responses=serializers.ForgottenSerializer)
    def post(self, request: Request) -> Response:
        """Erase an author's history from all the project's models, and bar it from training."""
        author = validated(serializers.AuthorSerializer, request.data)["author"]
        return Response({"clusters": managing.forget_author(self.project.locators.all(), author)})
