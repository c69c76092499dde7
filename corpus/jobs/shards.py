"""Splitting a job over this machine's cores and every other worker's."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from typing import Any

from django.db import connection, transaction

from corpus.errors import Refusal
from corpus.jobs import queue
from corpus.jobs.processes import CORES, process_pool
from corpus.jobs.running import Running, run
from corpus.models import Job


def run_shards(
    job: Running, function: Callable[..., Any], shards: Sequence[dict[str, Any]], note: str = ""
) -> list[Any]:
    """Call `function(**shard)` for each shard and return the results in order.

    The function is free of Django, safe to run twice, and takes and returns small JSON values;
    paths are absolute. Each shard is a job of its own, which any Celery worker may take. This
    process works through them too, and redoes those whose worker died. A retried job keeps its
    finished shards.
    """
    rows = job.row.shards.filter(function=queue.dotted(function)).order_by("pk")
    with transaction.atomic():
        if [row.arguments for row in rows.all()] != list(shards):
            rows.delete()
            Job.objects.bulk_create(
                Job(
                    parent=job.row,
                    key=f"{job.row.pk}:{function.__name__}:{number}",
                    title=job.row.title,
                    function=queue.dotted(function),
                    arguments=shard,
                )
                for number, shard in enumerate(shards)
            )
        rows.filter(state__in=[Job.State.FAILED, Job.State.CANCELLED]).update(state="queued")

    with process_pool() as processes, ThreadPoolExecutor(CORES) as threads:
        pending: set[Any] = set()
        try:
            while True:
                states = list(rows.values_list("pk", "state", "error"))
                if errors := [error for _, state, error in states if state == Job.State.FAILED]:
                    raise Refusal(errors[0])
                done = sum(state == Job.State.DONE for _, state, _ in states)
                job.progress(done, len(shards), note)
                if done == len(shards):
                    return list(rows.values_list("report", flat=True))
                if not pending:
                    queue.requeue_stale()
                    queued = [pk for pk, state, _ in states if state == Job.State.QUEUED]
                    pending = {threads.submit(_run_shard, pk, processes) for pk in queued}
                if pending:
                    pending = wait(pending, timeout=0.5).not_done
                else:
                    time.sleep(0.1)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)


def _run_shard(pk: int, processes: Executor) -> None:
    try:
        run(pk, pool=processes)
    finally:
        connection.close()
