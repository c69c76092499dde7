from pathlib import Path
from typing import Any

import click

from corpus.console import json_option, print_json, print_table, progress_bar, say
from corpus.errors import Refusal
from corpus.releases import gold as golds
from corpus.scoring import wording
from corpus.scoring.scoring import score
from corpus.scoring.uncertainty import MATCHED, RIGHT, paired_test
from corpus.sources import read, spooled

_SHOWN = 20


@click.command()
@click.argument("gold")
@click.argument("predicted")
@golds.split_option("test")
@click.option("--lenient", is_flag=True, help="Forgive qualifiers and kind nouns at a span's ends.")
@click.option("--against", metavar="FILE", help="Another run, to compare by a paired test.")
@click.option("--name", help="Keep the run under this name, on the project's pages.")
@json_option
def evaluate(
    gold: str,
    predicted: str,
    split: str,
    lenient: bool,
    against: str | None,
    name: str | None,
    as_json: bool,
) -> None:
    """Score the PREDICTED records against GOLD: a file, a release's zip, SLUG or SLUG@VERSION."""
    if [gold, predicted, against].count("-") > 1 or (against and gold == "-"):
        raise Refusal("Standard input can be read only once. Name a file instead.")
    if name and against:
        raise Refusal("The leaderboard compares the runs that are kept. Leave out --against.")
    if name:
        report = _keep(gold, predicted, name, split, lenient)
    else:
        with progress_bar("Scoring") as progress:
            run, *others = (
                score(golds.labelled(gold, split), read(path), lenient=lenient, progress=progress)
                for path in filter(None, [predicted, against])
            )
        report = run.report
        for other in others:
            _name_mismatches(other.report, f"{against}: ")
            report["against"] = {
                each: {
                    "value": other.report[each],
                    "p": paired_test(run.counts, other.counts, hits),
                }
                for each, hits in (("f1", MATCHED), ("end_to_end_f1", RIGHT))
                if report[each] is not None
            }
    _name_mismatches(report)
    if as_json:
        print_json(report)
        return
    click.echo(wording.basis(report))
    for table in (wording.score_table(report), *wording.breakdown_tables(report)):
        print_table(*table)
    for each, found in report.get("against", {}).items():
        scores = f"{report[each]:.3f} against {found['value']:.3f}"
        click.echo(f"{wording.SCORES[each]}: {scores}, p = {found['p']:.3f}")


def _keep(gold: str, predicted: str, name: str, split: str, lenient: bool) -> dict[str, Any]:
    if not (found := golds.in_database(gold)):
        raise Refusal("Only a run against SLUG or SLUG@VERSION can be kept. Leave out --name.")
    from corpus.home import site_url
    from corpus.jobs.foreground import run_now
    from corpus.scoring import runs

    with spooled([predicted]) as (path,):
        plan = runs.plan(*found, name=name, split=split, lenient=lenient, predicted=Path(path))
        done = run_now(**plan)
    say(f"Kept at {site_url()}{done['url']}")
    return found[0].evaluations.get(pk=done["evaluation"]).report


def _name_mismatches(report: dict[str, Any], prefix: str = "") -> None:
    for kind, ids in report["mismatches"].items():
        if ids:
            more = " and more; --json lists them all" * (len(ids) > _SHOWN)
            named = ", ".join(map(repr, ids[:_SHOWN]))
            say(f"{prefix}{wording.MISMATCHES[kind]} ({len(ids):,}): {named}{more}")
