import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import click
import msgspec

from corpus.base.console import (
    json_option,
    print_json,
    print_table,
    say,
)
from corpus.base.home import home
from corpus.base.options import command_options, given_values
from corpus.base.progress import progress_bar
from corpus.gazetteer.geonames.dumps import files_in
from corpus.gazetteer.place_ids import shown_id
from corpus.gazetteer.places import SearchOptions
from corpus.gazetteer.service import describe, open_with_bar
from corpus.readers.report import Report

SHOWN = 20
files_argument = click.argument(
    "files",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(allow_dash=True, exists=True),
)
with_default_option = click.option(
    "--with-default", is_flag=True, help="Keep the default gazetteer for the rest of the world."
)
yes_option = click.option(
    "--yes", is_flag=True, help="Do not ask before a few countries replace the world."
)


@click.group()
def gazetteer() -> None:
    """Load, add to and search the gazetteer."""


@gazetteer.command()
@files_argument
@with_default_option
@yes_option
@json_option
def load(files: tuple[str, ...], with_default: bool, yes: bool, as_json: bool) -> None:
    """Replace the gazetteer with GeoNames' files, zipped or not, in any order.

    Places (allCountries, countries' files, cities files), alternateNamesV2, admin1CodesASCII,
    admin2Codes, countryInfo and featureCodes are told apart by their content.
    """
    from corpus.gazetteer import loader

    with _on_disk(files) as paths:
        report = _asking(partial(loader.load, paths), with_default, yes)
    _show_load(report, as_json)


@gazetteer.command()
@click.argument("dumps", metavar="[DUMP]...", nargs=-1)
@click.option(
    "--from", "source", metavar="URL", default="", help="A mirror of GeoNames' dump folder."
)
@with_default_option
@yes_option
@json_option
def download(
    dumps: tuple[str, ...], source: str, with_default: bool, yes: bool, as_json: bool
) -> None:
    """Fetch GeoNames and load it. Run it again to resume.

    DUMP is a country's code, cities500 or the like. Without one, it fetches allCountries and
    alternateNamesV2.
    """
    from corpus.gazetteer.loader import download_and_load

    report = _asking(partial(download_and_load, dumps, source=source), with_default, yes)
    _show_load(report, as_json)


@contextmanager
def _on_disk(files: tuple[str, ...]) -> Iterator[list[Path]]:
    if all(Path(file).is_file() for file in files):
        # The readers of messages, which `spooled` loads, would add a tenth to a small job.
        yield files_in(map(Path, files))
        return
    from corpus.readers.shards import spooled

    with spooled(files) as paths:
        yield files_in(map(Path, paths))


def _asking(load: Callable[..., dict[str, Any]], with_default: bool, yes: bool) -> dict[str, Any]:
    """Only a person at a terminal is asked. A script is told afterwards."""
    from corpus.gazetteer.loader import FewerCountries

    try:
        with progress_bar("Loading") as progress:
            return load(progress, with_default=with_default, ask=sys.stdin.isatty() and not yes)
    except FewerCountries as question:
        say(str(question))
        answer = click.prompt(
            "Add them to the default gazetteer, replace it with them, or cancel?",
            type=click.Choice(["add", "replace", "cancel"]),
            default="cancel",
            err=True,
        )
        if answer == "cancel":
            raise click.ClickException("Nothing was changed.") from None
        return _asking(load, answer == "add", yes=True)


@gazetteer.command()
@json_option
def reset(as_json: bool) -> None:
    """Go back to the default gazetteer. Extracts and local places stay."""
    from corpus.gazetteer import loader

    with progress_bar("Building") as progress:
        report = loader.load([], progress)
    _show_load(report, as_json)


@gazetteer.command()
def status() -> None:
    """Say which edition is in service, where, and with which extracts."""
    from corpus.gazetteer.osm.edition import manifest

    click.echo(describe())
    for extract in manifest().extracts:
        added = f"added from {extract.file} on {extract.added_at[:10]}"
        click.echo(f"Extract {extract.name}: {extract.objects:,} named objects, {added}")


@gazetteer.command()
@click.argument("query")
@command_options(SearchOptions)
@json_option
def search(query: str, as_json: bool, **filters: Any) -> None:
    """Find places by name, by the start of a name or by id."""
    places = open_with_bar().search(query, **given_values(SearchOptions, filters))
    if as_json:
        print_json(places)
    else:
        rows = ((shown_id(p.id), p.hierarchy, p.feature_type, p.population or "") for p in places)
        print_table(["Id", "Place", "Type", "Population"], rows)


