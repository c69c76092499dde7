"""Counting what a release holds and what it leaves out."""

from collections import Counter
from datetime import datetime

from corpus.records import Record


class Census:
    def __init__(self) -> None:
        self.stages: Counter[str] = Counter()
        # By stage: messages of which anything is known, and those that appear to name a place.
        self.known: Counter[str] = Counter()
        self.naming: Counter[str] = Counter()
        # The rest count complete messages and their mentions.
        self.with_author = self.with_answers = self.without_place = 0
        self.languages: Counter[str] = Counter()
        self.decided_by: Counter[str] = Counter()
        self.flags: Counter[str] = Counter()
        self.countries: Counter[str] = Counter()
        self.period: tuple[datetime, datetime] | None = None

    def add(self, record: Record) -> None:
        stage, answers = str(record.status), record.answers or ()
        self.stages[stage] += 1
        if record.mentions is not None:
            self.known[stage] += 1
            self.naming[stage] += bool(record.mentions)
        elif answers:
            self.known[stage] += 1
            self.naming[stage] += 2 * sum(bool(each.spans) for each in answers) > len(answers)
        if stage == "complete":
            self._add_complete(record)

    def _add_complete(self, record: Record) -> None:
        self.with_author += bool(record.author)
        self.with_answers += bool(record.answers)
        if record.lang:
            self.languages[record.lang] += 1
        if time := record.created_at:
            first, last = self.period or (time, time)
            self.period = min(first, time), max(last, time)
        for mention in record.mentions or ():
            self.decided_by[mention.decided_by or "imported as given"] += 1
            self.without_place += mention.geonames_id is None and mention.lat is None
            self.flags.update(mention.flags)
            if mention.country:
                self.countries[mention.country] += 1
