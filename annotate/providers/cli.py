import re
import sys
from decimal import Decimal
from pathlib import Path
from typing import Any

import click

from annotate.models import Batch, CrowdSettings
from annotate.providers import actions, csv_files, drafting
from annotate.providers import budget as budgets
from annotate.providers.base import provider_of
from annotate.providers.overview import MTURK_IS_CLOSED, message_ids, messages_in_order, overview
from annotate.providers.running import advance
from corpus.console import json_option, open_output, print_json, print_table, project_argument, say
from corpus.errors import Refusal
from corpus.exports.records import pseudonym
from corpus.jobs.foreground import run_now
from corpus.models import Project
from corpus.sources import spooled

State = Batch.State
batch_argument = click.argument("number", metavar="BATCH", type=int)
yes_option = click.option("--yes", is_flag=True, help="Confirm spending real money.")
draft_option = click.option("--draft", is_flag=True, help="Plan and price it, but do not publish.")
folder_option = click.option(
    "-o",
    "--output",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="csv: the folder for template.html and input.csv.  [default: batch-BATCH]",
)


@click.group()
def batch() -> None:
    """Hire a paid crowd."""


@batch.command()
@project_argument
@click.option("--provider", required=True, type=click.Choice(Batch.Provider.values))
@click.option("--size", type=int, help="How many messages.  [default: 100]")
@click.option("--per-assignment", type=int, help="Messages in a HIT [2] or a sitting [20].")
@click.option("--reward-cents", type=int, help="Pay for one assignment, before fees.")
@click.option("--minutes", type=int, help="Time allowed for a HIT, or expected for a sitting.")
@click.option("--title", help="What workers see in the marketplace's list.")
@click.option(
    "--min-approval", type=int, help="mturk, prolific: lowest approval rate.  [default: 95]"
)
@click.option("--days", type=int, help="mturk: days on offer.  [default: 7]")
@click.option("--live", is_flag=True, help="mturk: leave the sandbox and spend real money.")
@click.option("--places", type=int, help="prolific, link: how many participants.")
@click.option("--completion-code", help="prolific, link: the code shown at the end.")
@click.option("--return-url", help="link: where to go at the end; may hold {participant}, {code}.")
@click.option("--auto-approve", is_flag=True, help="Approve stored work as it arrives.")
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
    # Repeating a command that was cut off must not buy a second batch.
    if not draft and (
        cut_off := project.batches.filter(provider=provider, state=State.PUBLISHING).first()
    ):
        say(f"{cut_off} is not yet wholly published. Finishing it instead of creating another.")
        _publish(cut_off, yes, folder)
        _report(cut_off, as_json)
    else:
        _launch(drafting.draft_batch(project, provider, **terms), draft, yes, folder, as_json)


@batch.command("top-up")
@project_argument
@batch_argument
@draft_option
@yes_option
@folder_option
@json_option
def top_up(project: Project, number: int, **options: Any) -> None:
    """Create a batch on the same terms for this one's messages that want more answers."""
    _launch(drafting.top_up(actions.find_batch(project, number)), **options)


def _launch(new: Batch, draft: bool, yes: bool, folder: Path | None, as_json: bool) -> None:
    try:
        if not draft and (yes or sys.stdin.isatty() or not new.spends_money):
            _publish(new, yes, folder)
    except (Refusal, OSError):
        if new.state == State.DRAFT:
            actions.discard(new)
        raise
    _report(new, as_json)


def _confirmed(chosen: Batch, cents: int, yes: bool) -> int | None:
    question = f"This spends up to {budgets.money(cents, chosen.project)} of real money. Go on?"
    if yes or not chosen.spends_money:
        return cents
    if not sys.stdin.isatty():
        raise Refusal(f"{question} Confirm with --yes.")
    return cents if click.confirm(question, err=True) else None


