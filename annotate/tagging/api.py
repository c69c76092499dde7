"""The worker's calls. Serializers describe them; msgspec, being far quicker, checks them."""

from typing import Annotated, Any, TypeVar, cast

import msgspec
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.providers.entering import ending
from annotate.quality.settings import give_consent
from annotate.tagging import sittings
from annotate.tagging.leasing import next_task, skip_task
from annotate.tagging.submitting import submit_task
from annotate.tagging.workers import find_worker, invite
from corpus.access import Access
from corpus.api import Endpoint, validated
from corpus.errors import Refusal
from corpus.models import Worker
from corpus.records import Span
from corpus.tokens import tokenize

Body = TypeVar("Body")


class WorkerToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[None, Worker]:
        if worker := find_worker(key):
            return None, worker
        raise AuthenticationFailed("This link no longer works. Ask for a new one.")


class WorkerEndpoint(Endpoint):
    access = Access.WORKER
    authentication_classes = (WorkerToken,)

    @property
    def worker(self) -> Worker:
        return cast(Worker, self.request.auth)

    def body(self, shape: type[Body]) -> Body:
        try:
            return msgspec.convert(self.request.data, shape)
        except msgspec.ValidationError as error:
            raise Refusal(f"The body is not as the API describes: {error}") from None


class _Task(msgspec.Struct):
    task: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{32}\Z")]


class _Answer(msgspec.Struct):
    id: str
    spans: list[Span]


class _Answers(_Task):
    answers: list[_Answer]


def _spans() -> Any:
    pair = serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=2)
    return serializers.ListField(child=pair, help_text="[start, end) in code points.")


class TaskIdSerializer(serializers.Serializer):
    task = serializers.CharField()


class TaggingMessageSerializer(serializers.Serializer):
    id = serializers.CharField()
    text = serializers.CharField()
    tokens = _spans()


class TaggingTaskSerializer(TaskIdSerializer):
    messages = TaggingMessageSerializer(many=True)
    answered = serializers.IntegerField(help_text="Messages that this worker has answered.")


class TaggingAnswerSerializer(serializers.Serializer):
    id = serializers.CharField()
    spans = _spans()


class TaggingAnswersSerializer(TaskIdSerializer):
    answers = TaggingAnswerSerializer(many=True)


class Next(WorkerEndpoint):
    @extend_schema(request=None, responses={200: TaggingTaskSerializer, 204: None})
    def post(self, request: Request) -> Response:
        """The worker's task, the same until it is answered; 204 when nothing is left."""
        task = next_task(self.worker)
        if task is None:
            return Response(status=204)
        messages = [
            {"id": pk, "text": text, "tokens": tokenize(text)} for pk, text in task.messages
        ]
        return Response({"task": task.id, "messages": messages, "answered": task.answered})


class Submit(WorkerEndpoint):
    @extend_schema(request=TaggingAnswersSerializer, responses=TaskIdSerializer)
    def post(self, request: Request) -> Response:
        """Answer every message of a task. Safe to repeat."""
        body = self.body(_Answers)
        answers = {answer.id: answer.spans for answer in body.answers}
        if len(answers) < len(body.answers):
            raise Refusal("A message is answered twice. Send all its spans in one answer.")
        submit_task(self.worker, body.task, answers)
        return Response({"task": body.task})


class Skip(WorkerEndpoint):
    @extend_schema(request=TaskIdSerializer, responses=TaskIdSerializer)
    def post(self, request: Request) -> Response:
        """Leave a task to other workers."""
        task = self.body(_Task).task
        skip_task(self.worker, task)
        return Response({"task": task})


class AgreedSerializer(serializers.Serializer):
    text = serializers.CharField(trim_whitespace=False, help_text="The consent text, as shown.")


class Consent(WorkerEndpoint):
    @extend_schema(request=AgreedSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Agree to the project's consent text. Until then, asking for a task answers 403."""
        give_consent(self.worker, validated(AgreedSerializer, request.data)["text"])
        return Response(status=204)


class EndingSerializer(serializers.Serializer):
    state = serializers.CharField(help_text="working, done, incomplete or abandoned.")
    code = serializers.CharField(allow_null=True)
    url = serializers.CharField(allow_null=True)


class Ending(WorkerEndpoint):
    @extend_schema(request=None, responses={200: EndingSerializer, 204: None})
    def post(self, request: Request) -> Response:
        """The state of the worker's sitting and, once it is done, its completion code."""
        sitting = sittings.current(self.worker)
        return Response(ending(sitting)) if sitting else Response(status=204)


class InvitationsSerializer(serializers.Serializer):
    count = serializers.IntegerField(default=1, write_only=True)
    links = serializers.ListField(child=serializers.URLField(), read_only=True)


class Invitations(Endpoint):
    access = Access.MANAGER

    @extend_schema(request=InvitationsSerializer, responses={201: InvitationsSerializer})
    def post(self, request: Request) -> Response:
        """Make personal links for workers. A link's last path segment is the worker's token."""
        count = validated(InvitationsSerializer, request.data)["count"]
        return Response({"links": invite(self.project, count)}, 201)
