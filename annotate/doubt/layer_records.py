"""How each layer has done on the messages that people settled without it, and what it earned."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from annotate.doubt.assessment import Assessment, Subject
from annotate.rules.majority import Rules
from annotate.rules.verdicts import majority_of
from corpus.base.reports import ratio
from corpus.text.records import Span


class LayerRecords:
    """Adds up the parts in which a corpus is assessed."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._weights: dict[str, float] = defaultdict(float)

    def add(self, assessment: Assessment) -> None:
        for subject in assessment.subjects:
            settled = self._settled(subject) if subject.predictions else None
            for name, spans in subject.predictions.items():
                counts = self._counts[name]
                counts["seen"] += 1
                if worth := assessment.layers.earned.get(name):
                    self._weights[name] += worth.weight
                if settled is not None:
                    right = len({*spans} & {*settled})
                    counts.update(judged=1, found=len(spans), true=len(settled), right=right)

    def _settled(self, subject: Subject) -> Sequence[Span] | None:
        """Never the adaptive policy's decision, in which the layers had a say."""
        if subject.truth is not None and not subject.prompted:
            return subject.truth
        majority = majority_of(subject.ballot, self._rules) if subject.fair else None
        return majority.spans if majority else None

    def __iter__(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for name, counts in self._counts.items():
            yield (
                name,
                {
                    "judged": counts["judged"],
                    "precision": ratio(counts["right"], counts["found"]),
                    "recall": ratio(counts["right"], counts["true"]),
                    "doubt_weight": round(self._weights[name] / counts["seen"], 2),
                },
            )
