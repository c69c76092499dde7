"""A made-up study, run over HTTP against real server processes."""

import json
import sqlite3
import time
from contextlib import closing

import httpx

from tests.support.processes import wait_for


def write_posts(path, count, prefix="m"):
    lines = (
        json.dumps({"id": f"{prefix}{n}", "text": f"Flood in Leeds, day {n}"}) for n in range(count)
    )
    path.write_text("\n".join(lines))
    return path


class Caller:
    def __init__(self, url, token):
        token = token.strip().rpartition("/")[2]
        headers = {"Authorization": f"Bearer {token}"}
        self.client = httpx.Client(base_url=f"{url}/api/", headers=headers, timeout=60)

    def post(self, path, **options):
        """As the pages do: again until the server answers. None for 204."""
        deadline = time.monotonic() + 180
        while time.monotonic() < deadline:
            try:
                reply = self.client.post(path, **options)
                if reply.status_code != 503:
                    assert reply.is_success, reply.text
                    return reply.json() if reply.content else None
            except httpx.TransportError:
                pass
            time.sleep(0.2)
        raise TimeoutError(path)

    def tag(self):
        """Mark "Leeds" in one task, and return the ids that the server acknowledged."""
        if not (task := self.post("tagging/next")):
            return []
        answers = [{"id": message["id"], "spans": [[9, 14]]} for message in task["messages"]]
        self.post("tagging/answer", json={"task": task["task"], "answers": answers})
        return [answer["id"] for answer in answers]

    def geocode(self, slug="floods"):
        """Keep the default places of one message, if one is waiting."""
        if task := self.post(f"projects/{slug}/geocoding/next"):
            choices = [
                {
                    "start": m["start"],
                    "end": m["end"],
                    "geonames_id": m["candidates"][0]["geonames_id"],
                }
                for m in task["message"]["mentions"]
            ]
            self.post(
                f"projects/{slug}/geocoding/answer", json={"task": task["task"], "choices": choices}
            )
        return task

    def upload(self, path, route="projects/floods/imports", **data):
        return self.post(route, files={"file": (path.name, path.read_bytes())}, data=data)["id"]

    def job(self, pk):
        return self.client.get(f"jobs/{pk}").json()

    def finished(self, pk):
        wait_for(lambda: self.job(pk).get("state") in ("done", "failed"), 240)
        return self.job(pk)


def add_person(geoloom, url, name, role):
    return Caller(url, geoloom("user", "add", name, "--project", "floods", "--role", role).stdout)


def hire(geoloom, url, count):
    return [
        Caller(url, link) for link in geoloom("invite", "floods", "--count", count).stdout.split()
    ]


def exported(geoloom, *options, slug="floods"):
    return [json.loads(line) for line in geoloom("export", slug, *options).stdout.splitlines()]


def age_heartbeats(geoloom):
    """Spare a test the twenty seconds after which a silent job counts as dead."""
    with (
        closing(sqlite3.connect(geoloom.home / "geoloom.sqlite3", timeout=30)) as database,
        database,
    ):
        database.execute("UPDATE corpus_job SET heartbeat = '2000-01-01 00:00:00'")
