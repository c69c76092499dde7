"""Template tags, available in every template without `load`."""

from collections.abc import Iterable
from typing import Any

from django.contrib.messages import get_messages
from django.template import Context, Library
from django.urls import reverse
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from corpus import access
from corpus.models import Project, Role
from frontend import navigation

register = Library()
register.filter("manages_any", access.manages_any)


@register.inclusion_tag("sidebar.html", takes_context=True)
def sidebar(context: Context, project: Project) -> dict[str, Any]:
    request = context["request"]
    manager = access.role_in(request.user, project) == Role.MANAGER
    groups: dict[str, list[tuple[str, str]]] = {}
    for heading, links in navigation.PROJECT.items():
        for label, name, rule in links:
            if manager or rule == access.Access.EXPERT:
                groups.setdefault(heading, []).append((label, reverse(name, args=[project.slug])))
    above = [url for links in groups.values() for _, url in links if request.path.startswith(url)]
    return {"project": project, "groups": groups, "current": max(above, key=len, default="")}


@register.filter
def marked(text: str, spans: Iterable[Any]) -> SafeString:
    """The text, escaped, with `<mark>` around each span: a pair, or anything with start and end."""
    pairs = sorted((s.start, s.end) if hasattr(s, "start") else tuple(s) for s in spans or ())
    parts, reached = [], 0
    for start, end in pairs:
        if start >= len(text):
            break
        start = max(start, reached)
        parts.append(format_html("{}<mark>{}</mark>", text[reached:start], text[start:end]))
        reached = max(end, reached)
    return mark_safe("".join(parts) + escape(text[reached:]))


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return f"{share:.{digits}%}" if isinstance(share, int | float) else "–"


@register.simple_tag(takes_context=True)
def flashes(context: Context) -> Iterable[Any]:
    """Django's one-time notices. In templates, `messages` is left free to mean posts."""
    return get_messages(context.get("request"))  # type: ignore[arg-type]
