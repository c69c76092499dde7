"""`geoloom import`, `geoloom sample` and `geoloom imports`."""

import secrets
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import msgspec

from corpus.base.console import json_option, print_json, print_table, say
from corpus.base.errors import Refusal
from corpus.base.options import command_options
from corpus.ingest import history
from corpus.ingest.imports import import_job
from corpus.ingest.sampler.accounts import band_table
from corpus.ingest.sampler.design import PRESETS, Design, make_design
from corpus.ingest.undoing import WorkedOn, undo_job
from corpus.jobs.foreground import run_now
from corpus.jobs.queue import JobRequest
from corpus.models import Import, Project
from corpus.readers.columns import Columns, listed
from corpus.readers.options import ImportOptions, column_options, ignoring, kind_options
from corpus.readers.report import Report
from corpus.readers.shards import spooled
from corpus.readers.streams import expand
from corpus.readers.survey import KINDS
from corpus.store.projects import project_argument

_LISTED = ("title", "added", "present", "state")


@click.command("import")
@project_argument
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--dry-run", is_flag=True, help="Report what it would do, and store nothing.")
@kind_options
@command_options(ImportOptions)
@column_options
@json_option
def import_(
    project: Project,
    files: tuple[str, ...],
    dry_run: bool,
    ignore: tuple[str, ...],
    keep_private: bool,
    team: str | None,
    columns: Columns,
    as_json: bool,
) -> None:
    """Add every message of some files, folders or archives. - is standard input.

    The format is recognised by content. A message that the project has gains only new answers.
    """
    with spooled(files) as paths:
        columns = ignoring(columns, ignore)
        report = _run(import_job(project, paths, columns, keep_private, team or "", dry_run))
    if as_json:
        print_json(report)
    else:
        for file in report["files"][:20]:
            fields = f" Your own fields: {listed(file['fields'])}." if file["fields"] else ""
            if file["messages"]:
                say(f"{Path(file['file']).name}: {file['format']}, {KINDS[file['kind']]}.{fields}")
        _say_problems(report)
        left_out = f", {report['left_out']:,} left out" if report["left_out"] else ""
        say(
            f"{'Dry run, with nothing stored. ' if dry_run else ''}Read {report['read']:,}:"
            f" {report['added']:,} added, {report['present']:,} already present,"
            f" {report['refused']:,} refused{left_out}."
        )
        _say_outcome(project, report)
    if report["refused"] and not report["added"] + report["present"]:
        raise Refusal("Nothing could be imported.")


@click.command()
@project_argument
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--preset", type=click.Choice(PRESETS), help="The design of Wallgrün et al.")
@command_options(Design)
@kind_options
@command_options(ImportOptions, "ignore")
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
    """Draw messages at random from files, folders or archives of any size. - is standard input.

    Give a --size, keywords, or both. Each message gets a weight: how many posts it stands for.
    """
    # The sampler loads the language detector, which an import has no use for.
    from corpus.ingest.samples import sample_job

    design = make_design(**options)
    expand(files)
    paths = [name if name == "-" else str(Path(name).absolute()) for name in files]
    report = _run(sample_job(project, paths, design, ignoring(columns, ignore)))
    if as_json:
        return print_json(report)
    rows = [
        (row["keyword"] or "(any)", row["matched"], row["drawn"], row["short"] or "")
        for row in report["keywords"]
    ]
    if design.keywords or not design.prefer:
        print_table(["Keyword", "Matched", "Drawn", "Short by"], rows)
    if bands := report.get("bands"):
        table = band_table(bands)
        print_table(table.headings, table.rows)
    _say_problems(report)
    say(" ".join(report["account"]))
    say(
        f"Drew {report['drawn']:,} of {report['read']:,} messages with seed {design.seed}:"
        f" {report['added']:,} added, {report['present']:,} already present."
    )
    _say_outcome(project, report)


@click.group()
def imports() -> None:
    """List a project's imports and samples, or undo one."""


@imports.command("list")
@project_argument
@json_option
def list_(project: Project, as_json: bool) -> None:
    """List the imports and samples, oldest first."""
    found = history.imports_of(project)
    if as_json:
        return print_json(found)
    rows = [
        (str(each["id"]), f"{each['created_at']:%Y-%m-%d %H:%M}", *map(each.get, _LISTED))
        for each in found
    ]
    print_table(["Id", "When (UTC)", "What", "Added", "Already present", "State"], rows)


@imports.command()
@project_argument
@click.argument("number", metavar="ID", type=int)
@click.option("--yes", "-y", is_flag=True, help="Go on even if people have worked on its messages.")
@json_option
def undo(project: Project, number: int, yes: bool, as_json: bool) -> None:
    """Remove the messages and answers that an import or sample added."""
    record = history.find_import(project, number)
    try:
        job = undo_job(record, yes)
    except WorkedOn as warning:
        if not sys.stdin.isatty():
            raise Refusal(f"{warning} Nothing was removed. To go on, add --yes.") from None
        click.confirm(f"{warning} Go on?", abort=True, err=True)
        job = undo_job(record, True)
    report = run_now(job)
    if as_json:
        return print_json(report)
    say(f"Removed {report['removed']:,} messages.")
    if report["shared"]:
        say(f"Another sample drew {report['shared']:,} of its messages too, so those stay.")
    if report["answers"] or report["reopened"]:
        say(
            f"Of the messages that stay, it took back {report['answers']:,} answers,"
            f" and the gold of {report['reopened']:,}."
        )
    if report["withdrawn"]:
        say(f"The ids of {report['withdrawn']:,} withdrawn messages stay, to keep their texts out.")


def _run(job: JobRequest) -> dict[str, Any]:
    """Should the job stop midway, it says what stays."""
    key = secrets.token_hex(16)
    try:
        return run_now(replace(job, key=key))
    except (KeyboardInterrupt, Refusal):
        for record in Import.objects.filter(job__key=key):
            say(history.stopped_with(record.counts))
            say(f"To undo it: geoloom imports undo {record.project.slug} {record.pk}")
        raise


def _say_problems(report: dict[str, Any]) -> None:
    for verdict, kind in ((True, "Labels read as places"), (False, "Labels that are not places")):
        some = [each for each in report["labels"] if (each["place"] is not False) is verdict]
        if some:
            counted = (f"{listed([each['label']])} ({each['count']:,})" for each in some)
            say(f"{kind}: {', '.join(counted)}.")
    problems = {key: report[key] for key in ("refused", "refusals", "refused_lines", "notes")}
    for line in msgspec.convert(problems, Report).summary():
        say(line)


def _say_outcome(project: Project, report: dict[str, Any]) -> None:
    if stages := history.stages_in_words(report["stages"]):
        say(f"Of those added: {', '.join(f'{count:,} {words}' for _, count, words in stages)}.")
    if report["answers_merged"] or report["gold_merged"]:
        say(
            f"Messages already present gain {report['answers_merged']:,} answers,"
            f" and {report['gold_merged']:,} of them gain gold."
        )
    if count := report["withdrawn"]:
        verb = "Would withdraw" if report.get("dry_run") else "Withdrew"
        say(f"{verb} {count:,} of the project's messages, which their authors have deleted.")
    if report.get("import") and (
        report["stages"] or report["answers_merged"] or report["gold_merged"]
    ):
        say(f"To undo it: geoloom imports undo {project.slug} {report['import']}")
