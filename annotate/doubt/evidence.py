"""What speaks for and against a suspect, from each source of evidence.

A source is a function from a scene and a suspect to a `Clue`. To add one, list it in
`annotate.doubt.assessment`: its features start with no weight, and gain theirs from a project's
reviews and audits or from `scripts/fit_doubt.py`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import log
from statistics import fmean
from typing import NamedTuple

from annotate.adaptive.features import FAINT, Features, context, log_odds, touches
from annotate.adaptive.text_model import Word
from annotate.doubt.suspects import Kind, Scene, Suspect
from corpus.text.folding import fold_case

# Words that share this many first letters are mostly forms of one name: Russia and Russian.
_STEM_LETTERS = 4
_FEW_MENTIONS = 50
_PLACE_LIKE = 0.2
# What layers may say that gives cause to doubt a marked span, and an unmarked one.
_AGAINST = (("silent", "It is not marked by"), ("other bounds", "It is drawn otherwise by"))
_FOR = (("for", "It is marked by"),)


class Clue(NamedTuple):
    features: Features
    # For the reviewer, if this source gives cause for doubt. It never quotes the message.
    remark: str = ""


Source = Callable[[Scene, Suspect], Clue]


def from_votes(scene: Scene, suspect: Suspect) -> Clue:
    if not scene.tagging.origin.is_voted:
        return Clue({})
    votes, span = scene.ballot.votes, suspect.span
    voters = list(zip(votes, scene.skills, strict=True))
    silent = [skill for vote, skill in voters if not touches(span, vote)]
    features = {"silence": sum(-log(1 - skill.keen) for skill in silent), "few": 1 / len(votes)}
    if suspect.kind in (Kind.UNMARKED, Kind.REST):
        return Clue(features, "Only one worker read this message." if len(votes) == 1 else "")

    backers = [skill for vote, skill in voters if span in vote]
    rivals = len(votes) - len(backers) - len(silent)
    features |= {
        "share": log_odds((len(backers) + _rate(suspect)) / (len(votes) + 1)),
        "backing": sum(log(skill.keen / skill.stray) for skill in backers),
        "other bounds": rivals / len(votes),
    }
    if len(votes) == 1:
        return Clue(features, "The one worker who read this message marked it.")
    remark = f"{len(backers)} of {len(votes)} workers marked it"
    remark += f", and {rivals} drew it otherwise." if rivals else "."
    return Clue(features, remark if len(backers) < len(votes) else "")


def from_text(scene: Scene, suspect: Suspect) -> Clue:
    text, has_names = scene.ballot.text, bool(scene.tagging.spans)
    if suspect.kind == Kind.REST:
        features = {
            "rates": log(sum(word.rate for word in suspect.words) + FAINT),
            "handles": log(1 + text.count("@")),
            "has names": has_names,
        }
        return Clue(features)
    name = text[slice(*suspect.span)]
    rate, parser_odds = _rate(suspect), _parser_odds(suspect)
    features = {
        "rate": log_odds(rate),
        "parser": parser_odds / 2,
        "handle": "@" in name,
        "lower case": name.islower(),
        "several words": len(suspect.words) > 1,
        "has names": has_names,
    }
    likely = rate > _PLACE_LIKE or parser_odds > 0
    if suspect.kind == Kind.KEPT:
        return Clue(features, "" if likely else "It does not read like a place name here.")
    return Clue(features, "It reads like a place name." if likely else "")


def from_layers(scene: Scene, suspect: Suspect) -> Clue:
    """Each layer counts for the weight that it has earned, and one without any is not heard."""
    features, names = defaultdict[str, float](float), defaultdict(list)
    for opinion in scene.opinions:
        stance = opinion.stance(suspect.span)
        features[f"layers {stance}"] += opinion.weight
        names[stance].append(opinion.layer)
    causes = _AGAINST if suspect.kind == Kind.KEPT else _FOR
    remarks = [f"{words} {', '.join(names[each])}." for each, words in causes if each in names]
    return Clue(features, " ".join(remarks))


class Inexperience:
    """In a small corpus the model of the text knows little, and the geoparser must stand in."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        mentions = sum(len(scene.tagging.spans) for scene in scenes)
        self._degree = _FEW_MENTIONS / (_FEW_MENTIONS + mentions)

    def __call__(self, scene: Scene, suspect: Suspect) -> Clue:
        features = {"few mentions": 2 * self._degree}
        if suspect.kind != Kind.REST:
            features["few mentions, parser"] = self._degree * _parser_odds(suspect)
            features["few mentions, rate"] = self._degree * log_odds(_rate(suspect))
        return Clue(features)


