"""The places that corpora use and that the gazetteer in service has dropped or moved."""

from itertools import islice
from typing import Any

from django.db.models import Count, Max

from corpus.gazetteer import open_gazetteer
from corpus.gazetteer.places import Progress
from corpus.models import Mention, Project

MOVED_FROM_KM = 1


def changed_places(progress: Progress, projects: list[int] | None = None) -> dict[str, Any]:
    """Corpora keep their own copy of each place, so this reports and changes nothing."""
    from corpus.geo import distance_km

    gazetteer = open_gazetteer(progress)
    used = Mention.objects.filter(geonames_id__isnull=False)
    if projects is not None:
        used = used.filter(message__project__in=projects)
    groups = used.values_list("geonames_id", "lat", "lon", "message__project")
    counted = groups.annotate(Max("name"), Max("text"), Max("edition"), mentions=Count("*"))
    copies = iter(list(counted.order_by("-mentions", "geonames_id")))
    slugs = dict(Project.objects.values_list("pk", "slug"))
    checked: set[int] = set()
    dropped, moved = [], []
    while some := list(islice(copies, 2000)):
        progress(len(checked), None, "Comparing the corpora's places")
        now = gazetteer.get(copy[0] for copy in some)
        for geonames_id, lat, lon, project, name, text, edition, mentions in some:
            checked.add(geonames_id)
            copy = {"geonames_id": geonames_id, "name": name or text, "lat": lat, "lon": lon}
            copy |= {"edition": edition, "project": slugs.get(project), "mentions": mentions}
            if not (place := now.get(geonames_id)):
                dropped.append(copy)
            elif lat is not None and lon is not None:
                km = float(distance_km(lat, lon, place.lat, place.lon))
                if km > MOVED_FROM_KM:
                    moved.append(copy | {"km": round(km, 1), "to": [place.lat, place.lon]})
    return {
        "edition": gazetteer.edition,
        "checked": len(checked),
        "dropped": dropped,
        "moved": moved,
    }
