import pytest

from tests.crowds.acting import accepted, add_floods, counters, turkle_rows, work_hits, write_rows
from tests.support.projects import api_client, run_jobs

BATCHES = "/api/projects/floods/batches"


@pytest.fixture
def client(manager):
    return api_client(manager)


def test_a_paid_batch_needs_its_exact_cost_confirmed(project, client, mturk):
    add_floods(project, 2)
    draft = client.post(BATCHES, {"provider": "mturk", "live": True}).json()
    own = f"{BATCHES}/{draft['id']}"
    assert (draft["cost_cents"], draft["fee_cents"]) == (25, 5)
    assert len(client.get(f"{own}/messages").json()) == 2
    for body in ({}, {"confirm_cents": 20}):
        assert client.post(f"{own}/publish", body).status_code == 400
    assert client.post(f"{own}/collect").status_code == 400
    for _ in range(2):
        assert client.post(f"{own}/publish", {"confirm_cents": 25}).status_code == 202
    run_jobs()
    assert (len(mturk.hits), client.delete(own).status_code) == (1, 400)

    work_hits(mturk, ["AWORKER01", "AWORKER02"])
    client.post(f"{own}/collect")
    run_jobs()
    listed = client.get(f"{own}/assignments")
    assert "AWORKER" not in listed.text + client.get("/api/projects/floods/workers").text
    client.post(f"{own}/reject", {"assignments": [listed.json()[0]["id"]], "reason": "A script."})
    for body in ({"confirm_cents": 10}, {"confirm_cents": 5, "assignments": []}):
        assert client.post(f"{own}/approve", body).status_code == 400
    client.post(f"{own}/approve", {"confirm_cents": 5})
    client.post(f"{own}/stop")
    run_jobs()
    facts = client.get(own).json()
    assert (facts["state"], facts["approved"], facts["rejected"]) == ("closed", 1, 1)
    assert client.post(f"{own}/top-up").json()["places"] == 4


def test_files_go_out_and_results_come_back(project, client, tmp_path):
    add_floods(project, 2)
    own = f"{BATCHES}/{client.post(BATCHES, {'provider': 'csv'}).json()['id']}"
    assert client.get(f"{own}/files/input.csv").status_code == 400
    client.post(f"{own}/publish", {})
    rows = turkle_rows(client.get(f"{own}/files/input.csv").text, range(5))
    with write_rows(tmp_path / "results.csv", rows).open("rb") as file:
        assert client.post(f"{BATCHES}/results", {"file": file}, "multipart").status_code == 202
    run_jobs()
    assert accepted(project) == ["Paris"] * 2


def test_discarding_a_draft_gives_its_messages_back(project, client):
    add_floods(project, 3)
    draft = client.post(BATCHES, {"provider": "csv", "size": 2}).json()
    assert counters(project) == [(0, 5), (0, 5), (5, 0)]
    client.delete(f"{BATCHES}/{draft['id']}")
    assert (counters(project), client.get(BATCHES).json()) == ([(5, 0)] * 3, [])


@pytest.mark.parametrize(
    "terms",
    [
        {"size": 0},
        {"size": 10**30},
        {"per_assignment": 21},
        {"reward_cents": -1},
        {"provider": "link", "return_url": "javascript:alert(1)"},
        {"provider": "prolific", "per_assignment": 0},
    ],
)
def test_bad_terms_are_refused(project, client, prolific, terms):
    add_floods(project, 1)
    assert client.post(BATCHES, {"provider": "csv", **terms}).status_code == 400
    assert not project.batches.exists()
