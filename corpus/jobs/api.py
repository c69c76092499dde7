from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from corpus.access import Access, admit
from corpus.api import Endpoint
from corpus.jobs import queue
from corpus.models import Job


class JobSerializer(serializers.ModelSerializer):
    """What a call that starts a job returns, with status 202."""

    class Meta:
        model = Job
        fields = ["id", "title", "state", "done", "total", "note", "error", "report"]


def job_for(user: User, pk: int) -> Job:
    """A project's job is open to its managers; any other to whoever started it."""
    job = get_object_or_404(Job, pk=pk, parent=None)
    if job.project:
        admit(user, Access.MANAGER, job.project.slug)
    elif job.user != user and not user.is_superuser:
        raise PermissionDenied("Someone else started this job.")
    return job


class JobDetail(Endpoint):
    access = Access.USER

    @extend_schema(responses=JobSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A job's progress and, once it is done, its report."""
        return Response(JobSerializer(job_for(self.user, pk)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Cancel a job."""
        queue.cancel(job_for(self.user, pk))
        return Response(status=204)
