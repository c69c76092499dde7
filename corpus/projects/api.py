from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from corpus.access import Access, admit, projects_of
from corpus.api import Endpoint, validated
from corpus.models import Project
from corpus.projects import managing


class SettingsSerializer(serializers.ModelSerializer):
    class Meta:
        model = Project
        fields = managing.SETTINGS


class ProjectSerializer(SettingsSerializer):
    class Meta(SettingsSerializer.Meta):
        fields = ("slug", *managing.SETTINGS)


class StatusSerializer(serializers.Serializer):
    project = serializers.CharField()
    messages = serializers.IntegerField()
    status = serializers.DictField(child=serializers.IntegerField())


class Projects(Endpoint):
    access = Access.USER

    @extend_schema(operation_id="projects_list", responses=ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The projects that you are in."""
        return Response(ProjectSerializer(projects_of(self.user).order_by("pk"), many=True).data)

    @extend_schema(request=ProjectSerializer, responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        """Create a project and become its manager. Open to those who manage one already."""
        admit(self.user, Access.ANY_MANAGER)
        project = managing.create_project(self.user, **validated(ProjectSerializer, request.data))
        return Response(ProjectSerializer(project).data, 201)


class ProjectSettings(Endpoint):
    access = Access.MANAGER

    @extend_schema(responses=ProjectSerializer)
    def get(self, request: Request) -> Response:
        """A project's rules and instructions."""
        return Response(ProjectSerializer(self.project).data)

    @extend_schema(request=SettingsSerializer, responses=ProjectSerializer)
    def patch(self, request: Request) -> Response:
        """Change some of them. What is already accepted stays."""
        managing.change_project(self.project, **validated(SettingsSerializer, request.data))
        return self.get(request)


class ProjectStatus(Endpoint):
    access = Access.EXPERT

    @extend_schema(responses=StatusSerializer)
    def get(self, request: Request) -> Response:
        """The number of messages in each stage."""
        return Response(managing.status_report(self.project))
