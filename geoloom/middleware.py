import re
from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import resolve
from django.utils.deprecation import MiddlewareMixin

from corpus.database import outage
from corpus.web import refills

Handler = Callable[[HttpRequest], HttpResponse]


def guard(get_response: Handler) -> Handler:
    """The size limit on requests and the content security policy on replies."""
    tiles = urlsplit(settings.TILE_URL)
    tile_host = f"{tiles.scheme}://{re.sub('{.*}', '*', tiles.netloc)}" if tiles.netloc else ""
    policy = (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; "
        f"object-src 'none'; img-src 'self' data: blob: {tile_host}"
    )

    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH") or ""
        if length.isdecimal() and int(length) > settings.MOST_UPLOAD_BYTES:
            detail = "Uploads are limited to 2 GB. Compress the file, or use the command line."
            return JsonResponse({"detail": detail}, status=413)
        response = get_response(request)
        framed = getattr(response, "xframe_options_exempt", False)
        ancestors = "" if framed else "; frame-ancestors 'none'"
        response.headers.setdefault("Content-Security-Policy", policy + ancestors)
        return response

    return middleware


def worker_shortcut(get_response: Handler) -> Handler:
    """A worker's calls carry no cookie, so they skip sessions, CSRF and the rest of the stack."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/api/tagging/"):
            return get_response(request)
        route = resolve(request.path_info)
        response = route.func(request, **route.kwargs).render()
        if response.content:
            response["Content-Length"] = len(response.content)
        return response

    return middleware


def refill_forms(get_response: Handler) -> Handler:
    """Lets a failed job lead back to the form that started it, with its uploads."""

    def middleware(request: HttpRequest) -> HttpResponse:
        is_form = request.method == "POST" and request.content_type != "application/json"
        if not (is_form and refills.sending_page(request) and request.user.is_authenticated):
            return get_response(request)
        refills.add_kept_files(request)
        response = get_response(request)
        refills.keep_with_job(request, response)
        return response

    return middleware


class Outages(MiddlewareMixin):
    """A page says that a service is away, and does not pass it off as a fault in the program."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if problem := outage(error):
            # Without the request, since naming the user would need the database.
            return HttpResponse(render_to_string("refused.html", {"problem": problem}), status=503)
        return None
