"""Limits on how often something may be tried, counted in the database so that processes agree."""

import time

from django.conf import settings
from django.http import HttpRequest

from corpus.accounts.tokens import digest
from corpus.database import execute, fetch
from corpus.errors import TooOften


def client_address(request: HttpRequest) -> str:
    """Behind our one proxy, the address that it appended; a client can forge those before it."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.BEHIND_HTTPS else ""
    return forwarded.rpartition(",")[2].strip() or request.META.get("REMOTE_ADDR", "")


def limit(key: str, most: int, minutes: int) -> None:
    """Count one attempt. Past `most` in a window that the first one opens, refuse with 429."""
    now = time.time()
    [(count, ends)] = fetch(
        'INSERT INTO corpus_attempts AS a ("key", count, ends) VALUES (%s, 1, %s)'
        ' ON CONFLICT ("key") DO UPDATE SET'
        " count = CASE WHEN a.ends < %s THEN 1 ELSE a.count + 1 END,"
        " ends = CASE WHEN a.ends < %s THEN excluded.ends ELSE a.ends END RETURNING count, ends",
        *(digest(key), now + 60 * minutes, now, now),
    )
    if count > most:
        raise TooOften(f"Too many attempts. Try again in {int(ends - now) // 60 + 1} min.")


def forgive(key: str) -> None:
    execute('DELETE FROM corpus_attempts WHERE "key" = %s', digest(key))


def forget_old() -> None:
    execute("DELETE FROM corpus_attempts WHERE ends < %s", time.time())
