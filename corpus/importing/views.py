from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import redirect, render

from corpus.access import Access, UserRequest, page
from corpus.errors import Refusal
from corpus.importing import inputs
from corpus.importing.forms import LayoutForm
from corpus.importing.jobs import import_files, start_import
from corpus.jobs import queue
from corpus.models import Project
from corpus.sources.preview import preview

PREVIEWED_FILES = 5


@page(Access.MANAGER)
def import_page(request: UserRequest, project: Project) -> HttpResponse:
    """Upload, then a preview in which to name columns, then the job."""
    if request.FILES:
        handles = inputs.keep(request.FILES.getlist("file"))
        return redirect(f"{request.path}?{urlencode({'upload': handles}, doseq=True)}")
    given = request.POST if request.method == "POST" else request.GET
    if "upload" not in given and request.method != "POST":
        jobs = project.jobs.filter(function=queue.dotted(import_files)).order_by("-pk")
        return render(request, "importing/upload.html", {"project": project, "jobs": jobs[:10]})

    paths, form = inputs.paths(given.getlist("upload")), LayoutForm(given)
    ignore = [field for field in given.getlist("ignore") if field in inputs.IGNORABLE]
    if not form.is_valid():
        raise Refusal("Those choices are not on the form. Upload the file again.")
    columns = inputs.columns(form.cleaned_data)
    previews = [preview(path, columns) for path in paths[:PREVIEWED_FILES]]
    readable = not any(shown.error for shown in previews)
    if readable and "start" in request.POST:
        columns, private = inputs.ignoring(columns, ignore), "keep_private" in given
        return redirect(start_import(project, request.user, paths, columns, private))
    form.offer_columns(previews)
    records = [record for shown in previews for record in shown.messages]
    context = {
        "project": project,
        "uploads": given.getlist("upload"),
        "form": form,
        "previews": previews,
        "more_files": len(paths) - len(previews),
        "readable": readable,
        "ignore": ignore,
        "keep_private": "keep_private" in given,
        "has_mentions": any(record.mentions is not None for record in records),
        "has_answers": any(record.answers for record in records),
        "has_audience": any(hasattr(record, "public") for record in records),
    }
    return render(request, "importing/preview.html", context)
