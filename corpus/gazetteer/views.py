from datetime import datetime
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from corpus import uploads
from corpus.access import Access, UserRequest, manages_any, page
from corpus.errors import Refusal, Unavailable
from corpus.gazetteer import jobs, local, state
from corpus.gazetteer.countries import countries
from corpus.gazetteer.places import FEATURE_CLASSES
from corpus.jobs import queue
from corpus.models import Job


@page(Access.USER)
def gazetteer(request: UserRequest) -> HttpResponse:
    context: dict[str, Any] = {
        "location": state.location(),
        "countries": sorted((country["name"], code) for code, country in countries().items()),
        "classes": FEATURE_CLASSES,
    }
    try:
        if opened := state.open_if_built():
            context["about"] = about = opened.index.about
            context["built_at"] = datetime.fromisoformat(about.built_at)
        else:
            queue.start(jobs.build_gazetteer, "Build the gazetteer", key="gazetteer", routine=True)
    except (Refusal, Unavailable) as error:
        context["problem"] = str(error)
    if manages_any(request.user):
        context["page"] = Paginator(local.stored().places[::-1], 10).get_page(
            request.GET.get("page")
        )
    if request.user.is_superuser:
        loads = Job.objects.filter(function=queue.dotted(jobs.load_gazetteer))
        context["last_load"] = loads.defer("report").order_by("pk").last()
    return render(request, "gazetteer/gazetteer.html", context)


@page(Access.ADMIN)
@require_POST
def load(request: UserRequest) -> HttpResponse:
    if "download" in request.POST:
        return redirect(jobs.start_download(request.user, request.POST.get("dumps", "").split()))
    if not (files := request.FILES.getlist("file")):
        raise Refusal("Choose GeoNames' files first.")
    return redirect(jobs.start_load(request.user, [uploads.store(file) for file in files]))


@page(Access.ANY_MANAGER)
@require_POST
def add_local(request: UserRequest) -> HttpResponse:
    if not (files := request.FILES.getlist("file")):
        raise Refusal("Choose a table of places first.")
    return redirect(jobs.start_adding(request.user, uploads.store(files[0])))


@page(Access.ANY_MANAGER)
@require_POST
def remove_local(request: UserRequest, pk: int) -> HttpResponse:
    local.remove_places([pk], None if request.user.is_superuser else request.user.username)
    messages.success(request, "The place is removed. Corpora that use it keep their copy.")
    return redirect("gazetteer")


@page(Access.ANY_MANAGER)
@require_POST
def compare(request: UserRequest) -> HttpResponse:
    return redirect(jobs.start_comparison(request.user))
