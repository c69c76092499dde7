"""Learning the adaptive policy from a project's own answers and adjudications."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from annotate.agreement.adaptive import Bars, Model, Reading, first_weights, read
from annotate.agreement.evidence import Forecast, Skill
from annotate.agreement.majority import Rules, tally
from annotate.agreement.textmodel import Floats, TextModel, fit_text
from annotate.agreement.verdicts import Ballot, majority_of
from annotate.agreement.weighing import fit_weights
from annotate.agreement.words import Words
from corpus.records import Span

# The bars rise until accepted messages are expected to be right this often,
TARGET_ACCURACY = 0.933
# and until early decisions on fully answered messages match their majority this often.
TARGET_MATCH = 0.95
_RECENT = 2000


class Example(NamedTuple):
    ballot: Ballot
    # Whether it was given its full answers whatever they said.
    fair: bool
    # What an adjudicator decided.
    truth: Sequence[Span] | None = None


@dataclass(frozen=True, slots=True)
class Learned:
    model: Model
    audit: dict[str, Any]
    # For each example, made as if its own answers had not been seen.
    forecasts: list[Forecast]
    text_model: TextModel

    def forecast(self, texts: Sequence[str]) -> list[Forecast]:
        """For messages that were not among the examples."""
        if not texts:
            return []
        words = Words(texts)
        return words.forecasts(self.text_model.rates(words.features))


def fit(examples: Sequence[Example], rules: Rules, start: Model | None = None) -> Learned:
    """Examples have at least one answer each, and come oldest first."""
    start = start or Model(first_weights())
    words = Words([example.ballot.text for example in examples])
    text_model, rates = fit_text(words.features, *_targets(examples, words))
    forecasts = words.forecasts(rates)
    cases = list(zip(examples, forecasts, strict=True))

    model = Model(start.weights, *_skills(cases))
    judged = [(e.ballot, forecast, e.truth) for e, forecast in cases if e.truth is not None]
    evidence = ((model.evidence(b, forecast), truth) for b, forecast, truth in judged[-_RECENT:])
    model = Model(fit_weights(evidence, start.weights, 20), model.crowd, model.skills)

    bars, audit = _set_bars(cases, model, rules, start.bars)
    model = Model(model.weights, model.crowd, model.skills, bars)
    return Learned(model, audit, forecasts, text_model)


def _targets(examples: Sequence[Example], words: Words) -> tuple[Floats, Floats]:
    """For each word, the share of answers that marked it, and how much that share says."""
    # An adjudication counts for as many answers as the workers gave.
    votes = [
        b.votes if truth is None else [*b.votes, *[truth] * len(b.votes)]
        for b, _, truth in examples
    ]
    marks = [(n, *span) for n, each in enumerate(votes) for vote in each for span in vote]
    rows, _ = words.under(np.array(marks, np.int64).reshape(-1, 3))
    answers = np.repeat([len(each) for each in votes], words.counts)
    shares = (np.bincount(rows, minlength=len(answers)) / answers).clip(0, 1)
    # Workers err on the same words, so five answers say less than twice as much as one.
    return shares.astype(np.float32), (2 * answers / (answers + 1)).astype(np.float32)


def _skills(cases: Sequence[tuple[Example, Forecast]]) -> tuple[Skill, dict[int, Skill]]:
    """The crowd's skill and each worker's, judged by the text and the other workers' votes."""
    records: dict[int | None, Counter[str]] = defaultdict(Counter)
    fair: Counter[str] = Counter()
    for example, forecast in cases:
        for worker, event in _events(example, forecast):
            records[worker][event] += 1
            fair[event] += example.fair
    crowd = _skill(fair, Skill(), 15)
    # Only hard messages get several answers, and everyone does worse on those. So a worker is
    # compared with the others on all messages, and the crowd is measured on the fair ones.
    usual = _skill(sum(records.values(), Counter()), crowd, 1)
    skills = {}
    for worker, record in records.items():
        if worker is not None:
            own = _skill(record, usual, 1)
            missed = (1 - own.keen) ** (log(1 - crowd.keen) / log(1 - usual.keen))
            skills[worker] = Skill(1 - missed, own.stray * crowd.stray / usual.stray)
    return crowd, skills


def _events(example: Example, forecast: Forecast) -> Iterator[tuple[int | None, str]]:
    ballot, _, truth = example
    if len(ballot.votes) < 2:
        return
    yield from ((worker, "answers") for worker in ballot.workers)
    for span, count in tally(ballot.votes).items() if any(ballot.votes) else ():
        rate = fmean([r for start, end, r in forecast if start < span[1] and span[0] < end] or [0])
        for vote, worker in zip(ballot.votes, ballot.workers, strict=True):
            marked = span in vote
            likely = (count - marked + rate) / len(ballot.votes) if truth is None else span in truth
            if likely > 0.5:
                yield worker, "hits" if marked else "misses"
            elif likely < 0.25 and marked:
                yield worker, "strays"


def _skill(record: Counter[str], usual: Skill, inertia: float) -> Skill:
    chances, answers = 8 * inertia, 40 * inertia
    keen = (record["hits"] + chances * usual.keen) / (record["hits"] + record["misses"] + chances)
    stray = (record["strays"] + answers * usual.stray) / (record["answers"] + answers)
    return Skill(min(max(keen, 0.02), 0.98), max(stray, 0.002))


def _set_bars(
    cases: Sequence[tuple[Example, Forecast]], model: Model, rules: Rules, lowest: Bars
) -> tuple[Bars, dict[str, Any]]:
    """The lowest bars that meet both targets, and how they fare on the fully answered messages."""

    def reading(ballot: Ballot, forecast: Forecast) -> Reading:
        return read(model.evidence(ballot, forecast), model.weights)

    recent = [reading(example.ballot, forecast) for example, forecast in cases[-_RECENT:]]
    checks = []
    for (ballot, _, truth), forecast in [case for case in cases if case[0].fair][-_RECENT // 4 :]:
        if truth is None and (majority := majority_of(ballot, rules)):
            truth = majority.spans
        if truth is not None:
            steps = [reading(ballot.first(n), forecast) for n in range(1, rules.min_answers)]
            checks.append((steps, list(truth)))

    for caution in np.linspace(0, 1, 21).tolist():
        bars = _raised(lowest, caution)
        accepted = [each.confidence for each in recent if each.passes(bars, early=False)]
        firsts = (
            (next((r for r in steps if r.passes(bars, early=True)), None), t) for steps, t in checks
        )
        matches = [first.spans == truth for first, truth in firsts if first]
        expected, match = fmean(accepted or [1]), fmean(matches or [1])
        if expected >= TARGET_ACCURACY and match >= TARGET_MATCH:
            break
    return bars, {
        "expected_accuracy": expected if accepted else None,
        "checked": len(matches),
        "matched": match if matches else None,
        "caution": round(caution, 2),
    }


def _raised(bars: Bars, caution: float) -> Bars:
    """At full caution no message stops early."""

    def towards(low: float, high: float) -> float:
        return low + caution * (high - low)

    early, least = towards(bars.early_chance, 1), towards(bars.confidence, 0.9)
    return Bars(bars.early_worth, early, bars.worth, least)
