"""`geoloom locate`. Commands that work on files and a model folder alone never load Django."""

import atexit
import gc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import msgspec

from corpus.console import (
    json_option,
    open_output,
    output_option,
    print_json,
    print_table,
    progress_bar,
    say,
)
from corpus.sources import column_options, read, spooled
from locate.choices import INHIBITION_KM, METHODS, MOST_GUESSES, RADII_KM, Asking

NAME = "default"


class Number(click.FloatRange):
    """Click's own range lets NaN through."""

    def convert(self, value: Any, param: Any, ctx: Any) -> float:
        if (number := super().convert(value, param, ctx)) != number:
            self.fail(f"{value!r} is not a number.", param, ctx)
        return number


radius_option = click.option(
    "--radius",
    "radius_km",
    type=click.Choice(RADII_KM),
    default=161,
    show_default=True,
    help="Confidence is the chance of lying within this many km.",
)


def model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    options = [
        click.option("--model", "folder", type=Path, metavar="DIR", help="The model's folder."),
        click.option("--project", "slug", metavar="SLUG", help="Work in this project."),
        click.option("--name", help=f"With --project, which of its models.  [default: {NAME}]"),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _project(slug: str | None) -> Any:
    from corpus.database import open_database

    open_database()
    from corpus.projects.managing import find_project

    return find_project(slug) if slug else None


def _model(folder: Path | None, slug: str | None, name: str | None, new: bool = False) -> int | str:
    """What a job takes as its `model`."""
    if folder:
        return str(folder.resolve())
    if not slug:
        raise click.UsageError("Name the model: --model DIR, or --project SLUG.")
    project = _project(slug)
    from locate.managing import named

    return named(project, name or NAME, create=new).pk


def _folder(model: int | str) -> Path:
    if isinstance(model, str):
        return Path(model)
    from locate.jobs import folder_of

    return folder_of(model)


@click.group()
def locate() -> None:
    """Estimate where posts were written, from their words and their authors' histories."""
    # Start-up is much of a small run, and the collector would walk Numba's many objects
    # again and again while they load, and once more at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


@locate.command()
@click.argument("files", metavar="FILE...", nargs=-1)
@model_options
@click.option("--update", is_flag=True, help="Add to the model instead of replacing it.")
@click.option("--no-gazetteer", is_flag=True, help="Leave the gazetteer's names out of `best`.")
@click.option(
    "--shards", type=click.IntRange(1, 100_000), help="About how many to cut the input into."
)
@click.option("--h-km", type=Number(0.1, 2000), help="Fix the density's bandwidth.")
@click.option("--combine", type=click.Choice(["sum", "product"]), help="Fix how maps combine.")
@click.option("--k1-km", type=Number(0.01, 2000), help="Fix the clusters' radius.")
@click.option("--k2", type=click.IntRange(1, 10**9), help="Messages between clean-ups.  [800]")
@column_options
@json_option
def train(
    files: tuple[str, ...],
    folder: Path | None,
    slug: str | None,
    name: str | None,
    update: bool,
    no_gazetteer: bool,
    shards: int | None,
    columns: dict[str, str],
    as_json: bool,
    **settings: Any,
) -> None:
    """Learn from geotagged files or, with no file, from a project's complete messages."""
    from locate.store.folder import check_target

    if not files and not slug:
        raise click.UsageError("Give geotagged files, or --project SLUG to learn from its corpus.")
    if update and any(settings.values()):
        raise click.UsageError("--update takes no settings. To fix one, train afresh.")
    if folder:
        check_target(folder)
    with spooled(files) as paths:
        model, project = _model(folder, slug, name, new=not update), _project(slug)
        from corpus.jobs.foreground import run_now
        from locate.jobs import train_model

        arguments: dict[str, Any] = {"model": model, "paths": paths, "columns": columns}
        arguments |= {"update": update, "settings": settings, "shards": shards}
        arguments["gazetteer"] = not no_gazetteer
        report = run_now(train_model, "Training a location model", arguments, project=project)
    for line in report["problems"]:
        say(line)
    if as_json:
        return print_json(report)
    skipped = [
        f"{report[key]:,} {key.replace('_', ' ')}"
        for key in ("without_point", "automatic", "already_known", "forgotten", "refused")
        if report.get(key)
    ]
    say(
        f"Learned from {report['learned']:,} messages."
        + f" Left out: {', '.join(skipped)}." * bool(skipped)
    )
    say(_describe(report["model"]))


def _describe(model: dict[str, Any]) -> str:
    return (
        "The model has {messages:,} messages, {authors:,} authors, {terms:,} terms and {leaves:,} "
        "leaves.\nTuned on {tuned_on:,} held-out messages: h = {h_km:g} km, {combine} of maps, "
        "k1 = {k1_km:g} km, k2 = {k2}."
    ).format(**model, **model["settings"]) + (
        "\nThat is too few to calibrate: treat confidences as rough." * (model["tuned_on"] < 200)
    )


@locate.command()
@click.argument("files", metavar="FILE", nargs=-1, required=True)
@model_options
@click.option("--method", type=click.Choice(METHODS), default="best", show_default=True)
@click.option("--guesses", type=click.IntRange(1, MOST_GUESSES), default=1, show_default=True)
@radius_option
@click.option("--min-confidence", type=Number(0, 1), default=0, help="Drop less likely guesses.")
@click.option(
    "--inhibition-km",
    type=Number(0, 20_000),
    default=INHIBITION_KM,
    show_default=True,
    help="The least distance between two guesses.",
)
@click.option("--explain", is_flag=True, help="Say which terms or cluster led to each guess.")
@click.option("--queue", "queued", is_flag=True, help="Leave the work to a worker. Needs -o.")
@column_options
@output_option
def predict(
    files: tuple[str, ...],
    folder: Path | None,
    slug: str | None,
    name: str | None,
    queued: bool,
    columns: dict[str, str],
    output: str,
    **asking: Any,
) -> None:
    """Write each message's likeliest places of origin, one JSON object a line."""
    from locate.predicting import write_estimates
    from locate.store.model import open_model

    model = _model(folder, slug, name)
    opened = open_model(_folder(model))
    if queued:
        if "-" in (output, *files):
            raise click.UsageError("--queue needs files to read and to write, not pipes.")
        project = _project(slug)
        from corpus.jobs import queue
        from locate.jobs import predict_files

        paths, target = [str(Path(file).resolve()) for file in files], str(Path(output).resolve())
        arguments = {"model": model, "paths": paths, "asking": asking, "columns": columns}
        job = queue.start(
            predict_files, "Locating", arguments | {"output": target}, project=project
        )
        return say(f"Queued as job {job.pk}. A running server or `geoloom worker` will do it.")
    records = read(files, columns=columns, ignore=("lat", "lon", "mentions", "answers"))
    with open_output(output) as stream, progress_bar("Locating") as progress:
        write_estimates(opened, records, Asking(**asking), stream, progress)


@locate.command()
@click.argument("files", metavar="[FILE]...", nargs=-1)
@model_options
@click.option(
    "--area",
    "areas",
    multiple=True,
    help="For recall and precision: Florida, Paris:10 (km), or Name=west,south,east,north.",
)
@radius_option
@column_options
@json_option
def evaluate(
    files: tuple[str, ...],
    folder: Path | None,
    slug: str | None,
    name: str | None,
    as_json: bool,
    **arguments: Any,
) -> None:
    """Score every method on geotagged or geocoded files or, with none, on a project's corpus."""
    if not files and not slug:
        raise click.UsageError("Give files, or --project SLUG to score on its corpus.")
    with spooled(files) as paths:
        arguments |= {"model": _model(folder, slug, name), "paths": paths}
        project = _project(slug)
        from corpus.jobs.foreground import run_now
        from locate.evaluation.tables import TRUTHS, tables
        from locate.jobs import evaluate_model

        report = run_now(evaluate_model, "Evaluating a location model", arguments, project=project)
    for line in report["problems"]:
        say(line)
    if as_json:
        return print_json(report)
    say(
        "Scored {scored:,} of {read:,} messages; {in_training:,} were in training.".format(**report)
    )
    for truth in report["truths"]:
        click.echo(f"\n{TRUTHS[truth][0]} ({report['truths'][truth]['messages']:,} messages)\n")
        for table in tables(report, truth):
            if table.rows:
                print_table(table.headings, table.rows, table.title)


@locate.command()
@click.argument("author")
@model_options
def forget(author: str, folder: Path | None, slug: str | None, name: str | None) -> None:
    """Erase an author's history and keep them out of later training.

    Without --model, from every model of the project, or of every project.
    """
    if not author.strip():
        raise click.UsageError("Name the author as the training data did.")
    if folder:
        from locate.store.model import forget

        erased, models = forget(folder.resolve(), author), 1
    else:
        project = _project(slug)
        from locate.managing import forget_author
        from locate.models import Locator

        found = Locator.objects.filter(**{"project": project} if project else {})
        found = found.filter(name=name) if name else found
        if not (models := found.count()):
            raise click.UsageError("No project has such a model. For a folder, give --model DIR.")
        erased = forget_author(found, author)
    where = "the model" if models == 1 else f"{models} models"
    if erased:
        say(f"Erased {erased:,} of the author's location clusters from {where}: all there were.")
    else:
        say(f"No history under exactly that name in {where}.")
    say("Training will leave this author's messages out from now on.")


@locate.command()
@model_options
@json_option
def info(folder: Path | None, slug: str | None, name: str | None, as_json: bool) -> None:
    """Describe a model."""
    from locate.store.folder import read_manifest

    manifest = msgspec.to_builtins(read_manifest(_folder(_model(folder, slug, name))))
    print_json(manifest) if as_json else click.echo(_describe(manifest))