def _publish(chosen: Batch, yes: bool, folder: Path | None) -> None:
    if chosen.state == State.DRAFT:
        if warning := provider_of(chosen).warning():
            say(warning)
        if (cents := _confirmed(chosen, chosen.cost_cents, yes)) is None:
            return
        if folder and chosen.provider == Batch.Provider.CSV:
            folder.mkdir(parents=True, exist_ok=True)
    else:
        cents = None
    actions.publish(chosen, cents)
    if chosen.provider == Batch.Provider.CSV:
        _write_files(chosen, folder)
    _advance(chosen, "Publish")


def _advance(chosen: Batch, verb: str) -> None:
    run_now(advance, f"{verb} batch {chosen.pk}", {"batch_id": chosen.pk}, project=chosen.project)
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
        f" In Turkle, set the assignments per task to {csv_files.places_a_hit(chosen)}."
    )


def _report(chosen: Batch, as_json: bool) -> None:
    facts = overview(chosen)
    if as_json:
        print_json(facts)
        return

    def amount(cents: int) -> str:
        return budgets.in_currency(cents, facts.currency)

    where = chosen.get_provider_display() + " sandbox" * chosen.sandbox
    lines = [
        f"{chosen} ({where}) is {'a ' * (chosen.state == State.DRAFT)}{chosen.state}.",
        f"Messages:    {facts.size:,}, {facts.per_assignment} to an assignment",
        f"Assignments: {facts.done:,} done" + f" of {facts.places:,}" * bool(facts.places),
        f"Review:      {facts.due:,} due, {facts.approved:,} approved, {facts.rejected:,} rejected",
        f"Cost:        {amount(facts.cost_cents)} at most, with {amount(facts.fee_cents)} of fees;"
        f" {amount(facts.spent_cents)} spent",
    ]
    click.echo("\n".join([*lines, facts.entry_url]).strip())
    for note in filter(None, [facts.warning, facts.problem]):
        say(note)
    if chosen.state == State.DRAFT:
        say(f"Publish it with: geoloom batch publish {chosen.project.slug} {chosen.pk}")


@batch.command()
@project_argument
@batch_argument
@yes_option
@folder_option
@json_option
def publish(project: Project, number: int, yes: bool, folder: Path | None, as_json: bool) -> None:
    """Publish a draft, or finish publishing a batch."""
    chosen = actions.find_batch(project, number)
    _publish(chosen, yes, folder)
    _report(chosen, as_json)


@batch.command("list")
@project_argument
@json_option
def list_(project: Project, as_json: bool) -> None:
    """List a project's batches."""
    rows = [overview(each) for each in project.batches.order_by("pk")]
    if as_json:
        print_json(rows)
        return
    print_table(
        ["Batch", "Provider", "State", "Messages", "Done", "Places", "Due", "Most it costs"],
        [
            (
                *(r.id, r.provider, r.state, r.size, r.done, r.places, r.due),
                budgets.in_currency(r.cost_cents, r.currency),
            )
            for r in rows
        ],
    )


@batch.command()
@project_argument
@batch_argument
@click.option("--assignments", is_flag=True, help="List its assignments instead.")
@click.option("--messages", is_flag=True, help="List its messages instead.")
@json_option
def show(project: Project, number: int, assignments: bool, messages: bool, as_json: bool) -> None:
    """Show a batch's progress and cost."""
    chosen = actions.find_batch(project, number)
    rows: list[tuple[Any, ...]]
    if assignments:
        names = ["id", "worker", "work", "pay", "answers", "seconds"]
        rows = [
            (
                a.pk,
                pseudonym(a.worker_id),
                a.work,
                a.pay,
                len(a.message_ids),
                a.seconds and round(a.seconds),
            )
            for a in chosen.assignments.order_by("pk")
        ]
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
@project_argument
@batch_argument
@folder_option
def files(project: Project, number: int, folder: Path | None) -> None:
    """Write a csv batch's template.html and input.csv again."""
    _write_files(actions.find_batch(project, number), folder)


