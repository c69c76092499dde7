from pathlib import Path
from typing import Any

import click

from corpus.base.console import json_option, print_json, print_table, say
from corpus.base.errors import Refusal
from corpus.base.home import site_url
from corpus.base.options import build, command_options
from corpus.base.progress import progress_bar
from corpus.publish import labelled_sources
from corpus.readers.context import Columns
from corpus.readers.options import PredictionOptions, columns_given, label_options
from corpus.readers.predictions import read_predictions
from corpus.readers.shards import spooled
from corpus.scoring.metrics import paired_test
from corpus.scoring.options import ScoreOptions
from corpus.scoring.report import MISMATCHES, SCORES, TESTED, basis, breakdown_tables, score_table
from corpus.scoring.scorer import Scored, score

_SHOWN = 20
_LAYER = "layer:"


@click.command()
@click.argument("gold")
@click.argument("predicted")
@command_options(ScoreOptions)
@command_options(PredictionOptions)
@label_options
@click.option("--against", metavar="FILE", help="Another run, to compare by a paired test.")
@json_option
def evaluate(
    gold: str, predicted: str, against: str | None, columns: Columns, as_json: bool, **given: Any
) -> None:
    """Score the PREDICTED records against GOLD: a file, a release's zip, SLUG or SLUG@VERSION.

    PREDICTED may also be layer:NAME, one of that project's layers. Such a run is always kept.
    """
    columns = {**columns, **columns_given({"model_version": given.pop("model_version")})}
    asked = build(ScoreOptions, given)
    if [gold, predicted, against].count("-") > 1 or (against and gold == "-"):
        raise Refusal("Standard input can be read only once. Name a file instead.")
    is_kept = bool(asked.name) or predicted.startswith(_LAYER)
    if is_kept and against:
        raise Refusal("The leaderboard compares the runs that are kept. Leave out --against.")
    if is_kept:
        report = _keep(gold, predicted, columns, given)
    else:
        run = _score(gold, predicted, columns, asked)
        report = run.report
        if against:
            other = _score(gold, against, columns, asked)
            _name_mismatches(other.report, f"{against}: ")
            report["against"] = {
                name: {
                    "value": other.report[name],
                    "p": paired_test(run.counts, other.counts, name),
                }
                for name in TESTED
                if report[name] is not None
            }
    _name_mismatches(report)
    if ways := report.get("helped_make_gold"):
        say(f"This model helped to make the gold, which may flatter it: {'; '.join(ways)}.")
    if as_json:
        return print_json(report)
    click.echo(basis(report))
    for table in (score_table(report), *breakdown_tables(report)):
        print_table(table.headings, table.rows)
        if table.note:
            click.echo(table.note)
    for each, found in report.get("against", {}).items():
        scores = f"{report[each]:.3f} against {found['value']:.3f}"
        click.echo(f"{SCORES[each]}: {scores}, p = {found['p']:.3f}")


def _score(gold: str, predicted: str, columns: Columns, asked: ScoreOptions) -> Scored:
    with progress_bar("Scoring") as progress:
        return score(
            labelled_sources.labelled(gold, asked.split, columns=columns),
            read_predictions(predicted, columns=columns),
            lenient=asked.lenient,
            by=asked.by,
            allow_training=asked.allow_training,
            progress=progress,
        )


def _keep(gold: str, predicted: str, columns: Columns, given: dict[str, Any]) -> dict[str, Any]:
    if not (found := labelled_sources.in_database(gold)):
        raise Refusal("Only a run against SLUG or SLUG@VERSION can be kept, or score a layer.")
    from corpus.jobs.foreground import run_now
    from corpus.scoring import runs

    if predicted.startswith(_LAYER):
        done = run_now(runs.scoring_job(*found, layer=predicted.removeprefix(_LAYER), **given))
    else:
        with spooled([predicted]) as (path,):
            done = run_now(runs.scoring_job(*found, predicted=Path(path), columns=columns, **given))
    say(f"Kept at {site_url()}{done['url']}")
    return found[0].evaluations.get(pk=done["evaluation"]).report


def _name_mismatches(report: dict[str, Any], prefix: str = "") -> None:
    for kind, ids in report["mismatches"].items():
        if ids:
            more = " and more; --json lists them all" if len(ids) > _SHOWN else ""
            named = ", ".join(map(repr, ids[:_SHOWN]))
            say(f"{prefix}{MISMATCHES[kind]} ({len(ids):,}): {named}{more}")
