import re
import sys
from decimal import Decimal
from functools import wraps
from pathlib import Path
from typing import Any

import click

from annotate.batch_options import Terms
from annotate.crowds import drafts, lifecycle, payroll, results_files
from annotate.crowds.budget import in_currency, money, set_budget, share_cents, standing, warning
from annotate.crowds.forecast_cli import print_purchase
from annotate.crowds.forecasts import span
from annotate.crowds.overview import (
    MTURK_IS_CLOSED,
    Overview,
    message_ids,
    messages_in_order,
    overview,
    quoted,
)
from annotate.crowds.providers import csv_files, provider_of
from annotate.crowds.sync import batch_job
from annotate.models import Batch, CrowdSettings
from corpus.base.console import json_option, open_output, print_json, print_table, say
from corpus.base.errors import Refusal
from corpus.base.options import Command, command_options
from corpus.jobs.foreground import run_now
from corpus.models import Project
from corpus.readers.shards import spooled
from corpus.store.messages import pseudonym
from corpus.store.projects import project_argument

State = Batch.State
yes_option = click.option("--yes", is_flag=True, help="Confirm spending real money.")
draft_option = click.option("--draft", is_flag=True, help="Plan and price it, but do not publish.")
folder_option = click.option(
    "-o",
    "--output",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="csv: the folder for template.html and input.csv.  [default: batch-BATCH]",
)


def batch_argument(command: Command) -> Command:
    """Adds SLUG and BATCH. The command gets the batch as `chosen`."""

    @project_argument
    @click.argument("number", metavar="BATCH", type=int)
    @wraps(command)
    def found(project: Project, number: int, **options: Any) -> Any:
        return command(lifecycle.find_batch(project, number), **options)

    return found


@click.group()
def batch() -> None:
    """Hire a paid crowd."""


@batch.command()
@project_argument
@click.option("--provider", required=True, type=click.Choice(Batch.Provider.values))
@command_options(Terms)
@click.option("--live", is_flag=True, help="Leave Mechanical Turk's sandbox and spend real money.")
@draft_option
@yes_option
@folder_option
@json_option
def create(
    project: Project,
    provider: str,
    draft: bool,
    yes: bool,
    folder: Path | None,
    as_json: bool,
    **terms: Any,
) -> None:
    """Create a batch and publish it. One that costs real money stays a draft until confirmed."""
    if provider == Batch.Provider.MTURK:
        say(MTURK_IS_CLOSED)
    if not draft and (cut_off := drafts.interrupted(project, provider, **terms)):
        say(f"{cut_off} is not yet wholly published. Finishing it instead of creating another.")
        _publish(cut_off, yes, folder)
        _report(cut_off, as_json)
    else:
        _launch(drafts.draft_batch(project, provider, **terms), draft, yes, folder, as_json)


@batch.command("top-up")
@batch_argument
@draft_option
@yes_option
@folder_option
@json_option
def top_up(chosen: Batch, **options: Any) -> None:
    """Create a batch on the same terms for this one's messages that want more answers."""
    _launch(drafts.top_up(chosen), **options)


def _launch(new: Batch, draft: bool, yes: bool, folder: Path | None, as_json: bool) -> None:
    try:
        if not draft and (yes or sys.stdin.isatty() or not new.spends_money):
            _publish(new, yes, folder)
    except (Refusal, OSError):
        if new.state == State.DRAFT:
            lifecycle.discard(new)
        raise
    _report(new, as_json)


def _confirmed(chosen: Batch, cents: int, yes: bool) -> int | None:
    question = f"This spends up to {money(cents, chosen.project)} of real money. Go on?"
    if yes or not chosen.spends_money:
        return cents
    if not sys.stdin.isatty():
        raise Refusal(f"{question} Confirm with --yes.")
    return cents if click.confirm(question, err=True) else None


def _publish(chosen: Batch, yes: bool, folder: Path | None) -> None:
    if chosen.state in (State.DRAFT, State.HALTED):
        if note := provider_of(chosen).warning():
            say(note)
        will_ask = chosen.spends_money and not yes and sys.stdin.isatty()
        if will_ask and (facts := quoted(chosen)).forecast:
            say(" ".join([f"Likely cost: {_likely_cost(facts)}.", *facts.forecast.notes]))
        if (cents := _confirmed(chosen, chosen.cost_cents, yes)) is None:
            return
        if folder and chosen.provider == Batch.Provider.CSV:
            folder.mkdir(parents=True, exist_ok=True)
    else:
        cents = None
    lifecycle.publish(chosen, cents)
    if chosen.provider == Batch.Provider.CSV:
        _write_files(chosen, folder)
    _advance(chosen, "Publish")


def _advance(chosen: Batch, verb: str) -> None:
    run_now(batch_job(chosen, verb))
    chosen.refresh_from_db()


