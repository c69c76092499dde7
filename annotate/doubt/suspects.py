"""The ways in which a message's spans may be wrong, each tied to the words that it concerns."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from annotate.adaptive.features import Opinion, Skill, touches
from annotate.adaptive.text_model import Word
from annotate.rules.ballots import Ballot
from annotate.rules.majority import overlapping, tally
from corpus.text.records import Span

# A word that nobody marked is a suspect of its own if either of these is reached.
_LEAST_RATE = 0.03
_LEAST_PARSER_ODDS = -2


class Origin(StrEnum):
    """Who last stood behind a message's spans."""

    CROWD = "crowd"
    # The crowd's spans, which experts geocoded without changing them.
    GEOCODED = "geocoded"
    IMPORTED = "imported"
    # An expert who accepted or corrected a layer's suggestion.
    ASSISTED = "assisted"
    # An expert who settled a dispute or redrew them.
    EXPERT = "expert"
    # An expert who looked for errors in them, in a review or an audit.
    CHECKED = "checked"

    @property
    def is_voted(self) -> bool:
        return self in (Origin.CROWD, Origin.GEOCODED)


class Tagging(NamedTuple):
    spans: Sequence[Span]
    origin: Origin = Origin.CROWD


class Kind(StrEnum):
    KEPT = "kept"
    OUTVOTED = "outvoted"
    UNMARKED = "unmarked"
    # All the words that are in no other suspect.
    REST = "rest"


class Scene(NamedTuple):
    """A tagged message, and what was learned about its words and its workers."""

    # Its position among the messages that are assessed together.
    number: int
    ballot: Ballot
    tagging: Tagging
    words: Sequence[Word]
    skills: Sequence[Skill]
    opinions: Sequence[Opinion] = ()

    def words_in(self, span: Span) -> list[Word]:
        """Without the signs, unless there is nothing else."""
        inside = [word for word in self.words if word.start < span[1] and span[0] < word.end]
        return [word for word in inside if self.ballot.text[word.start].isalnum()] or inside


class Suspect(NamedTuple):
    kind: Kind
    span: Span
    words: Sequence[Word]


def find_suspects(scene: Scene) -> list[Suspect]:
    kept = scene.tagging.spans
    counts = tally(scene.ballot.votes if scene.tagging.origin.is_voted else [])
    lost = overlapping(span for span in counts if not touches(span, kept))
    outvoted = [max(group, key=counts.__getitem__) for group in lost]
    unmarked = _found_by_layers(scene, [*kept, *outvoted])
    unmarked += _likely_names(scene, [*kept, *outvoted, *unmarked])
    named = {Kind.KEPT: kept, Kind.OUTVOTED: outvoted, Kind.UNMARKED: unmarked}
    suspects = [
        Suspect(kind, span, scene.words_in(span)) for kind, spans in named.items() for span in spans
    ]
    taken = [suspect.span for suspect in suspects]
    rest = [word for word in scene.words if not touches(word, taken)] if taken else scene.words
    return [*suspects, Suspect(Kind.REST, (0, 0), rest)]


def _found_by_layers(scene: Scene, marked: Sequence[Span]) -> list[Span]:
    """Where layers overlap, with the bounds of the weightiest."""
    found: list[Span] = []
    for opinion in sorted(scene.opinions, key=lambda each: -each.weight):
        taken = [*marked, *found]
        found += [span for span in opinion.spans if not touches(span, taken)]
    return found


def _likely_names(scene: Scene, marked: Sequence[Span]) -> Iterator[Span]:
    run: Span | None = None
    for word in scene.words:
        likely = word.rate >= _LEAST_RATE or word.parser_odds > _LEAST_PARSER_ODDS
        letters = scene.ballot.text[word.start : word.end]
        if not likely or not any(map(str.isalnum, letters)) or touches(word, marked):
            continue
        if run and word.start - run[1] > 1:
            yield run
            run = None
        run = (run[0] if run else word.start, word.end)
    if run:
        yield run


def are_errors(suspects: Sequence[Suspect], truth: Sequence[Span]) -> list[bool]:
    """Which of a message's suspects turn out to be errors, given its right spans."""
    kept = [suspect.span for suspect in suspects if suspect.kind == Kind.KEPT]
    missing = [span for span in truth if not touches(span, kept)]
    named = [suspect.span for suspect in suspects]

    def is_error(suspect: Suspect) -> bool:
        if suspect.kind == Kind.KEPT:
            return suspect.span not in truth
        if suspect.kind == Kind.REST:
            return any(not touches(span, named) for span in missing)
        return touches(suspect.span, missing)

    return list(map(is_error, suspects))
