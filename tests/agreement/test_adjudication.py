from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from tests.agreement.crowd import add_disputed, add_reviewed, do_chores, geocode
from tests.support.projects import add_user, api_client

pytestmark = pytest.mark.databases
URL = "/api/projects/floods/disputes"
LEEDS = [[9, 14]]


@pytest.fixture
def message(project):
    message = add_disputed(project)
    do_chores()
    return message


def settle(user, message, spans=LEEDS, **body):
    return api_client(user).post(f"{URL}/settle", {"id": message.source_id, "spans": spans, **body})


def undo(user, message):
    return api_client(user).post(f"{URL}/undo", {"id": message.source_id})


def labels(message):
    return set(message.disputes.values_list("category", "suggested", "confirmed_by__username"))


def test_the_queue_is_counted_filtered_and_paged(project, expert, message):
    tagged = add_disputed(project, "[#prayforleeds]")
    do_chores()

    def ids(**query):
        return [each["id"] for each in api_client(expert).get(URL, query).json()["messages"]]

    queue = api_client(expert).get(URL).json()
    assert (queue["total"], queue["categories"]["HAS"], queue["categories"]["ORG"]) == (2, 1, 0)
    assert ids(category="HAS") == ids(after=queue["messages"][0]["cursor"]) == [tagged.source_id]
    assert ids(limit=1) == [message.source_id]


def test_the_likeliest_reading_comes_first_even_if_nobody_gave_it_whole(project, expert):
    project.max_answers = 5
    add_reviewed(project, *["[Oslo], Bergen"] * 2, *["Oslo, [Bergen]"] * 2, "Oslo, Bergen")

    [case] = api_client(expert).get(URL).json()["messages"]

    assert [(each["spans"], each["count"]) for each in case["readings"]] == [
        ([[0, 4], [6, 12]], 0),
        ([[0, 4]], 2),
        ([[6, 12]], 2),
        ([], 1),
    ]


def test_a_decision_is_recorded_and_flows_on_to_geocoding(project, expert, message):
    assert settle(expert, message, [[8, 14]], note="A city.").json() == {"status": "alternates"}
    geocode(project, expert)

    revision = message.revisions.get()
    assert (revision.policy, revision.user, revision.note) == ("adjudicated", expert, "A city.")
    assert (revision.spans, revision.votes) == (LEEDS, [5])
    assert api_client(expert).get(URL, {"category": "FAM"}).json()["messages"] == []


def test_suggestions_stay_apart_from_confirmations(project, expert, message):
    other = add_disputed(project)
    do_chores()
    both = [{"start": 9, "end": 14, "category": code} for code in ("FAM", "ORG")]

    settle(expert, message, confirmed=both)
    settle(expert, other)

    assert labels(message) == {("FAM", True, "expert"), ("ORG", False, "expert")}
    assert labels(other) == {("FAM", True, None)}


def test_repeating_a_decision_is_harmless_and_contradicting_it_is_refused(project, expert, message):
    replies = [settle(expert, message), settle(expert, message), settle(expert, message, [])]

    assert [reply.status_code for reply in replies] == [200, 200, 409]
    assert message.revisions.count() == 1


@pytest.mark.parametrize(
    "body",
    [
        {"spans": [[9, 99]]},
        {"spans": [[9, 14], [10, 12]]},
        {"spans": [[1, 10**30]]},
        {"confirmed": [{"start": 9, "end": 10**30, "category": "FAM"}]},
        {"confirmed": [{"start": 9, "end": 14, "category": "XYZ"}]},
        {"note": "a\0b"},
        {"id": "nobody"},
    ],
)
def test_bad_input_changes_nothing(expert, message, body):
    assert settle(expert, message, **body).status_code == 400
    assert not message.revisions.exists()


def test_undo_restores_the_queue_and_keeps_the_history(expert, message):
    settle(expert, message, confirmed=[{"start": 9, "end": 14, "category": "ORG"}])

    assert undo(expert, message).json()["id"] == message.source_id

    assert labels(message) == {("FAM", True, None)}
    assert api_client(expert).get(URL).json()["categories"]["FAM"] == 1
    assert (message.mentions.count(), message.revisions.count()) == (0, 1)
    assert undo(expert, message).status_code == 400
    assert settle(expert, message).status_code == 200


def test_only_its_author_or_a_manager_undoes_a_decision(project, expert, manager, message):
    settle(expert, message)

    assert undo(add_user(project, "other"), message).status_code == 400
    assert undo(manager, message).status_code == 200


def test_a_geocoded_decision_and_a_majority_cannot_be_undone(project, expert, manager, message):
    settle(expert, message)
    geocode(project, expert)

    assert "geocoded" in undo(manager, message).json()["detail"]
    assert undo(manager, add_reviewed(project, *["Rain"] * 5)).status_code == 400


@pytest.mark.django_db(transaction=True)
def test_of_experts_who_settle_at_once_one_wins(project, message):
    experts = [add_user(project, f"expert{n}") for n in range(4)]

    def attempt(user):
        try:
            return settle(user, message).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(attempt, experts)) == [200, 409, 409, 409]
    assert message.revisions.count() == 1
