"""The forecast of a stored project: by command, API and page, and on a batch's draft."""

import json
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.utils import timezone

from annotate import decisions
from annotate.crowds import budget
from annotate.crowds.forecast_cli import forecast as command
from annotate.forecast import pace
from annotate.models import Seat
from annotate.tagging.queue import move_to_front
from corpus.base.errors import Unavailable
from corpus.models import Message, Project, Revision
from tests.crowds.acting import arrive, create, report, run, sit
from tests.geocoding.panel import Expert, add_ready
from tests.support.projects import add_answered, api_client

pytestmark = pytest.mark.databases
RICH, POOR = "Flooding in Paris and in Lyon today", "i love my dog so much"


def add(project, text, count):
    start = project.messages.count()
    Message.objects.bulk_create(
        Message(project=project, source_id=start + n, text=text, wanted=project.min_answers)
        for n in range(count)
    )


def change(project, **fields):
    Project.objects.filter(pk=project.pk).update(**fields)
    project.refresh_from_db()


def forecast(*options):
    result = CliRunner().invoke(command, ["floods", *map(str, options), "--json"])
    if result.exception:
        raise result.exception
    return json.loads(result.stdout)


def test_money_buys_answers_at_the_price_and_a_fixed_rule_buys_exact_posts(project):
    change(project, max_answers=5)
    add(project, RICH, 300)

    told = forecast("--budget", 20, "--answer-cents", 4)

    assert told["budget_answers"] == 500
    assert told["buys"]["posts"] == {"low": 100, "likely": 100, "high": 100}
    assert told["buys"]["places"]["low"] < 200 < told["buys"]["places"]["high"]
    assert told["to_finish"]["cost_cents"]["likely"] == 6000
    assert told["measured"] == []
    assert any("seconds to geocode" in each for each in told["assumed"])


def test_the_forecast_follows_the_queue(project):
    add(project, POOR, 200)
    add(project, RICH, 100)
    before = forecast("--answers", 500)["buys"]["places"]

    move_to_front(project, project.messages.filter(text=RICH))

    assert forecast("--answers", 500)["buys"]["places"]["low"] > 3 * before["high"]


def test_the_record_is_judged_by_todays_rules(project):
    agreed = ["i love [my] dog so much"] * 5
    decisions.review(project, [add_answered(project, *agreed).pk for _ in range(80)])
    change(project, min_answers=3)
    add(project, POOR, 100)

    told = forecast()

    assert told["to_finish"]["answers"]["likely"] == pytest.approx(300, abs=15)
    assert told["to_finish"]["places"]["likely"] > 70
    assert "for 80 of them" in " ".join(told["measured"])


def test_expert_hours_follow_the_number_of_experts(project):
    add(project, RICH, 200)
    hours = []
    for experts in (0, 1, 2):
        change(project, experts=experts)
        hours.append(forecast()["to_finish"]["expert_hours"]["likely"])

    assert 0 < hours[0] < 1
    assert hours[2] - hours[0] == pytest.approx(2 * (hours[1] - hours[0]), rel=0.05)


def test_experts_are_timed_without_their_breaks(project):
    add_ready(project, *["[Paris] and [Lyon]"] * 3)
    ann = Expert(project, "ann")
    for _ in range(3):
        ann.answer()
    Seat.objects.update(seconds=8)
    for revision, seconds in zip(Revision.objects.order_by("pk"), (0, 2, 5000), strict=True):
        revision.policy, revision.user = "adjudicated", ann.user
        revision.at = timezone.now().replace(microsecond=0) + timedelta(seconds=seconds)
        revision.save()

    assert pace.geocoding_pace(project) == pace.Pace.of(pace.ASSUMED_SECONDS_A_PLACE, 24, 6)
    assert pace.settling_pace(project) == pytest.approx((17, 1), abs=0.3)


def test_the_price_is_the_latest_batchs_or_else_assumed(project):
    add(project, POOR, 10)
    assert forecast()["answer_cents"] == pytest.approx(140 * 4 / 3 / 20, abs=0.01)

    batch = create("csv", "--reward-cents", 6, "--draft")

    assert f"100 answers cost $3.00, as in batch {batch.pk}." in forecast()["measured"]


