"""Files that web users send. A job is given these paths, never one that a user typed."""

import re
import secrets
import shutil
import time
from pathlib import Path

from django.core.files.move import file_move_safe
from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile

from corpus.errors import Refusal
from corpus.home import home
from corpus.models import Job

KEEP_SECONDS = 24 * 3600


def store(upload: UploadedFile) -> Path:
    """Keep an upload under its own name, in a folder whose name is its handle."""
    path = home("uploads", secrets.token_hex(16)) / Path(upload.name or "upload").name[-60:]
    if isinstance(upload, TemporaryUploadedFile):
        file_move_safe(upload.temporary_file_path(), str(path))
    else:
        path.write_bytes(upload.read())
    return path


def find(handle: str) -> Path:
    """The upload behind a handle (`path.parent.name`), for forms of more than one step."""
    if re.fullmatch("[0-9a-f]{32}", handle):
        for path in (home("uploads") / handle).glob("*"):
            return path
    raise Refusal("That upload is no longer here. Send the file again.")


def forget_old() -> None:
    """Delete uploads after a day, unless a job still needs them."""
    needed = str(list(Job.objects.filter(state__in=Job.ACTIVE).values_list("arguments")))
    for folder in home("uploads").iterdir():
        if folder.stat().st_mtime < time.time() - KEEP_SECONDS and folder.name not in needed:
            shutil.rmtree(folder, ignore_errors=True)
