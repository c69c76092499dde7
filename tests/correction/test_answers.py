from zipfile import ZipFile

import pytest

from annotate.models import Edit
from annotate.tagging.workers import invite
from corpus.ingest.storage import store
from corpus.models import Project
from corpus.publish.writers.formats import FORMATS
from corpus.readers.reader import read
from corpus.store.messages import records
from corpus.store.withdrawal import withdraw
from corpus.text.records import MentionRecord
from geoloom.pipeline import PIPELINE
from tests.correction.layers import Corrector, add_layer, add_suggested
from tests.geocoding.panel import LYON, PARIS, PARIS_TEXAS, Expert, find_candidates, places, stage
from tests.review.desk import assess, exported
from tests.support.projects import add_message, api_client, marked, run_jobs

pytestmark = pytest.mark.databases


def proposers(message):
    record = exported(message)
    return record.assisted_by, [(each.text, each.proposed_by) for each in record.mentions or ()]


def placed(bracketed, *ids):
    spans = marked(bracketed)[1]
    return [{"start": s, "end": e, "place_id": pk} for (s, e), pk in zip(spans, ids, strict=True)]


def test_accepting_completes_a_message_and_says_what_the_model_proposed(project, solo):
    paris, rain = add_suggested(project, "Flood in [#Paris]", "Rain again")
    add_message(project, "The layer has not seen this")

    kinds = [solo.accept()["kind"] for _ in range(2)]

    assert kinds == ["accepted"] * 2
    assert (stage(paris), places(paris), stage(rain)) == ("complete", [PARIS], "complete")
    assert (proposers(paris), proposers(rain)) == (("mine", [("Paris", "mine")]), ("mine", []))
    assert exported(paris).mentions[0].decided_by == "one expert"
    task = solo.next()
    assert task["message"] is None
    assert task["figures"] == {"accepted": 2, "corrected": 0, "left": 0, "unpredicted": 1}
    said = " ".join(PIPELINE.tagging_method(project))
    assert "For 2 messages one expert decided alone" in said
    assert '"mine" (made up: mine)' in said


def test_only_the_spans_that_the_model_gave_are_its_proposals(project, solo):
    [message] = add_suggested(project, "[From] [Paris] to Lyon")

    done = solo.answer(
        solo.next()["message"], choices=placed("From [Paris] to [Lyon]", PARIS, LYON)
    )

    assert done["kind"] == "amended"
    assert proposers(message) == ("mine", [("Paris", "mine"), ("Lyon", None)])


def test_spans_alone_get_no_place_and_the_record_outlives_geocoding(project, solo):
    [message] = add_suggested(project, "From [Paris] to Lyon")

    solo.answer(solo.next()["message"], spans=[[5, 10]])
    assert (stage(message), places(message)) == ("alternates", [None])

    find_candidates()
    for name in ("first", "second"):
        expert = Expert(project, name)
        both = placed("From [Paris] to [Lyon]", PARIS, LYON)
        body = {"task": expert.next()["task"], "choices": both, "corrects_spans": True}
        assert expert.client.post(f"{solo.url}geocoding/answer", body).status_code == 200
    assert stage(message) == "complete"
    assert proposers(message) == ("mine", [("Paris", "mine"), ("Lyon", None)])


def test_the_record_follows_edits_and_their_undoing(project, solo):
    [message] = add_suggested(project, "From [Paris] to Lyon")
    solo.accept()
    as_accepted = proposers(message)

    solo.correct(message, "From Paris to Lyon")
    assert proposers(message) == ("mine", [])
    solo.edit(message, "correct", choices=placed("From [Paris] to Lyon", PARIS_TEXAS))
    assert proposers(message) == as_accepted
    reopened = solo.edit(message, "reopen", to="workers")
    afresh = solo.correct(message, "From Paris to [Lyon]")
    assert proposers(message) == (None, [("Lyon", None)])
    solo.undo(afresh)
    solo.undo(reopened)
    assert proposers(message) == as_accepted


@pytest.mark.parametrize("name", ["jsonl", "csv", "geocorpora", "lgl", "label-studio"])
def test_the_record_outlives_an_export_and_an_import(project, solo, name, tmp_path):
    add_suggested(project, "From [Paris] to Lyon", "Rain again")
    solo.answer(solo.next()["message"], choices=placed("From [Paris] to [Lyon]", PARIS, LYON))
    solo.accept()
    file = tmp_path / f"corpus.{FORMATS[name].extension}"
    file.write_bytes(b"".join(FORMATS[name].write(records(project))))
    other = Project.objects.create(slug="other")

    store(other, read([file]))

    assert [proposers(each) for each in other.messages.order_by("pk")] == [
        ("mine", [("Paris", "mine"), ("Lyon", None)]),
        ("mine", []),
    ]


def test_undo_gives_the_message_back_to_the_expert_and_to_workers(project, solo):
    first, _, _ = add_suggested(project, "In [Paris]", "In [Lyon]", "Rain")
    earlier, later = solo.accept(), solo.accept()

    solo.take_back(later)
    task = solo.take_back(earlier)

    first.refresh_from_db()
    assert (first.status, first.wanted, first.assisted_by) == ("tagging", 5, "")
    assert not first.mentions.exists()
    assert solo.take_back(earlier) == task == solo.next()
    assert (task["message"]["number"], task["last"]) == (first.pk, None)


