"""`geoloom layer`."""

import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from corpus.base.console import (
    json_option,
    open_output,
    output_option,
    print_json,
    print_table,
    say,
)
from corpus.base.options import command_options
from corpus.jobs.foreground import run_now
from corpus.layers import catalogue, store
from corpus.layers.files import file_job
from corpus.layers.runs import RunOptions, plan_run
from corpus.models import Project
from corpus.publish.writers.formats import buffered, format_of
from corpus.readers.context import Columns
from corpus.readers.options import LabelOptions, PredictionOptions, column_options, columns_given
from corpus.readers.report import Report
from corpus.readers.shards import spooled
from corpus.store.projects import project_argument

name_argument = click.argument("name")


@click.group()
def layer() -> None:
    """Keep models' predictions beside a project's messages. They are never votes or gold."""


@layer.command()
@project_argument
@name_argument
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@command_options(PredictionOptions)
@command_options(LabelOptions)
@column_options
@json_option
def add(
    project: Project,
    name: str,
    files: tuple[str, ...],
    columns: Columns,
    as_json: bool,
    **given: Any,
) -> None:
    """Make the layer NAME of a model's output, or add more of it.

    FILE holds message records, or what spaCy, Prodigy, Label Studio, Mordecai 3 or the Irchel
    geoparser writes. Its rows are matched to the messages by id, or else by text.
    """
    columns = {**columns, **columns_given(given)}
    with spooled(files) as paths:
        whole = [str(Path(path).absolute()) for path in paths]
        report = run_now(file_job(project, name, whole, columns))
    if as_json:
        return print_json(report)
    problems = {key: report[key] for key in Report().problems()}
    for line in msgspec.convert(problems, Report).summary():
        say(line)
    say(
        f"Read {report['read']:,} rows: {report['taken']:,} taken, {report['left_out']:,} left out,"
        f" {report['refused']:,} refused. Mentions that Geoloom gave a place: {report['placed']:,}."
    )
    _say_coverage(report)


@layer.command()
@project_argument
@name_argument
@command_options(RunOptions)
@command_options(LabelOptions)
@click.option("--dry-run", is_flag=True, help="Show what an LLM would be told, and send nothing.")
@json_option
def run(project: Project, name: str, dry_run: bool, as_json: bool, **given: Any) -> None:
    """Run a recogniser on the messages that the layer NAME lacks.

    The recogniser may also be "trained", for the model that the project has trained. A layer that
    exists goes on with its own.
    """
    plan = plan_run(project, name, given)
    preview = plan.preview()
    if dry_run and as_json:
        return print_json(preview)
    if dry_run:
        for turn in preview["prompt"]:
            click.echo(f"[{turn['role']}]\n{turn['content']}\n")
    if plan.address:
        say(
            f"{'Would send' if dry_run else 'Sending'} {preview['messages']:,} messages to"
            f" {plan.address}, for about {preview['estimated_tokens']:,} tokens."
            f" The budget is {plan.asked.token_budget:,}."
        )
    elif dry_run:
        say(f"Would run {plan.recipe.recogniser} on {preview['messages']:,} messages, here.")
    if dry_run:
        return
    report = run_now(plan.job())
    if as_json:
        return print_json(report)
    for line in filter(None, [report["cost"], *report["problems"]]):
        say(line)
    _say_coverage(report)


@layer.command("list")
@project_argument
@json_option
def list_(project: Project, as_json: bool) -> None:
    """List the layers."""
    found = catalogue.summaries(project)
    if as_json:
        return print_json(found)
    rows = [
        (
            each["name"],
            each["model"],
            each["messages"],
            each["with_mentions"],
            each["remaining"],
            "yes" if each["evidence"] else "no",
        )
        for each in found
    ]
    print_table(["Layer", "Model", "Messages", "With mentions", "Remaining", "Evidence"], rows)


@layer.command()
@project_argument
@name_argument
@output_option
def export(project: Project, name: str, output: str) -> None:
    """Write the layer's predictions, as message records unless the file's name says otherwise."""
    records = store.records(store.find_layer(project, name))
    with open_output(output) as stream:
        stream.writelines(buffered(format_of(output).write(records)))


@layer.command("set")
@project_argument
@name_argument
@click.option(
    "--evidence/--no-evidence",
    default=None,
    help="Whether doubt and the adaptive policy may weigh the layer.",
)
def set_(project: Project, name: str, evidence: bool | None) -> None:
    """Keep a layer out of the project's decisions, or let it in again."""
    if evidence is None:
        raise click.UsageError("Give --evidence or --no-evidence.")
    catalogue.use_as_evidence(store.find_layer(project, name), evidence)


@layer.command()
@project_argument
@name_argument
@click.option("--yes", is_flag=True, help="Do not ask first.")
def delete(project: Project, name: str, yes: bool) -> None:
    """Delete a layer. What experts have accepted from it stays."""
    found = store.find_layer(project, name)
    if not yes and sys.stdin.isatty():
        click.confirm(f"Delete the layer {name} and its predictions?", abort=True, err=True)
    catalogue.delete(found)
    say(f"Deleted the layer {name}.")


def _say_coverage(report: dict[str, Any]) -> None:
    now = report["layer"]
    rest = f" Not looked at yet: {now['remaining']:,}." if now["remaining"] else ""
    say(
        f"The layer “{now['name']}” has looked at {report['added']:,} more messages. It covers"
        f" {now['messages']:,}, and finds a place in {now['with_mentions']:,} of them.{rest}"
    )
