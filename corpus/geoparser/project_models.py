"""The model that a project has trained for itself, for the pages and the API."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from django.db import transaction
from django.urls import reverse

from corpus.base.errors import Refusal
from corpus.base.home import home
from corpus.gazetteer.area import StudyArea
from corpus.geoparser.llm import cache
from corpus.jobs import queue
from corpus.jobs.queue import JobRequest
from corpus.jobs.runner import RunningJob, Stopped
from corpus.models import ACCEPTED, Message, Project, Status
from corpus.pipeline import pipeline
from corpus.store.messages import records
from corpus.store.withdrawal import hold
from corpus.text.records import Record

if TYPE_CHECKING:
    from corpus.geoparser.model import ParserModel


def model_path(project: Project) -> Path:
    # With the time, since a new database in the same home counts its projects from one again.
    return home("geoparser") / f"{project.pk}-{project.created_at:%Y%m%d%H%M%S}.npz"


def trained_path(project: Project) -> Path:
    if not (path := model_path(project)).exists():
        raise Refusal(f"{project} has no trained geoparser yet. Train one on its Scores page.")
    return path


def model_of(project: Project) -> "ParserModel":
    path = trained_path(project)
    return _load(path, path.stat().st_mtime_ns)


@lru_cache(8)
def _load(path: Path, changed: int) -> "ParserModel":
    from corpus.geoparser.model import load_model

    return load_model(path)


def area_of(project: Project) -> StudyArea | None:
    return msgspec.convert(pipeline().study_area(project), StudyArea | None)


def training_job(project: Project) -> JobRequest:
    if not project.messages.filter(status__in=ACCEPTED).exists():
        raise Refusal("No message has accepted mentions yet, so there is nothing to learn from.")
    key = f"geoparser:{project.pk}"
    return JobRequest(train_parser, "Train the geoparser", project=project, key=key)


def train_parser(job: RunningJob) -> dict[str, Any]:
    from corpus.geoparser.trainer import train

    project = job.row.project
    assert project is not None
    withdrawn = project.messages.filter(status=Status.WITHDRAWN)
    while True:
        before = withdrawn.count()
        model = train(records(project, statuses=ACCEPTED), job.progress, project.language)
        with transaction.atomic():
            hold(project)
            # An attempt that was cancelled or superseded must not overwrite a newer model.
            if not job.update():
                raise Stopped
            # Otherwise it may have learnt from a message that has been withdrawn since.
            if withdrawn.count() == before:
                model.save(model_path(project))
                break
    return {"messages": model.messages, "url": f"{reverse('parse')}?project={project.slug}"}


def forget(message_ids: Sequence[int]) -> None:
    """Delete each model that learnt from these messages, and train it again without them.

    What an LLM answered about them goes too. Called before their texts are erased.
    """
    leaving = Message.objects.filter(pk__in=message_ids).exclude(status=Status.WITHDRAWN)
    cache.forget(leaving.values_list("text", flat=True))
    for project in Project.objects.filter(pk__in=leaving.values("project")):
        if not (path := model_path(project)).exists():
            continue
        rows = leaving.filter(project=project).values_list("source_id", "text")
        if _may_have_learnt(project, [Record(id=key, text=text) for key, text in rows]):
            path.unlink()
            if project.messages.filter(status__in=ACCEPTED).exclude(pk__in=message_ids).exists():
                queue.start(training_job(project))


def _may_have_learnt(project: Project, messages: Sequence[Record]) -> bool:
    try:
        model = model_of(project)
    except Refusal:
        return True
    # A model of the first format does not say what it learnt from.
    return not len(model.learnt) or bool(model.has_learnt(messages).any())
