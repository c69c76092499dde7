"""Files that web users send. A job is given these paths, never one that a user typed."""

import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterable
from hashlib import md5
from io import BytesIO
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from django.core.files.move import file_move_safe
from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile
from django.db.models import QuerySet

from corpus.base.errors import Refusal
from corpus.base.home import home
from corpus.models import Job, Project

KEEP_SECONDS = 24 * 3600
# What a report quotes of a file: a value, or the cells of a row that was taken for the header.
# `repr` puts a value that has an apostrophe in double quotes.
_QUOTED = re.compile(
    r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"[^"']*'[^"]*")(?!\w)|(?<=\(found: ).*(?=\)\.)"""
)
_handles: WeakKeyDictionary[UploadedFile, str] = WeakKeyDictionary()


def new_handle(project: Project | None, secret: str = "") -> str:
    """A project's handles begin with its number, by which a withdrawal finds its uploads."""
    secret = secret or secrets.token_hex(16)
    return f"{project.pk:08x}{secret[8:]}" if project else secret


def scratch_handle(job: Job) -> str:
    """Of a job's own folder, so that what a cancelled job leaves is swept away with the uploads."""
    return new_handle(job.project, md5(job.key.encode(), usedforsecurity=False).hexdigest())


def store(upload: UploadedFile, project: Project | None = None) -> Path:
    """Keep an upload under its own name, in a folder whose name is its handle."""
    if handle := handle_given(upload):
        path = find(handle)
        path.parent.touch()
        return path
    path = home("uploads", new_handle(project)) / Path(upload.name or "upload").name[-60:]
    if isinstance(upload, TemporaryUploadedFile):
        file_move_safe(upload.temporary_file_path(), str(path))
    else:
        path.write_bytes(upload.read())
    _handles[upload] = path.parent.name
    return path


def handle_given(upload: UploadedFile) -> str | None:
    """The handle under which one of a request's uploads has been stored."""
    return _handles.get(upload)


def kept(handle: str) -> UploadedFile:
    """Stands for a stored upload in a later request. `store` gives its path."""
    path = find(handle)
    upload: UploadedFile = UploadedFile(BytesIO(), path.name, size=path.stat().st_size)
    _handles[upload] = handle
    return upload


def find(handle: str) -> Path:
    """The upload behind a handle (`path.parent.name`), for forms of more than one step."""
    if re.fullmatch("[0-9a-f]{32}", handle):
        for path in (home("uploads") / handle).glob("*"):
            return path
    raise Refusal("That upload is no longer here. Send the file again.")


def handle_of(path: str) -> str | None:
    folder = Path(path).parent
    return folder.name if folder.parent == home("uploads") else None


def discard(handles: Iterable[str], project: Project) -> None:
    """Delete those of the project's uploads that a user no longer wants."""
    unwanted = set(handles)
    _forget(lambda folder: folder.name in unwanted and _belongs(folder, project))


def forget_old() -> None:
    """Delete uploads after a day."""
    _forget(lambda folder: folder.stat().st_mtime < time.time() - KEEP_SECONDS)


def forget_read_by(project: Project) -> None:
    """Delete the project's uploads, previews included, and what reports quote of them."""
    finished = project.jobs.filter(parent=None).exclude(state__in=Job.ACTIVE)
    arguments = _arguments(finished)
    _forget(lambda folder: _belongs(folder, project) or folder.name in arguments)
    for job in finished:
        erased = {"report": _unquoted(job.report), "error": _unquoted(job.error), "form": None}
        if "columns" in job.arguments and str(home("uploads")) in str(job.arguments):
            # In a file without a header, a post may have been taken for a column's name.
            erased["arguments"] = job.arguments | {"columns": {}}
        if any(getattr(job, field) != value for field, value in erased.items()):
            Job.objects.filter(pk=job.pk).update(**erased)
    Job.objects.filter(parent__in=finished).delete()


def _belongs(folder: Path, project: Project) -> bool:
    return folder.name.startswith(f"{project.pk:08x}")


def _unquoted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _unquoted(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_unquoted(each) for each in value]
    return _QUOTED.sub("…", value) if isinstance(value, str) else value


def _forget(is_due: Callable[[Path], bool]) -> None:
    active = Job.objects.filter(state__in=Job.ACTIVE)
    needed = _arguments(active) + "".join(scratch_handle(job) for job in active.filter(parent=None))
    for folder in home("uploads").iterdir():
        if is_due(folder) and folder.name not in needed:
            shutil.rmtree(folder, ignore_errors=True)


def _arguments(jobs: QuerySet[Job]) -> str:
    return str(list(jobs.values_list("arguments")))