@gazetteer.command()
@files_argument
@json_option
def add(files: tuple[str, ...], as_json: bool) -> None:
    """Add OpenStreetMap extracts, GeoJSON, or tables with the columns name, lat and lon.

    An extract replaces an earlier one that has its name and covers the same ground. With --json,
    each file has a report of its own.
    """
    from corpus.gazetteer.additions import add_file

    unread = []
    with _on_disk(files) as paths:
        for path in paths:
            with progress_bar("Adding") as progress:
                report = add_file(path, progress)
            if as_json:
                print_json(report)
            else:
                _show_addition(report)
            if not report["extracts"] and report["read"] == report["refused"]:
                unread.append(path.name)
    if unread:
        raise click.ClickException(f"No place could be read from {', '.join(unread)}.")


def _show_addition(report: dict[str, Any]) -> None:
    for extract in report["extracts"]:
        say("{name}: {read:,} named objects read, {loaded:,} loaded.".format(**extract))
        for cause, count in extract["left_out"].items():
            say(f"  {count:,} left out: {cause}")
        if extract["replaced"]:
            say("It replaces the earlier extract of that name.")
        totals = "The extracts now give {places:,} places, {in_geonames:,} of them in GeoNames too."
        say(totals.format(**extract))
    for line in msgspec.convert(report, Report).summary():
        say(line)
    if report["read"]:
        counts = ["{added:,} added", "{present:,} already present", "{refused:,} refused"]
        counts += [f"{report[also]:,} {also}" for also in ("updated", "joined") if report[also]]
        say(f"Local places: {', '.join(counts).format(**report)}.")


@gazetteer.command()
@click.argument("names", metavar="ID|EXTRACT|FILE...", nargs=-1, required=True)
def remove(names: tuple[str, ...]) -> None:
    """Remove local places, an extract, or all that a file added. Corpora keep their copies."""
    from corpus.gazetteer import extracts, local_places

    ids, numbers = [], []
    for name in names:
        if some := [int(name)] if name.isdecimal() else local_places.ids_from(name):
            ids += some
        else:
            numbers.append(extracts.named_extract(name).number)
    if ids:
        local_places.remove_places(ids)
    with progress_bar("Removing") as progress:
        for number in numbers:
            extracts.remove_extract(number, progress)
    say(f"Removed {', '.join(names)}.")


@gazetteer.command()
@json_option
def changes(as_json: bool) -> None:
    """List the places that corpora use and this edition has dropped or moved."""
    report = _changes()
    if as_json:
        print_json(report)
    else:
        _show_changes(report, None)


def _changes() -> dict[str, Any]:
    from corpus.database import open_database

    open_database()
    from corpus.gazetteer.changes import changed_places

    with progress_bar("Comparing") as progress:
        return changed_places(progress)


def _show_load(report: dict[str, Any], as_json: bool) -> None:
    if os.environ.get("DATABASE_URL") or (home() / "geoloom.sqlite3").exists():
        report["changes"] = _changes()
    if "warning" in report:
        way_back = "`--with-default` keeps the rest of the world; `gazetteer reset` goes back."
        say(f"{report['warning']} {way_back}")
    if as_json:
        return print_json(report)
    for file in report["files"]:
        say("{file}: {read:,} rows read, {loaded:,} loaded, {reported:,} reported.".format(**file))
        for problem, count in file["problems"].items():
            say(f"  {count:,}: {problem}")
    for example in report["examples"][:SHOWN]:
        say("{file}, line {line}: {problem}".format(**example))
    say("{edition} is in service, with {places:,} places.".format(**report))
    if report.get("changes", {}).get("checked"):
        _show_changes(report["changes"], SHOWN)


def _show_changes(report: dict[str, Any], most: int | None) -> None:
    dropped, moved = report["dropped"], report["moved"]
    rows = [
        (copy["id"], copy["name"], change, copy["project"], copy["mentions"])
        for copy in dropped + moved
        for change in [f"moved {copy['km']:,} km" if "km" in copy else "dropped"]
    ]
    if rows:
        print_table(["Id", "Place", "Change", "Project", "Mentions"], rows[:most])
    if len(rows) > len(rows[:most]):
        say("`geoloom gazetteer changes` lists them all.")
    counts = [len({copy["id"] for copy in some}) for some in (dropped, moved)]
    say(
        f"Places in use: {report['checked']:,}, with {counts[0]:,} not in this edition and "
        f"{counts[1]:,} moved. The corpora keep their copies."
    )
