"""The options by which any command is told how its files are laid out."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from corpus.sources.columns import NAMEABLE


def column_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds --text-field and its kin. The command gets them as one argument, `columns`."""

    @wraps(command)
    def gathered(*arguments: Any, **options: Any) -> Any:
        given = {key: options.pop(f"_{key}") for key in (*NAMEABLE, "date_order", "encoding")}
        columns = {key: value for key, value in given.items() if value is not None}
        return command(*arguments, columns=columns, **options)

    options = [
        click.option(
            f"--{field.replace('_', '-')}-field",
            f"_{field}",
            metavar="NAME",
            help=f"The column with the {name.lower()}.",
        )
        for field, name in NAMEABLE.items()
    ]
    order = click.Choice(["dmy", "mdy"])
    options += [
        click.option("--date-order", "_date_order", type=order, help="How to read 01/02/2024."),
        click.option("--encoding", "_encoding", metavar="NAME", help="Such as cp1251."),
    ]
    for option in reversed(options):
        gathered = option(gathered)
    return gathered
