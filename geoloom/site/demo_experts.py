"""The demo's simulated experts, who keep the default place, draw streets and audit."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User

from annotate.audit import audits, labels
from annotate.audit.options import FEWEST_LABELS
from annotate.geocoding import candidates, editing, seats
from annotate.geocoding.answers import answer
from annotate.geocoding.ranking import is_trusted
from corpus.jobs.runner import RunningJob
from corpus.models import Message, Project
from corpus.web import people
from geoloom.site import demo_texts


def geocode(project: Project) -> None:
    first, second = (_expert(name) for name in ("simulated-a", "simulated-b"))
    # They differ on one message, get it back and both insist; agree on eleven; differ on one more.
    for expert, contrary in [(first, False), (second, True)] * 2:
        _work(project, expert, [contrary])
    # The first goes on a little further, so that a visitor's choice can complete a message.
    _work(project, first, [False] * 16)
    _work(project, second, [False] * 11 + [True])


def audit(job: RunningJob, project: Project) -> None:
    """A third expert labels the complete messages blind, and sees the overlooked names."""
    audits.draw_audit(job, size=FEWEST_LABELS, seed=0)
    auditor = _expert("simulated-c")
    right = {
        demo_texts.plain(marked): demo_texts.spans(marked)
        for marked in (*demo_texts.AGREED, *demo_texts.OVERLOOKED)
    }
    while shown := labels.next_task(project, auditor)["item"]:
        item = labels.find(project, shown["number"])
        task = editing.task(item.message, right[item.message.text], blind=True)
        choices = [_choice(item.message, mention) for mention in task["message"]["mentions"]]
        labels.label(item, auditor, choices=choices)


def _expert(name: str) -> User:
    """An account that is in no project and that nobody can sign in to."""
    return people.find_user(name) or people.create_user(name)


def _work(project: Project, expert: User, contrary: Sequence[bool]) -> None:
    for differs in contrary:
        if seat := seats.next_seat(project, expert):
            message = seat.case.message
            mentions = candidates.stored(message.pk)
            answer(
                project, expert, seat.task, [_choice(message, each, differs) for each in mentions]
            )


def _choice(message: Message, mention: dict[str, Any], differs: bool = False) -> dict[str, Any]:
    start, end = mention["start"], mention["end"]
    if geometry := demo_texts.DRAWN.get(message.text[start:end]):
        return {"start": start, "end": end, "geometry": geometry}
    offered = mention["candidates"] if is_trusted(mention["candidates"]) else []
    ids = [*(place["id"] for place in offered), None, None]
    return {"start": start, "end": end, "place_id": ids[differs]}
