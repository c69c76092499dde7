"""A sample's report in words, for the command, the page and the datasheet."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from corpus.base.reports import ReportTable

# Why a post is not in the pool, as a report says it.
_REASONS = {
    "retweets": "retweets",
    "automatic": "automatic check-ins",
    "private": "not public",
    "language": "in another language",
    "date": "outside the dates",
    "coordinates": "without a point in the area",
    "empty": "without text",
    "deleted": "deleted by their authors",
}


def band_table(bands: Sequence[Mapping[str, Any]]) -> ReportTable:
    rows = [(row["band"], row["posts"], row["drawn"], f"{row['weight']:,.1f}") for row in bands]
    return ReportTable(("The model's rating", "In the pool", "Drawn", "Weight"), rows)


def in_words(report: Mapping[str, Any]) -> Iterator[str]:
    """What the pool was, and what the weights mean."""
    if dropped := [
        f"{count:,} {_REASONS[reason]}" for reason, count in report.get("dropped", {}).items()
    ]:
        yield f"Posts dropped: {', '.join(dropped)}."
    if "pool" not in report:
        yield "An earlier version of Geoloom drew it, and recorded no weights."
        return
    if "replaced" not in report:
        yield "It did not finish, so it gave its messages no weights."
        return
    yield (
        f"The pool has {report['pool']:,} different posts that meet the conditions. A message's"
        " weight says how many of them it stands for."
    )
    if report["short"] and report["drawn"] == report["pool"]:
        yield f"That is {report['short']:,} fewer than were asked for, so all of them were drawn."
    if report.get("bands"):
        yield from _preference(report)
    if report["replaced"]:
        yield (
            f"Its pool overlaps another, and it now stands for the overlap: {report['replaced']:,}"
            " earlier messages that it did not draw have a weight of 0."
        )


def _preference(report: Mapping[str, Any]) -> Iterator[str]:
    model = "Geoloom's built-in recogniser"
    if report["trained_on"]:
        model = f"The project's recogniser, trained on {report['trained_on']:,} messages,"
    rated = "them all"
    if report["rated"] + report["dropped"].get("deleted", 0) < report["pool"]:
        rated = f"{report['rated']:,} of them, chosen at random,"
    yield f"{model} rated {rated} by their text, and each rating was sampled at its own rate."
