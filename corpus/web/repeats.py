"""A form does its work once, however often a reload or an impatient click sends it."""

from django.http import HttpRequest

from corpus.base.errors import Refusal, TooOften
from corpus.web import rate_limits

REMEMBERED_MINUTES = 24 * 60


class Repeat(Refusal):
    """The form's work has been done."""


def sending(request: HttpRequest) -> str | None:
    """What tells this sending of a browser's form from any other.

    Django masks the CSRF token anew for each page, so only a repeat has the same one.
    """
    if request.method != "POST" or "text/html" not in request.headers.get("Accept", ""):
        return None
    if "csrfmiddlewaretoken" not in request.POST:
        return None
    files = [(file.name, file.size) for _, some in request.FILES.lists() for file in some]
    return repr((request.path, sorted(request.POST.lists()), files))


def refuse_repeat(key: str) -> None:
    try:
        rate_limits.limit(key, most=1, minutes=REMEMBERED_MINUTES)
    except TooOften:
        raise Repeat("That form had been sent already, so nothing was done again.") from None
