"""Moving messages to the front of the queue, and back."""

import json
import random

import pytest
from click.testing import CliRunner
from django.db import connection

from annotate.crowds.overview import message_ids
from annotate.models import Lease
from annotate.review.disputes import next_cases
from annotate.tagging import queue
from annotate.tagging.leases import expire_leases, next_task
from annotate.tagging.queue_cli import queue as command
from annotate.tagging.submissions import submit_task
from annotate.tagging.workers import invite
from corpus.models import Dispute, Message, Project
from tests.crowds.acting import create
from tests.geocoding.panel import Expert, add_accepted, find_candidates
from tests.support.projects import add_message, api_client
from tests.tagging.crowd import answer, hire, take
from tests.tagging.test_leasing import together

pytestmark = pytest.mark.databases


def fill(project, count, **fields):
    for number in range(count):
        topic = "Storm" if number % 2 else "Flood"
        add_message(project, f"{topic} in Leeds", source_id=str(number), **fields)


def front(project, *ids):
    return queue.move_to_front(project, project.messages.filter(source_id__in=map(str, ids)))


def back(project, *ids):
    return queue.move_back(project, project.messages.filter(source_id__in=map(str, ids)))


def work(client, tasks=100):
    """The ids that a worker is given, in order."""
    given = []
    while len(given) < tasks and (task := take(client)):
        answer(client, task)
        given += [int(message["id"]) for message in task["messages"]]
    return given


def run(*arguments, **more):
    return CliRunner().invoke(command, [arguments[0], "floods", *arguments[1:]], **more)


def moved(project):
    return [int(each.source_id) for each in queue.at_front(project)]


@pytest.fixture
def singly(project):
    project.per_task = 1
    project.save()
    return project


def test_a_worker_under_way_takes_each_move_next_and_then_goes_on(singly):
    fill(singly, 10)
    [client] = hire(singly)
    assert work(client, 2) == [0, 1]

    front(singly, 0, 6, 7, 8)
    assert work(client, 2) == [6, 7]
    front(singly, 5)

    assert work(client) == [5, 8, 2, 3, 4, 9]


def test_a_message_moved_back_has_its_old_place(singly):
    fill(singly, 6)
    [client] = hire(singly)
    front(singly, 1, 3, 4)
    assert work(client, 1) == [1]

    assert back(singly, 3, 5).summary.endswith("1 message was not at the front.")
    assert work(client) == [4, 0, 2, 3, 5]


def test_a_message_at_the_front_stays_there_when_it_is_asked_for_again(singly):
    fill(singly, 6, wanted=1)
    slow, slower, quick = hire(singly, 3)
    take(slower)
    front(singly, 3, 4)
    assert take(slow)["messages"][0]["id"] == "3"
    Lease.objects.update(deadline=0)
    expire_leases()

    assert work(quick) == [3, 4, 0, 1, 2, 5]


@pytest.mark.parametrize("seed", range(3))
def test_workers_always_get_the_head_of_the_queue_that_they_have_not_seen(project, seed):
    chance = random.Random(seed)
    Project.objects.update(min_answers=2, max_answers=4)
    project.refresh_from_db()
    fill(project, 60)
    invite(project, 4)
    workers = list(project.workers.all())
    for _ in range(50):
        if chance.random() < 0.3:
            chance.choice([front, front, back])(project, *chance.sample(range(60), 5))
        worker = chance.choice(workers)
        unseen = project.messages.filter(wanted__gt=0).exclude(answers__worker=worker)
        head = {key for (key,) in queue.next_in_queue(unseen, 2, "source_id")}

        task = next_task(worker)

        assert {key for key, _ in task.messages} == head
        submit_task(worker, task.id, {key: chance.choice([[], [(9, 14)]]) for key in head})


@pytest.mark.django_db(transaction=True)
def test_moves_among_racing_workers_lose_and_repeat_nothing(project):
    fill(project, 40)

    def act(client):
        if client:
            return work(client)
        for start in range(0, 40, 5):
            front(project, *range(start, 40, 3))
            back(project, *range(start, 40, 4))

    together(act, [None, *hire(project, 6)])

    assert {(m.status, m.answers.count()) for m in Message.objects.all()} == {("complete", 5)}


