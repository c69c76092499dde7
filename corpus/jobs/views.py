from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import select_template

from corpus.access import Access, UserRequest, page
from corpus.jobs import queue
from corpus.jobs.api import job_for
from corpus.models import Job, Project, Role


@page(Access.ANY_MANAGER)
def jobs(request: UserRequest) -> HttpResponse:
    rows = Job.objects.filter(parent=None).select_related("project").defer("report", "arguments")
    if not request.user.is_superuser:
        managed = Project.objects.filter(
            memberships__user=request.user, memberships__role=Role.MANAGER
        )
        rows = rows.filter(Q(project__in=managed) | Q(user=request.user, project=None))
    return render(request, "jobs/list.html", {"jobs": rows.order_by("-pk")[:100]})


@page(Access.USER)
def job(request: UserRequest, pk: int) -> HttpResponse:
    """Progress, then the report: `reports/<function>.html`, or the page in the report's `url`."""
    row = job_for(request.user, pk)
    if request.method == "POST":
        (queue.retry if "retry" in request.POST else queue.cancel)(row)
        return redirect(row)
    if row.state == Job.State.DONE and isinstance(row.report, dict) and "url" in row.report:
        return redirect(row.report["url"])
    name = row.function.rpartition(".")[2]
    template = select_template([f"reports/{name}.html", "jobs/report.html"])
    context = {"job": row, "project": row.project, "report": row.report, "template": template}
    return render(request, "jobs/job.html", context)
