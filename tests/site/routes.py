"""Every route of the site, found by walking the URL configuration."""

import re

from django.urls import get_resolver


def routes(patterns=None, prefix=""):
    """(route, its access rule or None)."""
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if hasattr(entry, "url_patterns"):
            yield from routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            view = getattr(entry.callback, "cls", entry.callback)
            yield prefix + str(entry.pattern), getattr(view, "access", None)


def fill(route, slug, number=1):
    return "/" + re.sub(r"<[^>]+>", str(number), route.replace("<slug:slug>", slug))
