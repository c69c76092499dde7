import os
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from tests.operations.study import add_person, age_heartbeats, exported, hire, write_posts
from tests.support.processes import wait_for


@pytest.fixture
def study(geoloom):
    geoloom("project", "create", "floods")
    geoloom("import", "floods", write_posts(geoloom.folder / "first.jsonl", 2000))
    return geoloom


@contextmanager
def tagging(workers):
    """Keep the workers busy. Yields the ids acknowledged so far."""
    acknowledged, stop = [], threading.Event()

    def work(worker):
        while not stop.wait(0.05):
            acknowledged.extend(worker.tag())

    with ThreadPoolExecutor(len(workers)) as threads:
        working = [threads.submit(work, worker) for worker in workers]
        try:
            wait_for(lambda: acknowledged)
            yield acknowledged
        finally:
            stop.set()
        for each in working:
            each.result()


def votes(records):
    return +Counter({record["id"]: len(record.get("answers", [])) for record in records})


def test_kill_9_during_tagging_and_a_large_import_loses_and_doubles_nothing(study):
    server = study.serve()
    manager = add_person(study, server.url, "manager", "manager")
    more = write_posts(study.folder / "more.jsonl", 60_000, "n")

    with tagging(hire(study, server.url, 6)) as acknowledged:
        job = manager.upload(more)
        wait_for(lambda: manager.client.get("projects/floods/status").json()["messages"] > 4000)
        study.kill(server)
        assert len(exported(study, "--all")) < 62_000
        age_heartbeats(study)
        restarted = study.serve(port=server.port)
        report = manager.finished(job)["report"]

    records = exported(study, "--all", "--answers")
    assert len(records) == 62_000
    assert votes(records) == Counter(acknowledged)
    assert max(votes(records).values()) == 5
    assert (report["read"], report["added"]) == (60_000, 60_000)
    assert "Traceback" not in server.log.read_text() + restarted.log.read_text()


@pytest.fixture
def small_disk(geoloom):
    geoloom.home.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", geoloom.home]
    if os.geteuid() or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("No small disk to fill: mounting one needs root on Linux.")
    yield geoloom.home
    subprocess.run(["umount", "--lazy", geoloom.home], check=True)


def test_a_full_disk_refuses_clearly_and_work_goes_on_once_there_is_room(small_disk, study):
    server = study.serve()
    [worker], manager = hire(study, server.url, 1), add_person(study, server.url, "m", "manager")
    more = write_posts(study.folder / "more.jsonl", 70_000, "n")
    acknowledged = worker.tag()
    with suppress(OSError), (small_disk / "ballast").open("wb", buffering=0) as ballast:
        while True:
            ballast.write(bytes(4096))

    while (reply := worker.client.post("tagging/next")).is_success:
        answers = [{"id": message["id"], "spans": []} for message in reply.json()["messages"]]
        reply = worker.client.post("tagging/answer", json={**reply.json(), "answers": answers})
        if not reply.is_success:
            break
        acknowledged += [answer["id"] for answer in answers]
    upload = manager.client.post("projects/floods/imports", files={"file": more.read_bytes()})
    command = study("import", "floods", more, check=False)
    doctor = study("doctor", "home", check=False)

    assert (reply.status_code, upload.status_code, command.returncode) == (503, 503, 1)
    assert "disk" in upload.text
    assert "disk" in command.stderr
    assert "Free some space" in doctor.stdout
    (small_disk / "ballast").unlink()
    acknowledged += worker.tag()
    job = manager.upload(write_posts(study.folder / "few.jsonl", 10, "p"))
    assert manager.finished(job)["report"]["added"] == 10
    assert votes(exported(study, "--all", "--answers")) == Counter(acknowledged)
