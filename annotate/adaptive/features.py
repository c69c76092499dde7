"""What the votes, the workers' records and the text say about each way to read a message."""

import re
from collections.abc import Mapping, Sequence
from math import log
from typing import NamedTuple

from msgspec import Struct

from annotate.rules.ballots import Ballot
from annotate.rules.majority import overlapping, tally
from corpus.text.detection import language_code
from corpus.text.english import CUES, Cue
from corpus.text.languages import Generic, Language, language
from corpus.text.records import Span

# Words that workers are less likely to mark than this are left out of a forecast.
FAINT = 0.01
_BEFORE = re.compile(r"(?:(\w+) )?(\w+)\.? #?$")
_AFTER = re.compile(r" (\w+)")
_LONG_WORD = re.compile(r"\b[^\W\d]{4,}")
_CUES = {Generic.IN: Cue.IN, Generic.LINK: Cue.OF, Generic.PART: Cue.QUALIFIER}


WordRates = list[tuple[int, int, float]]
"""Words, each with how likely a worker is to mark it, judged from the text alone."""

Predictions = Mapping[str, Sequence[Span]]
"""The spans that each layer found in a message, by its name. One that has not looked is absent."""


class Opinion(Struct, array_like=True, frozen=True, gc=False):
    """What a layer that has earned a weight found in a message."""

    layer: str
    weight: float
    spans: list[Span]

    def stance(self, span: Span) -> str:
        if span in self.spans:
            return "for"
        return "other bounds" if touches(span, self.spans) else "silent"


class Outlook(NamedTuple):
    """All that is known about a message before anyone has answered."""

    words: WordRates
    opinions: Sequence[Opinion] = ()


class Skill(Struct, array_like=True, frozen=True, gc=False):
    # The share of likely places that the worker marks.
    keen: float = 0.7
    # Unlikely marks in an answer.
    stray: float = 0.05


Features = Mapping[str, float]


class Group(NamedTuple):
    """Overlapping marks. One of `options` is true, or else `other` bounds, or else no place."""

    options: dict[tuple[Span, ...], dict[str, float]]
    other: dict[str, float]


class VoteEvidence(NamedTuple):
    groups: list[Group]
    # For there being a place that nobody marked.
    overlooked: Features
    answers: int
    # The weight of the layers that have looked at the message.
    aid: float = 0


def gather(ballot: Ballot, skills: Sequence[Skill], outlook: Outlook) -> VoteEvidence:
    text, votes, forecast = ballot.text, ballot.votes, outlook.words
    extents = [(group[0][0], max(end for _, end in group)) for group in overlapping(tally(votes))]
    unmarked = [rate for *word, rate in forecast if not touches(word, extents)]
    peaks = log(sum(rate * rate for rate in unmarked) + FAINT**2)
    looked = sum(-log(1 - skill.keen) for skill in skills)
    overlooked = {
        "overlooked": 1,
        "overlooked: rates": peaks,
        "overlooked: highest rate": max(unmarked, default=0),
        "overlooked: silence": looked,
        "overlooked: few answers": 1 / len(votes),
        "overlooked: hashtags or handles": "#" in text or "@" in text,
    }
    groups = [_group(ballot, extent, skills, forecast) for extent in extents]
    for opinion in outlook.opinions:
        for extent, group in zip(extents, groups, strict=True):
            _add_opinion(group, extent, opinion)
        finds_more = any(not touches(span, extents) for span in opinion.spans)
        _add(overlooked, f"overlooked: layers {'for' if finds_more else 'silent'}", opinion)
    aid = sum(opinion.weight for opinion in outlook.opinions)
    return VoteEvidence(groups, overlooked, len(votes), aid)


def _add_opinion(group: Group, extent: Span, opinion: Opinion) -> None:
    """A layer weighs the options that workers gave. It never adds one."""
    own = tuple(span for span in opinion.spans if touches(span, [extent]))
    for option, features in group.options.items():
        stance = "for" if own == option else "other bounds" if own else "silent"
        _add(features, f"layers {stance}", opinion)
    stance = "silent" if not own else "for a worker's" if own in group.options else "for"
    _add(group.other, f"other: layers {stance}", opinion)


