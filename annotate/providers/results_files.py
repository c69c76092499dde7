"""Reading a results file: one row an assignment, with its columns found by name."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from annotate.providers.results import PAY_STATES, Result
from corpus.errors import Refusal
from corpus.sources import Report, read_table
from corpus.sources.columns import listed, plain
from corpus.sources.dates import parse_time

_NEEDED = ("AssignmentId", "WorkerId", "Input.hit", "Answer.spans")
_OPTIONAL = ("AssignmentStatus", "WorkTimeInSeconds", "AcceptTime", "SubmitTime", "Reject")
_HIT = re.compile(r"(b[0-9a-f]{16})-(\d{1,18})", re.ASCII)
_MTURK_WORKER = re.compile(r"A[A-Z0-9]{7,}")
_SPREADSHEET_INTEGER = re.compile(r"(\d{1,3}(?:[.,'\s]\d{3})+|\d+)(?:[.,]00?)?")
_LONGEST_SECONDS = 30 * 86_400


def read_results(paths: Iterable[str], report: Report) -> Iterator[tuple[str, Result]]:
    """Each usable row, with the key of its batch. The others go to the report."""
    for path in paths:
        for line, row in read_table(path, _NEEDED, report):
            cells = (row.get(name, "").strip() for name in _columns(report.file, tuple(row)))
            assignment, worker, hit, spans, status, seconds, accepted, submitted, reject = cells
            # A word in Reject is how a requester marked the file for upload to Mechanical Turk.
            pay = PAY_STATES.get(status.lower() or "submitted")
            if reject and pay != PAY_STATES["approved"]:
                pay = PAY_STATES["rejected"]
            if not (match := _HIT.fullmatch(hit.lower())):
                report.refuse("Input.hit is missing, or is not from a batch's input.csv.")
            elif not 0 < len(assignment) <= 200 or len(worker) > 200:
                report.refuse("AssignmentId is empty, or an id is longer than 200 characters.")
            elif pay is None:
                report.refuse(
                    f'AssignmentStatus "{status}" is not Submitted, Approved or Rejected.'
                )
            else:
                time = _seconds(seconds, accepted, submitted)
                names = (_worker(_whole(worker)), _whole(assignment))
                yield match[1], Result(int(match[2]), *names, spans, pay, time, (report.file, line))


@lru_cache(8)
def _columns(file: str, header: tuple[str, ...]) -> list[str]:
    """How the file spells each column that is read."""
    spelled = {plain(name): name for name in header}
    if missing := [name for name in _NEEDED if plain(name) not in spelled]:
        raise Refusal(
            f"{file} has no column {listed(missing)} (found: {listed(header)})."
            " Use the results file of a batch that was made from Geoloom's template."
        )
    return [spelled.get(plain(name), "\0") for name in (*_NEEDED, *_OPTIONAL)]


def _whole(name: str) -> str:
    """Turkle's ids and times are whole numbers, which a spreadsheet may have formatted."""
    match = _SPREADSHEET_INTEGER.fullmatch(name)
    return re.sub(r"\D", "", match[1]) if match else name


def _worker(name: str) -> tuple[str, str]:
    # One person has one vote, whether their work came by file or through the API.
    if _MTURK_WORKER.fullmatch(name.upper()):
        return "mturk", name.upper()
    # Those who did not sign in to Turkle cannot be told apart, so they share one vote.
    return "csv", name or "anonymous"


def _seconds(worked: str, accepted: str, submitted: str) -> float | None:
    """The time only describes the worker, so an answer is kept even where it cannot be read."""
    with suppress(ValueError):
        if worked:
            seconds = float(_whole(worked).replace(",", "."))
        else:
            seconds = (parse_time(submitted) - parse_time(accepted)).total_seconds()
        if 0 <= seconds <= _LONGEST_SECONDS:
            return seconds
    return None
