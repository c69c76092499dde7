"""The adaptive policy: buy another answer only where the reading is unsure."""

from collections.abc import Mapping, Sequence
from functools import cache
from math import exp
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from annotate.adaptive.features import Features, Outlook, Skill, VoteEvidence, gather
from annotate.rules.ballots import Ballot, is_checked
from annotate.rules.majority import Rules
from annotate.rules.resolutions import IsName, bare, described, resolve
from annotate.rules.verdicts import Verdict
from corpus.text.records import Span

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
BREAK_EVEN = 0.66
# Each answer makes it less likely that one more would change a choice, so the bar falls.
_RELIEF = 0.14
_FEWEST_TO_DISPUTE = 3
# A layer that has earned weight makes readings better at every number of answers. That gain, which
# grows with the square of the weight, is spent on stopping sooner. What a very good layer gives
# beyond `_MOST_AID` is kept as quality.
_AID_RELIEF = 0.75
_MOST_AID = 1.3
Weights = dict[str, float]


class Bars(Struct, frozen=True):
    """What a reading must reach. `annotate.adaptive.bars` sets them for a project."""

    # To stop before the last answer: the highest chance of a place that nobody marked, and the
    # lowest chance of any choice for or against a span.
    overlooked: float = 0.03
    early_chance: float = 0.9
    # To be accepted at all. See `Reading.worth`.
    worth: float = 0.8
    confidence: float = 0.3


class PolicyModel(Struct, frozen=True):
    """All that a decision needs besides the message's own outlook."""

    weights: Weights
    crowd: Skill = Skill()
    skills: dict[int, Skill] = {}
    bars: Bars = Bars()
    # The share of the answers after a message's first that the policy aims to buy.
    budget: float = 0.34
    version: int = 1

    def evidence(self, ballot: Ballot, outlook: Outlook) -> VoteEvidence:
        skills = [
            self.crowd if w is None else self.skills.get(w, self.crowd) for w in ballot.workers
        ]
        return gather(ballot, skills, outlook)


class Reading(NamedTuple):
    """The likeliest spans. Every one was marked by a worker: the text only weighs their votes."""

    spans: list[Span]
    # That each span is a place name with just these bounds.
    chances: list[float]
    # That the spans are exactly right, and all there are.
    confidence: float
    # The lowest chance of any choice made, for a span or against one.
    weakest: float
    # That there is a place which nobody marked.
    overlooked: float
    answers: int
    aid: float = 0

    @property
    def worth(self) -> float:
        """Confidence, plus a bonus for each likely place and a penalty for each doubtful one.

        A bar on confidence alone would, like the paper's rule, favour messages without places.
        Those are also the ones that nobody reads again, while experts see all the others.
        """
        return self.confidence + 2 * sum(chance - BREAK_EVEN for chance in self.chances)

    def passes(self, bars: Bars) -> bool:
        return self.worth >= bars.worth and self.confidence >= bars.confidence

    def is_settled(self, bars: Bars) -> bool:
        """Whether another answer is unlikely to change it. Only an expert can then improve it."""
        allowance = 1 + _AID_RELIEF * min(self.aid, _MOST_AID) ** 2
        return (
            self.overlooked < bars.overlooked * allowance
            and self.weakest >= bars.early_chance - _RELIEF * (self.answers - 1)
            and (self.answers >= _FEWEST_TO_DISPUTE or self.passes(bars))
        )


@cache
def first_weights() -> Weights:
    """How evidence weighs until a project's own adjudications say otherwise."""
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=Weights)


def read(evidence: VoteEvidence, weights: Weights) -> Reading:
    spans: list[Span] = []
    chances = []
    confidence = 1 / (1 + _strength(evidence.overlooked, weights))
    overlooked, weakest = 1 - confidence, 1.0
    for group in evidence.groups:
        strengths = {option: _strength(each, weights) for option, each in group.options.items()}
        strengths[()] = 1
        best = max(strengths, key=strengths.__getitem__)
        chance = strengths[best] / (sum(strengths.values()) + _strength(group.other, weights))
        spans += best
        chances += [chance] * len(best)
        confidence, weakest = confidence * chance, min(weakest, chance)
    return Reading(spans, chances, confidence, weakest, overlooked, evidence.answers, evidence.aid)


def _strength(features: Features, weights: Mapping[str, float]) -> float:
    return exp(min(50, sum(weights.get(name, 0) * value for name, value in features.items())))


def by_confidence(
    ballot: Ballot,
    rules: Rules,
    model: PolicyModel,
    outlook: Outlook,
    is_name: IsName | None = None,
) -> Verdict:
    """Never buys more than the answers that the paper's rule starts with."""
    left = rules.min_answers - len(ballot.votes)
    if left > 0 and is_checked(ballot):
        return Verdict(buy=left)
    if not ballot.votes:
        return Verdict(buy=1)
    votes, applied = resolve(ballot, rules.resolutions, is_name)
    resolved = msgspec.structs.replace(ballot, votes=votes)
    reading = read(model.evidence(resolved, outlook), model.weights)
    if left > 0 and not reading.is_settled(model.bars):
        return Verdict(buy=1)
    if not reading.passes(model.bars):
        return Verdict()
    mentions = described(ballot, reading.spans) if applied else bare(ballot.text, reading.spans)
    return Verdict(mentions, 0, "adaptive", round(reading.confidence, 4), applied)


class Example(NamedTuple):
    ballot: Ballot
    # Whether it was given its full answers whatever they said.
    fair: bool
    # What an expert decided, in a dispute, a review or an audit.
    truth: Sequence[Span] | None = None
    # The spans that each layer found in it.
    predictions: Mapping[str, Sequence[Span]] = {}
    # Whether that expert may have been shown what a layer found.
    prompted: bool = False
