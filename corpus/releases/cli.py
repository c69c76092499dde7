import shutil
from pathlib import Path
from typing import IO, Any

import click

from corpus.console import (
    json_option,
    open_output,
    output_option,
    print_json,
    print_table,
    project_argument,
    say,
)
from corpus.errors import Refusal
from corpus.exports.formats import FORMATS, chunks, format_of
from corpus.jobs.foreground import run_now
from corpus.models import Project, Release
from corpus.releases import archive, building, gold, redaction, withdrawing
from corpus.releases.splitting import SPLITS
from corpus.sources import Columns, column_options, read

zip_argument = click.argument(
    "path", metavar="ZIP", type=click.Path(exists=True, dir_okay=False, path_type=Path)
)


@click.group()
def release() -> None:
    """Freeze a version of a corpus to publish, and use one."""


@release.command()
@project_argument
@click.argument("version")
@click.option("--split", default="80/10/10", show_default=True, help="Train, dev and test, in %.")
@click.option("--seed", default=0, show_default=True, type=click.IntRange(0, 2**31 - 1))
@click.option("--ids-only", is_flag=True, help="Ids and offsets without text, as X's terms ask.")
@click.option("--personal", is_flag=True, help="Keep authors, profile locations and coordinates.")
@click.option("--answers", is_flag=True, help="Add answers, under pseudonyms, and disputes.")
@click.option("--also", multiple=True, metavar="FORMAT", help=", ".join(list(FORMATS)[1:]) + ".")
@click.option("--creators", default="", help="Whom the citation names.")
@click.option("--licence", "--license", default="", help="Of the annotations, such as CC BY 4.0.")
@click.option("-o", "--output", type=click.Path(dir_okay=False), help="Also copy the zip here.")
def create(project: Project, version: str, output: str | None, **options: Any) -> None:
    """Freeze the complete messages as VERSION, with splits and a datasheet."""
    run_now(**building.plan(project, version, **options))
    made = building.find_release(project, version)
    sizes = ", ".join(f"{made.manifest['messages'][split]:,} {split}" for split in SPLITS)
    say(f"Released {made.name}: {sizes}. SHA-256 {made.sha256}")
    if output:
        _copy(made, output)
    else:
        say(f"Copy it with: geoloom release get {project.slug} {version} -o {made.name}.zip")


@release.command("list")
@project_argument
@json_option
def list_(project: Project, as_json: bool) -> None:
    """List a project's releases."""
    found = [each.summary() for each in project.releases.defer("held").order_by("pk")]
    if as_json:
        print_json(found)
        return
    print_table(
        ["Version", "Date", "Messages", "Withdrawn since", "SHA-256"],
        [
            (
                e["version"],
                e["date"],
                sum(e["messages"].values()),
                len(e["withdrawn"]),
                e["sha256"][:16],
            )
            for e in found
        ],
    )


@release.command()
@project_argument
@click.argument("version")
@output_option
def get(project: Project, version: str, output: str) -> None:
    """Write a release's zip."""
    _copy(building.find_release(project, version), output)


def _copy(made: Release, output: str) -> None:
    if archive.checksum(building.stored_zip(made)) != made.sha256:
        raise Refusal(f"The file of {made.name} has been damaged. Restore it from a backup.")
    with made.path.open("rb") as source, open_output(output) as stream:
        shutil.copyfileobj(source, stream)
    if count := made.withdrawn.count():
        say(f"Messages in it that have been withdrawn since: {count:,}. Publish a new release.")


@release.command()
@project_argument
@click.argument("version")
@click.confirmation_option(prompt="Delete the release, its zip and its leaderboard for good?")
def delete(project: Project, version: str) -> None:
    """Delete a release, as when it holds a text that must be erased."""
    building.delete_release(building.find_release(project, version))


@release.command()
@zip_argument
def verify(path: Path) -> None:
    """Check every file of a release against its checksum."""
    manifest = archive.verify(path)
    say(f"{manifest.project} {manifest.version} is intact. SHA-256 {archive.checksum(path)}")


@release.command()
@zip_argument
@click.argument("posts", nargs=-1, required=True)
@gold.split_option("all")
@column_options
@output_option
def join(path: Path, posts: tuple[str, ...], split: str, columns: Columns, output: str) -> None:
    """Put the texts of re-fetched POSTS back into a release of ids, checking each by its hash."""
    if not archive.verify(path).options.ids_only:
        raise Refusal(f"{path.name} already holds its texts.")
    joined = redaction.join(
        archive.lines(path, split, redaction.Stub), read(posts, columns=columns)
    )
    for problem, ids in (("not among the posts", joined.missing), ("text differs", joined.changed)):
        for each in ids:
            say(f"{each!r}: {problem}")
    counts = f"{len(joined.missing):,} missing, {len(joined.changed):,} with another text"
    if not joined.records:
        raise Refusal(f"No post matches the release: {counts}.")
    with open_output(output) as stream:
        stream.writelines(chunks(format_of(output).write(joined.records)))
    say(f"Joined {len(joined.records):,} messages; {counts}.")


@click.command()
@project_argument
@click.argument("ids", metavar="ID...", nargs=-1)
@click.option(
    "--from",
    "listed",
    type=click.File(encoding="utf-8-sig", errors="replace"),
    help="A file with one id a line.",
)
@click.option("--author", "authors", multiple=True, help="Every message by this author.")
@json_option
def withdraw(
    project: Project,
    ids: tuple[str, ...],
    listed: IO[str] | None,
    authors: tuple[str, ...],
    as_json: bool,
) -> None:
    """Erase messages' text, author and origin for good, and mark the releases that hold them."""
    if not (ids or listed or authors):
        raise click.UsageError("Name the messages by ID, with --from or with --author.")
    lines = [line.strip().strip('"') for line in listed or () if line.strip()]
    if any("\0" in line for line in lines):
        raise Refusal("The list of ids must be plain text in UTF-8, with one id a line.")
    done = withdrawing.withdraw(project, [*ids, *lines, *withdrawing.written_by(project, authors)])
    if as_json:
        print_json(done)
    say(done.summary())
    if done.unknown:
        raise Refusal(f"{project.slug} has no message with the id {', '.join(done.unknown[:50])}.")
