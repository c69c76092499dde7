"""Layers as evidence for the adaptive policy and for doubt."""

import json
import random

import msgspec
import pytest
from msgspec.structs import replace

from annotate.adaptive.features import Opinion, Outlook
from annotate.adaptive.fit import fit
from annotate.adaptive.policy import PolicyModel, by_confidence, first_weights
from annotate.adaptive.replay import Replay
from annotate.models import Fit, Forecast
from corpus.ingest.storage import store
from corpus.models import Job
from corpus.text.records import AnswerRecord, MentionRecord, Record
from tests.agreement.crowd import PAPER, ballot, do_chores, gold, names
from tests.agreement.test_adaptive import examples
from tests.correction.layers import add_layer
from tests.review.desk import Desk, assess
from tests.support.projects import api_client


def obscure(count, seed=0):
    """Messages in which nothing but a reader's knowledge tells a village from a friend."""
    chance, records = random.Random(seed), []
    for number in range(count):
        name = "".join(chance.choices("bdgklmnprstvaeiou", k=7)).title()
        spans = [(5, 12)] * (chance.random() < 0.3)
        answers = [
            AnswerRecord(f"w{worker}", spans * (chance.random() < 0.85))
            for worker in chance.sample(range(12), 5)
        ]
        mentions = [MentionRecord(*span, name) for span in spans]
        text = f"Love {name} so much"
        records.append(Record(id=f"{seed}-{number}", text=text, answers=answers, mentions=mentions))
    return records


WEIGHTS = ("doubt_weight", "policy_weight")
RECORDS = obscure(400)
GOOD = {record.text: gold(record) for record in RECORDS}
WRONG = {text: [] if spans else [(5, 12)] for text, spans in GOOD.items()}
RANDOM = {text: [(5, 12)] * (number % 3 == 0) for number, text in enumerate(GOOD)}


def replayed(**layers):
    return list(Replay(PAPER, adaptive=True, layers=layers).run(RECORDS))


def outcome(run):
    return [(each.verdict, len(each.ballot.votes)) for each in run]


@pytest.fixture(scope="module")
def unaided():
    return replayed()


def test_a_good_layer_saves_answers_and_loses_no_places(unaided):
    aided = replayed(good=GOOD)

    bought, bought_before = (sum(n for _, n in outcome(run)) for run in (aided, unaided))
    right, right_before = (
        sum(each.verdict.spans == gold(each.record) for each in run) for run in (aided, unaided)
    )
    assert bought < 0.9 * bought_before
    assert right >= right_before


def test_useless_and_harmful_layers_change_nothing(unaided):
    layers = {"empty": dict.fromkeys(GOOD, ()), "random": RANDOM, "wrong": WRONG, "absent": {}}

    assert outcome(replayed(**layers)) == outcome(unaided)


def test_a_copy_of_a_layer_earns_nothing_more():
    def earned(*layer_names):
        given = [
            each._replace(predictions=dict.fromkeys(layer_names, GOOD[each.ballot.text]))
            for each in examples(RECORDS)
        ]
        return list(fit(given, PAPER).layers.earned.values())

    assert earned("one", "copy") == earned("one") != []


def test_a_layer_earns_nothing_from_experts_who_saw_it():
    def learned(prompted):
        given = [
            each._replace(truth=spans, predictions={"random": spans}, prompted=prompted)
            for each in examples(RECORDS)
            for spans in [RANDOM[each.ballot.text]]
        ]
        return fit(given, PAPER)

    assert learned(False).layers.earned["random"].weight > 1
    assert not learned(True).layers.earned


@pytest.mark.parametrize("answers", range(6))
def test_a_layer_is_never_a_vote(answers):
    sure = Outlook([(9, 14, 0.97)], [Opinion("model", 6, [(9, 14)])])
    silent = ballot(*["Flood in Leeds"] * 5).first(answers)

    verdict = by_confidence(silent, PAPER, PolicyModel(first_weights()), sure)

    assert (names(verdict), verdict.buy) == (None, int(answers < 5))


def test_the_majority_rule_takes_no_notice_of_layers():
    with_layer, without = (
        outcome(Replay(PAPER, adaptive=False, layers=layers).run(RECORDS))
        for layers in ({"good": GOOD}, {})
    )

    assert with_layer == without


@pytest.mark.databases
def test_a_live_policy_takes_up_a_new_layer_and_forgets_a_deleted_one(project, manager):
    project.policy = "adaptive"
    project.save()
    fresh = [replace(each, answers=None) for each in RECORDS[200:220]]
    store(project, [replace(each, mentions=None) for each in [*RECORDS[:200], *fresh]])
    do_chores()
    layer = add_layer(project, "good", GOOD)
    add_layer(project, "wrong", WRONG)
    add_layer(project, "kept out", GOOD, evidence=False)
    forecasts = Forecast.objects.filter(message__status="tagging")

    do_chores()
    assess(project)

    api_client(manager).get("/api/projects/floods/analysis")
    do_chores()
    shown = api_client(manager).get("/api/projects/floods/analysis").json()
    good, kept_out, wrong = shown["layers"]
    assert min(good[way] for way in WEIGHTS) > 2
    assert good["precision"] > 0.9
    assert [each[way] for each in (kept_out, wrong) for way in WEIGHTS] == [None, None, 0, 0]
    assert {json.loads(each.opinions)[0][0] for each in forecasts} == {"good"}
    assert list(project.influences.values_list("name", "way")) == [("good", "policy")]
    jobs = Job.objects.count()
    do_chores()
    assert Job.objects.count() == jobs

    layer.delete()
    do_chores()
    assert Fit.objects.get().layers == {"wrong": 0}
    assert set(forecasts.values_list("opinions", flat=True)) == {"[]"}


@pytest.mark.databases
def test_review_leads_with_what_a_layer_found_and_records_it_as_proposed(project, expert):
    missed = next(each for each in RECORDS if each.mentions)
    silent = replace(missed, answers=[AnswerRecord(None, [])] * 5)
    given = [silent if each is missed else each for each in RECORDS[:200]]
    store(project, [replace(each, mentions=None) for each in given])
    add_layer(project, "good", GOOD)
    assess(project)
    desk = Desk(project, expert)

    first = desk.post("review/next")["message"]
    message = project.messages.get(pk=first["number"])
    desk.edit(message, "correct", spans=[[5, 12]], queued=True)

    assert first["id"] == missed.id
    assert "It is marked by good." in first["reasons"][0]["text"]
    assert message.mentions.get().proposed_by == "good"
    assert list(project.influences.values_list("name", "way")) == [("good", "doubt")]


def test_replay_weighs_layer_files_and_refuses_one_for_other_messages(geoloom, tmp_path):
    def write(name, records):
        (tmp_path / name).write_bytes(msgspec.json.Encoder().encode_lines(records))
        return tmp_path / name

    answers = write("answers.jsonl", RECORDS[:200])
    made = [replace(each, id="", answers=None, predicted_by="mine") for each in RECORDS[:190]]
    good, other = write("good.jsonl", made), write("other.jsonl", obscure(5, seed=1))

    done = geoloom("replay", answers, "--policy", "adaptive", "--layer", good)
    refused = geoloom("replay", answers, "--layer", other, check=False)

    assert "good.jsonl: predictions for 190 messages. They earned a weight of" in done.stderr
    assert refused.returncode == 1
    assert "other.jsonl: none of its texts" in refused.stderr
