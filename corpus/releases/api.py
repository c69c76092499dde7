from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from corpus.access import Access
from corpus.api import Endpoint, validated
from corpus.exports.formats import NAMES
from corpus.jobs import queue
from corpus.jobs.api import JobSerializer
from corpus.models import Project, Release
from corpus.releases import building, withdrawing


class NewReleaseSerializer(serializers.Serializer):
    version = serializers.CharField(max_length=50)
    split = serializers.CharField(default="80/10/10", help_text="Train, dev and test, in percent.")
    seed = serializers.IntegerField(default=0, min_value=0, max_value=2**31 - 1)
    ids_only = serializers.BooleanField(default=False, help_text="Ids and offsets, without text.")
    personal = serializers.BooleanField(default=False, help_text="Keep authors and origins.")
    answers = serializers.BooleanField(default=False)
    also = serializers.ListField(child=serializers.ChoiceField(NAMES), default=list, max_length=20)
    creators = serializers.CharField(default="", allow_blank=True, max_length=500)
    licence = serializers.CharField(default="", allow_blank=True, max_length=200)


class ReleaseSerializer(serializers.Serializer):
    version = serializers.CharField()
    date = serializers.DateField()
    sha256 = serializers.CharField()
    size = serializers.IntegerField()
    options = serializers.DictField()
    messages = serializers.DictField(child=serializers.IntegerField())
    mentions = serializers.DictField(child=serializers.IntegerField())
    left_out = serializers.DictField(child=serializers.IntegerField())
    withdrawn = serializers.ListField(
        child=serializers.CharField(), help_text="Ids of its messages withdrawn since."
    )


class WithdrawSerializer(serializers.Serializer):
    ids = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False), default=list, max_length=1000
    )
    authors = serializers.ListField(child=serializers.CharField(), default=list, max_length=10)


class WithdrawalSerializer(serializers.Serializer):
    withdrawn = serializers.IntegerField()
    already = serializers.IntegerField()
    unknown = serializers.ListField(child=serializers.CharField())
    releases = serializers.ListField(child=serializers.CharField())
    scrubbed = serializers.BooleanField()


def release_or_404(project: Project, version: str) -> Release:
    return get_object_or_404(project.releases.defer("held"), version=version)


class Releases(Endpoint):
    access = Access.MANAGER

    @extend_schema(responses=ReleaseSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The project's releases, oldest first."""
        found = self.project.releases.defer("held", "datasheet").order_by("pk")
        return Response([release.summary() for release in found])

    @extend_schema(request=NewReleaseSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Freeze the complete messages as a new release."""
        plan = building.plan(self.project, **validated(NewReleaseSerializer, request.data))
        return Response(JobSerializer(queue.start(**plan, user=self.user)).data, 202)


class ReleaseZip(Endpoint):
    access = Access.MANAGER

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, version: str) -> FileResponse:
        """The release's zip."""
        release = release_or_404(self.project, version)
        stream = building.stored_zip(release).open("rb")
        return FileResponse(stream, as_attachment=True, filename=f"{release.name}.zip")

    @extend_schema(responses={204: None})
    def delete(self, request: Request, version: str) -> Response:
        """Delete the release, its zip and its leaderboard."""
        building.delete_release(release_or_404(self.project, version))
        return Response(status=204)


class Withdrawals(Endpoint):
    access = Access.MANAGER

    @extend_schema(request=WithdrawSerializer, responses=WithdrawalSerializer)
    def post(self, request: Request) -> Response:
        """Erase messages' text for good, and mark the releases that hold them."""
        asked = validated(WithdrawSerializer, request.data)
        ids = [*asked["ids"], *withdrawing.written_by(self.project, asked["authors"])]
        return Response(withdrawing.withdraw(self.project, ids))
