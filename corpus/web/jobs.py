"""Jobs' pages and API calls."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import select_template
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from corpus.jobs import queue
from corpus.models import Job
from corpus.web import refills, wording
from corpus.web.access import Access, UserRequest, admit, managed_by, page
from corpus.web.api import Endpoint


class JobSerializer(serializers.ModelSerializer):
    """What a call that starts a job returns, with status 202."""

    error = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = ["id", "title", "state", "done", "total", "note", "error", "report"]

    def get_error(self, job: Job) -> str:
        return wording.for_api(job.error)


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


@page(Access.ANY_MANAGER)
def jobs(request: UserRequest) -> HttpResponse:
    rows = Job.objects.filter(parent=None).select_related("project").defer("report", "arguments")
    if not request.user.is_superuser:
        own = Q(user=request.user, project=None)
        rows = rows.filter(own | Q(project__in=managed_by(request.user)))
    return render(request, "web/jobs.html", {"jobs": rows.order_by("-pk")[:100]})


@page(Access.USER)
def job(request: UserRequest, pk: int) -> HttpResponse:
    """Progress, then the report: `reports/<kind>.html`, or the page in the report's `url`."""
    row = job_for(request.user, pk)
    if request.method == "POST":
        (queue.retry if "retry" in request.POST else queue.cancel)(row)
        return redirect(row)
    if row.state == Job.State.DONE and isinstance(row.report, dict) and "url" in row.report:
        return redirect(row.report["url"])
    template = select_template([f"reports/{row.kind}.html", "web/report.html"])
    context = {"job": row, "project": row.project, "report": row.report, "template": template}
    context["back"] = refills.way_back(row, request.user)
    return render(request, "web/job.html", context)


def started(job: Job) -> Response:
    """The reply to a call that has started a job."""
    return Response(JobSerializer(job).data, 202, headers={"Location": job.get_absolute_url()})
