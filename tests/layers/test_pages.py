import json

import pytest
from playwright.sync_api import expect

from annotate.tagging.workers import invite
from corpus.models import Job
from tests.layers.making import add_texts, found, run
from tests.publishing.corpora import record, write
from tests.support.browser import open_from_sidebar
from tests.support.projects import api_client, run_jobs

API = "/api/projects/floods"


def test_a_layer_is_added_read_changed_and_deleted_through_the_api(project, manager, tmp_path):
    add_texts(project, "in Paris", "in Lyon")
    api, url = api_client(manager), f"{API}/layers/mine"
    with write(tmp_path / "mine.jsonl", [record(0, "in [Paris]")]).open("rb") as file:
        assert api.post(f"{API}/layers", {"file": file}, format="multipart").status_code == 202
    run_jobs()

    [listed] = api.get(f"{API}/layers").json()
    assert (listed["messages"], listed["with_mentions"], listed["remaining"]) == (1, 1, 1)
    line = json.loads(b"".join(api.get(f"{url}/predictions").streaming_content))
    assert (line["predicted_by"], line["mentions"][0]["country"]) == ("mine.jsonl", "FR")
    assert api.put(url, {"evidence": False}).json()["evidence"] is False
    assert (api.delete(url).status_code, api.get(url).status_code) == (204, 404)


@pytest.mark.parametrize("name", ["spacy:{}", "hf:{}", "llm:dearer", "trained", "other:x"])
def test_a_web_user_runs_only_what_the_server_offers(project, manager, client, llm, tmp_path, name):
    add_texts(project, "in Paris")
    asked = {"recogniser": name.format(tmp_path)}
    client.force_login(manager)

    assert "does not offer" in api_client(manager).post(f"{API}/recognisers", asked).text
    assert client.post("/projects/floods/layers/run/", asked).status_code == 400
    assert not Job.objects.filter(kind="run_layer").exists()


def test_the_api_sends_texts_only_to_an_address_that_the_caller_names(
    project, manager, llm, monkeypatch
):
    add_texts(project, "in Paris")
    monkeypatch.setenv("GEOLOOM_RECOGNISERS", "llm:dearer, nonsense")
    api, url = api_client(manager), f"{API}/recognisers"
    assert {"built-in", "llm:dearer", "llm:tiny"} <= {each["name"] for each in api.get(url).json()}

    assert api.post(url, {"recogniser": "llm"}).status_code == 400
    preview = api.post(url, {"recogniser": "llm", "dry_run": True}).json()
    run_jobs()
    assert (preview["address"], preview["messages"], llm.posts) == (f"{llm.url}/v1", 1, [])
    assert api.post(url, {"recogniser": "llm", "address": preview["address"]}).status_code == 202
    run_jobs()
    assert found(project, "tiny") == {"0": ["Paris"]}


def test_workers_see_no_prediction(project):
    add_texts(project, "in Paris")
    run(project)
    [link] = invite(project, 1)
    worker = api_client(link.rstrip("/").rpartition("/")[2])

    [message] = worker.post("/api/tagging/next").json()["messages"]
    assert "Paris" not in json.dumps({**message, "text": ""})
    assert message["tokens"] == [[0, 2], [3, 8]]
    assert worker.get(f"{API}/layers").status_code in (401, 403)


def test_the_page_says_where_texts_will_go_before_any_is_sent(
    project, manager, llm, live_server, new_page
):
    add_texts(project, "<b>fire</b> in Paris", "rain in Lyon")
    page = new_page(manager)
    page.goto(f"{live_server.url}/projects/floods/")
    open_from_sidebar(page, "Layers")
    page.get_by_label("Model", exact=True).select_option("llm:tiny")
    page.get_by_role("button", name="Run").click()

    expect(page.get_by_text("The texts will go to")).to_contain_text(f"{llm.url}/v1")
    run_jobs()
    assert not llm.posts
    page.get_by_label("Most messages").fill("1")
    page.get_by_role("button", name="Send the texts").dblclick()
    page.wait_for_url("**/jobs/*/")
    run_jobs()
    page.get_by_role("link", name="Open the layer").click()

    expect(page.locator(".found .post")).to_have_text("<b>fire</b> in Paris")
    assert len(llm.posts) == 1
    page.get_by_role("button", name="Run on the rest").click()
    expect(page.get_by_text("Nothing has been sent yet.")).to_be_visible()


def test_a_question_about_a_file_leads_back_to_its_form(
    project, manager, live_server, new_page, tmp_path
):
    add_texts(project, "in Paris")
    row = {"text": "in Paris", "ents": [{"start": 3, "end": 8, "label": "SPOT"}]}
    page = new_page(manager)
    page.goto(f"{live_server.url}/projects/floods/layers/")
    page.get_by_label("Files", exact=True).set_input_files(write(tmp_path / "mine.jsonl", [row]))
    page.get_by_role("button", name="Add").click()
    page.wait_for_url("**/jobs/*/")
    run_jobs()
    page.locator("a[href*='refill=']").click()

    page.locator("#files_place_labels").fill("SPOT")
    page.get_by_role("button", name="Add").click()
    page.wait_for_url("**/jobs/*/")
    run_jobs()

    expect(page.get_by_text("Read 1 row (spaCy): 1 taken")).to_be_visible()
    assert found(project) == {"0": ["Paris"]}