@batch.command()
@project_argument
@click.argument("number", metavar="[BATCH]", type=int, required=False)
@json_option
def collect(project: Project, number: int | None, as_json: bool) -> None:
    """Fetch new work for one batch or all. A running server does this every minute."""
    waiting = list(project.batches.exclude(due_at=None).order_by("pk"))
    chosen = waiting if number is None else [actions.find_batch(project, number)]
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
        report = run_now(csv_files.load_results, "Load results", {"paths": kept}, project=project)
    if as_json:
        print_json(report)
        return
    for problem in report["refusals"][:20]:
        say("Refused {file}, line {line}: {reason}".format(**problem))
    click.echo(
        "Stored {answers:,} answers from {assignments:,} assignments. Left out: {known:,} already"
        " present, {rejected:,} rejected, {refused:,} refused, and {repeats:,} second answers from"
        " one worker.".format(**report)
    )


@batch.command()
@project_argument
@batch_argument
@click.argument("ids", metavar="[ASSIGNMENT]...", type=int, nargs=-1)
@yes_option
@json_option
def approve(project: Project, number: int, ids: tuple[int, ...], yes: bool, as_json: bool) -> None:
    """Pay for the named assignments, or for all whose work is stored."""
    chosen = actions.find_batch(project, number)
    if count := actions.payable(chosen, ids).count():
        if (cents := _confirmed(chosen, budgets.share_cents(chosen, count), yes)) is None:
            return
        actions.approve(chosen, ids, cents)
    _advance(chosen, "Pay for")
    _report(chosen, as_json)


@batch.command()
@project_argument
@batch_argument
@click.argument("ids", metavar="ASSIGNMENT...", type=int, nargs=-1, required=True)
@click.option("--reason", required=True, help="What the worker is told.")
@json_option
def reject(project: Project, number: int, ids: tuple[int, ...], reason: str, as_json: bool) -> None:
    """Refuse pay for some assignments. Their answers stop counting."""
    chosen = actions.find_batch(project, number)
    actions.reject(chosen, ids, reason)
    _advance(chosen, "Review")
    _report(chosen, as_json)


@batch.command()
@project_argument
@batch_argument
@json_option
def stop(project: Project, number: int, as_json: bool) -> None:
    """Take a batch off offer. Workers who have begun may finish, and are paid."""
    chosen = actions.find_batch(project, number)
    actions.stop(chosen)
    _advance(chosen, "Stop")
    _report(chosen, as_json)


@batch.command()
@project_argument
@batch_argument
def discard(project: Project, number: int) -> None:
    """Delete a draft and give its messages back."""
    actions.discard(actions.find_batch(project, number))
    say(f"Discarded batch {number}.")


@batch.command()
@project_argument
@click.argument("amount", required=False)
@click.option("--currency", type=click.Choice(["USD", "GBP"], case_sensitive=False))
@json_option
def budget(project: Project, amount: str | None, currency: str | None, as_json: bool) -> None:
    """Show the budget, or cap it at AMOUNT, such as 250 or 99.50. "none" lifts the cap."""
    if amount or currency:
        cap_cents = _cents(amount) if amount else CrowdSettings.of(project.pk).budget_cents
        budgets.set_budget(project, cap_cents, currency)
    facts = budgets.standing(project)
    if as_json:
        print_json(facts)
        return
    for label in ("budget", "committed", "spent"):
        cents = facts[f"{label}_cents"]
        shown = "no cap" if cents is None else budgets.money(cents, project)
        click.echo(f"{label.capitalize()}: {shown}")


def _cents(amount: str) -> int | None:
    if amount.lower() == "none":
        return None
    if not re.fullmatch(r"[0-9]{1,7}(\.[0-9]{1,2})?", amount):
        raise Refusal(f'"{amount}" is not an amount. Write it like 250 or 99.50, or "none".')
    return int(Decimal(amount) * 100)
