import click
import msgspec

from corpus.console import json_option, print_json, project_argument, say
from corpus.errors import Refusal
from corpus.importing.inputs import IGNORABLE, ignoring
from corpus.importing.jobs import import_files, title
from corpus.jobs.foreground import run_now
from corpus.models import Project
from corpus.sources import Columns, Report, column_options, spooled

ignore_option = click.option(
    "--ignore", type=click.Choice(IGNORABLE), multiple=True, help="Leave a field out."
)


def say_withdrawn(count: int) -> None:
    if count:
        say(f"Withdrew {count:,} of the project's messages, which their authors have deleted.")


@click.command("import")
@project_argument
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@ignore_option
@click.option("--keep-private", is_flag=True, help="Also import posts that are not public.")
@column_options
@json_option
def import_(
    project: Project,
    files: tuple[str, ...],
    ignore: tuple[str, ...],
    keep_private: bool,
    columns: Columns,
    as_json: bool,
) -> None:
    """Add every message of some files, folders or archives. - is standard input.

    The format is recognised by content. Messages that the project already has are left as they are.
    """
    with spooled(files) as paths:
        arguments = {
            "paths": paths,
            "columns": ignoring(columns, ignore),
            "keep_private": keep_private,
        }
        report = run_now(import_files, title("Import", paths), arguments, project=project)
    if as_json:
        print_json(report)
    else:
        for line in msgspec.convert(report, Report).summary():
            say(line)
        say(
            f"Read {report['read']:,}: {report['added']:,} added,"
            f" {report['present']:,} already present, {report['refused']:,} refused."
        )
        say_withdrawn(report["withdrawn"])
    if report["refused"] and not report["added"] + report["present"]:
        raise Refusal("Nothing could be imported.")
