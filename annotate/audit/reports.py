"""What a project's audits say about its corpus, for pages, commands and the datasheet."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Q

from annotate.audit import audits
from annotate.audit.estimates import LEVEL, MEASURES
from annotate.models import Audit
from corpus.models import Project, Revision, Status, StatusChange


def described(audit: Audit) -> dict[str, Any]:
    """An open audit shows how far it is, and no figure."""
    about = {
        "id": audit.pk,
        "seed": audit.seed,
        "drawn_at": audit.drawn_at.isoformat(timespec="seconds"),
        "finished_at": audit.finished_at and audit.finished_at.isoformat(timespec="seconds"),
        "population": audit.population,
    }
    return about | (audit.report or audits.progress(audit))


def latest(project: Project) -> dict[str, Any] | None:
    """The newest finished audit, and how the corpus has moved on from what it measured."""
    finished = project.audits.exclude(finished_at=None).order_by("pk")
    if not (audit := finished.last()):
        return None
    complete = project.messages.filter(status=Status.COMPLETE)
    revised = Revision.objects.filter(at__gt=audit.drawn_at).values("message")
    moved = StatusChange.objects.filter(at__gt=audit.drawn_at).values("message")
    return described(audit) | {
        "audits": finished.count(),
        "complete_now": complete.count(),
        "changed_since": complete.filter(Q(pk__in=revised) | Q(pk__in=moved)).count(),
    }


def statement(audit: dict[str, Any] | None) -> str:
    if not audit:
        return "This corpus has not been audited, so its error rate is unknown."
    said = (
        f"On {audit['drawn_at'][:10]} a stratified random sample was drawn from the"
        f" {audit['population']:,} messages that were then complete. {audit['audited']:,} of them"
        " were labelled afresh, with the corpus's labels hidden. The figures take those labels as"
        " right, and describe the corpus as it stood at the draw."
    )
    if own := audit.get("own_work"):
        said += (
            f" In {own:,} of them the auditor was checking their own earlier work, blind. People"
            " repeat their own mistakes and may remember a message, so to that extent the figures"
            " measure consistency, and a second person would probably find more errors."
        )
    if pool := audit.get("pool"):
        said += (
            " The figures for the pool count each message by its weight, and so describe the"
            f" {pool['posts']:,} posts that those messages stood for."
        )
    if audit["complete_now"] != audit["population"]:
        said += f" It now has {audit['complete_now']:,} complete messages."
    if changed := audit["changed_since"]:
        said += f" Messages added or changed since, which the figures do not reflect: {changed:,}."
    if audit["audits"] > 1:
        said += f" This is the latest of {audit['audits']} audits."
    return said


def measures(audit: dict[str, Any] | None) -> list[dict[str, Any]]:
    """Those that the audit could measure, each with its label."""
    return [
        {"label": label, **audit[name], "pool": (audit.get("pool") or {}).get(name)}
        for name, label in MEASURES.items()
        if audit and audit[name]
    ]


def figures(audit: dict[str, Any] | None) -> list[tuple[str, str]]:
    found = measures(audit)
    return [(each["label"], with_interval(each)) for each in found] + [
        (f"{each['label']}, for the pool", with_interval(each["pool"]))
        for each in found
        if each["pool"]
    ]


def with_interval(estimate: Mapping[str, float], style: str = ".1%") -> str:
    value, low, high = (format(estimate[name], style) for name in ("value", "low", "high"))
    return f"{value} ({LEVEL:.0%} interval {low} to {high})"
