"""Template tags, available in every template without `load`."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.contrib.messages import get_messages
from django.forms.renderers import DjangoTemplates
from django.template import Context, Library
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import escape, format_html, json_script
from django.utils.safestring import SafeString, mark_safe

from corpus.base.reports import percent
from corpus.text.detection import direction
from corpus.text.flags import flag_name
from corpus.web import access, refills, wording
from corpus.web.inputs import ReadingForm

register = Library()
register.filter("manages_any", access.manages_any)
register.filter("for_page", wording.for_page)
register.filter("percent", percent)
register.filter("direction", direction)
register.filter("flag_name", flag_name)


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


@register.simple_tag(takes_context=True)
def flashes(context: Context) -> Iterable[Any]:
    """Django's one-time notices. In templates, `messages` is left free to mean posts."""
    return get_messages(context.get("request"))  # type: ignore[arg-type]


@register.simple_tag(takes_context=True)
def refill(context: Context) -> str:
    """Fills in the page's form again, where `corpus.web.refills` has kept it."""
    request: Any = context.get("request")
    if not (hasattr(request, "user") and (sent := refills.for_script(request))):
        return ""
    data = json_script(sent, "refill")
    return format_html('{}<script type="module" src="{}"></script>', data, static("js/refill.js"))


@register.inclusion_tag("forms/reading.html", takes_context=True)
def reading_fields(context: Context, *leave_out: str) -> dict[str, Any]:
    """The folded fields with which a user answers a reader's questions about their files."""
    request = context["request"]
    request.reading_forms = getattr(request, "reading_forms", 0) + 1
    form = ReadingForm(auto_id=f"reading{request.reading_forms}_%s")
    return {"reading": [field for field in form if field.name not in leave_out]}


@register.simple_tag
def map_settings() -> str:
    known = {
        "tiles": settings.TILE_URL,
        "credit": settings.TILE_CREDIT,
        "labels": reverse("map_labels"),
        "streets": reverse("map_streets"),
    }
    return json_script(known, "map-settings")


class Renderer(DjangoTemplates):
    """Makes `{{ form }}` and `{{ field.as_field_group }}` match the stylesheet."""

    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
