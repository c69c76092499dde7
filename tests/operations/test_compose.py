"""docker-compose.yml's own commands and settings, as plain processes on real services.

No image is built. GEOLOOM_TEST_OUTAGE_SECONDS=60 makes each outage last a minute.
"""

import json
import os
import shutil
import signal
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psycopg
import pytest

from tests.gazetteer.conftest import new_core
from tests.operations.relay import Relay
from tests.operations.study import add_person, exported, hire, write_posts
from tests.support.processes import free_port, wait_for
from tests.support.required import missing

COMPOSE_FILE = Path(__file__).parents[2] / "docker-compose.yml"
OUTAGE_SECONDS = int(os.environ.get("GEOLOOM_TEST_OUTAGE_SECONDS", 4))
LEEDS = 2644688


def configure(folder, **variables):
    for program in (["docker-compose"], ["docker", "compose"]):
        if (
            shutil.which(program[0])
            and not subprocess.run([*program, "version"], capture_output=True).returncode
        ):
            line = [*program, "-f", shutil.copy(COMPOSE_FILE, folder), "config", "--format", "json"]
            env = {"PATH": os.environ["PATH"], "HOME": str(folder), **variables}
            return subprocess.run(line, env=env, capture_output=True, text=True)
    return missing("Docker Compose", "install it; its engine need not run")


@pytest.fixture
def services(tmp_path):
    done = configure(tmp_path, POSTGRES_PASSWORD="made-up")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


def test_the_file_has_no_default_secret_and_publishes_only_the_web_port(services, tmp_path):
    assert "POSTGRES_PASSWORD" in configure(tmp_path).stderr
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
    assert all("healthcheck" in service for service in services.values())
    assert all("." in services[name]["image"] for name in ("postgres", "redis", "solr"))


@pytest.fixture
def stack(services, geoloom, postgres_url, redis_url, solr_server):
    """The web service and both workers, each service behind a relay."""
    port = free_port()
    with new_core(solr_server) as core:
        real = {"DATABASE_URL": postgres_url, "CELERY_BROKER_URL": redis_url, "SOLR_URL": core}
        geoloom.relays = {name: Relay(url) for name, url in real.items()}
        geoloom.url = f"http://127.0.0.1:{port}"
        here = {name: relay.url for name, relay in geoloom.relays.items()}
        here["GEOLOOM_URL"] = geoloom.url
        assert (
            here.keys()
            == services["web"]["environment"].keys()
            == services["worker"]["environment"].keys()
        )
        geoloom.env |= here
        web = [word.replace("0.0.0.0", "127.0.0.1") for word in services["web"]["command"]]
        geoloom.start(*web, "--port", port)
        replicas = range(services["worker"]["deploy"]["replicas"])
        geoloom.workers = [geoloom.start(*services["worker"]["command"]) for _ in replicas]
        wait_for(lambda: httpx.get(f"{geoloom.url}/healthz").is_success)
        wait_for((geoloom.home / "pulse").exists)
        geoloom(*services["worker"]["healthcheck"]["test"][2:])
        yield geoloom
        for process in geoloom.started:
            geoloom.kill(process)
        for relay in geoloom.relays.values():
            relay.close()


def during_outage(relay, work):
    """Start the work while the service is away, and finish it once it is back."""
    relay.cut()
    with ThreadPoolExecutor(1) as thread:
        working = thread.submit(work)
        time.sleep(OUTAGE_SECONDS)
        assert not working.done(), working.result()
        relay.mend()
        return working.result()


def test_the_pipeline_outlasts_each_service_going_away_and_two_workers_share_a_training(
    stack, postgres_url
):
    stack("project", "create", "floods")
    manager = add_person(stack, stack.url, "manager", "manager")
    expert = add_person(stack, stack.url, "expert", "expert")
    workers = hire(stack, stack.url, 5)
    posts = write_posts(stack.folder / "posts.jsonl", 4)

    job = during_outage(
        stack.relays["CELERY_BROKER_URL"], lambda: manager.finished(manager.upload(posts))
    )
    assert job["report"]["added"] == 4

    first = [worker.tag() for worker in workers[:4] for _ in range(2)]
    first.append(during_outage(stack.relays["DATABASE_URL"], workers[4].tag))

    def finish():
        first.append(workers[4].tag())
        for person in [manager] * 4 + [expert] * 4:
            wait_for(person.geocode, 240)

    during_outage(stack.relays["SOLR_URL"], finish)
    records = exported(stack, "--answers")
    assert [record["mentions"][0]["geonames_id"] for record in records] == [LEEDS] * 4
    assert {r["id"]: len(r["answers"]) for r in records} == Counter(
        pk for ids in first for pk in ids
    )

    (stack.folder / "tagged").mkdir()
    # A shard is at least 8 MB, which an unread column makes up.
    padding = "x" * 80_000
    for part in range(8):
        places = [("harbour", "53.8,-1.5"), ("fjord", "60.4,5.3")] * 50
        rows = (f"{word} view {part}x{n},{at},{padding}" for n, (word, at) in enumerate(places))
        (stack.folder / f"tagged/{part}.csv").write_text("\n".join(["text,lat,lon,unread", *rows]))
    (stack.folder / "ask.csv").write_text("text\nover the fjord\n")
    with psycopg.connect(postgres_url, autocommit=True) as database:

        def runners(state):
            shards = "SELECT runner FROM corpus_job WHERE parent_id IS NOT NULL AND state = %s"
            return {runner.rpartition(":")[2] for (runner,) in database.execute(shards, [state])}

        training = stack.start("locate", "train", "tagged", "--model", "model", "--shards", 8)
        wait_for(lambda: runners("queued"))
        # The command works on shards too; pausing it leaves them to the workers.
        training.send_signal(signal.SIGSTOP)
        wait_for(lambda: runners("done") >= {str(worker.pid) for worker in stack.workers})
        training.send_signal(signal.SIGCONT)

    assert training.wait(240) == 0, training.log.read_text()
    guess = json.loads(stack("locate", "predict", "ask.csv", "--model", "model").stdout)["guesses"][
        0
    ]
    assert (round(guess["lat"]), round(guess["lon"])) == (60, 5)
    assert "FAILED" not in stack("doctor").stdout
