"""Invitation links, and the worker behind one."""

import secrets

from corpus.accounts.tokens import digest, new_token
from corpus.errors import Refusal
from corpus.home import site_url
from corpus.models import Project, Worker

MOST_INVITATIONS = 10_000


def invite(project: Project, count: int) -> list[str]:
    """Personal links. Only their digests are kept, so they can be shown just this once."""
    if not 1 <= count <= MOST_INVITATIONS:
        raise Refusal(f"Invite between 1 and {MOST_INVITATIONS:,} workers at a time.")
    tokens = [new_token() for _ in range(count)]
    Worker.objects.bulk_create(
        Worker(
            project=project,
            provider="invitation",
            external_id=secrets.token_hex(6),
            token_digest=digest(token),
        )
        for token in tokens
    )
    site = site_url()
    return [f"{site}/work/{token}" for token in tokens]


def find_worker(token: str) -> Worker | None:
    """The worker who holds this token, with their project, unless they are blocked."""
    # One query and no query compiler: this runs on every request of the worker's loop.
    for project in Project.objects.raw(
        "SELECT p.*, w.id AS worker_id, w.provider, w.answered FROM corpus_worker w"
        " JOIN corpus_project p ON p.id = w.project_id WHERE w.token_digest = %s AND NOT w.blocked",
        [digest(token)],
    ):
        row = vars(project)
        return Worker(
            id=row["worker_id"], project=project, provider=row["provider"], answered=row["answered"]
        )
    return None
