import json

import pytest

from annotate.geocoding.study_areas import set_area
from corpus.base.errors import Refusal
from corpus.ingest.storage import store as store_messages
from corpus.jobs import queue
from corpus.layers import catalogue, matching, store
from corpus.layers.files import file_job
from corpus.models import Answer, Mention, Prediction, Status
from corpus.store.withdrawal import withdraw
from corpus.text.records import MentionRecord, Record
from tests.layers.making import add_file, add_texts, finished, found
from tests.publishing.corpora import LYON, PARIS, PARIS_TEXAS, record, write

pytestmark = pytest.mark.databases


def test_a_layer_is_neither_votes_nor_gold_and_tells_nothing_found_from_not_run(project, tmp_path):
    add_texts(project, "Fire in Paris", "so tired", "Rain in Lyon")
    add_file(project, tmp_path, [record(0, "Fire in [Paris]"), record(1, "so tired")])

    layer, (fire, tired, rain) = project.layers.get(), project.messages.order_by("pk")
    predicted = store.predicted([fire.pk, tired.pk, rain.pk])
    assert {pk: each[layer.pk].spans for pk, each in predicted.items()} == {
        fire.pk: [(8, 13)],
        tired.pk: [],
    }
    assert set(project.messages.values_list("status", "wanted")) == {(Status.TAGGING, 5)}
    assert not Mention.objects.exists()
    assert not Answer.objects.exists()


def test_every_row_is_accounted_for(project, tmp_path):
    add_texts(project, "in Paris", "a & b in  Lyon", "copy", "copy", "gone", "in Leeds", "#Hull")
    withdraw(project, ["4"])
    rows = [
        Record(id="0", text="", mentions=[MentionRecord(3, 8)]),
        record(1, "a &amp; b in [Lyon]"),
        record("of the tool", "copy"),
        record(3, "[copy]"),
        record(6, "[#Hull]"),
        record(0, "in Paris"),
        record(4, "gone"),
        record(5, "edited"),
        record(99, "unknown"),
        Record(id="5", text="in Leeds"),
        Record(id="5", text="in Leeds", mentions=[MentionRecord(3, 80)]),
    ]
    report = add_file(project, tmp_path, rows).report

    assert found(project) == {"0": ["Paris"], "1": ["Lyon"], "2": [], "3": ["copy"], "6": ["Hull"]}
    assert [report[key] for key in ("read", "taken", "left_out", "refused")] == [11, 5, 5, 1]
    reasons = ("REPEATED", "WITHDRAWN", "OTHER_TEXT", "UNKNOWN", "NO_PREDICTION")
    lines = [report["notes"][getattr(matching, each)]["examples"][0]["line"] for each in reasons]
    assert (lines, report["refusals"][0]["line"]) == ([6, 7, 8, 9, 10], 11)


def test_the_ranker_places_only_spans_without_a_place_and_uses_the_study_area(project, tmp_path):
    add_texts(project, "Fire in Paris", "Paris again")
    set_area(project, "Texas")
    rows = [record(0, "Fire in [Paris]"), record(1, "[Paris] again", {"geonames_id": 2988507})]
    report = add_file(project, tmp_path, rows).report

    ours, theirs = (each.mentions[0] for each in store.records(project.layers.get()))
    assert (ours.geonames_id, report["placed"]) == (PARIS_TEXAS["geonames_id"], 1)
    assert (theirs.geonames_id, theirs.lat) == (PARIS["geonames_id"], PARIS["lat"])


