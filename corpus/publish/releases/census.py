"""What a datasheet counts while a release's messages pass by."""

from collections import Counter
from datetime import datetime
from typing import Any

from corpus.text.records import Exported, MentionRecord

GEONAMES, OPENSTREETMAP = "GeoNames", "OpenStreetMap"
_SOURCES = {"geonames_id": GEONAMES, "osm_id": OPENSTREETMAP, "local_id": "This site's own places"}


class Census:
    def __init__(self) -> None:
        self.messages = self.with_author = self.mentions = 0
        self.without_place = self.estimated = self.with_shape = 0
        self.languages: Counter[str] = Counter()
        self.decided_by: Counter[str] = Counter()
        # By model: the messages that an expert settled with it on screen, and its mentions.
        self.assisted_by: Counter[str] = Counter()
        self.proposed_by: Counter[str] = Counter()
        self.flags: Counter[str] = Counter()
        self.labels: Counter[str] = Counter()
        self.countries: Counter[str] = Counter()
        # Mentions by the source of their place, and the sources of all places, chosen or not.
        self.sources: Counter[str] = Counter()
        self.credited: set[str] = set()
        self.period: tuple[datetime, datetime] | None = None

    def add(self, record: Exported) -> None:
        self.messages += 1
        self.with_author += bool(record.author)
        if record.assisted_by:
            self.assisted_by[record.assisted_by] += 1
        if record.lang:
            self.languages[record.lang] += 1
        if time := record.created_at:
            first, last = self.period or (time, time)
            self.period = min(first, time), max(last, time)
        for mention in record.mentions or ():
            self._add_mention(mention)
        for answer in record.experts or ():
            for choice in answer["choices"]:
                self._credit(choice)

    def _add_mention(self, mention: MentionRecord) -> None:
        self.mentions += 1
        self.decided_by[mention.decided_by or "imported as given"] += 1
        self.estimated += mention.point_estimated
        self.with_shape += bool(mention.geometry or mention.box or mention.radius_km)
        self.flags.update(mention.flags)
        if mention.proposed_by:
            self.proposed_by[mention.proposed_by] += 1
        if mention.label:
            self.labels[mention.label] += 1
        if mention.country:
            self.countries[mention.country] += 1
        sources = [source for field, source in _SOURCES.items() if getattr(mention, field)]
        self.credited.update(sources)
        if mention.has_place:
            self.sources[" and ".join(sources) or "No gazetteer: pinned, drawn or imported"] += 1
        else:
            self.without_place += 1
        for stand_in in mention.stand_ins:
            self._credit(stand_in)

    def _credit(self, place: dict[str, Any]) -> None:
        self.credited.update(source for field, source in _SOURCES.items() if place.get(field))
        for stand_in in place.get("stand_ins") or ():
            self._credit(stand_in)
