from collections.abc import Callable
from typing import IO, Any

import click
from django.db.models import QuerySet

from annotate.tagging.queue import Move, at_front, move_back, move_to_front
from annotate.tagging.queue_options import Selection
from corpus.base.console import json_option, print_json, print_table, say
from corpus.base.errors import Refusal
from corpus.base.options import build, command_options
from corpus.models import Message, Project
from corpus.store.projects import project_argument

_MOST_SHOWN = 50


@click.group()
def queue() -> None:
    """Move messages to the front of the queue, or back."""


def _add_move(name: str, move: Callable[[Project, QuerySet[Message]], Move], summary: str) -> None:
    @queue.command(name, help=summary)
    @project_argument
    @click.argument("ids", metavar="[ID]...", nargs=-1)
    @click.option(
        "--from",
        "listed",
        type=click.File(encoding="utf-8-sig", errors="replace"),
        help="A file with one id a line.",
    )
    @command_options(Selection)
    @json_option
    def command(
        project: Project, ids: tuple[str, ...], listed: IO[str] | None, as_json: bool, **given: Any
    ) -> None:
        named = [*ids, *(_read_ids(listed) if listed else ())]
        done = move(project, build(Selection, given).messages(project, named))
        if as_json:
            print_json(done)
        say(done.summary)


def _read_ids(listed: IO[str]) -> list[str]:
    text = listed.read()
    ids = [line.strip().strip('"') for line in text.split("\n") if line.strip()]
    if not ids:
        raise Refusal("The list of ids is empty.")
    if "\0" in text:
        raise Refusal("The list of ids must be plain text in UTF-8, with one id a line.")
    return ids


_add_move("front", move_to_front, "Have workers, batches and experts take these messages first.")
_add_move("back", move_back, "Return messages to their usual place in the queue.")


@queue.command("list")
@project_argument
@json_option
def list_(project: Project, as_json: bool) -> None:
    """List the unfinished messages at the front, the latest move first."""
    rows = at_front(project).values_list("source_id", "status", "text")
    if as_json:
        return print_json([dict(zip(("id", "status", "text"), row, strict=True)) for row in rows])
    shown = [(key, status, text[:100]) for key, status, text in rows[:_MOST_SHOWN]]
    print_table(["Id", "Status", "Text"], shown)
    count = rows.count()
    say(f"At the front: {count:,}.{' --json lists them all.' if count > _MOST_SHOWN else ''}")
