from typing import Any

import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from corpus.access import Access
from corpus.api import Endpoint, validated
from corpus.importing import inputs
from corpus.importing.jobs import start_import
from corpus.jobs.api import JobSerializer
from corpus.sources.columns import NAMEABLE
from corpus.sources.preview import preview


def words(help_text: str) -> serializers.ListField:
    child = serializers.CharField(max_length=10_000)
    return serializers.ListField(child=child, required=False, max_length=1000, help_text=help_text)


class FilesSerializer(serializers.Serializer):
    file = serializers.ListField(child=serializers.FileField(), required=False)
    upload = words("Handles of files that were sent for a preview in the last day.")
    ignore = serializers.ListField(child=serializers.ChoiceField(inputs.IGNORABLE), required=False)
    date_order = serializers.ChoiceField(inputs.DATE_ORDERS, required=False)
    encoding = serializers.CharField(required=False, max_length=40)

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {
            f"{field}_field": serializers.CharField(
                required=False, max_length=200, help_text=f"The column with the {name.lower()}."
            )
            for field, name in NAMEABLE.items()
        }


def handles(given: dict[str, Any]) -> list[str]:
    return given.get("upload", []) + inputs.keep(given.get("file", ()))


class ImportSerializer(FilesSerializer):
    keep_private = serializers.BooleanField(default=False)


class PreviewSerializer(serializers.Serializer):
    upload = serializers.CharField()
    file = serializers.CharField()
    format = serializers.CharField()
    columns = serializers.ListField(child=serializers.CharField())
    messages = serializers.ListField(child=serializers.DictField())
    problems = serializers.ListField(child=serializers.CharField())
    error = serializers.CharField(allow_blank=True)
    mapping = serializers.DictField(child=serializers.CharField(), help_text="Field to column.")


class Imports(Endpoint):
    access = Access.MANAGER

    @extend_schema(request=ImportSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Import files. The job's report counts what was read, added, present and refused."""
        given = validated(ImportSerializer, request.data)
        paths, columns = inputs.paths(handles(given)), inputs.columns(given)
        job = start_import(self.project, self.user, paths, columns, given["keep_private"])
        return Response(JobSerializer(job).data, 202)


class Previews(Endpoint):
    access = Access.MANAGER

    @extend_schema(request=FilesSerializer, responses=PreviewSerializer(many=True))
    def post(self, request: Request) -> Response:
        """Each file's format, columns and first messages, and a handle by which to import it."""
        given = validated(FilesSerializer, request.data)
        kept, columns = handles(given), inputs.columns(given)
        shown = [msgspec.to_builtins(preview(path, columns)) for path in inputs.paths(kept)]
        return Response([{"upload": h, **each} for h, each in zip(kept, shown, strict=True)])
