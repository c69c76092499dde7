from django.core.files.uploadedfile import SimpleUploadedFile
from msgspec.structs import replace
from playwright.sync_api import expect

from corpus.ingest.storage import store
from corpus.jobs import queue
from corpus.scoring import runs
from tests.publishing.corpora import PARIS, PARIS_TEXAS, fires, record, release, write
from tests.support.browser import open_from_sidebar
from tests.support.projects import api_client, run_jobs


def finish_job(page):
    page.wait_for_url("**/jobs/*/")
    run_jobs()


def test_download_release_score_and_browse_the_errors(
    live_server, new_page, project, manager, tmp_path
):
    markup = "🔥 <img src=x onerror=alert(1)> in [Paris]"
    store(project, [record("odd", markup, PARIS), *fires(9)])
    wrong = record("odd", markup, {**PARIS_TEXAS, "name": "<i>Paris</i>"})
    page = new_page(manager)

    page.goto(f"{live_server}/projects/floods/export/")
    page.get_by_label("CoNLL").check()
    expect(page.get_by_label("Each worker’s answer")).to_be_disabled()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.path().read_text().count("Paris\tB-LOC") == 10

    open_from_sidebar(page, "Releases")
    page.get_by_label("Version").fill("1.0")
    page.get_by_role("button", name="Make the release").click()
    finish_job(page)
    expect(page.get_by_role("heading", name="Credit and citation")).to_be_visible()

    page.get_by_role("link", name="Leaderboard").click()
    page.get_by_label("Predicted").set_input_files(write(tmp_path / "mine", [wrong, *fires(9)]))
    page.get_by_label("Split").select_option("all")
    page.get_by_role("button", name="Score").click()
    finish_job(page)
    expect(page.get_by_role("row", name="Right id")).to_contain_text("0.900")

    page.get_by_role("link", name="Browse the errors").click()
    expect(page.locator(".miss")).to_contain_text("<img src=x onerror=alert(1)> in Paris")
    expect(page.locator(".miss mark.gold.predicted")).to_have_text("Paris")
    expect(page.locator(".leaflet-tooltip")).to_have_text(
        ["Gold: Paris", "Predicted: <i>Paris</i>"]
    )


def test_pasted_text_is_marked_and_mapped_by_the_chosen_model(
    live_server, new_page, project, manager
):
    store(project, [record(n, f"Storm {n} in [Paris]", PARIS_TEXAS) for n in range(9)])
    page = new_page(manager)
    page.goto(f"{live_server}/projects/floods/geoparsers/")
    page.get_by_role("button", name="Train").click()
    finish_job(page)

    page.get_by_label("Text").fill("🔥🔥 <b>Hail</b> in Paris today")

    expect(page.locator("#marked")).to_have_text("🔥🔥 <b>Hail</b> in Paris today")
    expect(page.locator("#mentions")).to_contain_text("Texas")
    page.get_by_label("Model").select_option("")
    expect(page.locator("#mentions")).to_contain_text("France")
    expect(page.locator(".leaflet-tooltip")).to_have_text("Paris")


def test_the_leaderboard_ranks_runs_and_tests_them_against_the_best(project, manager, tmp_path):
    release(project, fires(40), split="50/0/50")
    client, url = api_client(manager), "/api/projects/floods"
    blind = write(tmp_path / "blind", [record(r.id, r.text) for r in fires(40)]).read_bytes()
    for run in (
        {"predicted": SimpleUploadedFile("blind", blind + b"{broken\n")},
        {"built_in": "trained"},
        {"built_in": "untrained", "lenient": True},
    ):
        reply = client.post(f"{url}/evaluations", {"release": "1.0", **run}, format="multipart")
        assert reply.status_code == 202
    run_jobs()

    best, worst = client.get(f"{url}/releases/1.0/leaderboard").json()

    assert (best["name"], best["f1"], worst["name"]) == ("Built-in, trained", 1, "blind")
    assert "p_f1" not in best
    assert worst["p_f1"] < 0.001
    report = client.get(f"{url}/evaluations/{worst['id']}").json()["report"]
    assert report["unreadable_lines"][0].startswith("blind, line 41")
    assert len(client.get(f"{url}/evaluations/{worst['id']}/errors?kind=missed").json()) == 20
    assert len(client.get(f"{url}/evaluations").json()) == 3


def test_a_trained_run_is_never_scored_on_what_it_learned_from(project, manager):
    release(project, fires(10))

    for against in ({}, {"release": "1.0", "split": "all"}):
        body = {"built_in": "trained", **against}
        reply = api_client(manager).post("/api/projects/floods/evaluations", body)
        assert "dev or test split" in reply.json()["detail"]


def test_a_run_without_ids_can_lead_and_partial_or_tainted_runs_are_marked(
    project, manager, client, tmp_path
):
    made = release(project, fires(8))
    points = [
        record(n, f"Fire number {n} in [Paris]", PARIS | {"geonames_id": None}) for n in range(8)
    ]
    learnt = [replace(each, seen_in_training=True) for each in fires(8)]
    for name, run in {
        "half": fires(4),
        "learnt": learnt,
        "points": points,
        "old": fires(8),
    }.items():
        path = write(tmp_path / name, run)
        queue.start(
            runs.scoring_job(project, made, split="all", predicted=path, allow_training=True)
        )
    run_jobs()
    old = project.evaluations.get(name="old")
    old.headline = {name: old.headline[name] for name in ("precision", "recall", "f1")}
    old.headline |= {"id_accuracy": 1, "accuracy_161km": 1, "end_to_end_f1": 1}
    old.save()

    board = (
        api_client(manager).get("/api/projects/floods/releases/1.0/leaderboard?split=all").json()
    )

    assert [(run["name"], run["rank"], run["coverage"]) for run in board] == [
        ("points", 1, 1),
        ("half", 2, 0.5),
        ("learnt", None, 1),
        ("old", None, None),
    ]
    assert board[0]["id_accuracy"] is None
    client.force_login(manager)
    shown = client.get("/projects/floods/geoparsers/").content.decode()
    assert all(mark in shown for mark in ("covers 50%", "trained on this gold", "earlier rules"))
