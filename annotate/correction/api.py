from typing import Annotated

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.audit.serializers import MentionsSerializer, spans_to_rank
from annotate.correction import suggestions, tasks, verdicts
from annotate.geocoding.serializers import RedrawnSpans
from annotate.models import Edit
from annotate.review import edits, history
from annotate.review.edit_api import EditEndpoint, EditSerializer, NextReviewSerializer
from corpus.layers.store import find_layer
from corpus.models import Layer
from corpus.web.api import Spans, reply, validated

SuggestedMessageSerializer = reply(
    "SuggestedMessage",
    number=Annotated[int, "Names the message in the other calls."],
    id=str,
    state=Annotated[str, "Send it with your answer, to be refused if the message has changed."],
    text=str,
    tokens=Spans,
    spans=Spans,
    placing=Annotated[dict | None, "Under `message.mentions`, each span's first `candidates`."],
)
CorrectionFiguresSerializer = reply(
    "CorrectionFigures",
    accepted=Annotated[int, "Messages settled with just the spans that the layer suggested."],
    corrected=int,
    left=int,
    unpredicted=Annotated[int, "Untagged messages that the layer has not looked at."],
)
CorrectionTaskSerializer = reply(
    "CorrectionTask",
    layer=str,
    message=SuggestedMessageSerializer | None,
    last=Annotated[dict | None, "Your last answer: its `edit`, the message's `id`, a `summary`."],
    figures=CorrectionFiguresSerializer,
)
CorrectedSerializer = reply("Corrected", edit=int, kind=str, summary=str, status=str)


class LayerNameSerializer(serializers.Serializer):
    layer = serializers.CharField(max_length=200, help_text="The layer whose suggestions you see.")


class AnyLayerSerializer(serializers.Serializer):
    layer = serializers.CharField(
        max_length=200, default="", help_text="If left out, the one you last used, or the newest."
    )


class SuggestionAnswerSerializer(EditSerializer, MentionsSerializer):
    pass


class CorrectionEndpoint(EditEndpoint):
    def named_layer(self, request: Request) -> Layer:
        name = validated(LayerNameSerializer, request.query_params)["layer"]
        return find_layer(self.project, name)

    def any_layer(self, request: Request) -> Layer:
        name = validated(AnyLayerSerializer, request.query_params)["layer"]
        return tasks.chosen_layer(self.project, self.user, name)


class NextSuggestion(CorrectionEndpoint):
    @extend_schema(
        parameters=[AnyLayerSerializer],
        request=NextReviewSerializer,
        responses=CorrectionTaskSerializer,
    )
    def post(self, request: Request) -> Response:
        """An untagged message with a layer's suggestion. Asking again gives the same one."""
        body = validated(NextReviewSerializer, request.data)
        return Response(tasks.next_task(self.any_layer(request), self.user, **body))


class SuggestedPlaces(CorrectionEndpoint):
    @extend_schema(
        parameters=[LayerNameSerializer], request=RedrawnSpans, responses=OpenApiTypes.OBJECT
    )
    def post(self, request: Request, number: int) -> Response:
        """Candidates for these spans, the default first. Nothing is stored."""
        message = self.message(number)
        spans = spans_to_rank(message, request.data)
        task = suggestions.placing(self.named_layer(request), message, spans)
        return Response({**task, "mentions": task["message"]["mentions"]})


class AnswerSuggestion(CorrectionEndpoint):
    @extend_schema(
        parameters=[LayerNameSerializer],
        request=SuggestionAnswerSerializer,
        responses=CorrectedSerializer,
    )
    def post(self, request: Request, number: int) -> Response:
        """Settle the message. `choices` complete it; `spans` leave its places to the workbench."""
        body = validated(SuggestionAnswerSerializer, request.data)
        edit = verdicts.settle(self.editor(number, body), self.named_layer(request), **body)
        about = {"edit": edit.pk, "kind": edit.kind, "summary": history.summary(edit)}
        return Response({**about, "status": str(edit.message.status)})


class UndoAnswer(CorrectionEndpoint):
    @extend_schema(
        parameters=[AnyLayerSerializer], request=None, responses=CorrectionTaskSerializer
    )
    def post(self, request: Request, pk: int) -> Response:
        """Take back an answer, and get its message again."""
        layer = self.any_layer(request)
        edit = get_object_or_404(Edit, project=self.project, kind__in=Edit.ASSISTED, pk=pk)
        edits.undo(edit, self.user)
        return Response(tasks.next_task(layer, self.user, first=edit.message_id))
