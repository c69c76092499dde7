"""`geoloom resolve`: places for the mentions that a file already marks."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import click
import msgspec

from corpus.console import open_output, output_option, say
from corpus.errors import Refusal
from corpus.gazetteer.places import Candidate
from corpus.gazetteer.state import open_with_bar
from corpus.records import MentionRecord, Record, Span
from corpus.sources import Columns, Report, column_options, read

RECORDS_AT_ONCE = 500
_PLACE_FIELDS = ("geonames_id", "name", "lat", "lon", "feature_class", "feature_code", "country")


@click.command()
@click.argument("file")
@click.option(
    "--top",
    type=click.IntRange(1, 1000),
    default=100,
    show_default=True,
    help="Candidates a mention.",
)
@column_options
@output_option
def resolve(file: str, top: int, columns: Columns, output: str) -> None:
    """Rank places for the mentions in a file of messages.

    Each mention gets the best place's fields and `candidates`. A place that it had is not read.
    """
    report, encode = Report(echo=True), msgspec.json.Encoder().encode
    records = (
        record for record in read([file], columns=columns, report=report) if _fits(record, report)
    )
    messages = marked = 0
    with open_output(output) as stream:
        while batch := list(islice(records, RECORDS_AT_ONCE)):
            texts = [(r.text, _spans(r), r.author_location) for r in batch if r.mentions]
            ranked = open_with_bar().rank_many(texts, top=top) if texts else iter(())
            for record in batch:
                stream.write(
                    encode(_resolved(record, next(ranked)) if record.mentions else record) + b"\n"
                )
            messages += len(batch)
            marked += sum(record.mentions is not None for record in batch)
        if report.refused and not messages:
            raise Refusal("No message could be read.")
    if report.refused:
        say(f"{report.refused:,} lines were refused.")
    if messages and not marked:
        say("No message has `mentions`. `geoloom parse` finds them first.")


def _spans(record: Record) -> list[Span]:
    return [(mention.start, mention.end) for mention in record.mentions or ()]


def _fits(record: Record, report: Report) -> bool:
    for start, end in _spans(record):
        if not 0 <= start < end <= len(record.text):
            report.refuse(f"the span [{start}, {end}] is reversed or outside the text")
            return False
    return True


def _resolved(record: Record, ranked: Sequence[list[Candidate]]) -> Record:
    def placed(mention: MentionRecord, candidates: list[Candidate]) -> dict[str, Any]:
        start, end, best = mention.start, mention.end, candidates[0] if candidates else None
        span = {"start": start, "end": end, "text": record.text[start:end]}
        words = {f: value for f in ("qualifier", "kind") if (value := getattr(mention, f))}
        place = {field: getattr(best, field, None) for field in _PLACE_FIELDS}
        return {**span, **words, **place, "flags": [], "candidates": candidates}

    return msgspec.structs.replace(
        record, mentions=list(map(placed, record.mentions or (), ranked))
    )
