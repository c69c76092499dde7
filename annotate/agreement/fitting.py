"""Learning the adaptive policy from a project's own answers and adjudications."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from annotate.agreement.adaptive import Bars, Model, Reading, first_weights, read
from annotate.agreement.evidence import FAINT, Forecast, Skill
from annotate.agreement.majority import Rules, tally
from annotate.agreement.textmodel import Floats, TextModel, fit_text
from annotate.agreement.verdicts import Ballot, majority_of
from annotate.agreement.weighing import fit_weights
from corpus.geoparser.features import token_features
from corpus.records import Span
from corpus.tokens import tokenize

# The bars rise until accepted messages are expected to be right this often,
TARGET_ACCURACY = 0.91
# and until early decisions on fully answered messages match their majority this often.
TARGET_MATCH = 0.95
_RECENT = 2000
# Beyond this a word's rate says more about the model than about the word.
_HIGHEST_RATE = 0.97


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
        tokens = [tokenize(text) for text in texts]
        if not any(tokens):
            return [[] for _ in texts]
        return _forecasts(tokens, self.text_model.rates(token_features(texts, tokens)))


def fit(examples: Sequence[Example], rules: Rules, start: Model | None = None) -> Learned:
    """Examples have at least one answer each, and come oldest first."""
    start = start or Model(first_weights())
    texts = [example.ballot.text for example in examples]
    tokens = [tokenize(text) for text in texts]
    text_model, rates = fit_text(token_features(texts, tokens), *_targets(examples, tokens))
    forecasts = _forecasts(tokens, rates)
    cases = list(zip(examples, forecasts, strict=True))

    model = Model(start.weights, *_skills(cases))
    judged = [(e.ballot, forecast, e.truth) for e, forecast in cases if e.truth is not None]
    evidence = ((model.evidence(b, forecast), truth) for b, forecast, truth in judged[-_RECENT:])
    model = Model(fit_weights(evidence, start.weights, 20), model.crowd, model.skills)

    bars, audit = _set_bars(cases, model, rules, start.bars)
    model = Model(model.weights, model.crowd, model.skills, bars)
    return Learned(model, audit, forecasts, text_model)


def _targets(examples: Sequence[Example], tokens: list[list[Span]]) -> tuple[Floats, Floats]:
    """For each word, the share of answers that marked it, and how much that share says."""
    shares = np.zeros(sum(map(len, tokens)), np.float32)
    first = 0
    trust = []
    for (ballot, _, truth), words in zip(examples, tokens, strict=True):
        # An adjudication counts as many answers as the workers gave.
        votes = ballot.votes if truth is None else [*ballot.votes, *[truth] * len(ballot.votes)]
        for (start, end), count in tally(votes).items() if any(votes) else ():
            for at, word in enumerate(words, first):
                if word[0] < end and start < word[1]:
                    shares[at] += count / len(votes)
        # Workers err on the same words, so five answers say little more than one.
        trust.append(len(votes) / (1 + 0.7 * (len(votes) - 1)))
        first += len(words)
    return shares.clip(0, 1), np.repeat(np.array(trust, np.float32), list(map(len, tokens)))


def _forecasts(tokens: list[list[Span]], rates: Floats) -> list[Forecast]:
    edges = np.cumsum([0, *map(len, tokens)])
    where = np.flatnonzero(rates >= FAINT)
    flat = [word for words in tokens for word in words]
    rounded = rates[where].astype(float).clip(0, _HIGHEST_RATE).round(3).tolist()
    kept = [(*flat[at], rate) for at, rate in zip(where.tolist(), rounded, strict=True)]
    cuts = pairwise(np.searchsorted(where, edges).tolist())
    return [kept[first:last] for first, last in cuts]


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
            known = record["answers"] / (record["answers"] + 10)
            skills[worker] = Skill(1 - missed, own.stray * crowd.stray / usual.stray, known)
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