def test_an_adaptive_draft_states_its_likely_cost_beside_the_most(project, client, manager):
    change(project, policy="adaptive")
    add(project, POOR, 750)
    add(project, RICH, 250)
    move_to_front(project, project.messages.filter(source_id__endswith="0"))

    batch = create("link", "--size", 1000, "--reward-cents", 100, "--draft")

    likely = report("show", batch.pk)["forecast"]["likely_cents"]
    assert batch.cost_cents == 25_000
    assert 5000 < likely["low"] < likely["likely"] < 16_000 < likely["high"] + 3000 < 28_000
    amount = budget.in_currency(likely["likely"], "USD")
    assert f"Likely cost: {amount} (" in run("show", batch.pk)
    client.force_login(manager)
    assert amount in client.get(batch.get_absolute_url()).text
    assert report("list")[0]["forecast"] is None


def test_a_draft_that_the_queue_outlasts_costs_all_that_it_can(project):
    add(project, POOR, 400)

    told = report("create", "--provider", "link", "--size", 40, "--reward-cents", 100, "--draft")

    assert set(told["forecast"]["likely_cents"].values()) == {told["cost_cents"]} == {1000}


def test_a_link_with_slots_to_spare_costs_what_its_range_says(project):
    add(project, "Flood in Paris", 30)
    batch = create("link", "--places", 40, "--reward-cents", 100, "--draft")
    likely = report("show", batch.pk)["forecast"]["likely_cents"]

    run("publish", batch.pk)
    while project.messages.filter(wanted__gt=0).exists():
        sit(arrive(f"/enter/{batch.entry_token}?participant=p{batch.assignments.count()}"))

    assert likely["low"] <= 100 * batch.assignments.count() <= likely["high"] < batch.cost_cents


def test_hits_cost_what_they_reserve_and_the_draft_says_how_to_pay_less(project):
    change(project, policy="adaptive")
    add(project, RICH, 400)

    told = report("create", "--provider", "csv", "--size", 400, "--reward-cents", 4, "--draft")

    assert set(told["forecast"]["likely_cents"].values()) == {4000}
    assert told["forecast"]["buys"]["posts"]["low"] == 400
    assert "first batch of 150" in told["forecast"]["notes"][-1]


def test_a_draft_stays_within_reach_while_the_gazetteer_is_away(project, monkeypatch):
    def away():
        raise Unavailable("Solr is away.")

    monkeypatch.setattr("corpus.geoparser.recogniser.place_names.open_gazetteer", away)
    add(project, RICH, 2)

    assert report("create", "--provider", "csv", "--draft")["forecast"] is None


@pytest.mark.parametrize(
    "query", ["budget=5&answers=5", "budget=nan", "budget=-1", "answers=0", "answer_cents=0"]
)
def test_a_senseless_budget_is_refused(project, manager, client, query):
    add(project, RICH, 2)
    client.force_login(manager)

    assert api_client(manager).get(f"/api/projects/floods/forecast?{query}").status_code == 400
    assert client.get(f"/projects/floods/forecast/?{query}").context["form"].errors


def test_the_page_and_the_api_give_the_commands_figures(project, manager, client):
    client.force_login(manager)
    assert "No message is waiting" in client.get("/projects/floods/forecast/").text
    add(project, RICH, 50)
    budget.set_budget(project, 1250)

    told = api_client(manager).get("/api/projects/floods/forecast?budget=12.50").json()

    assert told == forecast("--budget", 12.5)
    assert "?budget=12.50" in client.get("/projects/floods/forecast/").text
    shown = client.get("/projects/floods/forecast/?budget=12.50").text
    assert "{low} to {high}".format(**told["buys"]["places"]) in shown


def test_fewer_participants_than_a_message_needs_finish_no_post(project):
    add(project, RICH, 100)

    told = report("create", "--provider", "link", "--places", 3, "--reward-cents", 100, "--draft")

    assert set(told["forecast"]["buys"]["posts"].values()) == {0}
    assert "5 different people" in told["forecast"]["notes"][0]
