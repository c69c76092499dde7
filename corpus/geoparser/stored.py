"""The model that a project has trained for itself, for the pages and the API."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.urls import reverse

from corpus.errors import Refusal
from corpus.exports.records import ACCEPTED, records
from corpus.home import home
from corpus.jobs.running import Running
from corpus.models import Project

if TYPE_CHECKING:
    from corpus.geoparser.model import Model


def model_path(project: Project) -> Path:
    # With the time, since a new database in the same home counts its projects from one again.
    return home("geoparser") / f"{project.pk}-{project.created_at:%Y%m%d%H%M%S}.npz"


def trained_path(project: Project) -> Path:
    if not (path := model_path(project)).exists():
        raise Refusal(f"{project} has no trained geoparser yet. Train one on its Geoparsers page.")
    return path


def model_of(project: Project) -> "Model":
    path = trained_path(project)
    return _load(path, path.stat().st_mtime_ns)


@lru_cache(8)
def _load(path: Path, changed: int) -> "Model":
    from corpus.geoparser.model import load_model

    return load_model(path)


def plan(project: Project) -> dict[str, Any]:
    """What `queue.start` needs to train it."""
    if not project.messages.filter(status__in=ACCEPTED).exists():
        raise Refusal("No message has accepted mentions yet, so there is nothing to learn from.")
    key = f"geoparser:{project.pk}"
    return {
        "function": train_parser,
        "title": "Train the geoparser",
        "project": project,
        "key": key,
    }


def train_parser(job: Running) -> dict[str, Any]:
    from corpus.geoparser.training import train

    project = job.row.project
    assert project is not None
    model = train(records(project, statuses=ACCEPTED), job.progress)
    model.save(model_path(project))
    return {"messages": model.messages, "url": f"{reverse('parse')}?project={project.slug}"}
