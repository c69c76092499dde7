"""A real `geoloom serve` in a scratch home, for benchmarks."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import httpx
import psutil

SERVICES = ("DATABASE_URL", "CELERY_BROKER_URL", "SOLR_URL")


class Server:
    """A process group that listens on loopback."""

    def __init__(self, line: Sequence[Any], port: int, ready: str, **options: Any) -> None:
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        started = time.perf_counter()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(
            [*map(str, line)], start_new_session=True, **quiet, **options
        )
        with httpx.Client() as client:
            while time.perf_counter() - started < 600 and self.process.poll() is None:
                with suppress(httpx.TransportError):
                    if client.get(self.url + ready).status_code < 400:
                        self.ready_seconds = time.perf_counter() - started
                        return
                time.sleep(0.05)
        self.stop()
        raise RuntimeError(f"{line[0]} did not start")

    def cpu_seconds(self) -> float:
        """Of every process of the server, its background worker included."""
        root = psutil.Process(self.process.pid)
        return sum(sum(each.cpu_times()[:4]) for each in [root, *root.children(recursive=True)])

    def stop(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # A benchmark must never write into a real site's database, queue or index.
        own = {name: value for name, value in os.environ.items() if name not in SERVICES}
        self.env = {**own, "GEOLOOM_HOME": str(folder / "home")}

    def run(self, *arguments: Any) -> str:
        line = [sys.executable, "-m", "geoloom", *map(str, arguments)]
        return subprocess.run(line, env=self.env, check=True, capture_output=True, text=True).stdout

    def serve(self) -> Server:
        port = free_port()
        line = [sys.executable, "-m", "geoloom", "serve", "--port", port]
        return Server(line, port, "/healthz", env=self.env)

    def write_tweets(self, data: Path, count: int, name: str = "tweets") -> Path:
        """The real tweets, repeated under new ids until there are `count`."""
        path = self.folder / f"{name}.jsonl"
        with path.open("w") as stream:
            for number, text in enumerate(tweet_texts(data, count)):
                print(json.dumps({"id": f"{name}{number}", "text": text}), file=stream)
        return path


def tweet_texts(data: Path, count: int) -> Iterator[str]:
    with (data / "crowd/tweets.jsonl").open() as lines:
        return islice(cycle([json.loads(line)["text"] for line in lines]), count)


@contextmanager
def scratch_home() -> Iterator[Home]:
    with tempfile.TemporaryDirectory(prefix="geoloom-benchmark-") as folder:
        yield Home(Path(folder))


def print_table(headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    for row in [headings, ["---"] * len(headings), *rows]:
        print("|", " | ".join(map(str, row)), "|")
    print()
