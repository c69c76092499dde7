"""`geoloom worker`."""

import os
import signal
import threading
import time
import warnings

import click


@click.command()
@click.option("--parent", type=int, hidden=True, help="Stop when this process is gone.")
def worker(parent: int | None) -> None:
    """Run a background worker alone, as on a further machine."""
    from celery.exceptions import SecurityWarning

    from geoloom.celery import app

    if parent:
        threading.Thread(target=_follow, args=[parent], daemon=True).start()
        # Pages come first when the cores are busy.
        os.nice(5)
    # Celery's warning to root is about pickled messages; ours are a job's number in JSON.
    warnings.simplefilter("ignore", SecurityWarning)
    app.worker_main(
        ["--quiet", "worker", "--pool=threads", "--concurrency=6", "--without-heartbeat"]
    )


def _follow(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGTERM)
