from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_exempt

from annotate.tagging.workers import find_worker
from corpus.access import Access, page
from corpus.models import Message


@page(Access.WORKER)
@xframe_options_exempt
@never_cache
def work(request: HttpRequest, token: str) -> HttpResponse:
    """The worker's page. It sets no cookie, so that it works inside a marketplace's frame."""
    worker = find_worker(token)
    if worker is None:
        problem = "This link does not work. Check that it is whole, or ask for a new one."
        return render(request, "refused.html", {"problem": problem}, status=404)
    waiting = Message.objects.filter(project=worker.project, wanted__gt=0).count()
    answered = worker.answers.filter(message__wanted__gt=0).count()
    sitting = {"token": token, "open": waiting - answered}
    context = {"project": worker.project, "worker": worker, "sitting": sitting}
    response = render(request, "tagging/work.html", context)
    response["Referrer-Policy"] = "no-referrer"
    return response
