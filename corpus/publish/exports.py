"""Exporting a project: the one path that command, page and API share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from corpus.base.errors import Refusal
from corpus.base.options import build, option
from corpus.models import ACCEPTED, Project
from corpus.pipeline import pipeline
from corpus.publish.writers import tags
from corpus.publish.writers.formats import FORMATS, ExportFormat, buffered
from corpus.store import messages
from corpus.store.messages import COMPLETE, EVERY
from corpus.text.records import Exported


@dataclass(frozen=True)
class ExportOptions:
    all: bool = option(False, "Add the messages that are not complete.")
    answers: bool = option(False, "Add each worker's answer, under a pseudonym.")
    disputes: bool = option(False, "Add the categories of disagreement.")
    experts: bool = option(False, "Add each expert's own choices, and their discussion.")
    label_tags: bool = option(False, "Tag each mention with its label instead of LOC.")


def export(project: Project, form: ExportFormat, **given: Any) -> Iterator[bytes]:
    """The file's bytes as they are made. A refusal comes at once, before any of them."""
    asked = build(ExportOptions, given)
    if (asked.answers or asked.disputes or asked.experts) and not form.holds_answers:
        able = ", ".join(name for name, each in FORMATS.items() if each.holds_answers)
        raise Refusal(
            f"{form.label} has no place for answers, disputes or experts' choices."
            f" Use one of: {able}."
        )
    statuses = exported_statuses(form, asked.all)
    found = pages(
        project, statuses, answers=asked.answers, disputes=asked.disputes, experts=asked.experts
    )
    records = (record for page in found for record in page.values())
    # The other formats have no tags, and always hold the label.
    if asked.label_tags and form.tagged:
        return buffered(form.write(records, tags.by_label))
    return buffered(form.write(records))


def exported_statuses(form: ExportFormat, unfinished_too: bool) -> Sequence[str]:
    if not unfinished_too:
        return COMPLETE
    return EVERY if form.shows_undecided else ACCEPTED


def pages(
    project: Project,
    statuses: Sequence[str] = COMPLETE,
    *,
    answers: bool,
    disputes: bool,
    experts: bool,
) -> Iterator[dict[int, Exported]]:
    for page in messages.pages(project, statuses=statuses, answers=answers, disputes=disputes):
        if experts:
            work = pipeline().expert_work(list(page))
            for key, record in page.items():
                record.experts = work.get(key, {}).get("experts", [])
                record.discussion = work.get(key, {}).get("discussion", [])
        yield page
