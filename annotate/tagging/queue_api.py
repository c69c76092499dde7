from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.tagging.queue import Move, at_front, move_back, move_to_front
from annotate.tagging.queue_options import Selection
from corpus.base.options import build
from corpus.models import Message
from corpus.store.message_search import MOST_IDS
from corpus.web.api import PAGE, ManagerEndpoint, page_of, reply, validated
from corpus.web.options import with_options

MoveSerializer = reply("Move", Move)
QueuedSerializer = reply("Queued", id=str, status=str, text=str)


@with_options(Selection)
class SelectionSerializer(serializers.Serializer):
    ids = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False), max_length=MOST_IDS, default=list
    )


class QueueEndpoint(ManagerEndpoint):
    def chosen(self, request: Request) -> QuerySet[Message]:
        body = validated(SelectionSerializer, request.data)
        return build(Selection, body).messages(self.project, body["ids"])


class Front(QueueEndpoint):
    @extend_schema(parameters=[PAGE], responses=QueuedSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The unfinished messages at the front of the queue, the latest move first."""
        rows = page_of(at_front(self.project), request)
        return Response([{"id": m.source_id, "status": m.status, "text": m.text} for m in rows])

    @extend_schema(request=SelectionSerializer, responses=MoveSerializer)
    def post(self, request: Request) -> Response:
        """Have workers, batches and experts take these messages first."""
        return Response(move_to_front(self.project, self.chosen(request)))


class Back(QueueEndpoint):
    @extend_schema(request=SelectionSerializer, responses=MoveSerializer)
    def post(self, request: Request) -> Response:
        """Return messages to their usual place in the queue."""
        return Response(move_back(self.project, self.chosen(request)))
