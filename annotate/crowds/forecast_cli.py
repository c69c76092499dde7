from typing import Any

import click
from django.template.defaultfilters import pluralize

from annotate.crowds import forecasts
from annotate.crowds.forecasts import ForecastOptions, Purchase
from corpus.base.console import json_option, print_json, print_table, say
from corpus.base.options import build, command_options
from corpus.gazetteer.service import open_with_bar
from corpus.models import Project
from corpus.store.projects import project_argument


@click.command()
@project_argument
@command_options(ForecastOptions)
@json_option
def forecast(project: Project, as_json: bool, **options: Any) -> None:
    """Show what a budget is expected to buy, and what finishing every message would cost."""
    open_with_bar()
    report = forecasts.forecast(project, build(ForecastOptions, options))
    if as_json:
        return print_json(report)
    if not report.waiting:
        return say(f"No message in {project.slug} is waiting for answers.")
    if report.buys:
        print_purchase(
            f"With {report.budget_answers:,} answer{pluralize(report.budget_answers)}",
            report.buys,
            report.currency,
        )
    print_purchase(f"To finish all {report.waiting:,}", report.to_finish, report.currency)
    for heading, sentences in (("Measured here", report.measured), ("Assumed", report.assumed)):
        if sentences:
            click.echo("\n- ".join([f"{heading}:", *sentences]))


def print_purchase(heading: str, purchase: Purchase, currency: str) -> None:
    print_table([heading, "Likely", "90% range"], forecasts.figures(purchase, currency))
