"""A report as rows of text, for the command and the page alike."""

from collections.abc import Iterator
from typing import Any

from corpus.base.reports import NO_FIGURE, ReportTable, cell

SCORES = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "overlap_precision": "Precision, overlapping",
    "overlap_recall": "Recall, overlapping",
    "overlap_f1": "F1, overlapping",
    "id_accuracy": "Right id",
    "accuracy_161km": "Within 161 km",
    "mean_error_km": "Mean error, km",
    "median_error_km": "Median error, km",
    "auc": "Area under the error curve",
    "end_to_end_f1": "End-to-end F1",
    "end_to_end_f1_161km": "End-to-end F1, within 161 km",
}
# The scores in which two runs are tested for a difference.
TESTED = ("f1", "end_to_end_f1", "end_to_end_f1_161km")
KINDS = {
    "missed": "Missed",
    "spurious": "Not in the gold",
    "boundary": "Wrong span",
    "place": "Wrong place",
    "id": "Near, but another id",
}
MISMATCHES = {
    "unknown": "Predictions whose id is not in the gold; not scored",
    "repeated": "Predictions that repeat an id; the first is scored",
    "text_differs": "Predictions for another text than the gold's; its mentions count as missed",
    "missing": "Gold messages without a prediction; their mentions count as missed",
    "bad_spans": "Predictions with offsets that miss their own words; scored as given",
    "unlabelled": "Gold messages whose mentions are not known; not scored",
    "repeated_gold": "Gold messages that repeat an id; the first is scored",
    "predicted_gold": "Gold messages whose mentions a model made; scored as if they were right",
    "learnt": "Messages that the model was trained on; not scored",
    "trained_on": "Messages that the model was trained on; scored all the same",
}
FACETS = {
    "keyword": "Keyword",
    "label": "Label",
    "feature_type": "Feature type",
    "hashtag": "Hashtag",
}
_BY_GROUP = ("precision", "recall", "f1", "id_accuracy", "accuracy_161km")


def figure(name: str, value: float | None) -> str:
    if value is None:
        return NO_FIGURE
    return f"{value:,.1f}" if name.endswith("_error_km") else f"{value:.3f}"


def interval(report: dict[str, Any], name: str) -> str:
    return " to ".join(figure(name, end) for end in report["intervals"][name] or [None])


def score_table(report: dict[str, Any]) -> ReportTable:
    parts, headings, note = [report], ["Score", "Value", "95% interval"], ""
    if pool := report.get("pool"):
        parts.append(pool)
        headings = ["Score", "Sample", "Whole pool", "Sample, 95% interval", "Pool, 95% interval"]
        note = (
            f"The gold is a sample. For the whole pool, its {pool['messages']:,} weighted messages"
            f" count as the {pool['posts']:,} posts that they stand for."
        )
        if pool["unweighted"]:
            note += f" Messages that stand for none, and are left out: {pool['unweighted']:,}."

    def cells(name: str) -> Iterator[str]:
        # The values come first, so that a narrow screen shows both.
        yield from (figure(name, part[name]) for part in parts)
        yield from (interval(part, name) for part in parts)

    rows = [[label, *cells(name)] for name, label in SCORES.items() if report[name] is not None]
    return ReportTable(headings, rows, note=note)


def breakdown_tables(report: dict[str, Any]) -> list[ReportTable]:
    """Those that were asked for, and the others if they divide the gold."""
    asked, tables = report.get("by", ()), []
    for facet in (*asked, *FACETS):
        groups = report["breakdown"].get(facet, ())
        if facet in asked or sum(group["counts"]["gold"] > 0 for group in groups) > 1:
            tables.append(_breakdown_table(FACETS.get(facet, facet), groups))
    return tables


def _breakdown_table(title: str, groups: list[dict[str, Any]]) -> ReportTable:
    shown = [name for name in _BY_GROUP if any(group[name] is not None for group in groups)]
    main = "f1" if "f1" in shown else "recall"

    def row(group: dict[str, Any]) -> list[str]:
        scores = [figure(name, group[name]) for name in shown]
        return [group["name"], cell(group["counts"]["gold"]), *scores, interval(group, main)]

    headings = [title, "Gold", *(SCORES[name] for name in shown), f"{SCORES[main]} interval"]
    return ReportTable(headings, [row(group) for group in groups])


def covered(share: float) -> str:
    """Rounded down, so that a run with one message short is never said to cover 100%."""
    return f"{int(share * 1000) / 10:g}%"


def basis(report: dict[str, Any]) -> str:
    n = report["counts"]
    said = f"{report['messages']:,} messages with {n['gold']:,} gold mentions;"
    said += f" {n['predicted']:,} predicted, {n['matched']:,} matched"
    said += ", allowing qualifiers and kind nouns." if report["lenient"] else " exactly."
    if unplaced := n["asked_points"] - n["placed"]:
        said += f" {unplaced:,} of those have no point, and are left out of the errors in km."
    if (coverage := report.get("coverage", 1)) < 1:
        said += f" The run covers only {covered(coverage)} of the gold's messages."
    return said
