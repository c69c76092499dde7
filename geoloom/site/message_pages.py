"""The searchable list of a project's messages, and one message with its answers and history."""

import re
from typing import Any

from django import forms
from django.contrib import messages as notices
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotate.doubt import survey
from annotate.geocoding import payloads as geocoding_payloads
from annotate.geocoding.choices import described, from_record
from annotate.review import edits, history, payloads
from annotate.review.edit_views import editor_setup
from annotate.tagging import queue
from corpus.base.errors import Refusal
from corpus.models import ACCEPTED, Message, Project, Role, Status
from corpus.store.message_search import LONGEST_SEARCH, matching
from corpus.store.messages import pseudonym
from corpus.web.access import Access, UserRequest, page, role_in

PAGE_SIZE = 50


class Search(forms.Form):
    q = forms.CharField(label="words", required=False, max_length=LONGEST_SEARCH)
    status = forms.ChoiceField(label="status", required=False, choices=Status.choices)
    front = forms.BooleanField(required=False)
    after = forms.IntegerField(label="page", required=False, min_value=-(2**62), max_value=2**62)


def _read_search(request: UserRequest) -> dict[str, Any]:
    search = Search(request.GET)
    if not search.is_valid():
        wrong = " and ".join(str(search[name].label) for name in search.errors)
        raise Refusal(f"That search cannot be read: check its {wrong}.")
    return search.cleaned_data


def _found(project: Project, search: dict[str, Any], manages: bool) -> QuerySet[Message]:
    found = matching(project, search["q"], search["status"], own_fields=manages)
    return found.filter(queue.AT_FRONT) if search["front"] else found


@page(Access.EXPERT)
def message_list(request: UserRequest, project: Project) -> HttpResponse:
    search = _read_search(request)
    manages = role_in(request.user, project) == Role.MANAGER
    found, order = _found(project, search, manages), "front" if search["front"] else "pk"
    # Pages follow a message and show no total, so that their cost does not grow with the project.
    if search["after"]:
        found = found.filter(**{f"{order}__gt": search["after"]})
    rows = list(found.order_by(order).prefetch_related("mentions")[: PAGE_SIZE + 1])
    context = {
        "messages": rows[:PAGE_SIZE],
        "after": getattr(rows[PAGE_SIZE - 1], order) if len(rows) > PAGE_SIZE else None,
        "search": search,
        "statuses": Status.choices,
        "unfinished": queue.UNFINISHED,
        "at_front": queue.at_front(project).count(),
        "manages": manages,
    }
    return render(request, "site/messages.html", context)


@page(Access.MANAGER)
@require_POST
def move_messages(request: UserRequest, project: Project) -> HttpResponse:
    """The address holds the list's search. A message's own page sends `own`."""
    search = _read_search(request)
    ticked = [int(pk) for pk in request.POST.getlist("message") if re.fullmatch("[0-9]{1,18}", pk)]
    if "found" in request.POST:
        chosen = _found(project, search, manages=True)
    elif ticked:
        chosen = project.messages.filter(pk__in=ticked)
    else:
        raise Refusal("Tick the messages to move.")
    move = queue.move_back if request.POST.get("to") == "back" else queue.move_to_front
    notices.success(request, move(project, chosen).summary)
    if ticked and "own" in request.POST:
        return redirect("message", project.slug, ticked[0])
    return redirect(f"{reverse('messages', args=[project.slug])}?{request.GET.urlencode()}")


@page(Access.EXPERT)
def message_detail(request: UserRequest, project: Project, pk: int) -> HttpResponse:
    message = get_object_or_404(project.messages, pk=pk)
    if message.status in ACCEPTED:
        survey.latest(project)
    editable = None if message.status == Status.WITHDRAWN else payloads.editable(message)
    mentions = list(message.mentions.order_by("start"))
    context = {
        "message": message,
        "editable": editable,
        "setup": {**editor_setup(project), "message": editable},
        "manages": role_in(request.user, project) == Role.MANAGER,
        "can_move": message.status in queue.UNFINISHED,
        "own_fields": list((message.meta or {}).items()),
        "mentions": mentions,
        "places": [(mention, described(from_record(mention))) for mention in mentions],
        "answers": [
            (pseudonym(answer.worker_id) if answer.worker_id else "unnamed", answer)
            for answer in message.answers.order_by("pk")
        ],
        "excluded": edits.EXCLUDED,
        "ways_to_reopen": edits.ways_to_reopen(message),
        "geocoding": geocoding_payloads.history(message),
        "history": history.events(message, request.user),
    }
    return render(request, "site/message.html", context)