def test_a_repeat_is_one_answer_and_a_stale_tab_is_refused(project, solo):
    message, _ = add_suggested(project, "In [Paris]", "Rain")
    shown = solo.next()["message"]

    answered = solo.accept(shown)
    assert solo.accept(shown) == answered
    solo.answer(shown, spans=[], expect=409)
    solo.answer({**shown, "state": ""}, spans=[], expect=409)
    assert (places(message), Edit.objects.count()) == ([PARIS], 1)

    solo.take_back(answered)
    solo.accept(shown, expect=409)


def test_two_experts_get_different_messages_and_a_skip_frees_one(project, solo, expert):
    first, second, third = add_suggested(project, "Rain", "Snow", "Hail")
    other = Corrector(project, expert)

    def number(desk, **body):
        return desk.next(**body)["message"]["number"]

    assert [number(solo), number(other), number(solo)] == [first.pk, second.pk, first.pk]
    assert number(solo, skipped=[first.pk]) == third.pk
    assert number(other, skipped=[second.pk]) == first.pk


def test_messages_moved_to_the_front_come_first(project, solo):
    _, last = add_suggested(project, "Rain", "Snow")
    project.messages.filter(pk=last.pk).update(front=-1)

    assert solo.next()["message"]["number"] == last.pk


def test_workers_on_the_same_project_see_no_suggestion_and_lose_no_work(project, solo):
    first, second, third = add_suggested(project, "In [Paris]", "In [Lyon]", "Rain")
    worker = api_client(invite(project, 1)[0].rsplit("/", 1)[1])
    assert solo.next()["message"]["number"] == third.pk
    solo.accept()
    shown = solo.next()["message"]

    task = worker.post("/api/tagging/next").json()
    solo.accept(shown)
    assert solo.next()["message"] is None
    answers = [{"id": each["id"], "spans": []} for each in task["messages"]]
    reply = worker.post("/api/tagging/answer", {"task": task["task"], "answers": answers})

    assert {key for each in task["messages"] for key in each} == {"id", "text", "tokens"}
    assert (reply.status_code, second.answers.count(), places(second)) == (200, 1, [LYON])
    assert solo.next()["message"]["number"] == first.pk
    assert worker.post("/api/projects/floods/correction/next").status_code in (401, 403)


def test_a_withdrawn_message_takes_no_answer(project, solo):
    [message] = add_suggested(project, "In [Paris]")
    shown = solo.next()["message"]
    withdraw(project, [message.source_id])

    solo.accept(shown, expect=409)


def test_the_default_is_the_files_place_until_the_project_has_settled_the_name(project, solo):
    texts = ["In Paris", "At Paris"]
    one, other = (add_message(project, text) for text in texts)
    texas = MentionRecord(3, 8, geonames_id=PARIS_TEXAS)
    add_layer(project, "mine", {text: [texas] for text in texts})

    shown = solo.next()["message"]
    solo.answer(shown, choices=placed("In [Paris]", PARIS))
    solo.accept()

    assert shown["placing"]["message"]["mentions"][0]["candidates"][0]["id"] == PARIS_TEXAS
    assert places(one) == places(other) == [PARIS]


def test_a_span_that_cuts_a_letter_from_its_accent_is_offered_whole(project, solo):
    add_message(project, "Bogota\u0301 !")
    add_layer(project, "mine", {"Bogota\u0301 !": [(0, 6), (8, 9)]})

    assert solo.next()["message"]["spans"] == [[0, 7]]


def test_a_model_is_not_judged_on_the_gold_that_it_proposed_under_any_name(project, solo):
    texts = [f"Flood in [Paris] {number}" for number in range(3)]
    add_suggested(project, *texts)
    add_layer(project, "again", dict(map(marked, texts)), model="made up: mine")
    add_layer(project, "another", dict(map(marked, texts)))
    for _ in texts:
        solo.accept()

    judged = {name: record["judged"] for name, record in assess(project).layers.items()}

    assert judged == {"another": 3}


def test_a_release_says_what_the_model_proposed(project, solo):
    add_suggested(project, "From [Paris] to Lyon", "Rain again")
    both = placed("From [Paris] to [Lyon]", PARIS, LYON)
    solo.answer(solo.next()["message"], choices=both)
    solo.accept()

    solo.post("releases", expect=202, version="1.0")
    run_jobs()

    with ZipFile(project.releases.get().path) as archive:
        held = "".join(archive.read(name).decode() for name in archive.namelist())
    assert "A model proposed 1 of the 2 mentions." in held
    assert (held.count('"assisted_by":"mine"'), held.count('"proposed_by":"mine"')) == (2, 1)


def test_one_person_reviews_and_audits_their_own_corpus(project, solo):
    add_suggested(project, "Flood in Paris", *(f"Rain {number}" for number in range(3)))
    for _ in range(4):
        solo.accept()
    solo.post("audits", expect=202)
    run_jobs()

    task = solo.post("auditing/next")
    while item := task["item"]:
        assert item.keys() == {"number", "text", "tokens"}
        spans = [[9, 14]] * ("Paris" in item["text"])
        task = solo.post(f"auditing/{item['number']}/label", spans=spans)
    assess(project)

    assert solo.get("audits")["latest"]["wrong"] == 1
    assert (
        "In 4 of them the auditor was checking their own" in PIPELINE.error_rate(project).statement
    )
    assert solo.post("review/next")["message"]["text"] == "Flood in Paris"
