"""What commands share: data goes to stdout or `-o FILE`, and everything else to stderr."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import click
import msgspec

from corpus.errors import Refusal

json_option = click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
output_option = click.option(
    "-o",
    "--output",
    default="-",
    type=click.Path(dir_okay=False, allow_dash=True),
    help="Write to this file instead of standard output.",
)


class ProjectSlug(click.ParamType):
    name = "slug"

    def convert(self, value: str, param: Any, ctx: Any) -> Any:
        from corpus.projects.managing import find_project

        return find_project(value)


project_argument = click.argument("project", metavar="SLUG", type=ProjectSlug())


def say(message: str) -> None:
    click.echo(message, err=True)


def print_json(report: Any) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(report)))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[Any]], title: str = "") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(*headings, title=title or None, title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(f"{cell:,}" if type(cell) is int else str(cell) for cell in row))
    # Wide enough that no figure or name is cut short.
    Console(width=200, markup=False, highlight=False, emoji=False).print(table)


@contextmanager
def open_output(name: str, private: bool = False) -> Iterator[IO[bytes]]:
    """Standard output, or a file that appears only when whole, compressed if its name says so."""
    path = Path(name)
    if name == "-" or (path.exists() and not path.is_file()):
        with click.open_file(name, "wb") as stream:
            yield stream
        return
    draft = path.with_name(f".partial.{path.name}")
    if not path.parent.is_dir():
        raise Refusal(f"Cannot write {name}: the folder {path.parent} does not exist.")
    try:
        draft.touch(mode=0o600 if private else 0o666)
        with _opener(path.suffix)(draft, "wb") as stream:
            yield stream
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _opener(suffix: str) -> Callable[..., IO[bytes]]:
    from importlib import import_module

    modules = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": "zstandard"}
    return import_module(modules.get(suffix.lower(), "io")).open


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int | None, str], None]]:
    """Yields a function of (done, total, note). The bar shows on terminals only."""
    if not sys.stderr.isatty():
        yield lambda done, total, note: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(title), total=None)
        yield lambda done, total, note: bar.update(
            task, completed=done, total=total, description=escape(note or title)
        )
