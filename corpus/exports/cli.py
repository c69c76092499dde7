import click

from corpus import status
from corpus.console import open_output, output_option, project_argument, say
from corpus.exports import exporting
from corpus.exports.formats import FORMATS, find_format, format_of
from corpus.exports.records import ACCEPTED
from corpus.models import Project, Status


@click.command()
@project_argument
@click.option(
    "--format",
    "name",
    metavar="NAME",
    help=f"{', '.join(FORMATS)}.  [default: by the ending of -o, else jsonl]",
)
@click.option("--all", "everything", is_flag=True, help="Add the messages that are not complete.")
@click.option("--answers", is_flag=True, help="Add each worker's answer, under a pseudonym.")
@click.option("--disputes", is_flag=True, help="Add the categories of disagreement.")
@output_option
def export(project: Project, name: str | None, output: str, **options: bool) -> None:
    """Write a project's complete messages."""
    form = find_format(name) if name else format_of(output)
    pieces = exporting.export(project, form, **options)
    with open_output(output) as stream:
        stream.writelines(pieces)

    counts = status.counts(project.pk)
    del counts[Status.WITHDRAWN], counts[Status.COMPLETE]
    unfinished = sum(counts.values())
    undecided = sum(count for stage, count in counts.items() if stage not in ACCEPTED)
    if unfinished and not options["everything"]:
        say(f"Messages left out as not complete: {unfinished:,}. --all adds them.")
    elif undecided and not form.shows_undecided:
        say(f"Messages left out as undecided, which {form.label} cannot show: {undecided:,}.")
    if project.experts == 1:
        say("In this project one expert chooses each place, and nobody checks the choice.")
