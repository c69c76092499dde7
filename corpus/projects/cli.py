from collections.abc import Callable
from typing import Any

import click

from corpus import status as stages
from corpus.console import json_option, print_json, print_table, project_argument, say
from corpus.models import Project
from corpus.projects import managing


@click.group()
def project() -> None:
    """Create, change and list projects."""


def rule_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--name", help="The name shown on pages."),
        click.option("--min-answers", type=int, help="Answers before a decision.  [default: 5]"),
        click.option("--max-answers", type=int, help="Answers before a dispute.  [default: 9]"),
        click.option("--agreement", metavar="SHARE", help="The majority needed.  [default: 0.7]"),
        click.option("--per-task", type=int, help="Messages in a worker's task.  [default: 2]"),
        click.option("--policy", type=click.Choice(Project.Policy.values)),
        click.option("--experts", type=int, help="Experts a message, 1 or 2.  [default: 2]"),
        click.option("--lease-minutes", type=int, help="Time to answer a task.  [default: 30]"),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


@project.command()
@click.argument("slug")
@rule_options
def create(**options: Any) -> None:
    """Create a project."""
    created = managing.create_project(**_given(options))
    say(f"Created {created.slug}. Add messages with: geoloom import {created.slug} FILE")


@click.command()
@project_argument
@json_option
def status(project: Project, as_json: bool) -> None:
    """Count the messages in each stage."""
    counts = stages.counts(project.pk)
    if as_json:
        print_json({"project": project.slug, "messages": sum(counts.values()), "status": counts})
    else:
        print_table(["Stage", "Messages"], [*counts.items(), ("all", sum(counts.values()))])
