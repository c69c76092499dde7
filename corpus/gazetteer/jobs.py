"""The gazetteer's background work."""

from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

from corpus.access import projects_of
from corpus.gazetteer import open_gazetteer
from corpus.gazetteer.changes import changed_places
from corpus.gazetteer.dumps import dump_names
from corpus.jobs import queue
from corpus.jobs.running import Running
from corpus.models import Job, Role


def start_load(user: User, paths: list[Path]) -> Job:
    arguments = {"paths": list(map(str, paths)), "dumps": None}
    return queue.start(load_gazetteer, "Load the gazetteer", arguments, user=user)


def start_download(user: User, dumps: list[str]) -> Job:
    arguments, title = {"paths": [], "dumps": dump_names(dumps)}, "Download the gazetteer"
    return queue.start(
        load_gazetteer, title, arguments, user=user, key=f"download:{arguments['dumps']}"
    )


def load_gazetteer(job: Running, paths: list[str], dumps: list[str] | None) -> dict[str, Any]:
    from corpus.gazetteer.download import download_and_load
    from corpus.gazetteer.loading import load

    if dumps is None:
        report = load(list(map(Path, paths)), job.progress)
    else:
        report = download_and_load(dumps, job.progress)
    return report | {"changes": changed_places(job.progress)}


def build_gazetteer(job: Running) -> None:
    open_gazetteer(job.progress)


def add_local_places(job: Running, path: str, added_by: str) -> dict[str, Any]:
    from corpus.gazetteer.local import add_places

    return add_places(path, added_by)


def start_adding(user: User, path: Path) -> Job:
    arguments = {"path": str(path), "added_by": user.username}
    return queue.start(add_local_places, "Add local places", arguments, user=user)


def start_comparison(user: User) -> Job:
    projects = projects_of(user)
    if not user.is_superuser:
        projects = projects.filter(
            pk__in=user.memberships.filter(role=Role.MANAGER).values("project")
        )
    arguments = {"projects": list(projects.values_list("pk", flat=True))}
    title, key = "Find dropped and moved places", f"compare-places:{user.pk}"
    return queue.start(compare_places, title, arguments, user=user, key=key)


def compare_places(job: Running, projects: list[int]) -> dict[str, Any]:
    return {"changes": changed_places(job.progress, projects)}
