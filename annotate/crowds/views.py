from typing import Any

from django.contrib import messages as notices
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_POST

from annotate.crowds import budget, drafts, entry_link, lifecycle, payroll, results_files, sync
from annotate.crowds.forecasts import figures
from annotate.crowds.forms import BudgetForm, TermsForm, to_cents
from annotate.crowds.overview import (
    MTURK_IS_CLOSED,
    message_ids,
    messages_in_order,
    overview,
    quoted,
)
from annotate.crowds.providers import csv_files, provider_of
from annotate.crowds.providers.link import PLACEHOLDER, NoParticipant
from annotate.models import Batch, CrowdSettings
from annotate.tagging import tasks
from annotate.tagging.views import closed
from annotate.tagging.wording import strings
from annotate.tagging.wording.catalogues import browsers_wording, wording_of
from corpus.base.errors import Refusal, TooOften, Unavailable
from corpus.jobs import queue
from corpus.models import Project
from corpus.store import uploads
from corpus.store.messages import pseudonym
from corpus.web import rate_limits
from corpus.web.access import Access, UserRequest, page

# A lecture hall shares one address.
MOST_ARRIVALS_IN_TEN_MINUTES = 1000
_ROUTES = {
    "prolific": "Paid participants from Prolific work on this server, which must be public.",
    "link": "One link for a classroom or any other panel, with a completion code at the end.",
    "csv": "A template and an input file for Turkle, and its results file back.",
    "mturk": MTURK_IS_CLOSED,
}


@page(Access.MANAGER)
def batches(request: UserRequest, project: Project) -> HttpResponse:
    facts = budget.standing(project)
    cap_cents = facts["budget_cents"]
    initial = {"currency": facts["currency"], "budget": cap_cents and f"{cap_cents / 100:.2f}"}
    form = BudgetForm(request.POST or None, initial=initial)
    if form.is_valid():
        given = form.cleaned_data
        budget.set_budget(project, to_cents(given["budget"]), given["currency"])
        notices.success(request, "The budget is saved.")
        return redirect("batches", project.slug)
    shown = Paginator(project.batches.order_by("-pk"), 20).get_page(request.GET.get("page"))
    context = {
        "form": form,
        "budget": facts,
        "budget_warning": budget.warning(project),
        "pays_by_hand": any(batch.paid_by_hand for batch in project.batches.all()),
        "page": shown,
        "rows": [(batch, overview(batch)) for batch in shown],
        "routes": [(name, label, _ROUTES[name]) for name, label in Batch.Provider.choices],
    }
    return render(request, "crowds/list.html", context)


@page(Access.MANAGER)
def new_batch(request: UserRequest, project: Project) -> HttpResponse:
    if (provider := request.GET.get("provider", "prolific")) not in _ROUTES:
        raise Refusal(f"The providers are {', '.join(_ROUTES)}.")
    blank = Batch(project=project, provider=provider)
    data = request.POST if request.method == "POST" else None
    form = TermsForm(blank, provider_of(blank).defaults({}), data)
    if form.is_valid():
        try:
            return redirect(drafts.draft_batch(project, provider, **form.terms()))
        except (Refusal, Unavailable) as error:
            form.add_error(None, str(error))
    context = {"batch": blank, "form": form, "about": _ROUTES[provider]}
    return render(request, "crowds/new.html", context)


