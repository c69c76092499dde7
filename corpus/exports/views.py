from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from corpus import status
from corpus.access import Access, UserRequest, page
from corpus.api import Endpoint, validated
from corpus.exports.exporting import export
from corpus.exports.formats import FORMATS, NAMES, find_format
from corpus.models import Project, Status


class ExportQuery(serializers.Serializer):
    format = serializers.ChoiceField(NAMES, default="jsonl")
    all = serializers.BooleanField(default=False, help_text="Add messages that are not complete.")
    answers = serializers.BooleanField(default=False, help_text="Add answers, under pseudonyms.")
    disputes = serializers.BooleanField(default=False, help_text="Add disagreement categories.")


class Export(Endpoint):
    access = Access.MANAGER

    @extend_schema(parameters=[ExportQuery], responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request) -> StreamingHttpResponse:
        """Stream the project's complete messages."""
        asked = validated(ExportQuery, request.query_params)
        form = find_format(asked.pop("format"))
        name = f"{self.project.slug}.{form.extension}"
        return StreamingHttpResponse(
            export(self.project, form, everything=asked.pop("all"), **asked),
            content_type=form.media_type,
            headers={"Content-Disposition": f'attachment; filename="{name}"'},
        )


@page(Access.MANAGER)
def export_page(request: UserRequest, project: Project) -> HttpResponse:
    counts = status.counts(project.pk)
    complete = counts[Status.COMPLETE]
    unfinished = sum(counts.values()) - complete - counts[Status.WITHDRAWN]
    context = {"project": project, "formats": FORMATS, "complete": complete, "other": unfinished}
    return render(request, "exports/export.html", context)
