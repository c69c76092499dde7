import json

from corpus.ingest.storage import store as store_messages
from corpus.layers import catalogue, store
from corpus.models import Influence
from corpus.scoring.runs import scoring_job
from geoloom import evaluate
from tests.layers.making import add_file, finished, run
from tests.publishing.corpora import PARIS, fires, record, release, write
from tests.support.projects import api_client


def board(manager, version="1.0"):
    url = f"/api/projects/floods/releases/{version}/leaderboard?split=all"
    return {row["name"]: row for row in api_client(manager).get(url).json()}


def score(project, made, **what):
    job = finished(scoring_job(project, made, split="all", **what))
    assert job.state == "done", job.error


def test_layers_are_ranked_on_a_release_whose_ids_are_hashed(project, manager, tmp_path):
    gold = [record(f"at://did:plc:a/post/{n}", f"Fire {n} in [Paris]", PARIS) for n in range(10)]
    made = release(project, gold)
    store_messages(project, fires(3))
    run(project, "own")
    add_file(project, tmp_path, gold[:5], "half")
    for name in ("half", "own"):
        score(project, made, layer=name)

    rows = board(manager).values()
    assert [(row["name"], row["rank"], row["recall"], row["coverage"]) for row in rows] == [
        ("own", 1, 1, 1),
        ("half", 2, 0.5, 0.5),
    ]
    assert not any(row["helped_make_gold"] for row in rows)
    assert not project.evaluations.get(name="own").report["mismatches"]["unknown"]


def test_a_model_that_helped_is_marked_under_any_name(project, manager, client, tmp_path):
    assisted = [record(f"a{n}", f"quiet night {n}", assisted_by="helper") for n in range(2)]
    earlier = release(project, fires(6))
    store_messages(project, assisted)
    run(project, "helper")
    helper = project.layers.get()
    for way in (Influence.Way.SUGGESTIONS, Influence.Way.POLICY):
        store.record_influence([helper], way)
    catalogue.delete(helper)
    made = release(project, version="2.0")
    run(project, "again")
    add_file(project, tmp_path, fires(6), "other")
    for what in ({"layer": "again"}, {"layer": "other"}, {"built_in": "untrained"}):
        score(project, made, **what)
    score(project, earlier, layer="again")

    ways = [
        "its suggestions were accepted or corrected in 2 of the messages",
        "the adaptive policy weighed it",
    ]
    marks = {name: row["helped_make_gold"] for name, row in board(manager, "2.0").items()}
    assert marks == {"again": ways, "Built-in, as shipped": ways, "other": []}
    assert board(manager)["again"]["helped_make_gold"] == []
    client.force_login(manager)
    assert client.get("/projects/floods/geoparsers/").text.count("helped make this gold") == 2


def test_an_llm_is_not_scored_on_its_own_examples(project, llm):
    store_messages(project, fires(20))
    run(project, recogniser="llm", examples=3)
    score(project, None, layer="mine")

    assert project.evaluations.get().report["messages"] == 17


def test_a_model_is_not_blamed_for_a_deleted_layer_of_the_same_name(project, manager, tmp_path):
    store_messages(project, [record("a", "quiet night", assisted_by="mine")])
    made = release(project, fires(6))
    run(project, "mine")
    store.record_influence([project.layers.get()], Influence.Way.SUGGESTIONS)
    catalogue.delete(project.layers.get())
    add_file(project, tmp_path, fires(6), "mine")

    score(project, made, layer="mine")

    assert board(manager)["mine"]["helped_make_gold"] == []


def test_every_way_of_scoring_a_label_studio_file_takes_its_predictions(geoloom):
    def result(start, end):
        value = {"start": start, "end": end, "labels": ["LOC"]}
        return [{"type": "labels", "from_name": "label", "to_name": "text", "value": value}]

    task = {
        "id": 1,
        "data": {"id": "a", "text": "Flood in Paris"},
        "annotations": [{"ground_truth": True, "result": result(9, 14)}],
        "predictions": [{"model_version": "m", "result": result(0, 5)}],
    }
    (predicted := geoloom.folder / "tasks.json").write_text(json.dumps([task]))
    gold = write(geoloom.folder / "gold.jsonl", [record("a", "Flood in [Paris]")])

    printed = json.loads(geoloom("evaluate", gold, predicted, "--json").stdout)

    assert printed["f1"] == evaluate(gold, predicted)["f1"] == 0
