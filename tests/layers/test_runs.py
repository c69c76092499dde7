import json
import sqlite3
from contextlib import closing

import pytest

from annotate.geocoding.study_areas import set_area
from corpus.base.errors import Refusal
from corpus.geoparser import project_models
from corpus.geoparser.llm import cache
from corpus.ingest.storage import store as store_messages
from corpus.jobs import queue, runner
from corpus.layers import runs, store
from corpus.store.withdrawal import withdraw
from tests.crowds.stand_in import Reply
from tests.geoparser.llm_stand_in import TOKENS_A_CALL, capitalised
from tests.layers.making import add_texts, finished, found, run
from tests.publishing.corpora import PARIS_TEXAS, fires, record, write
from tests.support.projects import api_client

pytestmark = pytest.mark.databases
FIRES = [f"fire number {n} in Paris" for n in range(12)]


def cached():
    with closing(sqlite3.connect(cache.cache_path())) as database:
        return database.execute("SELECT COUNT(*) FROM answers").fetchone()[0]


def test_a_run_goes_on_where_the_last_one_ended_in_the_study_area(project):
    add_texts(project, "Fire in Paris", "so tired", "Rain in Lyon")
    set_area(project, "Texas")

    assert run(project, limit=2).report["layer"]["remaining"] == 1
    assert run(project).report["added"] == 1
    assert run(project).report["added"] == 0
    assert found(project) == {"0": ["Paris"], "1": [], "2": ["Lyon"]}
    paris = next(store.records(project.layers.get())).mentions[0]
    assert paris.geonames_id == PARIS_TEXAS["geonames_id"]
    assert 0 < paris.confidence <= 1


def test_a_layer_never_mixes_two_models(project, llm):
    add_texts(project, "in Paris")
    run(project)
    with pytest.raises(Refusal, match="was made by built-in"):
        run(project, recogniser="llm")


def test_the_trained_model_says_which_messages_it_learnt_from(project):
    store_messages(project, fires(5))
    finished(project_models.training_job(project))
    store_messages(project, fires(1, first=5))
    run(project, recogniser="trained")

    records = store.records(project.layers.get())
    assert [each.seen_in_training for each in records] == [True] * 5 + [False]


def test_an_llm_is_told_the_instructions_and_examples_that_the_layer_began_with(project, llm):
    project.tag = "Bus stops too"
    project.save()
    store_messages(project, [record("settled", "stuck at [Mill Lane]")])
    add_texts(project, *FIRES[:2])
    run(project, recogniser="llm", limit=2)
    project.tag = "Only countries"
    project.save()
    run(project)

    system, example, answer, _ = (turn["content"] for turn in llm.bodies[-1]["messages"])
    assert "Bus stops too" in system
    assert (example, answer) == ('{"post": "stuck at Mill Lane"}', '{"places": ["Mill Lane"]}')
    layer = project.layers.get()
    assert [each.seen_in_training for each in store.records(layer)] == [True, False, False]
    assert "Mill Lane" not in json.dumps(layer.recipe)


def test_a_budget_holds_across_an_outage_and_the_next_run_pays_only_for_the_rest(project, llm):
    add_texts(project, *FIRES)
    llm.refuse("chat", Reply(503, "away"), skip=3, times=1000)
    job = run(project, recogniser="llm", token_budget=5000)
    assert job.state == "queued"

    llm.recover()
    runner.run(job.pk)
    job.refresh_from_db()
    assert job.report["usage"]["tokens"] == len(llm.posts) * TOKENS_A_CALL <= 5000
    assert "budget of 5,000 tokens ran out" in job.report["problems"][0]
    assert len(found(project)) == len(llm.posts) > 3

    assert run(project).report["layer"]["remaining"] == 0
    assert sorted(llm.posts) == sorted(FIRES)


def test_nothing_goes_to_an_address_that_the_user_was_not_shown(project, llm, monkeypatch):
    add_texts(project, *FIRES)
    request = runs.plan_run(project, "mine", {"recogniser": "llm"}).job()
    monkeypatch.setenv("GEOLOOM_LLM_URL", f"{llm.url}/v1/")

    assert "Nothing was sent" in finished(request).error
    assert not llm.posts
    assert not project.layers.exists()


def during_the_first_call(monkeypatch, act):
    watch, waiting = runs._Run.watch, [act]

    def watching(self):
        if waiting:
            waiting.pop()()
        watch(self)

    monkeypatch.setenv("GEOLOOM_LLM_CALLS", "1")
    monkeypatch.setattr(runs._Run, "watch", watching)


