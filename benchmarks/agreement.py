"""The agreement policies on real crowd answers: baseline, resolutions, and cost against quality.

With --full it also measures the curve, and with --chart it draws it for the docs.
"""

import os
import random
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import msgspec

from annotate.adaptive.features import VoteEvidence
from annotate.adaptive.fit import fit_weights
from annotate.adaptive.policy import PolicyModel, Weights
from annotate.adaptive.replay import Layers, Replay, Replayed
from annotate.rules.ballots import Ballot
from annotate.rules.categories import is_name
from annotate.rules.majority import Rules, readings
from annotate.rules.resolutions import DEFAULTS, RESOLUTIONS
from annotate.rules.verdicts import Verdict
from benchmarks.charts import Panel, Series, line_chart
from benchmarks.server import print_table
from corpus.gazetteer.service import open_gazetteer
from corpus.readers.reader import read
from corpus.text.records import AnswerRecord, Record, Span

FILES = ("tweets", "news_scrambled")
PAPER = Rules(max_answers=5)
RULES = Rules(resolutions=DEFAULTS)
FOLDS = 3
CHART = Path(__file__).parents[1] / "docs/benchmarks/agreement.svg"
BUDGETS = {"hasty": 0.15, "thrifty": 0.25, "as shipped": PolicyModel({}).budget, "careful": 1.0}
HEADINGS = ["Answers", "Accepted", "Right", "Precision", "Delivered", "Claimed", "Measured"]


class Score(NamedTuple):
    answers: float
    accepted: int
    right: float
    precision: float
    delivered: float
    # Both of the decisions that carry a confidence.
    claimed: float | None
    measured: float | None

    def cells(self) -> list[str]:
        shares = ("" if share is None else f"{100 * share:.1f}" for share in self[2:])
        return [f"{self.answers:.2f}", f"{self.accepted:,}", *shares]


def gold(record: Record) -> list[Span]:
    return [(mention.start, mention.end) for mention in record.mentions or ()]


def score(results: Sequence[Replayed]) -> Score:
    accepted = [(e.verdict, gold(e.record)) for e in results if e.verdict.mentions is not None]
    claims = [(v.confidence, v.spans == spans) for v, spans in accepted if v.confidence]
    found = sum(len({*verdict.spans} & {*spans}) for verdict, spans in accepted)
    return Score(
        fmean(len(each.ballot.votes) for each in results),
        len(accepted),
        fmean(verdict.spans == spans for verdict, spans in accepted),
        found / sum(len(verdict.spans) for verdict, _ in accepted),
        found / sum(len(gold(each.record)) for each in results),
        *(map(fmean, zip(*claims, strict=True)) if claims else (None, None)),
    )


def by_rule(records: Sequence[Record], rules: Rules) -> list[Replayed]:
    known = partial(is_name, open_gazetteer())
    return list(Replay(rules, adaptive=False, is_name=known).run(records))


class Recorder(Replay):
    """Keeps the evidence that one to five answers would have given when each message came up."""

    def __init__(self, records: Sequence[Record], layers: Layers | None = None) -> None:
        super().__init__(RULES, adaptive=True, layers=layers)
        self.evidence: dict[str, list[VoteEvidence]] = {}
        self.replayed = list(self.run(records))

    def _judge(self, each: Replayed) -> Verdict:
        if self.learned and each.forecast is not None and each.record.id not in self.evidence:
            ballot = Ballot(each.record.id, each.record.text)
            for answer in each.record.answers[:5]:
                ballot.add(answer.spans, self._workers.get(answer.worker))
            weigh = self.learned.model.evidence
            self.evidence[ballot.id] = [weigh(ballot.first(n), each.forecast) for n in range(1, 6)]
        return super()._judge(each)


def fit_on(sets: dict[str, list[Record]], folds: Sequence[int | None]) -> Iterator[Weights]:
    """For each fold, weights fitted on the gold of all the other folds of both files."""
    evidence = {name: Recorder(records).evidence for name, records in sets.items()}
    for fold in folds:
        examples = (
            (each, gold(record))
            for name, records in sets.items()
            for number, record in enumerate(records)
            if number % FOLDS != fold
            for each in evidence[name].get(record.id, ())
        )
        yield fit_weights(examples, {}, 4)


