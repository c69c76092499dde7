"""What moving messages to the front costs, in a project of any size: the move, the workers' loop
afterwards, and a forecast. The address of an empty PostgreSQL database may follow the data folder.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil

from benchmarks.loop import WORKERS, made_up_spans
from benchmarks.server import print_table, tweet_texts

LOOPS = 400


def seconds(work: Callable[[], object]) -> float:
    """CPU time, with PostgreSQL's, which must therefore run on this machine."""
    from django.db import connection

    from corpus.database import fetch

    processes = [psutil.Process()]
    if connection.vendor == "postgresql":
        processes.append(psutil.Process(fetch("SELECT pg_backend_pid()")[0][0]))
    started = sum(sum(each.cpu_times()[:2]) for each in processes)
    work()
    return sum(sum(each.cpu_times()[:2]) for each in processes) - started


def measure(data: Path, size: int) -> list[str]:
    from annotate.crowds.forecasts import ForecastOptions, forecast
    from annotate.tagging import queue
    from annotate.tagging.leases import next_task
    from annotate.tagging.submissions import submit_task
    from annotate.tagging.workers import invite
    from corpus.ingest.storage import store
    from corpus.models import Worker
    from corpus.text.records import Record
    from geoloom.site.projects import create_project

    project = create_project(slug=f"queue-{size}-{time.time_ns()}")
    store(project, (Record(id=str(n), text=t) for n, t in enumerate(tweet_texts(data, size))))
    invite(project, WORKERS)
    workers = list(project.workers.all())

    def loop(worker: Worker) -> None:
        task = next_task(worker)
        submit_task(worker, task.id, {key: made_up_spans(text) for key, text in task.messages})

    def loop_ms() -> str:
        total = seconds(lambda: [loop(workers[n % WORKERS]) for n in range(LOOPS)])
        return f"{1000 * total / LOOPS:.1f}"

    later_half = project.messages.filter(pk__gt=project.messages.latest("pk").pk - size // 2)
    before = loop_ms()
    moving = seconds(partial(queue.move_to_front, project, later_half))
    moved = loop_ms()
    queue.move_back(project, later_half)
    back = loop_ms()
    # The first in a process also loads the recogniser.
    forecasts = [seconds(partial(forecast, project, ForecastOptions(budget=250))) for _ in range(2)]
    return [f"{size:,}", before, moved, back, f"{moving:.2f}", f"{forecasts[1]:.2f}"]


def main(data: Path, full: bool) -> None:
    from corpus.database import open_database

    open_database()
    headings = ["Messages", "A loop, ms", "With half at the front", "Moved back"]
    rows = [measure(data, size) for size in (6_000, 60_000, 600_000)[: 2 + full]]
    print_table([*headings, "Moving half, s", "A forecast, s"], rows)


if __name__ == "__main__":
    folder, *database = (each for each in sys.argv[1:] if each != "--full")
    os.environ.pop("DATABASE_URL", None)
    if database:
        os.environ["DATABASE_URL"] = database[0]
    with tempfile.TemporaryDirectory() as home:
        os.environ["GEOLOOM_HOME"] = home
        os.environ["DJANGO_SETTINGS_MODULE"] = "geoloom.settings"
        main(Path(folder), "--full" in sys.argv)
