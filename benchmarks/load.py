"""Two hundred workers at a human pace, while 60,000 messages are imported through the API."""

import random
import statistics
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import httpx

from benchmarks.loop import Worker, hire
from benchmarks.server import print_table, scratch_home

WORKERS = 200
# Quick for a person: the paper's task of two tweets pays for some twenty seconds.
THINKING_SECONDS = (2, 8)


class Crowd:
    def __init__(self) -> None:
        self.done = threading.Event()
        self.calls: list[tuple[float, float]] = []
        self.errors = 0

    def timed(self, call: Callable[[], Any]) -> Any:
        started = time.perf_counter()
        reply = call()
        self.calls.append((started, time.perf_counter() - started))
        return reply

    def work(self, worker: Worker, seed: int) -> int:
        pace, answered = random.Random(seed), 0
        time.sleep(pace.uniform(0, THINKING_SECONDS[1]))
        while not self.done.is_set():
            try:
                task = self.timed(partial(worker.post, "next", {}))
                time.sleep(pace.uniform(*THINKING_SECONDS))
                self.timed(partial(worker.answer, task))
                answered += len(task["messages"])
            except (OSError, RuntimeError):
                self.errors += 1
        return answered

    def row(self, name: str, since: float, until: float) -> list[Any]:
        times = [1000 * took for started, took in self.calls if since <= started < until]
        cuts = statistics.quantiles(times, n=100)
        return [name, len(times), *(f"{ms:.0f}" for ms in (cuts[49], cuts[94], max(times)))]


def main(data: Path, full: bool) -> None:
    with scratch_home() as home:
        home.run("project", "create", "b")
        home.run("import", "b", home.write_tweets(data, 6_000))
        home.run("gazetteer", "search", "Paris")
        token = home.run("user", "add", "manager", "--project", "b", "--role", "manager").strip()
        more = home.write_tweets(data, 60_000, "more")
        crowd = Crowd()
        with home.serve() as server, ThreadPoolExecutor(WORKERS) as threads:
            answered = threads.map(crowd.work, hire(home, server, WORKERS), range(WORKERS))
            time.sleep(20)
            manager = httpx.Client(
                base_url=server.url, headers={"Authorization": f"Bearer {token}"}
            )
            started = time.perf_counter()
            try:
                job = manager.post(
                    "/api/projects/b/imports", files={"file": more.open("rb")}
                ).json()
                while job["state"] in ("queued", "running"):
                    time.sleep(0.5)
                    job = manager.get(f"/api/jobs/{job['id']}").json()
            finally:
                ended = time.perf_counter()
                crowd.done.set()
            acknowledged = sum(answered)
        exported = home.run("export", "b", "--all", "--answers").count('"worker":')
    during = f"During the import ({job['report']['added']:,} added in {ended - started:.1f} s)"
    rows = [crowd.row("Before the import", 0, started), crowd.row(during, started, ended)]
    print_table(["200 workers", "Calls", "Median, ms", "95th percentile, ms", "Slowest, ms"], rows)
    print(
        f"Errors: {crowd.errors}. Answers acknowledged: {acknowledged:,}; exported: {exported:,}.\n"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--full" in sys.argv)
