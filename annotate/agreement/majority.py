"""The paper's agreement rule (Wallgrün et al. 2014, §2.2)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from corpus.records import Span


@dataclass(frozen=True, slots=True)
class Rules:
    min_answers: int = 5
    max_answers: int = 9
    agreement: Fraction = Fraction(7, 10)


def find_consensus(votes: Sequence[Sequence[Span]], agreement: Fraction) -> list[Span] | None:
    """The spans that win, or None if some word has no majority. Spans come trimmed.

    A word votes for its whole span or for "not a place". Any word on which workers can differ
    holds the start of some span or lies in a winning one, so checking the starts is enough.
    """
    # Exact arithmetic: seven of ten sits on the boundary.
    needed = -(-len(votes) * agreement.numerator // agreement.denominator)
    tally = Counter(span for spans in votes for span in spans)
    winners = sorted(span for span, count in tally.items() if count >= needed)
    for position in {start for start, _ in tally}:
        covering = [count for (start, end), count in tally.items() if start <= position < end]
        if max(*covering, len(votes) - sum(covering)) < needed:
            return None
    return winners


def answers_to_buy(have: int, rules: Rules) -> int:
    """How many more answers an undecided message needs; none means that it is disputed."""
    if have < rules.min_answers:
        return rules.min_answers - have
    # A sixth answer alone cannot turn three of five into a majority.
    return max(0, min(2, rules.max_answers - have))
