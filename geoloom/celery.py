"""The Celery app. Its one task runs a job; a thread beside it does the chores and dispatches."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

from celery import Celery, signals
from django.conf import settings
from django.db import connection
from django.utils.module_loading import import_string

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "geoloom.settings")
# Django's system checks would load every view into a process that serves none.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
logger = logging.getLogger(__name__)
TICK_SECONDS = 0.25

app = Celery("geoloom", broker=settings.CELERY_BROKER_URL)
app.conf.update(
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_cancel_long_running_tasks_on_connection_loss=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
)
if settings.EMBEDDED_BROKER:
    from kombu.transport import sqlalchemy

    # As a transport option, this would be passed on to SQLAlchemy, which refuses it.
    sqlalchemy.Transport.polling_interval = 0.4


@app.task
def run_job(job_id: int) -> None:
    from corpus.jobs import running, shards
    from corpus.models import Job

    with closing(connection):
        if parent_id := Job.objects.filter(pk=job_id).values_list("parent", flat=True).first():
            shards.help_with(parent_id)
        else:
            running.run(job_id)


@signals.worker_init.connect
def start_chores(**_: Any) -> None:
    threading.Thread(target=_do_chores, daemon=True).start()


@signals.worker_shutting_down.connect
def stop_at_once(**_: Any) -> None:
    """Jobs are safe to run twice, so Ctrl-C need not wait for an hour's training."""
    from corpus.jobs.running import hand_back

    leaving = threading.Thread(target=hand_back, daemon=True)
    leaving.start()
    leaving.join(timeout=3)
    os._exit(0)


def _sweep_broker() -> None:
    """The embedded broker never removes the messages that it has delivered."""
    if settings.EMBEDDED_BROKER:
        with app.connection_for_write() as broker:
            channel = broker.default_channel
            channel.session.query(channel.message_cls).filter_by(visible=False).delete()
            channel.session.commit()


def _do_chores() -> None:
    from corpus.jobs.queue import dispatch

    chores: list[tuple[Callable[[], object], float]] = [
        *((import_string(path), seconds) for path, seconds in settings.CHORES.items()),
        ((settings.HOME / "pulse").touch, 5),
        (_sweep_broker, 3600),
        (lambda: dispatch(run_job.delay), TICK_SECONDS),
    ]
    due = [0.0] * len(chores)
    while True:
        for number, (chore, seconds) in enumerate(chores):
            if time.monotonic() >= due[number]:
                try:
                    chore()
                except Exception as error:
                    logger.warning("A chore failed and will be tried again: %r", error)
                    connection.close()
                    seconds = max(seconds, 5)
                due[number] = time.monotonic() + seconds - TICK_SECONDS / 2
        time.sleep(TICK_SECONDS)
