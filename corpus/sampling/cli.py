from pathlib import Path
from typing import Any

import click
import msgspec

from corpus.console import json_option, print_json, print_table, project_argument, say
from corpus.importing.cli import ignore_option, say_withdrawn
from corpus.importing.inputs import ignoring
from corpus.importing.jobs import title
from corpus.jobs.foreground import run_now
from corpus.models import Project
from corpus.sampling.design import DROPPED, PRESETS, make_design
from corpus.sampling.jobs import draw_sample, job_arguments
from corpus.sources import Columns, Report, column_options
from corpus.sources.files import expand

_DAY: dict[str, Any] = {"type": click.DateTime(["%Y-%m-%d"]), "metavar": "YYYY-MM-DD"}


@click.command()
@project_argument
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--keyword", "keywords", metavar="WORD", multiple=True, help="Repeat for each.")
@click.option("--per-keyword", type=int, help="Messages for each keyword.  [default: 500]")
@click.option("--size", type=int, help="Draw so many of all the messages, without keywords.")
@click.option("--preset", type=click.Choice(PRESETS), help="The design of Wallgrün et al.")
@click.option("--require", metavar="WORD", multiple=True, help="A word each message must have.")
@click.option("--lang", "languages", metavar="CODE", multiple=True, help="Such as en.")
@click.option("--since", help="The first day, in UTC.", **_DAY)
@click.option("--until", help="The last day.", **_DAY)
@click.option("--box", metavar="W,S,E,N", help="Only messages with a point in this box.")
@click.option("--has-coordinates", is_flag=True, help="Only messages with a point.")
@click.option("--keep", type=click.Choice(DROPPED), multiple=True, help="Do not drop these.")
@click.option("--seed", type=int, help="The same seed gives the same sample.  [default: 0]")
@ignore_option
@column_options
@json_option
def sample(
    project: Project,
    files: tuple[str, ...],
    ignore: tuple[str, ...],
    columns: Columns,
    as_json: bool,
    **options: Any,
) -> None:
    """Draw messages at random from files, folders or archives of any size. - is standard input."""
    for name in ("since", "until"):
        options[name] = options[name] and options[name].date()
    design = make_design(**options)
    expand(files)
    paths = [name if name == "-" else str(Path(name).absolute()) for name in files]
    arguments = job_arguments(paths, design, ignoring(columns, ignore))
    report = run_now(draw_sample, title("Sample", paths), arguments, project=project)
    if as_json:
        print_json(report)
        return
    rows = [
        (row["keyword"] or "(any)", row["matched"], row["drawn"], row["short"] or "")
        for row in report["keywords"]
    ]
    print_table(["Keyword", "Matched", "Drawn", "Short by"], rows)
    for line in msgspec.convert(report, Report).summary():
        say(line)
    if dropped := [f"{count:,} ({reason})" for reason, count in report["dropped"].items()]:
        say(f"Dropped {', '.join(dropped)}.")
    say(
        f"Drew {report['drawn']:,} of {report['read']:,} messages with seed {design.seed}:"
        f" {report['added']:,} added, {report['present']:,} already present."
    )
    say_withdrawn(report["withdrawn"])
