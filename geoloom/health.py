from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse

from corpus.access import Access, page
from corpus.database import fetch


@page(Access.PUBLIC)
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        fetch("SELECT 1")
    except (DatabaseError, InterfaceError):
        return HttpResponse("The database is unavailable.", "text/plain", status=503)
    return HttpResponse("ok", "text/plain")
