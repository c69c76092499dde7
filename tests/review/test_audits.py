import json

import pytest

from annotate.models import AuditItem
from corpus.ingest.storage import store
from corpus.store.withdrawal import withdraw
from corpus.text.records import MentionRecord, Record
from geoloom.pipeline import PIPELINE
from tests.geocoding.panel import PARIS, PARIS_TEXAS
from tests.review.desk import Desk, assess, exported
from tests.support.projects import add_user, run_jobs

pytestmark = pytest.mark.databases
FRANCE = MentionRecord(9, 14, geonames_id=PARIS, name="Paris", lat=48.9, lon=2.3)
TEXAS = MentionRecord(9, 14, geonames_id=PARIS_TEXAS, name="Paris", lat=33.7, lon=-95.6)


@pytest.fixture
def corpus(project):
    """Ten messages about Paris, of which one is unmarked and one misplaced, and thirty of rain."""
    given = {"missed": [], "misplaced": [TEXAS], **{f"right{n}": [FRANCE] for n in range(8)}}
    about = [
        Record(id=k, text=f"Flood in Paris {n}", mentions=v)
        for n, (k, v) in enumerate(given.items())
    ]
    store(project, about + [Record(id=f"{n}", text=f"Rain {n}", mentions=[]) for n in range(30)])


def draw(boss, **options):
    boss.post("audits", expect=202, **options)
    run_jobs()
    return boss.get("audits")["audits"][-1]


def label(desk, most=1000):
    """As a faultless auditor. Returns the last task."""
    task = desk.post("auditing/next")
    for _ in range(most):
        if not task["item"]:
            break
        paris = [{"start": 9, "end": 14, "geonames_id": PARIS}] * ("Paris" in task["item"]["text"])
        task = desk.post(f"auditing/{task['item']['number']}/label", choices=paris)
    return task


def test_an_audit_measures_the_corpus_and_changes_nothing_in_it(project, corpus, desk, boss):
    assert "unknown" in PIPELINE.error_rate(project).statement
    missed = project.messages.get(source_id="missed")
    draw(boss)

    assert label(desk) == {"item": None, "open": False}

    audit = boss.get("audits")["latest"]
    assert (audit["population"], audit["audited"], audit["wrong"]) == (40, 40, 2)
    values = [audit[name]["value"] for name in ("precision", "recall", "place_accuracy")]
    assert values == pytest.approx([1, 0.9, 8 / 9])
    assert ("Span recall", "90.0% (95% interval 90.0% to 90.0%)") in PIPELINE.error_rate(
        project
    ).figures
    assert "Paris" not in json.dumps(PIPELINE.error_rate(project))
    assert exported(missed).mentions == []

    assess(project)
    reasons = {m["id"]: [r["text"] for r in m["reasons"]] for m in desk.get("review")["messages"]}
    assert "“Paris” was marked by an auditor." in reasons.pop("missed")
    assert "“Paris” was given another place by an auditor." in reasons.pop("misplaced")
    assert not reasons


def test_corrections_after_the_draw_do_not_flatter_it(project, corpus, desk, boss):
    draw(boss)
    right = [{"start": 9, "end": 14, "geonames_id": PARIS}]
    for message in project.messages.filter(source_id__in=["missed", "misplaced"]):
        boss.edit(message, "correct", choices=right)

    label(desk)

    audit = boss.get("audits")["latest"]
    assert (audit["wrong"], audit["recall"]["value"], audit["changed_since"]) == (2, 0.9, 2)
    assert "do not reflect: 2." in PIPELINE.error_rate(project).statement
    assess(project)
    assert desk.get("review")["messages"] == []


def test_a_reviewer_who_stands_by_a_message_has_the_last_word(project, corpus, desk, boss):
    missed = project.messages.get(source_id="missed")
    boss.edit(missed, "correct", spans=[], queued=True)
    draw(boss)
    label(desk)
    assess(project)
    assert "missed" in [each["id"] for each in boss.get("review")["messages"]]

    boss.edit(missed, "correct", spans=[], queued=True)

    assess(project)
    assert [each["id"] for each in boss.get("review")["messages"]] == ["misplaced"]