@page(Access.MANAGER)
def batch_page(request: UserRequest, project: Project, pk: int) -> HttpResponse:
    batch = get_object_or_404(project.batches, pk=pk)
    if request.method == "POST":
        return _act(request, batch)
    facts, is_draft = quoted(batch), batch.state == Batch.State.DRAFT
    context: dict[str, Any] = {
        "work": None,
        "batch": batch,
        "facts": facts,
        "closed_notice": MTURK_IS_CLOSED,
        "placeholder": PLACEHOLDER,
        "slots_a_hit": csv_files.slots_a_hit(batch),
        "each_cents": budget.share_cents(batch, 1),
        "rewards_cents": facts.cost_cents - facts.fee_cents,
    }
    number = request.GET.get("page")
    if is_draft or "messages" in request.GET:
        shown = Paginator(message_ids(batch), 25).get_page(number)
        context |= {"page": shown, "messages": (messages := messages_in_order(list(shown)))}
        first = messages[: project.per_task if batch.hosted else batch.per_assignment]
        context["preview"] = [tasks.shown(each.source_id, each.text) for each in first]
    else:
        rows = batch.assignments.select_related("worker").annotate(open=lifecycle.OPEN_TO_REVIEW)
        shown_work = Paginator(rows.order_by("-open", "-irregularity", "-pk"), 50).get_page(number)
        shortest = provider_of(batch).shortest_feedback
        work = [(each, pseudonym(each.worker_id), shortest(each)) for each in shown_work]
        context |= {"page": shown_work, "work": work}
    if is_draft:
        say = wording_of(project)
        context |= {"say": say, "words": say.only(strings.TASK)}
        context["left_cents"] = budget.left_cents(project)
        context["figures"] = facts.forecast and figures(facts.forecast.buys, facts.currency)
    else:
        context["undecided"] = drafts.undecided(batch).count()
    return render(request, f"crowds/{'draft' if is_draft else 'batch'}.html", context)


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 19 else None


def _act(request: UserRequest, batch: Batch) -> HttpResponse:
    action = request.POST.get("action")
    confirmed_cents = _number(request.POST.get("confirm_cents", ""))
    ids = [_number(each) or 0 for each in request.POST.getlist("assignment")]
    if action == "discard":
        lifecycle.discard(batch)
        return redirect("batches", batch.project.slug)
    if action == "top-up":
        return redirect(drafts.top_up(batch))
    verb = "Collect"
    if action == "publish":
        verb = "Publish"
        lifecycle.publish(batch, confirmed_cents)
    elif action == "stop":
        verb = "Stop"
        lifecycle.stop(batch)
    elif action == "approve":
        verb = "Pay for"
        lifecycle.approve(batch, ids, confirmed_cents)
    elif action == "reject":
        verb = "Review"
        lifecycle.reject(batch, ids, request.POST.get("reason", ""))
    job = sync.batch_job(batch, verb, url=batch.get_absolute_url())
    return redirect(queue.start(job, request.user))


@page(Access.MANAGER)
def pay(request: UserRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        confirmed_cents = _number(request.POST.get("confirm_cents", ""))
        worker_id = _number(request.POST.get("worker", ""))
        if cents := payroll.mark_paid(project, confirmed_cents, worker_id):
            notices.success(request, f"{budget.money(cents, project)} is marked as paid.")
        return redirect("payroll", project.slug)
    payees = payroll.payroll(project)
    context = {
        "page": Paginator(payees, 50).get_page(request.GET.get("page")),
        "currency": CrowdSettings.of(project.pk).currency,
        "owed_cents": sum(each.owed_cents for each in payees),
        "held_cents": sum(each.held_cents for each in payees),
        "paid_cents": sum(each.paid_cents for each in payees),
    }
    return render(request, "crowds/pay.html", context)


@page(Access.MANAGER)
@require_POST
def results(request: UserRequest, project: Project) -> HttpResponse:
    if not (upload := request.FILES.get("file")):
        raise Refusal("Choose a results file.")
    return redirect(
        queue.start(results_files.results_job(project, [str(uploads.store(upload))]), request.user)
    )


@page(Access.WORKER)
@xframe_options_exempt
@never_cache
def enter(request: HttpRequest, token: str) -> HttpResponse:
    """An entry link. Like the page that it leads to, it sets no cookie and may be framed."""
    found = Batch.objects.filter(entry_token=token).exclude(published_at=None)
    batch = found.select_related("project").first() if token.isprintable() else None
    say = wording_of(batch.project) if batch else browsers_wording(request)
    response: HttpResponse
    try:
        address = rate_limits.client_address(request)
        rate_limits.limit(f"enter {address}", MOST_ARRIVALS_IN_TEN_MINUTES, 10)
        if batch:
            response = redirect("work", entry_link.enter(batch, request.GET.dict(), address))
        else:
            response = closed(request, say, status=404)
    except NoParticipant as error:
        response = closed(request, say, str(error), ask=True)
    except (TooOften, Unavailable) as error:
        response = closed(request, say, say["try_later"], status=error.status)
    except Refusal as error:
        response = closed(request, say, str(error), status=error.status)
    response["Referrer-Policy"] = "no-referrer"
    return response
