from collections.abc import Callable
from typing import Any

import click

from corpus.console import json_option, print_json, print_table, project_argument, say
from corpus.jobs.foreground import catch_up, run_now
from corpus.models import Project
from corpus.projects import managing
from corpus.projects.deleting import check_deletable, delete_project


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


@project.command("set")
@project_argument
@rule_options
def set_(project: Project, **options: Any) -> None:
    """Change a project's rules. What is already accepted stays."""
    managing.change_project(project, **_given(options))
    catch_up(project)


@project.command()
@project_argument
@click.option("--confirm", prompt="Type the short name again to delete the project", metavar="SLUG")
def delete(project: Project, confirm: str) -> None:
    """Delete a project with its messages, answers and releases. There is no undo."""
    check_deletable(project, confirm)
    run_now(delete_project, f"Delete {project}", {"project_id": project.pk})
    say(f"Deleted {project.slug}.")


@project.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the projects."""
    reports = [managing.status_report(each) for each in Project.objects.order_by("slug")]
    if as_json:
        print_json(reports)
    else:
        rows = [(each["project"], each["messages"], each["status"]["complete"]) for each in reports]
        print_table(["Project", "Messages", "Complete"], rows)


@click.command()
@project_argument
@json_option
def status(project: Project, as_json: bool) -> None:
    """Count the messages in each stage."""
    report = managing.status_report(project)
    if as_json:
        print_json(report)
    else:
        print_table(["Stage", "Messages"], [*report["status"].items(), ("all", report["messages"])])
