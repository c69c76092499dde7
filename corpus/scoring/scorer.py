"""Scoring a geoparser's records against gold ones. Free of Django."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from corpus.base.progress import Progress, unwatched
from corpus.scoring.breakdown import Breakdown, outcome_of
from corpus.scoring.errors import Judgement, judge
from corpus.scoring.metrics import Counts, Outcome, Outcomes, Tally, intervals
from corpus.scoring.pairs import Pair, pair_mentions
from corpus.scoring.places import PlaceDetails
from corpus.scoring.pool import PoolScores
from corpus.scoring.predictions import Predictions, few_enough
from corpus.scoring.report import KINDS, TESTED
from corpus.text.records import Record

_NOTHING: Outcome = (Tally(), ())
_NEED_PRECISION = dict.fromkeys([*TESTED, "precision", "overlap_precision", "overlap_f1"])

OnError = Callable[[Record, Pair, Judgement], object]


@dataclass(frozen=True, slots=True)
class Scored:
    report: dict[str, Any]
    counts: Counts


def score(
    gold: Iterable[Record],
    predicted: Iterable[Record],
    *,
    lenient: bool = False,
    by: Sequence[str] = (),
    allow_training: bool = False,
    on_error: OnError = lambda *_: None,
    progress: Progress = unwatched,
) -> Scored:
    predictions, places = Predictions(predicted, allow_training), PlaceDetails(progress)
    overall, breakdown = Counter[Outcome](), Breakdown(by, places)
    counts, errors, pool = array("i"), dict.fromkeys(KINDS, 0), PoolScores()
    for number, record in enumerate(gold):
        if not number % 2000:
            progress(number, None, f"Scored {number:,} messages")
        outcome = _NOTHING
        if (answer := predictions.answer_to(record)) is not None:
            if record.predicted_by:
                predictions.mismatches["predicted_gold"].append(record.id)
            if answer or record.mentions:
                for mention in (*answer, *few_enough(record)):
                    places.locate(mention)
                pairs = pair_mentions(record.text, record.mentions or (), answer, lenient)
                verdicts = [judge(pair, places, predictions.sources) for pair in pairs]
                outcome = outcome_of(verdicts)
                breakdown.add_mentions(record.text, pairs, verdicts, outcome)
                for pair, verdict in zip(pairs, verdicts, strict=True):
                    if verdict.kind:
                        errors[verdict.kind] += 1
                        on_error(record, pair, verdict)
            overall[outcome] += 1
            pool.add(outcome, record.weight)
            breakdown.add_message(record, outcome)
        counts.extend(outcome[0].fractions())
    mismatches, asked = predictions.finish(), dict(breakdown.asked())
    report: dict[str, Any] = {
        **_summary(overall),
        "pool": pool.summary(),
        "lenient": lenient,
        "coverage": predictions.coverage,
        "errors": errors,
        **({"by": list(asked)} if asked else {}),
        "breakdown": {
            facet: [{"name": name, **_summary(counted)} for name, counted in groups.items()]
            for facet, groups in (asked | breakdown.fixed()).items()
        },
        "mismatches": mismatches,
    }
    if not breakdown.run_has_labels:
        for group in report["breakdown"]["label"]:
            group |= _NEED_PRECISION
            group["intervals"] |= _NEED_PRECISION
    return Scored(report, np.array(counts, np.int32).reshape(-1, 3, 2))


def _summary(counted: Counter[Outcome]) -> dict[str, Any]:
    outcomes = Outcomes(counted)
    return {
        **outcomes.own_scores(),
        "messages": counted.total(),
        "counts": {
            **outcomes.total()._asdict(),
            "placed": int(outcomes.frequencies[outcomes.error_rows].sum()),
        },
        "intervals": intervals(outcomes),
    }
