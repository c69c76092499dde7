"""`geoloom analysis` and `geoloom review`."""

import click

from annotate.audit.cli import print_error_rate
from annotate.doubt import survey
from annotate.review import layer_standings, review_queue
from annotate.review.analysis import BINS, checks, headlines, make_report
from corpus.base import console
from corpus.base.progress import progress_bar
from corpus.base.reports import NO_FIGURE, percent
from corpus.store.projects import find_project


@click.command()
@click.argument("slug")
@console.json_option
def analysis(slug: str, as_json: bool) -> None:
    """Report how often places are named, how far workers agree, why they differ, and the cost."""
    project = find_project(slug)
    with progress_bar("Analysing agreement") as progress:
        report = make_report(project, progress)
    if as_json:
        layers = layer_standings.standings(project)
        return console.print_json(report | checks(project) | {"layers": layers})
    print_error_rate(project)
    console.print_table(["Figure", "Value"], headlines(report), "Agreement")
    places = report["places"]
    rows = [
        ("this project", places["shares"]),
        ("the paper", places["paper"]),
        *((row["keyword"], row["shares"]) for row in places["keywords"]),
    ]
    shares = ([label, *(percent(each, 1) for each in share.values())] for label, share in rows)
    console.print_table(["Places", *BINS], shares, "Places per message")
    if not report["contentious"]:
        return
    console.print_table(
        ["Category", "Here", "Paper", "Suggested", "Confirmed"],
        (
            (
                row["name"],
                percent(row["share"], 1),
                percent(row["paper_share"], 1),
                row["suggested"],
                row["confirmed"],
            )
            for row in report["categories"]
        ),
        f"Causes in {report['contentious']:,} contentious messages",
    )


@click.command()
@click.argument("slug")
@click.option("--top", type=click.IntRange(0, 10_000), default=10, help="How many to list.")
@console.json_option
def review(slug: str, top: int, as_json: bool) -> None:
    """List the most doubted messages, and say how many errors are expected to remain."""
    project = find_project(slug)
    with progress_bar("Assessing doubt") as progress:
        figures = review_queue.figures(project, survey.refresh(project, progress))
    messages = review_queue.listing(project, top)
    layers = layer_standings.standings(project)
    if as_json:
        return console.print_json({"figures": figures, "messages": messages, "layers": layers})
    rows = [
        ("Accepted messages", figures["accepted"]),
        ("Expected to be wrong", round(figures["expected_remaining"])),
        ("Reviewed", figures["looks"]),
        ("Corrected in review", figures["errors"]),
        ("Errors per hundred recent looks", figures["errors_per_hundred"]),
        ("Expected per hundred next looks", figures["expected_per_hundred"]),
    ]
    shown = [(label, NO_FIGURE if value is None else value) for label, value in rows]
    console.print_table(["Figure", "Value"], shown)
    if layers:
        earned = layer_standings.rows(layers)
        console.print_table(layer_standings.HEADINGS, earned, "What the layers have earned")
    doubted = [
        (each["id"], percent(each["doubt"]), " ".join(r["text"] for r in each["reasons"][:1]))
        for each in messages
    ]
    if doubted:
        console.print_table(["Message", "Doubt", "Reason"], doubted, "Most doubted")