def test_a_withdrawal_empties_the_cache_even_during_a_run(project, llm, monkeypatch):
    add_texts(project, *FIRES[:3])
    during_the_first_call(monkeypatch, lambda: withdraw(project, ["1"]))
    run(project, recogniser="llm")
    assert (set(found(project)), cached()) == ({"0", "2"}, 2)

    withdraw(project, ["0"])
    assert (set(found(project)), cached()) == ({"2"}, 1)


@pytest.mark.parametrize("gone", [0, 5])
def test_a_run_goes_on_without_a_message_that_is_withdrawn(project, llm, monkeypatch, gone):
    add_texts(project, *FIRES)
    during_the_first_call(monkeypatch, lambda: withdraw(project, [str(gone)]))

    assert run(project, recogniser="llm").state == "done"

    others = [text for number, text in enumerate(FIRES) if number != gone]
    assert llm.posts == [FIRES[0], *(text for text in others if text != FIRES[0])]
    assert len(found(project)) == cached() == len(others)


def test_a_withdrawn_example_is_not_sent_again(project, llm, monkeypatch):
    add_texts(project, *FIRES)
    store_messages(project, [record("settled", "stuck at [Mill Lane]")])
    during_the_first_call(monkeypatch, lambda: withdraw(project, ["settled"]))

    job = run(project, recogniser="llm")
    assert "as an example has been withdrawn" in job.error
    queue.retry(job)
    runner.run(job.pk)

    assert len(found(project)) == 12
    assert "Mill Lane" not in json.dumps(llm.bodies[1:])


def test_cancelling_stops_the_calls(project, llm, monkeypatch):
    add_texts(project, *FIRES)
    during_the_first_call(monkeypatch, lambda: queue.cancel(project.jobs.get(kind="run_layer")))

    assert run(project, recogniser="llm").state == "cancelled"
    assert len(llm.posts) == cached() == 1


def test_a_projects_parser_uses_its_study_area(project, manager):
    store_messages(project, [record(n, "Fire in [Paris]") for n in range(3)])
    finished(project_models.training_job(project))
    set_area(project, "Texas")

    reply = api_client(manager).post("/api/parse", {"text": "Fire in Paris", "project": "floods"})
    assert reply.json()["mentions"][0]["geonames_id"] == PARIS_TEXAS["geonames_id"]


def test_from_a_file_and_a_run_to_a_score_a_backup_and_a_deletion(geoloom, tmp_path):
    write(tmp_path / "gold.jsonl", fires(4))
    geoloom("project", "create", "fires")
    geoloom("import", "fires", "gold.jsonl")
    geoloom("area", "fires", "Texas")

    parsed = geoloom("parse", "fires").stdout
    assert parsed.count(str(PARIS_TEXAS["geonames_id"])) == 4
    added = geoloom("layer", "add", "fires", "piped", "-", input=parsed)
    assert "Read 4 rows: 4 taken" in added.stderr
    assert "at 3 more messages" in geoloom("layer", "run", "fires", "own", "--limit", 3).stderr
    assert json.loads(geoloom("evaluate", "fires", "layer:own", "--json").stdout)["recall"] == 0.75
    assert "Give --evidence" in geoloom("layer", "set", "fires", "own", check=False).stderr
    geoloom("layer", "set", "fires", "own", "--no-evidence")
    geoloom("layer", "delete", "fires", "piped")
    exported = geoloom("layer", "export", "fires", "own").stdout
    geoloom("backup", "saved.zip")

    geoloom.env["GEOLOOM_HOME"] = str(tmp_path / "restored")
    geoloom("restore", "saved.zip")
    [listed] = json.loads(geoloom("layer", "list", "fires", "--json").stdout)
    assert (listed["name"], listed["messages"], listed["evidence"]) == ("own", 3, False)
    assert geoloom("layer", "export", "fires", "own").stdout == exported


def test_a_run_that_stored_nothing_goes_on_with_its_own_model_and_asks_again(project, llm):
    add_texts(project, "Flood in Paris")

    def no_credit(post):
        raise Reply(402, {"error": {"message": f"No credit for: {post}"}})

    llm.model = no_credit
    failed = run(project, recogniser="llm")
    llm.model = lambda post: "I cannot say."
    assert (failed.state, run(project).report["added"]) == ("failed", 0)
    llm.model = capitalised

    assert run(project).report["layer"]["model"] == "llm:tiny"
    assert "Paris" in found(project)["0"]
    withdraw(project, ["0"])
    assert not project.jobs.filter(error__contains="Paris")
