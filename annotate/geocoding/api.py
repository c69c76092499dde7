"""The experts' and managers' calls. No reply to an answer says whether it matched."""

from django.core.exceptions import PermissionDenied
from django.http import Http404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.geocoding import alternates, answering, figures, rulings, schemas, seating, tasks
from annotate.models import Case
from corpus.access import Access, role_in
from corpus.api import Endpoint, validated
from corpus.models import Role
from corpus.tokens import check_spans

DONE = {200: OpenApiTypes.OBJECT}


class ExpertEndpoint(Endpoint):
    access = Access.EXPERT

    def case(self, number: int) -> Case:
        found = Case.objects.filter(project=self.project, message__pk=number)
        for case in found.select_related("message"):
            return case
        raise Http404("No message of this number is before the experts.")


class Next(ExpertEndpoint):
    @extend_schema(request=schemas.NextMessage, responses={200: schemas.GeocodingTask, 204: None})
    def post(self, request: Request) -> Response:
        """The message to geocode: the same one until it is answered."""
        sent = validated(schemas.NextMessage, request.data)
        seat = seating.next_seat(self.project, self.user, **sent)
        return Response(tasks.expert_task(seat)) if seat else Response(status=204)


class Answer(ExpertEndpoint):
    @extend_schema(request=schemas.ExpertAnswer, responses=DONE)
    def post(self, request: Request) -> Response:
        """Send one choice for each mention."""
        answering.answer(self.project, self.user, **validated(schemas.ExpertAnswer, request.data))
        return Response({})


class Skip(ExpertEndpoint):
    @extend_schema(request=schemas.ExpertSkip, responses=DONE)
    def post(self, request: Request) -> Response:
        """Pass a message on, with a reason."""
        seating.skip(self.project, self.user, **validated(schemas.ExpertSkip, request.data))
        return Response({})


class Undo(ExpertEndpoint):
    @extend_schema(request=schemas.HeldTask, responses=DONE)
    def post(self, request: Request) -> Response:
        """Take back an answer sent within the last minute, and hold its task again."""
        answering.undo(self.project, self.user, **validated(schemas.HeldTask, request.data))
        return Response({})


class Queue(ExpertEndpoint):
    @extend_schema(responses=schemas.ExpertQueue)
    def get(self, request: Request) -> Response:
        """How much awaits you."""
        return Response(
            seating.awaiting(self.project, self.user) | alternates.backlog(self.project)
        )


class Candidates(ExpertEndpoint):
    @extend_schema(request=schemas.RedrawnSpans, responses=schemas.MentionsToGeocode)
    def post(self, request: Request, number: int) -> Response:
        """Candidates for spans other than the accepted ones. Nothing is stored."""
        message = self.case(number).message
        sent = validated(schemas.RedrawnSpans, request.data)["spans"]
        spans = check_spans(message.text, [(each["start"], each["end"]) for each in sent])
        ranked = alternates.rank_spans(message, spans)
        return Response({"mentions": tasks.mentions(message, spans, ranked)})


class Thread(ExpertEndpoint):
    def open_case(self, number: int) -> Case:
        case = self.case(number)
        manages = role_in(self.user, self.project) == Role.MANAGER
        if manages and case.message.status in rulings.RULABLE:
            return case
        if case.seats.filter(expert=self.user, round=2).exists():
            return case
        raise PermissionDenied("A thread is open to its two experts once they have differed.")

    @extend_schema(responses=schemas.Discussion)
    def get(self, request: Request, number: int) -> Response:
        """Both experts' latest choices, their differences and the comments."""
        return Response(tasks.discussion(self.open_case(number), self.user.pk))

    @extend_schema(request=schemas.NewComment, responses=schemas.Discussion)
    def post(self, request: Request, number: int) -> Response:
        """Add a comment."""
        text = validated(schemas.NewComment, request.data)["text"]
        answering.comment(self.open_case(number), self.user, text)
        return self.get(request, number)


class Rule(ExpertEndpoint):
    access = Access.MANAGER

    @extend_schema(responses=schemas.CaseToRule)
    def get(self, request: Request, number: int) -> Response:
        """A message to rule on, with what the experts said."""
        return Response(tasks.ruling_task(rulings.rulable(self.case(number))))

    @extend_schema(request=schemas.Ruling, responses=DONE)
    def post(self, request: Request, number: int) -> Response:
        """Settle a flagged or reconciling message, or correct a geocoded one."""
        case = rulings.rulable(self.case(number))
        rulings.rule(case, self.user, **validated(schemas.Ruling, request.data))
        return Response({})


class Flagged(Endpoint):
    access = Access.MANAGER

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """The hundred flagged messages that came first: `{"messages": [{number, id, text}]}`."""
        rows = rulings.flagged(self.project).values_list("pk", "source_id", "text")[:100]
        return Response({"messages": [{"number": n, "id": i, "text": t} for n, i, t in rows]})


class Figures(Endpoint):
    access = Access.MANAGER

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """What the experts' page shows: agreement, throughput and disputed names."""
        return Response(figures.expert_figures(self.project))
