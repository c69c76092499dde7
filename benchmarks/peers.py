"""The worker's loop beside Potato and Label Studio, each in its own environment, on loopback.

The peers are installed on first use into GEOLOOM_PEERS, or else the user's cache folder.
"""

import json
import os
import re
import secrets
import sqlite3
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import httpx
from platformdirs import user_cache_dir

from benchmarks.loop import WORKERS, made_up_spans, measure, measure_geoloom
from benchmarks.server import Server, free_port, print_table, scratch_home, tweet_texts

PACKAGES = {"potato": "potato-annotation==2.12.1", "label-studio": "label-studio==1.23.2"}
NO_TELEMETRY = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "HF_HUB_OFFLINE": "1",
}


def installed(name: str) -> Path:
    folder = Path(os.environ.get("GEOLOOM_PEERS") or user_cache_dir("geoloom-peers"), name)
    if not (folder / "bin" / name).exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-q", PACKAGES[name]], check=True)
    return folder / "bin" / name


def patiently(call: Callable[[], httpx.Response]) -> httpx.Response:
    """A peer sometimes fails under eight workers; a person would try again."""
    for _ in range(5):
        if not (reply := call()).is_server_error:
            break
        print(f"{reply.url.path} answered {reply.status_code}", file=sys.stderr)
    return reply.raise_for_status()


def measure_potato(data: Path, messages: int) -> tuple[float, float]:
    texts = list(tweet_texts(data, messages))

    def loop(client: httpx.Client) -> None:
        page = patiently(partial(client.get, "/annotate")).text
        [item] = re.findall(r'name="instance_id"[^>]* value="tweets(\d+)"', page)
        spans = [
            {"schema": "places", "name": "place", "start": start, "end": end, "value": "place"}
            for start, end in made_up_spans(texts[int(item)])
        ]
        body = {"instance_id": f"tweets{item}", "annotations": {}, "span_annotations": spans}
        patiently(partial(client.post, "/updateinstance", json=body))
        reply = client.post("/annotate", json={"action": "next_instance", **body})
        if reply.is_error:
            print(f"{reply.url.path} answered {reply.status_code}", file=sys.stderr)
        assert f'value="tweets{item}"' not in reply.text

    with scratch_home() as home:
        scheme = {"annotation_type": "span", "name": "places", "labels": ["place"]}
        config = {
            "annotation_task_name": "places",
            "task_dir": ".",
            "output_annotation_dir": "out",
            "data_files": [home.write_tweets(data, messages).name],
            "item_properties": {"id_key": "id", "text_key": "text"},
            "annotation_schemes": [{**scheme, "description": "Mark the place names"}],
            "num_annotators_per_item": 5,
            # Without a limit it assigns every message at sign-up, which is far slower.
            "max_annotations_per_user": 100,
            "user_config": {"allow_all_users": True},
        }
        (home.folder / "config.yaml").write_text(json.dumps(config))
        port = free_port()
        line = [installed("potato"), "start", "config.yaml", "-p", port, "--host", "127.0.0.1"]
        with Server(line, port, "/", cwd=home.folder, env=os.environ | NO_TELEMETRY) as server:
            clients = [httpx.Client(base_url=server.url, timeout=120) for _ in range(WORKERS)]
            for number, client in enumerate(clients):
                form = {"email": f"worker{number}", "pass": secrets.token_hex(8)}
                client.post("/register", data=form, follow_redirects=True).raise_for_status()
            return measure(server, [partial(loop, client) for client in clients], 60)


def measure_label_studio(data: Path, messages: int) -> tuple[float, float]:
    def loop(client: httpx.Client, project: int) -> None:
        task = client.get(f"/api/projects/{project}/next/").raise_for_status().json()
        region = {"from_name": "label", "to_name": "text", "type": "labels"}
        result = [
            {**region, "value": {"start": start, "end": end, "labels": ["place"]}}
            for start, end in made_up_spans(task["data"]["text"])
        ]
        client.post(
            f"/api/tasks/{task['id']}/annotations/", json={"result": result}
        ).raise_for_status()

    with scratch_home() as home:
        port, token = free_port(), secrets.token_hex(20)
        line = [installed("label-studio"), "start", "--no-browser", "--port", port]
        line += ["--internal-host", "127.0.0.1", "--data-dir", home.folder]
        line += ["--username", "manager@example.org", "--password", secrets.token_hex(8)]
        line += ["--user-token", token, "--enable-legacy-api-token", "--log-level", "WARNING"]
        with Server(
            line, port, "/health", cwd=home.folder, env=os.environ | NO_TELEMETRY
        ) as server:

            def client_for(key: str) -> httpx.Client:
                headers = {"Authorization": f"Token {key}"}
                return httpx.Client(base_url=server.url, headers=headers, timeout=300)

            manager = client_for(token)
            view = '<View><Labels name="label" toName="text"><Label value="place"/></Labels>'
            view += '<Text name="text" value="$text"/></View>'
            settings = {"title": "places", "label_config": view, "maximum_annotations": 5}
            project = manager.post("/api/projects/", json=settings).raise_for_status().json()["id"]
            tasks = [{"text": text} for text in tweet_texts(data, messages)]
            manager.post(f"/api/projects/{project}/import", json=tasks).raise_for_status()
            for number in range(WORKERS):
                user = {"username": f"w{number}", "email": f"w{number}@example.org"}
                manager.post(
                    "/api/users/", json=user | {"active_organization": 1}
                ).raise_for_status()
            # Its API gives a user's token to that user alone.
            with closing(sqlite3.connect(home.folder / "label_studio.sqlite3")) as database:
                keys = [key for (key,) in database.execute("SELECT key FROM authtoken_token")]
            clients = [client_for(key) for key in keys if key != token]
            return measure(server, [partial(loop, client, project) for client in clients], 15)


def main(data: Path, full: bool) -> None:
    servers: dict[str, Callable[[Path, int], tuple[float, float]]] = {
        "Geoloom, one message a task": partial(measure_geoloom, per_task=1),
        "Geoloom, two messages a task": measure_geoloom,
        "Potato 2.12.1": measure_potato,
        "Label Studio 1.23.2": measure_label_studio,
    }
    rows = []
    for messages in (6_000, 60_000)[: 1 + full]:
        for name, run in servers.items():
            cpu_ms, rate = run(data, messages)
            print(f"{name}: {cpu_ms:.1f} ms", file=sys.stderr)
            rows.append([name, f"{messages:,}", f"{cpu_ms:.1f}", f"{rate:.0f}"])
    print_table(["Server", "Messages", "Server CPU a loop, ms", "Loops a second"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--full" in sys.argv)
