"""Jobs run by a command, which does its work before it returns."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils.module_loading import import_string

from corpus.console import progress_bar, say
from corpus.errors import Refusal
from corpus.jobs import queue
from corpus.jobs.running import Running, claim, run_claimed
from corpus.models import Job, Project


def run_now(
    function: Callable[..., Any],
    title: str,
    arguments: dict[str, Any] | None = None,
    *,
    project: Project | None = None,
    key: str | None = None,
) -> Any:
    """Run a job here, with a progress bar, then the work it leads to. Returns its report."""
    queue.requeue_stale()
    with transaction.atomic():
        row = claim(queue.start(function, title, arguments, project=project, key=key).pk)
    if row is None:
        raise Refusal(f"{title} is already running. Try again when it has finished.")
    _watch(row)
    row.refresh_from_db()
    if row.state != Job.State.DONE:
        queue.cancel(row)
        raise Refusal(row.error or f"{title} was cancelled.")
    if project:
        catch_up(project)
    return row.report


def catch_up(project: Project) -> None:
    """Do the routine work that a server would have done for this project by itself."""
    for chore in settings.PIPELINE_CHORES:
        import_string(chore)()
    waiting = Job.objects.filter(Q(project=project) | Q(project=None), routine=True, state="queued")
    for pk in list(waiting.order_by("pk").values_list("pk", flat=True)):
        if row := claim(pk):
            _watch(row)
            for error in Job.objects.filter(pk=pk).values_list("error", flat=True):
                say(f"{row.title} is not finished: {error}")


def _watch(row: Job) -> None:
    try:
        with progress_bar(row.title) as progress:
            run_claimed(row, progress)
    except KeyboardInterrupt:
        if row.routine:
            Running(row).update(state=Job.State.QUEUED)
        else:
            queue.cancel(row)
        raise