def _write_files(chosen: Batch, folder: Path | None) -> None:
    contents = {name: csv_files.write_file(chosen, name) for name in csv_files.FILES}
    folder = folder or Path(f"batch-{chosen.pk}")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        with open_output(str(folder / name)) as stream:
            stream.write(content)
    say(
        f"Wrote template.html and input.csv to {folder}."
        f" In Turkle, set the assignments per task to {csv_files.slots_a_hit(chosen)}."
    )


def _report(chosen: Batch, as_json: bool) -> None:
    facts = quoted(chosen)
    if as_json:
        return print_json(facts)

    def amount(cents: int) -> str:
        return in_currency(cents, facts.currency)

    provider = chosen.get_provider_display()
    where = f"{provider} sandbox" if chosen.sandbox else provider
    state = "a draft" if chosen.state == State.DRAFT else chosen.state
    of_slots = f" of {chosen.slots:,}" if chosen.slots else ""
    lines = [
        f"{chosen} ({where}) is {state}.",
        f"Messages:    {facts.size:,}, {facts.per_assignment} to an assignment",
        f"Assignments: {facts.done:,} done{of_slots}",
        f"Review:      {facts.due:,} due, {facts.approved:,} approved, {facts.rejected:,} rejected",
        f"Cost:        {amount(facts.cost_cents)} budgeted, with {amount(facts.fee_cents)} of fees;"
        f" {amount(facts.spent_cents)} spent",
    ]
    if facts.held:
        lines.append(f"Held:        {facts.held:,} of those due; approve or reject them by number")
    click.echo("\n".join([*lines, facts.entry_url]).strip())
    _print_quote(chosen, facts)
    for note in filter(None, [facts.warning, facts.problem]):
        say(note)
    if chosen.state == State.DRAFT:
        say(f"Publish it with: geoloom batch publish {chosen.project.slug} {chosen.pk}")


def _likely_cost(facts: Overview) -> str:
    assert facts.forecast
    most = in_currency(facts.cost_cents, facts.currency)
    return f"{span(facts.forecast.likely_cents, facts.currency)}, and {most} at most"


def _print_quote(chosen: Batch, facts: Overview) -> None:
    if facts.forecast:
        if facts.cost_cents:
            click.echo(f"Likely cost: {_likely_cost(facts)}")
        heading = "It should buy" if chosen.hosted else "To finish its messages"
        print_purchase(heading, facts.forecast.buys, facts.currency)
        for note in facts.forecast.notes:
            click.echo(note)


@batch.command()
@batch_argument
@yes_option
@folder_option
@json_option
def publish(chosen: Batch, yes: bool, folder: Path | None, as_json: bool) -> None:
    """Publish a draft, or finish publishing a batch."""
    _publish(chosen, yes, folder)
    _report(chosen, as_json)


@batch.command("list")
@project_argument
@json_option
def list_(project: Project, as_json: bool) -> None:
    """List a project's batches."""
    rows = [overview(each) for each in project.batches.order_by("pk")]
    if as_json:
        return print_json(rows)
    table = []
    for row in rows:
        cost = in_currency(row.cost_cents, row.currency)
        table.append(
            (row.id, row.provider, row.state, row.size, row.done, row.places, row.due, cost)
        )
    headings = ["Batch", "Provider", "State", "Messages", "Done", "Slots", "Due", "Budgeted"]
    print_table(headings, table)


@batch.command()
@batch_argument
@click.option("--assignments", is_flag=True, help="List its assignments instead.")
@click.option("--messages", is_flag=True, help="List its messages instead.")
@json_option
def show(chosen: Batch, assignments: bool, messages: bool, as_json: bool) -> None:
    """Show a batch's progress and cost."""
    rows: list[tuple[Any, ...]]
    if assignments:
        names = ["id", "worker", "work", "pay", "answers", "seconds", "irregularity"]
        rows = []
        for each in chosen.assignments.order_by("pk"):
            worker, seconds = pseudonym(each.worker_id), each.seconds and round(each.seconds)
            answers = len(each.message_ids)
            rows.append((each.pk, worker, each.work, each.pay, answers, seconds, each.irregularity))
    elif messages:
        names = ["id", "status", "text"]
        rows = [(m.source_id, m.status, m.text) for m in messages_in_order(message_ids(chosen))]
    else:
        _report(chosen, as_json)
        return
    if as_json:
        print_json([dict(zip(names, row, strict=True)) for row in rows])
    else:
        print_table(names, rows)


@batch.command()
@batch_argument
@folder_option
def files(chosen: Batch, folder: Path | None) -> None:
    """Write a csv batch's template.html and input.csv again."""
    _write_files(chosen, folder)


@batch.command()
@project_argument
@click.argument("number", metavar="[BATCH]", type=int, required=False)
@json_option
def collect(project: Project, number: int | None, as_json: bool) -> None:
    """Fetch new work for one batch or all. A running server does this every minute."""
    waiting = list(project.batches.exclude(due_at=None).order_by("pk"))
    chosen = waiting if number is None else [lifecycle.find_batch(project, number)]
    problems = []
    for each in chosen:
        try:
            _advance(each, "Collect")
        except Refusal as error:
            problems.append(f"{each}: {error}")
        else:
            _report(each, as_json)
    if problems:
        raise Refusal("\n".join(problems))
    if not chosen:
        say("No batch has anything to fetch. Load a results file with: geoloom batch results")