def test_the_auditor_is_shown_nothing_of_the_corpus_and_no_figure(project, corpus, desk, boss):
    draw(boss)
    item = AuditItem.objects.get(message__source_id="misplaced")

    task = desk.post("auditing/next")
    ranked = desk.post(f"auditing/{item.pk}/candidates", spans=[{"start": 9, "end": 14}])
    label(desk, 5)

    assert set(task["item"]) == {"number", "text", "tokens"}
    assert "outcome" not in ranked
    assert "misplaced" not in json.dumps(ranked)
    assert not any(ranked["mentions"][0].get(name) for name in ("imported", "precedent"))
    [audit] = boss.get("audits")["audits"]
    assert (audit["labelled"], "recall" in audit, boss.get("audits")["latest"]) == (5, False, None)
    assess(project)
    assert len(desk.get("review", limit=100)["messages"]) == 5


def test_two_auditors_get_different_messages_and_a_repeat_is_one_label(project, corpus, desk, boss):
    draw(boss)
    other = Desk(project, add_user(project, "other"))
    mine, theirs = (each.post("auditing/next")["item"] for each in (desk, other))
    call = f"auditing/{mine['number']}/label"

    assert mine == desk.post("auditing/next")["item"] != theirs
    desk.post(call, spans=[[0, 4]], expect=400)
    first, again = desk.post(call, spans=[]), desk.post(call, spans=[])
    other.post(call, spans=[], expect=409)

    assert (first, first["labelled"]) == (again, 1)
    assert desk.post("auditing/undo")["item"] == mine
    desk.post("auditing/undo", expect=400)


def test_an_audit_ends_early_only_with_enough_labels_and_then_stays(project, corpus, desk, boss):
    audit = draw(boss, seed=3)
    boss.post("audits", expect=400)
    label(desk, 10)
    assert "at least 30" in boss.post(f"audits/{audit['id']}/finish", expect=400)["detail"]
    held = label(desk, 27)["item"]

    finished = boss.post(f"audits/{audit['id']}/finish")

    assert (finished["audited"], finished["population"]) == (37, 40)
    assert finished["messages_right"]["low"] < finished["messages_right"]["high"]
    desk.post(f"auditing/{held['number']}/label", spans=[], expect=404)
    assert boss.client.delete(f"{boss.url}audits/{audit['id']}").status_code == 400


def test_a_seed_repeats_a_draw_and_a_discarded_audit_leaves_nothing(project, corpus, boss):
    samples = []
    for seed in (1, 1, 2):
        audit = draw(boss, size=30, seed=seed)
        samples.append(list(AuditItem.objects.order_by("pk").values_list("message", flat=True)))
        assert boss.client.delete(f"{boss.url}audits/{audit['id']}").status_code == 204

    assert (len(samples[0]), AuditItem.objects.count()) == (30, 0)
    assert samples[0] == samples[1] != samples[2]


def test_withdrawing_the_last_unlabelled_message_finishes_the_audit(project, corpus, desk, boss):
    draw(boss)
    last = AuditItem.objects.get(pk=label(desk, 39)["item"]["number"])

    withdraw(project, [last.message.source_id, "right0"])

    assert not desk.post("auditing/next")["open"]
    assert AuditItem.objects.count() == boss.get("audits")["latest"]["audited"] < 40


def test_an_empty_corpus_cannot_be_audited(boss):
    assert "No message is complete" in boss.post("audits", expect=400)["detail"]


def test_an_audit_of_a_sample_also_measures_its_pool(project, corpus, desk, boss):
    project.messages.update(weight=2)
    project.messages.filter(source_id="missed").update(weight=18)
    project.messages.filter(source_id="0").update(weight=None)
    draw(boss)
    project.messages.update(weight=1)
    label(desk)
    audit = boss.get("audits")["latest"]
    recall = audit["pool"]["recall"]

    assert (audit["recall"]["value"], recall["value"]) == pytest.approx((0.9, 18 / 36))
    assert recall["low"] < 0.5 <= recall["high"]
    assert audit["pool"]["posts"] == 38 * 2 + 18
    assert "Span recall, for the pool" in dict(PIPELINE.error_rate(project).figures)
