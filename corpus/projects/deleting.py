"""Deleting a project, with its messages, answers and releases."""

import time

from django.conf import settings
from django.utils.module_loading import import_string

from corpus.errors import Refusal
from corpus.geoparser.stored import model_path
from corpus.jobs import queue
from corpus.jobs.running import Running
from corpus.models import Job, Message, Project, Release

CHUNK = 200


def check_deletable(project: Project, confirmation: str) -> None:
    if confirmation.strip() != project.slug:
        raise Refusal(f'Nothing was deleted. To confirm, give the short name "{project.slug}".')
    import_string(settings.CHECK_NO_OPEN_BATCH)(project)


def delete_project(job: Running, project_id: int) -> dict[str, str]:
    if project := Project.objects.filter(pk=project_id).first():
        for other in project.jobs.filter(state__in=Job.ACTIVE):
            queue.cancel(other)
        done, total = 0, project.messages.count()
        while ids := list(project.messages.order_by("pk").values_list("pk", flat=True)[:CHUNK]):
            Message.objects.filter(pk__in=ids).delete()
            done += len(ids)
            job.progress(done, total)
            # Other projects' workers get their turn to write.
            time.sleep(0.02)
        for release in project.releases.all():
            if not Release.objects.filter(sha256=release.sha256).exclude(project=project).exists():
                release.path.unlink(missing_ok=True)
        model_path(project).unlink(missing_ok=True)
        project.delete()
    return {"url": "/"}