@batch.command()
@project_argument
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@json_option
def results(project: Project, paths: tuple[str, ...], as_json: bool) -> None:
    """Load results files from Turkle or Mechanical Turk. Loading one twice adds nothing."""
    with spooled(paths) as kept:
        report = run_now(results_files.results_job(project, kept))
    if as_json:
        return print_json(report)
    for problem in report["refusals"][:20]:
        say("Refused {file}, line {line}: {reason}".format(**problem))
    click.echo(
        "Stored {answers:,} answers from {assignments:,} assignments. Left out: {known:,} already"
        " present, {rejected:,} rejected, {refused:,} refused, and {repeats:,} second answers from"
        " one worker.".format(**report)
    )
    if report["held"]:
        say(f"Duplicate or surplus assignments, held for your review: {report['held']:,}.")
    if report["warning"]:
        say(report["warning"])


@batch.command()
@batch_argument
@click.argument("ids", metavar="[ASSIGNMENT]...", type=int, nargs=-1)
@yes_option
@json_option
def approve(chosen: Batch, ids: tuple[int, ...], yes: bool, as_json: bool) -> None:
    """Pay for the named assignments, or for all whose work is stored."""
    if count := lifecycle.payable(chosen, ids).count():
        if (cents := _confirmed(chosen, share_cents(chosen, count), yes)) is None:
            return
        lifecycle.approve(chosen, ids, cents)
    _advance(chosen, "Pay for")
    _report(chosen, as_json)


@batch.command()
@batch_argument
@click.argument("ids", metavar="ASSIGNMENT...", type=int, nargs=-1, required=True)
@click.option("--reason", required=True, help="What the worker is told.")
@json_option
def reject(chosen: Batch, ids: tuple[int, ...], reason: str, as_json: bool) -> None:
    """Refuse pay for some assignments. Their answers stop counting."""
    lifecycle.reject(chosen, ids, reason)
    _advance(chosen, "Review")
    _report(chosen, as_json)


@batch.command()
@project_argument
@click.option("-o", "--output", type=click.Path(dir_okay=False), help="Write the list as CSV.")
@click.option("--paid", metavar="AMOUNT", help="Record that you paid all that is owed: this sum.")
@json_option
def owed(project: Project, output: str | None, paid: str | None, as_json: bool) -> None:
    """List what each person is owed on entry links and Turkle, where you pay by hand."""
    if paid:
        say(f"{money(payroll.mark_paid(project, _cents(paid)), project)} is marked as paid.")
    if output:
        with open_output(output, private=True) as stream:
            stream.write(payroll.spreadsheet(project))
        return None
    payees = payroll.payroll(project)
    if as_json:
        return print_json(payees)
    currency, rows = CrowdSettings.of(project.pk).currency, []
    for each in payees:
        cents = (each.owed_cents, each.held_cents, each.paid_cents)
        amounts = [in_currency(amount, currency) for amount in cents]
        rows.append((each.name, each.participant, each.username, each.assignments, *amounts))
    print_table(["Worker", "Id", "Username", "Assignments", "Owed", "Held", "Paid"], rows)
    say(f"Owed in all: {money(sum(each.owed_cents for each in payees), project)}.")


@batch.command()
@batch_argument
@json_option
def stop(chosen: Batch, as_json: bool) -> None:
    """Take a batch off offer. Workers who have begun may finish, and are paid."""
    lifecycle.stop(chosen)
    _advance(chosen, "Stop")
    _report(chosen, as_json)


@batch.command()
@batch_argument
def discard(chosen: Batch) -> None:
    """Delete a draft and give its messages back."""
    lifecycle.discard(chosen)
    say(f"Discarded batch {chosen.pk}.")


@batch.command()
@project_argument
@click.argument("amount", required=False)
@click.option("--currency", type=click.Choice(["USD", "GBP"], case_sensitive=False))
@json_option
def budget(project: Project, amount: str | None, currency: str | None, as_json: bool) -> None:
    """Show the budget, or cap it at AMOUNT, such as 250 or 99.50. "none" lifts the cap."""
    if amount or currency:
        cap_cents = _cents(amount) if amount else CrowdSettings.of(project.pk).budget_cents
        set_budget(project, cap_cents, currency)
    facts = standing(project)
    if as_json:
        return print_json(facts)
    for label in ("budget", "committed", "spent"):
        cents = facts[f"{label}_cents"]
        shown = "no cap" if cents is None else money(cents, project)
        click.echo(f"{label.capitalize()}: {shown}")
    if passed := warning(project):
        say(passed)


def _cents(amount: str) -> int | None:
    if amount.lower() == "none":
        return None
    if not re.fullmatch(r"[0-9]{1,7}(\.[0-9]{1,2})?", amount):
        raise Refusal(f'"{amount}" is not an amount. Write it like 250 or 99.50, or "none".')
    return int(Decimal(amount) * 100)
