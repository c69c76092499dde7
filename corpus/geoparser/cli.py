from itertools import chain
from pathlib import Path

import click

from corpus.console import open_output, output_option, progress_bar, say
from corpus.exports.formats import chunks, format_of
from corpus.geoparser import parsing
from corpus.geoparser.model import UNTRAINED, load_model
from corpus.jobs.processes import CORES
from corpus.releases import gold
from corpus.sources import Columns, column_options


@click.command()
@click.argument("file")
@click.option(
    "--model",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="From `geoloom parser train`.  [default: the untrained rules]",
)
@gold.split_option("test")
@column_options
@output_option
def parse(file: str, model: Path | None, split: str, columns: Columns, output: str) -> None:
    """Find and resolve the mentions in FILE, which may also be a release, SLUG or SLUG@VERSION."""
    weights = load_model(model) if model else UNTRAINED
    records = gold.labelled(file, split, columns=columns, ignore=("mentions", "answers"))
    with progress_bar("Parsing") as progress, open_output(output) as stream:
        parsed = parsing.parse(records, weights, progress, CORES)
        stream.writelines(chunks(format_of(output).write(parsed)))


@click.group()
def parser() -> None:
    """Train the built-in geoparser."""


@parser.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--model", required=True, type=click.Path(dir_okay=False), help="Where to save it.")
@gold.split_option("train")
@column_options
def train(files: tuple[str, ...], model: str, split: str, columns: Columns) -> None:
    """Learn from the mentions in each FILE, which may also be a release, SLUG or SLUG@VERSION."""
    from corpus.geoparser import training

    sources = [gold.labelled(file, split, columns=columns, ignore=("answers",)) for file in files]
    Path(model).parent.mkdir(parents=True, exist_ok=True)
    with progress_bar("Training") as progress:
        trained = training.train(chain(*sources), progress)
    trained.save(Path(model))
    say(f"Learned from {trained.messages:,} messages. Now: geoloom parse FILE --model {model}")
