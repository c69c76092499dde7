from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotate.demo.loading import load_demo, new_demo
from corpus.access import Access, UserRequest, page
from corpus.jobs import queue


@page(Access.ANY_MANAGER)
@require_POST
def demo(request: UserRequest) -> HttpResponse:
    project = new_demo(request.user)
    arguments = {"project_id": project.pk}
    return redirect(queue.start(load_demo, "Load the demo", arguments, project=project))