def test_more_output_adds_to_a_layer_and_never_changes_it(project, tmp_path):
    add_texts(project, "in Paris", "in Lyon")
    add_file(project, tmp_path, [record(0, "in [Paris]", predicted_by="mine")])
    more = [record(0, "in Paris"), record(1, "in [Lyon]", LYON)]

    other = add_file(project, tmp_path, [record(1, "in Lyon", predicted_by="yours")])
    assert "holds the predictions of mine" in other.error
    assert add_file(project, tmp_path, more).report["added"] == 1
    assert add_file(project, tmp_path, more).report["added"] == 0
    assert found(project) == {"0": ["Paris"], "1": ["Lyon"]}


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ([{"id": "0", "text": "in Paris"}], "No row holds a model's predictions"),
        ([{"id": "9", "text": "other", "mentions": []}], "no message of the project (1)"),
        ([{"text": "in Paris", "ents": [{"start": 3, "end": 8, "label": "SPOT"}]}], "SPOT (1)"),
        ([], "The files are empty"),
    ],
)
def test_a_wrong_file_says_why_and_leaves_no_layer(project, tmp_path, rows, said):
    add_texts(project, "in Paris")
    assert said in add_file(project, tmp_path, rows).error
    assert not project.layers.exists()


def test_a_name_is_checked_or_taken_from_the_file(project, tmp_path):
    add_texts(project, "in Paris")
    path = str(write(tmp_path / "BERT large.v2.jsonl", [record(0, "in Paris")]))

    with pytest.raises(Refusal, match="letters, digits"):
        file_job(project, "../x", [path], {})
    assert finished(file_job(project, "", [path], {})).report["layer"]["name"] == "bert-large"


def test_a_withdrawal_erases_predictions_and_what_the_report_quotes(project, tmp_path):
    post = "at://did:plc:ana/app.bsky.feed.post/1"
    store_messages(project, [Record(id=post, text="in #Secretville")])
    job = add_file(project, tmp_path, [record(post, "in [#Secretville]")] * 2)
    assert "Secretville" in json.dumps(job.report)

    withdraw(project, [post])

    job.refresh_from_db()
    assert not Prediction.objects.exists()
    assert "Secretville" not in json.dumps(job.report)
    assert "did:plc" not in json.dumps(job.report)
    layer, message = project.layers.get(), project.messages.get()
    assert store.write(layer, {message.pk: [MentionRecord(0, 2)]}) == 0


def test_nothing_is_written_to_a_deleted_layer(project, tmp_path):
    add_texts(project, "in Paris", "in Lyon")
    add_file(project, tmp_path, [record(0, "in Paris")])
    layer = project.layers.get()
    catalogue.delete(project.layers.get())

    with pytest.raises(Refusal, match="has been deleted"):
        store.write(layer, {project.messages.last().pk: []})


def test_a_second_file_never_replaces_one_that_is_waiting(project, tmp_path):
    add_texts(project, "Flood in Paris")
    path = str(write(tmp_path / "part.jsonl", [record("0", "Flood in [Paris]")]))
    queue.start(file_job(project, "mine", [path], {}))

    with pytest.raises(Refusal, match="still waiting"):
        file_job(project, "mine", [path, path], {})


def test_a_pipelines_single_tokens_are_refused_and_not_all_taken_for_places(project, tmp_path):
    add_texts(project, "Obama visits Paris")
    token = {"entity": "B-PER", "score": 0.9, "index": 1, "word": "Obama", "start": 0, "end": 5}
    path = tmp_path / "tokens.jsonl"
    path.write_text(json.dumps({"text": "Obama visits Paris", "entities": [token]}))

    assert "aggregation_strategy" in finished(file_job(project, "mine", [str(path)], {})).error


def test_a_withdrawal_erases_a_quote_with_an_apostrophe_and_any_jobs_form(project, tmp_path):
    add_texts(project, "in #Coeur d'Alene")
    job = add_file(project, tmp_path, [record("0", "in [#Coeur d'Alene]")])
    assert "Alene" in str(job.report)
    error = "a.csv has no text column (found: in Coeur d'Alene, x)."
    project.jobs.create(kind="score_parser", arguments={}, state="failed", error=error, form=error)

    withdraw(project, ["0"])

    assert "Alene" not in str(list(project.jobs.values()))
