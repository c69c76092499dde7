"""Corpora whose errors are known, and the doubt's first weights fitted to them."""

import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from annotate.adaptive.policy import Weights
from annotate.adaptive.replay import Replayed
from annotate.doubt import weights
from annotate.doubt.assessment import Assessment, Check, Subject, subject_of
from annotate.doubt.mentions import same_place, spans_of
from annotate.doubt.places import CANDIDATES, PlaceDoubts
from annotate.doubt.suspects import Origin, Tagging
from annotate.doubt.weights import Lesson, Reason
from benchmarks.agreement import gold
from corpus.gazetteer.places import PLACE_FIELDS
from corpus.gazetteer.service import open_gazetteer
from corpus.readers.reader import read
from corpus.text.records import MentionRecord, Span

PLACE_FILES = ("geocorpora_dev", "lgl")
# No public corpus records experts' mistakes, so they are simulated: how often both keep a wrong
# default, and how often they leave a right one for the next candidate.
KEEP_WRONG, SLIP = 0.3, 0.005
_FIRST_STIFFNESS = 10


class Trial(NamedTuple):
    """A corpus as a policy left it, with each message's gold and the lessons of its suspects."""

    spans: list[Sequence[Span] | None]
    gold: list[Sequence[Span]]
    lessons: list[list[Lesson]]
    subjects: list[Subject]

    def doubts(self, fitted: Sequence[Weights]) -> list[float]:
        """Each equal part of the corpus under its own weights. A dispute comes before all."""
        return [
            2
            if spans is None
            else doubt_of(lessons, fitted[number * len(fitted) // len(self.gold)])
            for number, (spans, lessons) in enumerate(zip(self.spans, self.lessons, strict=True))
        ]

    def looked_at(self, doubts: Sequence[float], share: float) -> set[int]:
        ordered = sorted(range(len(doubts)), key=lambda number: -doubts[number])
        return set(ordered[: round(share * len(doubts))])

    def reviewed(self, doubts: Sequence[float], share: float) -> list[Sequence[Span] | None]:
        """The spans once a faultless expert has looked at this share of the messages."""
        looked = self.looked_at(doubts, share)
        return [self.gold[n] if n in looked else spans for n, spans in enumerate(self.spans)]


def doubt_of(lessons: Iterable[Lesson], fitted: Weights) -> float:
    return weights.doubt(Reason(0, 0, weights.chance(each, fitted), "") for each, _ in lessons)


def as_replayed(replay: Sequence[Replayed]) -> Trial:
    return _trial(list(map(subject_of, replay)), [gold(each.record) for each in replay])


def as_imported(replay: Sequence[Replayed]) -> Trial:
    """The corpus with its disputes settled and its votes lost, as another team would receive it."""
    subjects = []
    for each in replay:
        spans = gold(each.record) if each.verdict.spans is None else each.verdict.spans
        ballot = replace(each.ballot, votes=[], workers=[])
        subjects.append(
            Subject(ballot, Tagging(spans, Origin.IMPORTED), predictions=each.predictions)
        )
    return _trial(subjects, [gold(each.record) for each in replay])


def small_corpora(replay: Sequence[Replayed]) -> Iterator[Sequence[Replayed]]:
    """Parts of a replay that stand for projects which have only begun."""
    for size, count in ((40, 12), (200, 3)):
        starts = range(0, len(replay) - size, len(replay) // count)
        yield from (replay[start : start + size] for start in starts)


def _trial(subjects: list[Subject], truths: list[Sequence[Span]]) -> Trial:
    assessment = Assessment(subjects)
    lessons = [
        assessment.lessons(number, Check(subject.tagging, truth)) if subject.tagging else []
        for number, (subject, truth) in enumerate(zip(subjects, truths, strict=True))
    ]
    return Trial(
        [each.tagging and each.tagging.spans for each in subjects], truths, lessons, subjects
    )


class Geocoding(NamedTuple):
    """A corpus as simulated experts geocoded it."""

    mentions: list[list[MentionRecord]]
    gold: list[list[MentionRecord]]
    lessons: list[list[Lesson]]


def geocoded(data: Path, name: str) -> Geocoding:
    chance, gazetteer = random.Random(0), open_gazetteer()
    records = list(read([data / f"corpora/{name}.jsonl"]))
    truths = [[each for each in record.mentions or () if each.geonames_id] for record in records]
    known = gazetteer.get({each.geonames_id for truth in truths for each in truth})
    truths = [[each for each in truth if each.geonames_id in known] for truth in truths]
    asked = [(r.text, spans_of(t), r.author_location) for r, t in zip(records, truths, strict=True)]
    ranked = list(gazetteer.rank_many(asked, top=CANDIDATES))

    def chosen(right: MentionRecord, candidates: Sequence) -> MentionRecord:
        if candidates and not same_place(right, candidates[0]):
            wrong = candidates[0] if chance.random() < KEEP_WRONG else None
        else:
            wrong = candidates[1] if len(candidates) > 1 and chance.random() < SLIP else None
        return replace(right, **{f: getattr(wrong, f) for f in PLACE_FIELDS}) if wrong else right

    corpus = [list(map(chosen, *each)) for each in zip(truths, ranked, strict=True)]
    doubts = PlaceDoubts(corpus)
    lessons = [
        [
            (doubts.examine(mention, candidates)[0], not same_place(mention, right))
            for mention, right, candidates in zip(*message, strict=True)
        ]
        for message in zip(corpus, truths, ranked, strict=True)
    ]
    return Geocoding(corpus, truths, lessons)


def fit_on(messages: Iterable[Iterable[Lesson]]) -> Weights:
    """Without the features that stand for a project's own rates of error."""
    general = (
        (
            {n: value for n, value in features.items() if not n.startswith(("spans", "place by"))},
            wrong,
        )
        for lessons in messages
        for features, wrong in lessons
    )
    return weights.fit(general, {}, _FIRST_STIFFNESS)
