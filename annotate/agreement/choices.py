"""The one-key choices that an adjudicator is offered."""

from collections import Counter
from typing import Any

from annotate.agreement.majority import Votes, overlapping, tally


def readings(votes: Votes) -> list[dict[str, Any]]:
    """Each distinct answer, likeliest first, and the likeliest reading if nobody gave it whole.

    Workers overlook places far more often than they invent them, so a name that two of five
    marked is more likely right than not, and a reading is ranked by its names, not its count.
    """
    counts, given = tally(votes), Counter(map(tuple, votes))
    gain = {span: count - len(votes) / 3 for span, count in counts.items()}
    leaders = (max(group, key=gain.__getitem__) for group in overlapping(counts))
    given.setdefault(tuple(span for span in leaders if gain[span] > 0), 0)
    ranked = sorted(given, key=lambda spans: (-sum(gain[span] for span in spans), -given[spans]))
    return [{"spans": spans, "count": given[spans]} for spans in ranked]