def from_neighbours(scene: Scene, suspect: Suspect) -> Clue:
    if suspect.kind == Kind.REST:
        return Clue({})
    text, (start, end) = scene.ballot.text, suspect.span
    marked = [suspect.span, *scene.tagging.spans]
    beside = [
        word.rate
        for word in scene.words
        if word.start <= end + 2 and start - 2 <= word.end
        if text[word.start].isalnum() and not touches(word, marked)
    ]
    following = text[end + 1 : end + 2] if text[end : end + 1] == " " else ""
    features = {
        **context(scene.ballot, start, end),
        "likely neighbour": log(1 + max(beside, default=0) / FAINT),
        "before a number": following.isdigit(),
        "before lower case": following.isalpha() and not following.isupper(),
        "ends a phrase": not following.isalnum(),
    }
    joined = any(
        features[name] for name in ("before a capital", "after a capital", "after Name of")
    )
    remark = "It may be part of a longer name, such as an organisation's."
    return Clue(features, remark if joined and suspect.kind == Kind.KEPT else "")


@dataclass(slots=True)
class _Usage:
    times: int = 0
    kept: int = 0
    # The sum, over those times, of the share of workers who marked it.
    marked: float = 0


class Namesakes:
    """How the corpus treats the same word, and other forms of it, in other messages."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        self._scenes = scenes
        self._usage = _usage(scenes)
        # A message's suspects come one after another.
        self._own = lru_cache(1)(lambda number: _usage([self._scenes[number]]))

    def __call__(self, scene: Scene, suspect: Suspect) -> Clue:
        if suspect.kind == Kind.REST or not suspect.words:
            return Clue({})
        keys = [list(_keys(scene.ballot.text, word)) for word in suspect.words]
        # A name's rarest word says the most about it: "York", not "New".
        rarest = min(keys, key=lambda each: self._usage[each[0]].times)
        same, *stems = (self._elsewhere(scene, key) for key in rarest)
        stem, rate = stems[0] if stems else _Usage(), _rate(suspect)
        marked = (same.marked + rate) / (same.times + 1)
        features = {
            "marked elsewhere": log_odds(min(max(marked, FAINT), 1 - FAINT)) - log_odds(rate),
            "kept elsewhere": (2 * same.kept - same.times) / (same.times + 2),
            "ever kept": same.kept > 0,
            "another form kept": stem.kept > same.kept,
        }
        others = same.times - same.kept if suspect.kind == Kind.KEPT else same.kept
        if others and 3 * others >= same.times:
            treated = "left unmarked" if suspect.kind == Kind.KEPT else "marked"
            it = "it" if len(suspect.words) == 1 else "its rarest word"
            cases = f"{others} of {same.times} cases" if same.times > 1 else "its one other use"
            return Clue(features, f"Elsewhere {it} is {treated} in {cases}.")
        like = features["another form kept"] and suspect.kind != Kind.KEPT
        return Clue(features, "It begins like a name that is marked elsewhere." if like else "")

    def _elsewhere(self, scene: Scene, key: str) -> _Usage:
        # Less the message as it stands now, or a correction would give itself away in its lesson.
        every, own = self._usage[key], self._own(scene.number)[key]
        return _Usage(every.times - own.times, every.kept - own.kept, every.marked - own.marked)


def _usage(scenes: Iterable[Scene]) -> dict[str, _Usage]:
    usage: dict[str, _Usage] = defaultdict(_Usage)
    for scene in scenes:
        kept = scene.tagging.spans
        votes = scene.ballot.votes if scene.tagging.origin.is_voted else [kept]
        marks = [vote for vote in votes if vote]
        for word in scene.words:
            for key in _keys(scene.ballot.text, word):
                counted = usage[key]
                counted.times += 1
                if marks:
                    counted.kept += touches(word, kept)
                    counted.marked += sum(touches(word, vote) for vote in marks) / len(votes)
    return usage


def _keys(text: str, word: Word) -> Iterator[str]:
    """The word and, if it may be a form of a name, its stem."""
    key = fold_case(text[word.start : word.end])
    yield key
    if len(key) > _STEM_LETTERS and not text[word.start].islower():
        yield f"{key[:_STEM_LETTERS]} "


def _rate(suspect: Suspect) -> float:
    return fmean([word.rate for word in suspect.words] or [FAINT])


def _parser_odds(suspect: Suspect) -> float:
    return fmean([word.parser_odds for word in suspect.words] or [0])
