from typing import Any

import click

from annotate.geocoding import changes as gold_changes
from annotate.geocoding import study_areas
from annotate.geocoding.changes import ChangeOptions
from annotate.geocoding.refresh import RefreshOptions, refresh_job
from annotate.models import Original
from corpus.base.console import (
    json_option,
    open_output,
    output_option,
    print_json,
    print_table,
    say,
)
from corpus.base.errors import Refusal
from corpus.base.options import command_options, given_values
from corpus.jobs.foreground import catch_up, run_now
from corpus.models import Project
from corpus.store.projects import project_argument


@click.command(context_settings={"ignore_unknown_options": True})
@project_argument
@click.argument("parts", metavar="[AREA|auto|none]...", nargs=-1)
@json_option
def area(project: Project, parts: tuple[str, ...], as_json: bool) -> None:
    """Show or set the study area, whose places the project's candidates favour.

    An AREA is a country, a place or a box (west,south,east,north). With `auto`, as at first, the
    project also learns an area from its messages and its experts' choices.
    """
    if parts:
        study_areas.set_area(project, "; ".join(parts))
        catch_up(project)
    report = study_areas.report(project)
    if as_json:
        print_json(report)
    else:
        click.echo(f"Set to: {report['area']}\nTaken as: {report['summary']}")


@click.command()
@project_argument
@command_options(ChangeOptions)
@output_option
def changes(project: Project, output: str, format: str | None) -> None:
    """Write each mention that differs from the gold as it was imported."""
    if not Original.objects.filter(message__project=project).exists():
        raise Refusal(
            f"Nobody has reviewed or corrected imported gold in {project.slug}.\n"
            f"To check a corpus, import it with: geoloom import {project.slug} FILE --as review"
        )
    format = format or ("jsonl" if ".json" in output.lower() else "csv")
    with open_output(output) as stream:
        stream.writelines(gold_changes.download(project, format))


@click.command()
@project_argument
@command_options(RefreshOptions)
@json_option
def refresh(project: Project, as_json: bool, **options: Any) -> None:
    """Compare the project's copies of places with the gazetteer, and with --apply update them."""
    report = run_now(refresh_job(project, **given_values(RefreshOptions, options)))
    if as_json:
        print_json(report)
        return
    if report["changes"]:
        rows = [(row["name"], row["km"], row["mentions"]) for row in report["changes"]]
        print_table(["Place", "Moved, km", "Mentions"], rows)
    verb = "were refreshed" if report["applied"] else "would change"
    say(f"{report['mentions']:,} of {report['checked']:,} mentions {verb}.")
    if report["dropped"]:
        say(f"The gazetteer lacks {report['dropped']:,} of the places, whose copies stay.")
    if report["left_as_imported"] and not report["imported"]:
        say(f"{report['left_as_imported']:,} imported mentions were left out; see --imported.")
    if report["mentions"] and not report["applied"]:
        say("Nothing was changed. Add --apply to refresh them.")
