"""`geoloom replay`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import click
import msgspec

from annotate.adaptive.replay import Replay, Replayed
from annotate.doubt.assessment import with_doubt
from annotate.rules.categories import is_name
from annotate.rules.majority import Rules
from annotate.rules.resolutions import DEFAULTS, RESOLUTIONS
from corpus.base import console
from corpus.base.errors import Refusal
from corpus.base.options import build, command_options
from corpus.base.progress import progress_bar
from corpus.gazetteer.service import open_gazetteer
from corpus.project_options import RuleOptions
from corpus.readers.annotations.alignment import align
from corpus.readers.context import Columns
from corpus.readers.options import column_options, label_options
from corpus.readers.predictions import read_predictions
from corpus.readers.reader import read
from corpus.readers.report import Report
from corpus.readers.validation import check
from corpus.text.records import Record, Span


@click.command()
@click.argument("file")
@command_options(RuleOptions)
@click.option(
    "--resolution",
    "resolutions",
    type=click.Choice([*RESOLUTIONS, "none"]),
    multiple=True,
    default=sorted(DEFAULTS),
    show_default=True,
    help="An automatic resolution to use. Repeats.",
)
@click.option(
    "--layer",
    "layer_files",
    multiple=True,
    metavar="FILE",
    help="A model's predictions for these messages, to weigh as a layer. Repeats.",
)
@console.output_option
@label_options
@column_options
def replay(
    file: str,
    resolutions: tuple[str, ...],
    layer_files: tuple[str, ...],
    output: str,
    columns: Columns,
    **given: Any,
) -> None:
    """Run a policy on recorded answers, using only those it would have bought.

    Writes each message's `mentions`, `answers_used` and `accepted`, and for an accepted one its
    `doubt`: the chance that it is wrong. The file's own `mentions` are never read.
    """
    options = build(RuleOptions, given)
    policy, min_answers = options.policy, options.min_answers
    cap = max(min_answers, options.max_answers)
    rules = Rules(min_answers, cap, Fraction(options.agreement), frozenset(resolutions))
    with progress_bar("Building the gazetteer") as progress:
        known = partial(is_name, open_gazetteer(progress))
    layers = {name: _layer(name) for name in layer_files}
    covered = Counter[str]()
    run = Replay(rules, adaptive=policy == "adaptive", is_name=known, layers=layers)
    paper = Replay(rules, adaptive=False, is_name=known)
    ours, theirs = defaultdict[str, float](int), defaultdict[str, float](int)
    with console.open_output(output) as stream:
        for each, doubt in with_doubt(run.run(_records(file, columns))):
            stream.write(msgspec.json.encode(_line(each, doubt)) + b"\n")
            ours["doubt"] += doubt or 0
            covered.update(each.predictions.keys())
            _count(ours, each)
            if policy == "adaptive":
                _count(theirs, *paper.run([each.record]))
        if not ours["answers"]:
            raise Refusal(
                f'{file}: no message has "answers" to replay.'
                " `geoloom export SLUG --all --answers` writes a project's."
            )
        if strays := [name for name in layers if not covered[name]]:
            raise Refusal(f"{strays[0]}: none of its texts is the text of a message in {file}.")
    wrong = f"Of those messages, {ours['doubt']:,.0f} are expected to be wrong."
    console.say(f"{_summary(policy, ours)} {wrong}")
    for name in layers:
        console.say(f"{name}: predictions for {covered[name]:,} messages. {_earned(run, name)}")
    if policy == "adaptive":
        console.say(_summary("majority", theirs))
        if not run.learned:
            console.say(
                f"Too few messages have {min_answers} answers to learn from, so the adaptive"
                " policy followed the majority throughout."
            )


def _records(file: str, columns: Columns) -> Iterator[Record]:
    report = Report(echo=True)
    for record in read([file], columns=columns, report=report, ignore=["mentions"]):
        try:
            yield check(record, report)
        except Refusal as refusal:
            report.refuse(str(refusal))


def _layer(file: str) -> dict[str, list[Span]]:
    report = Report(echo=True)
    found = {
        record.text: [(m.start, m.end) for m in align(record.text, record.mentions, report)]
        for record in read_predictions([file], report=report)
        if record.mentions is not None
    }
    if not found:
        raise Refusal(f"{file} holds no predictions. `geoloom parse` writes a file that does.")
    return found


def _earned(run: Replay, name: str) -> str:
    if not run.learned:
        return "They can affect only the doubts, since the majority rule decided."
    if worth := run.learned.layers.earned.get(name):
        return f"They earned a weight of {worth.weight:.2f} in the policy."
    return "They earned no weight in the policy."


def _line(each: Replayed, doubt: float | None) -> dict[str, Any]:
    verdict = each.verdict
    line = {
        "id": each.ballot.id,
        "text": each.ballot.text,
        "mentions": verdict.mentions or [],
        "answers_used": len(each.ballot.votes),
        "accepted": verdict.mentions is not None,
        # A trial of a policy is no corpus, so this keeps an import from taking it for gold.
        "predicted_by": "geoloom replay",
    }
    if doubt is None:
        # The status tells a reader that the empty list does not mean "no places".
        return line | {"status": "tagging" if verdict.buy else "disputed"}
    decision = {name: getattr(verdict, name) for name in ("policy", "confidence", "resolutions")}
    return line | decision | {"doubt": round(doubt, 5)}


def _count(totals: dict[str, float], each: Replayed) -> None:
    mentions = each.verdict.mentions
    totals["messages"] += 1
    totals["answers"] += len(each.ballot.votes)
    totals["accepted"] += mentions is not None
    totals["mentions"] += len(mentions or ())


def _summary(policy: str, totals: dict[str, float]) -> str:
    return (
        f"{policy}: {totals['answers']:,} answers ({totals['answers'] / totals['messages']:.2f} a"
        f" message); accepted {totals['accepted']:,} of {totals['messages']:,} messages, with"
        f" {totals['mentions']:,} mentions."
    )
