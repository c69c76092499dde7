from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from corpus.base.console import open_output, output_option, say
from corpus.base.errors import Refusal
from corpus.base.options import build, command_options
from corpus.base.processes import CORES
from corpus.base.progress import progress_bar
from corpus.gazetteer.area import StudyArea, area_option, is_auto
from corpus.gazetteer.service import open_with_bar
from corpus.geoparser.llm.prompt import Prompt
from corpus.geoparser.llm.usage import Usage
from corpus.geoparser.model import UNTRAINED, load_model
from corpus.geoparser.parser import parse as parse_records
from corpus.geoparser.parser import study_area
from corpus.geoparser.recognisers import RecogniserOptions, check_alone, open_recogniser
from corpus.publish import labelled_sources
from corpus.publish.writers.formats import buffered, format_of
from corpus.readers.context import Columns
from corpus.readers.options import LabelOptions, column_options, columns_given, label_options
from corpus.readers.report import Report
from corpus.readers.shards import spooled
from corpus.text.detection import language_code, language_option
from corpus.text.records import Record

if TYPE_CHECKING:
    from corpus.models import Project, Release


@click.command()
@click.argument("file")
@click.option(
    "--model",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="From `geoloom parser train`.  [default: the built-in weights]",
)
@command_options(RecogniserOptions)
@command_options(LabelOptions)
@click.option(
    "--project",
    metavar="SLUG",
    help="Parse a file with this project's language, study area and, for an LLM, instructions.",
)
@area_option
@language_option
@labelled_sources.split_option("test")
@column_options
@output_option
def parse(
    file: str,
    model: Path | None,
    project: str | None,
    area: str,
    language: str | None,
    split: str,
    columns: Columns,
    output: str,
    **given: Any,
) -> None:
    """Find and resolve the mentions in FILE, which may also be a release, SLUG or SLUG@VERSION."""
    asked = build(RecogniserOptions, given)
    check_alone(asked.recogniser, bool(model))
    weights = load_model(model) if model else UNTRAINED
    owner, release = _owner(project, file)
    language = language or (owner.language if owner else None) or None
    usage = Usage(asked.token_budget)
    external = open_recogniser(
        asked.recogniser, columns_given(given), usage, lambda: _prompt(owner, release, asked)
    )
    if external and external.address:
        say(f"Sending the texts to {external.address}.")
    # Learning an area reads the file a first time, which a pipe does not allow.
    with spooled([file]) if is_auto(area) and file == "-" else nullcontext([file]) as (source,):

        def records(**reading: Report) -> Iterator[Record]:
            return labelled_sources.labelled(
                str(source), split, columns=columns, ignore=("mentions", "answers"), **reading
            )

        within = None
        if area and area.lower() != "none":
            open_with_bar()
            within = study_area(area, lambda: records(report=Report()), weights, language)
        # A project's area goes on changing, and a release's results should not.
        elif owner and not (area or release):
            from corpus.geoparser.project_models import area_of

            within = area_of(owner)
        if area or within:
            say(f"Study area: {(within or StudyArea()).summary()}.")
        with progress_bar("Parsing") as progress, open_output(output) as stream:
            parsed = parse_records(
                records(),
                weights,
                progress,
                CORES,
                language=language,
                area=within,
                external=external,
            )
            stream.writelines(buffered(format_of(output).write(parsed)))
    if external and external.usage:
        say("\n".join([usage.summary(), *usage.problems()]))
        if usage.stopped:
            raise Refusal(f"{usage.unasked:,} messages were written without mentions.")


def _owner(slug: str | None, source: str) -> "tuple[Project | None, Release | None]":
    """The project whose settings apply."""
    if not slug:
        return labelled_sources.in_database(source) or (None, None)
    from corpus.database import open_database

    open_database()
    from corpus.store.projects import find_project

    return find_project(slug), None


def _prompt(
    project: "Project | None", release: "Release | None", asked: RecogniserOptions
) -> Prompt:
    if not project:
        return Prompt()
    from corpus.geoparser.project_prompts import project_prompt

    return project_prompt(project, release, asked.examples)


def _project_language(source: str) -> str | None:
    found = labelled_sources.in_database(source)
    return (found[0].language or None) if found else None


@click.group()
def parser() -> None:
    """Train the built-in geoparser."""


@parser.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--model", required=True, type=click.Path(dir_okay=False), help="Where to save it.")
@language_option
@labelled_sources.split_option("train")
@column_options
@label_options
def train(
    files: tuple[str, ...],
    model: str,
    language: str | None,
    split: str,
    columns: Columns,
) -> None:
    """Learn from the mentions in each FILE, which may also be a release, SLUG or SLUG@VERSION."""
    from corpus.geoparser import trainer

    counts: Counter[str] = Counter()

    def records() -> Iterator[Record]:
        for file in files:
            default = language or _project_language(file)
            for record in labelled_sources.labelled(
                file, split, columns=columns, ignore=("answers",)
            ):
                counts["read"] += 1
                record.lang = language_code(record.lang) or default
                yield record

    Path(model).parent.mkdir(parents=True, exist_ok=True)
    with progress_bar("Training") as progress:
        trained = trainer.train(records(), progress)
    trained.save(Path(model))
    if left_out := counts["read"] - trained.messages:
        say(f"Left out {left_out:,} messages that have no text, or no decided mentions.")
    say(f"Learned from {trained.messages:,} messages. Now: geoloom parse FILE --model {model}")
