from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render

from corpus.base.errors import Refusal
from corpus.ingest import history
from corpus.ingest.forms import DesignForm, LayoutForm, design_data, layout_data
from corpus.ingest.imports import import_files, import_job
from corpus.ingest.previews import Preview, preview
from corpus.ingest.sampler.design import PRESETS
from corpus.ingest.samples import draw_sample, sample_job
from corpus.ingest.undoing import WorkedOn, consequences, undo_job
from corpus.jobs import queue
from corpus.models import Job, Project
from corpus.readers.streams import shown_name
from corpus.readers.survey import KINDS
from corpus.store import uploads
from corpus.web import inputs
from corpus.web.access import Access, UserRequest, page

PREVIEWED_FILES = 5
LISTED_IMPORTS = 100
# A sample's form only looks for questions, which mostly come at a file's start.
CHECKED_MESSAGES = 2000


@page(Access.MANAGER)
def import_page(request: UserRequest, project: Project) -> HttpResponse:
    """Upload, then a preview in which to answer questions, then the job."""
    if request.FILES:
        handles = inputs.keep(request.FILES.getlist("file"), project)
        return redirect(f"{request.path}?{urlencode({'upload': handles}, doseq=True)}")
    given = request.POST if request.method == "POST" else request.GET
    if job := _job_named(project, given.get("job"), import_files):
        data = layout_data(job.arguments["columns"], job.arguments)
        data.setlist("upload", [uploads.handle_of(path) or "" for path in job.arguments["paths"]])
        data["failed"] = str(job.pk)
        return redirect(f"{request.path}?{data.urlencode()}")
    if "upload" not in given and request.method != "POST":
        return render(request, "ingest/upload.html", _history(project))
    if "discard" in request.POST:
        uploads.discard(given.getlist("upload"), project)
        return redirect(request.path)

    paths, form = inputs.paths(given.getlist("upload")), LayoutForm(given)
    if not form.is_valid():
        raise Refusal(f"That choice cannot be used: check {', '.join(form.errors)}.")
    columns, private, team = form.columns(), *map(form.cleaned_data.get, ("keep_private", "team"))
    if "start" in request.POST:
        job_request = import_job(project, paths, columns, bool(private), team or "")
        return redirect(queue.start(job_request, request.user))
    shown = preview(project, paths, columns, bool(private), team or "")
    context = _layout(form, shown, _job_named(project, given.get("failed"), import_files))
    sources = [(source, KINDS[source.kind]) for source in shown.sources[:PREVIEWED_FILES]]
    context |= {
        "uploads": given.getlist("upload"),
        "sources": sources,
        "more_files": len(shown.sources) - len(sources),
        "report": shown.report,
        "whole": shown.whole,
        "readable": shown.report and (not shown.whole or _changes_something(shown.report)),
    }
    return render(request, "ingest/preview.html", context)


def _changes_something(report: dict[str, Any]) -> bool:
    return any(report[count] for count in ("added", "answers_merged", "gold_merged", "withdrawn"))


def _job_named(project: Project, number: Any, function: Any) -> Job | None:
    if not (number and number.isdecimal() and len(number) < 10):
        return None
    return get_object_or_404(project.jobs, pk=number, kind=queue.kind_of(function))


def _layout(form: LayoutForm, shown: Preview, failed: Job | None) -> dict[str, Any]:
    """What the fields on how to read the files need. A job that failed may have seen further."""
    form.offer_columns(shown.sources)
    problem, asks, labels = shown.problem, shown.asks, shown.labels
    if failed and not shown.whole and (asked := (failed.report or {}).get("question")):
        seen = {each["label"] for each in labels}
        labels = labels + [each for each in asked["labels"] if each["label"] not in seen]
        for each in labels:
            if answer := form.data.get(f"label:{each['label']}"):
                each["place"] = answer == "place"
        unanswered = any(each["place"] is None for each in labels)
        if not problem and (unanswered or not (asked["labels"] or form.data.get(asked["option"]))):
            problem, asks = asked["problem"], asked["option"]
    sheets = {sheet.name: sheet for source in shown.sources for sheet in source.sheets}
    return {
        "layout": form,
        "problem": problem,
        "asks": asks,
        "labels": labels,
        "sheets": list(sheets.values()) if len(sheets) > 1 else [],
        "failed": failed,
    }


