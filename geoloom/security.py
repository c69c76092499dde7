"""What every request and reply passes: the size limit and the content security policy."""

import re
from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse

Handler = Callable[[HttpRequest], HttpResponse]


def guard(get_response: Handler) -> Handler:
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
