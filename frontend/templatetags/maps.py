"""What `createMap` needs to know about this site."""

from django.conf import settings
from django.template import Library
from django.urls import reverse
from django.utils.html import json_script

register = Library()


@register.simple_tag
def map_settings() -> str:
    known = {
        "tiles": settings.TILE_URL,
        "credit": settings.TILE_CREDIT,
        "labels": reverse("map_labels"),
    }
    return json_script(known, "map-settings")