def _history(project: Project) -> dict[str, Any]:
    """The imports and samples, newest first, and the jobs that stored nothing."""
    rows = history.imports_of(project)[-LISTED_IMPORTS:]
    kinds = [queue.kind_of(import_files), queue.kind_of(draw_sample)]
    jobs = project.jobs.filter(kind__in=kinds).defer("report", "arguments")
    for job in jobs.exclude(pk__in=project.imports.exclude(job=None).values("job")).order_by("-pk")[
        :10
    ]:
        rows.append(
            {"title": job.title, "created_at": job.created_at, "state": job.state, "job": job.pk}
        )
    return {"imports": sorted(rows, key=lambda row: row["created_at"], reverse=True)}


@page(Access.MANAGER)
def undo_page(request: UserRequest, project: Project, pk: int) -> HttpResponse:
    record = get_object_or_404(project.imports, pk=pk)
    if job := project.jobs.filter(key=f"undo:{pk}", state__in=(*Job.ACTIVE, Job.State.DONE)).last():
        return redirect(job)
    context: dict[str, Any] = {"record": record}
    try:
        if request.method == "POST":
            try:
                return redirect(queue.start(undo_job(record, "yes" in request.POST), request.user))
            except WorkedOn:
                messages.error(request, "Nothing was removed. Confirm that people's work may go.")
        context["consequences"] = consequences(record)
    except Refusal as refusal:
        context["problem"] = str(refusal)
    return render(request, "ingest/undo.html", context)


@page(Access.MANAGER)
def sample_page(request: UserRequest, project: Project) -> HttpResponse:
    records = dict(project.imports.exclude(sample=None).values_list("sample", "pk"))
    context: dict[str, Any] = {
        "collections": inputs.collections(),
        "samples": [(each, records.get(each.pk)) for each in project.samples.order_by("-pk")[:20]],
        "paper": PRESETS["paper"],
        "form": DesignForm(),
        "layout": LayoutForm(QueryDict()),
    }
    if request.method == "POST":
        form, layout = DesignForm(request.POST), LayoutForm(request.POST)
        # Uploads are kept when the form comes back, so that nobody sends a large file twice.
        handles = request.POST.getlist("upload") + inputs.keep(
            request.FILES.getlist("file"), project
        )
        chosen, failed = request.POST.getlist("collection"), None
    elif failed := _job_named(project, request.GET.get("job"), draw_sample):
        arguments = failed.arguments
        form = DesignForm(design_data(arguments["design"]))
        layout = LayoutForm(layout_data(arguments["columns"], arguments))
        handles = list(filter(None, map(uploads.handle_of, arguments["paths"])))
        chosen = [shown_name(path) for path in arguments["paths"] if not uploads.handle_of(path)]
    else:
        return render(request, "ingest/sample.html", context)

    context |= {"form": form, "layout": layout, "chosen": chosen}
    try:
        paths = inputs.paths(handles, chosen)
        context["uploads"] = [*zip(handles, map(shown_name, paths), strict=False)]
        if form.is_valid() and layout.is_valid():
            design, columns = form.design(), layout.columns()
            shown = preview(project, paths, columns, keep_private=True, most=CHECKED_MESSAGES)
            if not (shown.refusal or failed):
                return redirect(
                    queue.start(sample_job(project, paths, design, columns), request.user)
                )
            context |= _layout(layout, shown, failed)
    except Refusal as refusal:
        context["problem"] = str(refusal)
    return render(request, "ingest/sample.html", context)