def cross_validated(records: list[Record], weights: list[Weights], budget: float) -> list[Replayed]:
    """The whole file is replayed once a fold, and each message taken from its own fold's run."""
    runs = [
        list(Replay(RULES, adaptive=True, start=PolicyModel(each, budget=budget)).run(records))
        for each in weights
    ]
    return [runs[number % FOLDS][number] for number in range(len(records))]


def with_names(records: list[Record]) -> list[Record]:
    """As a live project would have them: each answer given to one of thirty workers at random."""
    chance, named = random.Random(0), []
    for record in records:
        pairs = zip(chance.sample(range(30), 5), record.answers, strict=True)
        answers = [AnswerRecord(str(worker), answer.spans) for worker, answer in pairs]
        named.append(msgspec.structs.replace(record, answers=answers))
    return named


def resolutions_table(sets: dict[str, list[Record]]) -> None:
    rows = []
    for name, resolution in RESOLUTIONS.items():
        row = [name, "on" if resolution.default else "off"]
        for records in sets.values():
            results = by_rule(records, replace(PAPER, resolutions=frozenset([name])))
            right = [e.verdict.spans == gold(e.record) for e in results if e.verdict.resolutions]
            row += [len(right), sum(right)]
        rows.append(row)
    print_table(["Resolution", "Default", "Tweets settled", "Right", "News settled", "Right"], rows)


def choices_table(sets: dict[str, list[Record]]) -> None:
    rows = []
    for name, records in sets.items():
        disputed = [each for each in by_rule(records, PAPER) if each.verdict.mentions is None]
        offered = [
            ([list(r["spans"]) for r in readings(e.ballot.votes)], gold(e.record)) for e in disputed
        ]
        first = fmean(choices[0] == spans for choices, spans in offered)
        anywhere = fmean(spans in [*choices, []] for choices, spans in offered)
        rows.append([name, len(disputed), f"{100 * first:.1f}", f"{100 * anywhere:.1f}"])
    print_table(["File", "Disputes", "Likeliest choice right", "Some choice right"], rows)


def chart(series: dict[str, list[Score]]) -> str:
    def lines(field: str) -> Series:
        return {
            name: [(each.answers, 100 * getattr(each, field)) for each in scores]
            for name, scores in series.items()
        }

    across, answers = "Answers a tweet", (1, 5)
    return line_chart(
        Panel("Accepted tweets exactly right, %", across, answers, (80, 100), lines("right")),
        Panel("Gold places delivered, %", across, answers, (20, 80), lines("delivered")),
    )


def load(data: Path) -> dict[str, list[Record]]:
    return {name: list(read([data / f"crowd/{name}.jsonl"])) for name in FILES}


def main(data: Path, options: Sequence[str]) -> None:
    sets = load(data)
    resolutions_table(sets)
    choices_table(sets)
    folds = list(fit_on(sets, range(FOLDS)))
    rows = []
    for name, records in {**sets, "tweets, named at random": with_names(sets["tweets"])}.items():
        rows.append([name, "the paper's rule", *score(by_rule(records, PAPER)).cells()])
        rows.append(
            [
                name,
                "adaptive",
                *score(cross_validated(records, folds, BUDGETS["as shipped"])).cells(),
            ]
        )
    print_table(["File", "Policy", *HEADINGS], rows)
    if {"--full", "--chart"} & {*options}:
        tweets = sets["tweets"]
        rule = {n: score(by_rule(tweets, Rules(n, n))) for n in range(1, 6)}
        adaptive = {
            name: score(cross_validated(tweets, folds, each)) for name, each in BUDGETS.items()
        }
        rows = [[f"70% of {n}", *each.cells()] for n, each in rule.items()]
        rows += [[f"adaptive, {name}", *each.cells()] for name, each in adaptive.items()]
        print_table(["Policy", *HEADINGS], rows)
        if "--chart" in options:
            CHART.write_text(
                chart({"Adaptive": [*adaptive.values()], "70% rule": [*rule.values()]})
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["GEOLOOM_HOME"] = home
        main(Path(sys.argv[1]), sys.argv[2:])
