"""`geoloom resolve`: places for the mentions that a file already marks."""

from collections.abc import Sequence
from typing import Any

import click
import msgspec

from corpus.console import open_output, output_option, say
from corpus.errors import Refusal
from corpus.gazetteer.places import Candidate
from corpus.gazetteer.state import open_with_bar
from corpus.records import MentionRecord, Record
from corpus.sources import Columns, Report, column_options, read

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
    gazetteer = None
    messages = marked = 0
    with open_output(output) as stream:
        for record in read([file], columns=columns, report=report):
            spans = [(mention.start, mention.end) for mention in record.mentions or ()]
            if outside := [s for s in spans if not 0 <= s[0] < s[1] <= len(record.text)]:
                report.refuse(f"the span {list(outside[0])} is reversed or outside the text")
                continue
            messages += 1
            marked += record.mentions is not None
            if spans:
                gazetteer = gazetteer or open_with_bar()
                ranked = gazetteer.rank(
                    record.text, spans, author_location=record.author_location, top=top
                )
                record = _resolved(record, ranked)
            stream.write(encode(record) + b"\n")
        if report.refused and not messages:
            raise Refusal("No message could be read.")
    if report.refused:
        say(f"{report.refused:,} lines were refused.")
    if messages and not marked:
        say("No message has `mentions`. `geoloom parse` finds them first.")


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
