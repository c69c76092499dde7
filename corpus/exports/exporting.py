"""Exporting a project: the one path that command, page and API share."""

from collections.abc import Iterator

from corpus.errors import Refusal
from corpus.exports.formats import FORMATS, Format, chunks
from corpus.exports.records import ACCEPTED, COMPLETE, EVERY, records
from corpus.models import Project


def export(
    project: Project,
    form: Format,
    *,
    everything: bool = False,
    answers: bool = False,
    disputes: bool = False,
) -> Iterator[bytes]:
    """The file's bytes as they are made. A refusal comes at once, before any of them."""
    if (answers or disputes) and not form.holds_answers:
        able = ", ".join(name for name, each in FORMATS.items() if each.holds_answers)
        raise Refusal(f"{form.label} has no place for answers or disputes. Use one of: {able}.")
    statuses = (EVERY if form.shows_undecided else ACCEPTED) if everything else COMPLETE
    found = records(project, statuses=statuses, answers=answers, disputes=disputes)
    return chunks(form.write(found))
