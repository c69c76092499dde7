from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from corpus.access import Access, UserRequest, page, projects_of
from corpus.geoparser import stored
from corpus.geoparser.api import MOST_CHARACTERS
from corpus.jobs import queue
from corpus.models import Project


@page(Access.USER)
def parse(request: UserRequest) -> HttpResponse:
    trained = [each for each in projects_of(request.user) if stored.model_path(each).exists()]
    return render(request, "geoparser/parse.html", {"trained": trained, "most": MOST_CHARACTERS})


@page(Access.MANAGER)
@require_POST
def train(request: UserRequest, project: Project) -> HttpResponse:
    return redirect(queue.start(**stored.plan(project), user=request.user))
