"""The built-in recogniser: two passes over a batch of texts, and a choice among the spans."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpus.geoparser.recogniser.arrays import Singles
from corpus.geoparser.recogniser.evidence import SpanEvidence
from corpus.geoparser.recogniser.memory import NO_MEMORY, Memory
from corpus.geoparser.recogniser.network import Network
from corpus.geoparser.recogniser.passage import Cuts, Passage
from corpus.geoparser.recogniser.pieces import is_grapheme_edge
from corpus.geoparser.recogniser.place_names import place_names
from corpus.geoparser.recogniser.runs import Runs
from corpus.geoparser.recogniser.spans import PossibleSpans, choose, span_chances
from corpus.geoparser.recogniser.tagging import ROWS_AT_ONCE, TokenEvidence

WEIGHTS_FILE = Path(__file__).parent / "data/weights.npz"
# Below a half, since F1 gains from any mention whose chance is above about half the F1.
LEAST_CHANCE = 0.33

Found = tuple[int, int, float]
"""A mention's start and end, and the chance that it is one."""


class Expectations(NamedTuple):
    """For each text, over all the spans that might be mentions."""

    # The sum of their chances: how many mentions the text is expected to have.
    mentions: NDArray[np.float64]
    # The sum of their entropies in bits: 0 if all is clear, and 1 for each toss-up.
    uncertainty: NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Weights:
    tagger: Network
    scorer: Network

    def arrays(self) -> dict[str, Singles]:
        networks = {"tagger": self.tagger, "scorer": self.scorer}
        return {
            f"{name}.{part}": values
            for name, network in networks.items()
            for part, values in network._asdict().items()
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Weights":
        def network(name: str) -> Network:
            return Network(*(arrays[f"{name}.{part}"].astype("f4") for part in Network._fields))

        return cls(network("tagger"), network("scorer"))


@cache
def shipped_weights() -> Weights:
    """Fitted on eight languages together, by `scripts/fit_recogniser.py`."""
    with np.load(WEIGHTS_FILE) as stored:
        return Weights.from_arrays(stored)


@dataclass(frozen=True, slots=True)
class BuiltInRecogniser:
    """Without arguments, it is the untrained one."""

    own_weights: Weights | None = None
    # A weight for each of `SpanEvidence.details`.
    details: Singles | None = None
    memory: Memory = NO_MEMORY
    cuts: Cuts = field(default_factory=dict)

    @property
    def weights(self) -> Weights:
        return self.own_weights or shipped_weights()

    def find(
        self, texts: Sequence[str], languages: Sequence[str], least_chance: float = LEAST_CHANCE
    ) -> list[list[Found]]:
        spans = self.possible_spans(Passage(texts, languages, place_names(), self.cuts))
        chances = self.chances(spans)
        chosen = choose(spans.first, spans.last, chances, least_chance)
        found: list[list[Found]] = [[] for _ in texts]
        columns = (each[chosen].tolist() for each in (spans.text, spans.start, spans.end, chances))
        for text, start, end, chance in zip(*columns, strict=True):
            if is_grapheme_edge(texts[text], start) and is_grapheme_edge(texts[text], end):
                found[text].append((start, end, round(chance, 3)))
        return found

    def expect(self, texts: Sequence[str], languages: Sequence[str]) -> Expectations:
        spans = self.possible_spans(Passage(texts, languages, place_names(), self.cuts))
        chances = self.chances(spans).clip(1e-9, 1 - 1e-9)
        bits = -chances * np.log2(chances) - (1 - chances) * np.log2(1 - chances)
        sums = (np.bincount(spans.text, each, len(texts)).astype(float) for each in (chances, bits))
        return Expectations(*sums)

    def possible_spans(self, passage: Passage) -> PossibleSpans:
        tokens = TokenEvidence(passage, Runs(passage), self.memory)
        return PossibleSpans(tokens, tokens.chances(self.weights.tagger))

    def chances(self, spans: PossibleSpans) -> NDArray[np.float64]:
        """That each span is a mention."""
        evidence = SpanEvidence(spans)
        odds = evidence.given_odds()
        for at in range(0, len(odds), ROWS_AT_ONCE):
            some = slice(at, at + ROWS_AT_ONCE)
            odds[some] += self.weights.scorer(evidence.values(some))[:, 0]
        if self.details is not None:
            odds += self.details[evidence.details()].sum(1)
        return span_chances(spans.first, spans.last, odds)
