"""Made-up workers who use the HTTP calls."""

from annotate.tagging.workers import invite
from tests.support.projects import api_client


def hire(project, count=1):
    return [api_client(link.rpartition("/")[2]) for link in invite(project, count)]


def take(client):
    reply = client.post("/api/tagging/next")
    assert reply.status_code in (200, 204), reply.content
    return reply.json() if reply.status_code == 200 else None


def answer(client, task, *spans):
    """Give every message of the task these spans."""
    answers = [{"id": message["id"], "spans": spans} for message in task["messages"]]
    return client.post("/api/tagging/answer", {"task": task["task"], "answers": answers})