def _add(features: dict[str, float], name: str, opinion: Opinion) -> None:
    features[name] = features.get(name, 0) + opinion.weight


def _group(ballot: Ballot, extent: Span, skills: Sequence[Skill], forecast: WordRates) -> Group:
    text, votes, (start, end) = ballot.text, ballot.votes, extent
    parts = [tuple(span for span in vote if start <= span[0] < end) for vote in votes]
    voters = list(zip(parts, skills, strict=True))
    answers = len(votes)
    silence = sum(-log(1 - skill.keen) for part, skill in voters if not part)
    # A worker who marked something else was at least paying attention.
    attentive = sum(bool(vote) and not part for vote, part in zip(votes, parts, strict=True))
    near = [word for word in forecast if word[0] <= end + 2 and start - 2 <= word[1]]

    options: dict[tuple[Span, ...], dict[str, float]] = {}
    for option in sorted(set(parts) - {()}):
        rates = [rate for *word, rate in near if touches(word, option)] or [FAINT]
        rate, count = sum(rates) / len(rates), parts.count(option)
        beside = _beside(text, near, option)
        backing = sum(log(skill.keen / skill.stray) for part, skill in voters if part == option)
        options[option] = {
            "place": 1,
            "for": backing,
            "silence": silence,
            "attentive silence": attentive,
            "share": log_odds((count + rate) / (answers + 1)),
            "rate": log_odds(rate),
            "rate, few answers": log_odds(rate) / answers,
            "likely neighbour": beside,
            **context(ballot, option[0][0], option[-1][1]),
        }
    peak = max((rate for *word, rate in near if touches(word, [extent])), default=FAINT)
    other = {
        "other": 1,
        "other: share": log_odds((answers - parts.count(()) + peak) / (answers + 1)),
        "other: likely neighbour": _beside(text, near, [extent]),
        "other: few answers": 1 / answers,
        "other: hashtag": any(each["hashtag"] for each in options.values()),
    }
    return Group(options, other)


def context(ballot: Ballot, start: int, end: int) -> Features:
    """Where crowds err together, as on the "Canada" of "Bank of Canada"."""
    # Where no language is stated, the weights were fitted with the English words.
    text, stated = ballot.text, language(language_code(ballot.lang) or "en")
    before, after = _BEFORE.search(text, max(0, start - 40), start), _AFTER.match(text, end)
    earlier, last = (before[1] or "", before[2]) if before else ("", "")
    following = after[1] if after else ""
    last_cue, next_cue = _cue(last, stated), _cue(following, stated)
    words = _LONG_WORD.findall(text, max(0, start - 200), end + 200)
    capitals = sum(word[0].isupper() for word in words)
    prose = capitals <= 0.7 * len(words) and not stated.capitalises_nouns
    return {
        "after a preposition": last_cue in (Cue.IN, Cue.TOWARDS),
        "after Name of": last_cue == Cue.OF and earlier[:1].isupper(),
        "after a qualifier": last_cue == Cue.QUALIFIER,
        "after a capital": prose and last[:1].isupper() and not last_cue,
        "before a capital": prose and following[:1].isupper(),
        "before a kind noun": next_cue in (Cue.KIND, Cue.BUILDING),
        "hashtag": text[start - 1 : start] == "#",
        "in capitals": text[start:end].isupper(),
    }


def _cue(word: str, stated: Language) -> Cue | None:
    if stated.code == "en":
        return CUES.get(word.lower())
    kind = stated.kind_of(word) if word else None
    return _CUES.get(kind, Cue.KIND) if kind else None


def _beside(text: str, near: WordRates, spans: Sequence[Span]) -> float:
    """How likely a word next to the spans is to belong to the name as well."""
    outside = (r for *word, r in near if text[word[0]].isalnum() and not touches(word, spans))
    return log(1 + max(outside, default=0) / FAINT)


def touches(word: Sequence[float], spans: Sequence[Span]) -> bool:
    return any(word[0] < end and start < word[1] for start, end in spans)


def log_odds(share: float) -> float:
    return log(share / (1 - share))
