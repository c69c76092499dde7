"""A model's output, in any format that holds spans."""

from collections.abc import Iterator

from corpus.readers.columns import Columns, listed
from corpus.readers.context import PREDICTIONS, ReadContext
from corpus.readers.questions import Question
from corpus.readers.reader import Paths, read_all
from corpus.readers.report import Report
from corpus.text.records import Record

AS_PREDICTIONS = {"read_as": PREDICTIONS, "answers": ""}


def read_predictions(
    paths: Paths, *, columns: Columns | None = None, report: Report | None = None
) -> Iterator[Record]:
    """As `read`. A record without `mentions` has no prediction, and one with `[]` found nothing.

    Of Label Studio's tasks it takes the predictions, and not the annotations.
    """
    columns = {**(columns or {}), **AS_PREDICTIONS}
    context = ReadContext(columns, report or Report(echo=True), keeps_withheld=True)
    yield from read_all(paths, context, look_ahead=False)
    versions, chosen = list(context.model_versions), columns.get("model_version")
    if (chosen and chosen not in versions) or (not chosen and len(versions) > 1):
        raise Question(
            f"The files hold the predictions of these models: {listed(versions) or 'none'}.",
            "model_version",
            "Name one with --model-version.",
        )
