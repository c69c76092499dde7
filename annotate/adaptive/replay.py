"""Running a policy on recorded answers, as a live project would have bought them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from annotate.adaptive import schedule
from annotate.adaptive.features import Outlook
from annotate.adaptive.policy import Example, PolicyModel, by_confidence
from annotate.rules.ballots import Ballot, is_checked
from annotate.rules.majority import Rules
from annotate.rules.resolutions import IsName
from annotate.rules.verdicts import Verdict, by_majority
from corpus.base.chunks import chunks
from corpus.text.records import Record, Span
from corpus.text.tokens import trim_spans

if TYPE_CHECKING:
    from annotate.adaptive.fit import Learned


# Messages that workers have in hand at once; the policy learns only between blocks.
_BLOCK = 40

Layers = Mapping[str, Mapping[str, Sequence[Span]]]
"""For each layer's name, the spans that it found, by the text of each message that it looked at."""


@dataclass(slots=True)
class Replayed:
    record: Record
    # The answers bought so far.
    ballot: Ballot
    verdict: Verdict = field(default_factory=Verdict)
    forecast: Outlook | None = None
    fair: bool = True
    predictions: Mapping[str, Sequence[Span]] = field(default_factory=dict)


class Replay:
    def __init__(
        self,
        rules: Rules,
        *,
        adaptive: bool,
        is_name: IsName | None = None,
        start: PolicyModel | None = None,
        layers: Layers | None = None,
    ) -> None:
        self._layers = layers or {}
        self._rules, self._adaptive, self._is_name, self._start = rules, adaptive, is_name, start
        self._workers: dict[str, int] = {}
        self._answers = self._learned_from = 0
        self.learned: Learned | None = None

    def run(self, records: Iterable[Record]) -> Iterator[Replayed]:
        """In the order given. A message is held back while a refit may still settle it."""
        held: list[Replayed] = []
        for block in chunks(map(self._fresh, records), _BLOCK):
            if self.learned:
                forecasts = self.learned.forecast(
                    [each.ballot for each in block], [each.predictions for each in block]
                )
                for each, forecast in zip(block, forecasts, strict=True):
                    each.forecast, each.fair = forecast, is_checked(each.ballot)
            for each in block:
                self._decide(each)
            held += block
            keep = schedule.MOST_EXAMPLES if self._adaptive else 0
            yield from held[: max(0, len(held) - keep)]
            del held[: max(0, len(held) - keep)]
            if self._adaptive and schedule.is_due(self._learned_from, self._answers):
                self._refit(held)
        yield from held

    def _fresh(self, record: Record) -> Replayed:
        ballot = Ballot(record.id, record.text, lang=record.lang or "")
        found = {
            name: trim_spans(record.text, spans[record.text])
            for name, spans in self._layers.items()
            if record.text in spans
        }
        return Replayed(record, ballot, predictions=found)

    def _decide(self, each: Replayed) -> None:
        """Buy answers until the policy wants no more, or the file has no more."""
        recorded, ballot = each.record.answers or [], each.ballot
        while True:
            each.verdict = self._judge(each)
            bought = recorded[len(ballot.votes) :][: each.verdict.buy]
            if not bought:
                return
            for answer in bought:
                name, known = answer.worker, self._workers
                ballot.add(
                    answer.spans, None if name is None else known.setdefault(name, len(known))
                )
            self._answers += len(bought)

    def _judge(self, each: Replayed) -> Verdict:
        if self.learned and each.forecast is not None:
            model = self.learned.model
            return by_confidence(each.ballot, self._rules, model, each.forecast, self._is_name)
        return by_majority(each.ballot, self._rules, self._is_name)

    def _refit(self, held: list[Replayed]) -> None:
        from annotate.adaptive.fit import fit

        self._learned_from = self._answers
        answered = [each for each in held if each.ballot.votes]
        answered = answered[schedule.window([each.ballot for each in answered])]
        full = self._rules.min_answers
        examples = [
            Example(e.ballot, e.fair and len(e.ballot.votes) >= full, predictions=e.predictions)
            for e in answered
        ]
        if schedule.is_enough(each.ballot for each in examples if each.fair or self.learned):
            self.learned = fit(examples, self._rules, self._start)
            for each, forecast in zip(answered, self.learned.forecasts, strict=True):
                if each.verdict.mentions is None:
                    each.forecast = forecast
                    self._decide(each)
