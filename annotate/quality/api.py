from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.models import CrowdSettings
from annotate.providers.api import PAGE, page_of, serializer_of, started
from annotate.providers.budget import standing
from annotate.quality import blocking, checks
from annotate.quality.figures import Figures, figures_of
from annotate.quality.settings import change_settings
from corpus.access import Access
from corpus.api import Endpoint, validated
from corpus.jobs.api import JobSerializer
from corpus.models import Worker

WorkerSerializer = serializer_of("Worker", Figures)


class CrowdSettingsSerializer(serializers.ModelSerializer):
    committed_cents = serializers.IntegerField(read_only=True)
    spent_cents = serializers.IntegerField(read_only=True)

    class Meta:
        model = CrowdSettings
        fields = [
            *("budget_cents", "currency", "committed_cents", "spent_cents"),
            *("consent", "practice", "check_every"),
        ]


class CheckSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    text = serializers.CharField(source="shown")
    spans = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField()))
    answered = serializers.IntegerField()
    correct = serializers.IntegerField()


class NewChecksSerializer(serializers.Serializer):
    written = serializers.CharField(default="", help_text="One a line, with places in [brackets].")
    messages = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Ids of accepted messages."
    )
    trusted = serializers.IntegerField(
        default=0,
        min_value=0,
        max_value=checks.MOST_CHECKS,
        help_text="How many to take from messages imported as gold or decided by a person.",
    )


class ManagerEndpoint(Endpoint):
    access = Access.MANAGER

    def worker(self, pk: int) -> Worker:
        return get_object_or_404(self.project.workers, pk=pk)


class Settings(ManagerEndpoint):
    @extend_schema(responses=CrowdSettingsSerializer)
    def get(self, request: Request) -> Response:
        """The budget, the consent text, the practice round and how often checks come."""
        settings: Any = CrowdSettingsSerializer(CrowdSettings.of(self.project.pk)).data
        return Response(settings | standing(self.project))

    @extend_schema(request=CrowdSettingsSerializer, responses=CrowdSettingsSerializer)
    def patch(self, request: Request) -> Response:
        """Change some of them."""
        change_settings(self.project, **validated(CrowdSettingsSerializer, request.data))
        return self.get(request)


class Workers(ManagerEndpoint):
    @extend_schema(parameters=[PAGE], responses=WorkerSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Each worker's accuracy on checks, agreement and time."""
        return Response(figures_of(page_of(self.project.workers.order_by("pk"), request)))


class Block(ManagerEndpoint):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Block a worker: their answers stop counting, and what that changes is reopened."""
        return started(blocking.set_blocked(self.worker(pk), True, self.user))

    @extend_schema(responses={202: JobSerializer})
    def delete(self, request: Request, pk: int) -> Response:
        """Unblock a worker."""
        return started(blocking.set_blocked(self.worker(pk), False, self.user))


class Link(ManagerEndpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Revoke an invited worker's link. Their answers still count."""
        blocking.revoke_link(self.worker(pk))
        return Response(status=204)


class Checks(ManagerEndpoint):
    @extend_schema(responses=CheckSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The checks in use."""
        return Response(CheckSerializer(checks.in_use(self.project), many=True).data)

    @extend_schema(request=NewChecksSerializer, responses=CheckSerializer(many=True))
    def post(self, request: Request) -> Response:
        """Add checks."""
        checks.add(self.project, **validated(NewChecksSerializer, request.data))
        return self.get(request)


class CheckDetail(ManagerEndpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Retire a check. It no longer counts towards anyone's accuracy."""
        checks.retire(get_object_or_404(self.project.checks, pk=pk))
        return Response(status=204)