def test_a_task_costs_the_same_however_much_of_the_front_is_answered(singly):
    if connection.vendor != "sqlite":
        pytest.skip("Counts the steps of SQLite's engine.")
    fill(singly, 130)
    [client] = hire(singly)

    def steps():
        counted = []
        connection.connection.set_progress_handler(lambda: counted.append(1), 10)
        work(client, 1)
        connection.connection.set_progress_handler(None, 0)
        return len(counted)

    front(singly, *range(20, 120))
    work(client, 2)
    early = steps()
    work(client, 95)
    late = steps()
    work(client, 4)

    assert max(late, steps()) < 1.3 * early


@pytest.mark.parametrize("provider", ["csv", "link"])
def test_a_batch_takes_the_front_first(project, provider):
    fill(project, 6)
    Message.objects.filter(source_id="0").update(reopened=1)
    front(project, 4, 5)

    batch = create(provider, "--size", 3, "--draft")

    keys = dict(project.messages.values_list("pk", "source_id"))
    assert [keys[pk] for pk in message_ids(batch)] == ["4", "5", "0"]
    assert ("already reserved" in front(project, 2).summary) == (provider == "csv")


def test_a_turkle_batch_is_built_around_the_front_though_it_wants_fewer_answers(project):
    fill(project, 6)
    Message.objects.filter(source_id="4").update(wanted=2)
    front(project, 4)

    assert message_ids(create("csv", "--draft")) == [Message.objects.get(source_id="4").pk]


def test_experts_geocode_the_front_first(project):
    for number in range(4):
        add_accepted(project, "Flood in [Paris]", source_id=str(number))
    front(project, 3)
    find_candidates()
    ann, bob = Expert(project, "ann"), Expert(project, "bob")

    def order(expert, count):
        return [expert.answer()["message"]["id"] for _ in range(count)]

    assert order(ann, 2) == ["3", "0"]
    front(project, 1, 2)
    back(project, 1)
    assert order(bob, 4) == ["3", "2", "0", "1"]


@pytest.mark.parametrize("category", ["", "ORG"])
def test_disputes_at_the_front_come_first_and_once(project, category):
    fill(project, 5, status="disputed", wanted=0)
    for message in project.messages.all():
        labelled = {"category": "ORG", "suggested": True, "waiting": True}
        Dispute.objects.create(project=project, message=message, start=0, end=1, **labelled)
    front(project, 1, 2)
    front(project, 4)

    seen, after = [], 0
    while cases := next_cases(project, category, after, limit=2):
        seen, after = seen + [case["id"] for case in cases], cases[-1]["cursor"]

    assert seen == ["4", "1", "2", "0", "3"]


def test_the_command_moves_by_id_file_and_search(project):
    fill(project, 6)
    Message.objects.filter(source_id="5").update(status="complete", wanted=0)

    report = json.loads(run("front", "--search", "storm", "--json").stdout)
    run("front", "2", "--from", "-", input='\ufeff"0"\r\n\r\n'.encode())

    assert (report["moved"], report["left"]) == (2, 1)
    assert [each["id"] for each in json.loads(run("list", "--json").stdout)] == list("0213")
    assert "Moved 4 messages back" in run("back", "--all").stderr
    assert moved(project) == []


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ([], "in one way"),
        (["--search", " "], "in one way"),
        (["1", "--all"], "in one way"),
        (["1", "9"], "no message with the id 9"),
        (["--from", "-"], "one id a line"),
    ],
)
def test_an_unclear_choice_moves_nothing(project, arguments, problem):
    fill(project, 2)

    assert problem in str(run("front", *arguments, input="1\n".encode("utf-16")).exception)
    assert moved(project) == []


def test_the_api_moves_only_its_own_projects_messages(project, manager):
    fill(project, 4)
    fill(Project.objects.create(slug="other"), 4)
    client, url = api_client(manager), "/api/projects/floods/queue/"

    assert client.post(f"{url}front", {"search": "flood"}).json()["moved"] == 2
    assert client.post(f"{url}front", {"ids": ["3"]}).json()["at_front"] == 3
    assert client.post(f"{url}back", {"ids": ["0"]}).json()["moved"] == 1
    assert client.post(f"{url}back", {}).status_code == 400
    assert [each["id"] for each in client.get(f"{url}front").json()] == ["3", "2"]
    assert Message.objects.exclude(front=0).count() == 2
