"""A made-up project, run through the real pipeline by simulated workers and experts."""

import re
from collections.abc import Iterator, Sequence
from itertools import count

from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.module_loading import import_string

from annotate.demo import messages
from annotate.geocoding import alternates, answering, seating
from corpus.accounts import people
from corpus.importing.storing import store
from corpus.jobs.running import Running
from corpus.models import Project, Status
from corpus.projects.managing import create_project
from corpus.records import AnswerRecord, Record


def new_demo(manager: User | None = None) -> Project:
    slugs = (f"demo-{number}" if number > 1 else "demo" for number in count(1))
    slug = next(slug for slug in slugs if not Project.objects.filter(slug=slug).exists())
    return create_project(manager, slug=slug, name="Demo: storms and fevers", demo=True)


def load_demo(job: Running, project_id: int) -> dict[str, str]:
    project = Project.objects.get(pk=project_id)
    store(project, _records())
    alternates.find_alternates(job, project_id)
    if not project.messages.filter(status=Status.FLAGGED).exists():
        _simulate_experts(project)
    import_string(settings.ADD_DEMO_MODEL)(project)
    return {"url": reverse("project", args=[project.slug])}


def _records() -> Iterator[Record]:
    answered = [
        *([text] * 5 for text in messages.AGREED),
        *(
            [text for text, times in each.items() for _ in range(times)]
            for each in messages.DISPUTED
        ),
        *([text] * 4 for text in messages.NEARLY_TAGGED),
    ]
    posts = [(answers[0], answers) for answers in answered] + [(t, []) for t in messages.UNTAGGED]
    for number, (marked, answers) in enumerate(posts, 1):
        text = re.sub(r"[][]", "", marked)
        yield Record(
            id=f"made-up-{number}",
            text=text,
            keyword=next((word for word in messages.KEYWORDS if word in text.lower()), None),
            answers=[_answer(n, each) for n, each in enumerate(answers, 1)] or None,
        )


def _answer(worker: int, marked: str) -> AnswerRecord:
    found = enumerate(re.finditer(r"\[.*?\]", marked))
    spans = [(match.start() - 2 * n, match.end() - 2 * n - 2) for n, match in found]
    return AnswerRecord(f"simulated-{worker}", spans)


def _simulate_experts(project: Project) -> None:
    first, second = (_simulated_expert(name) for name in ("simulated-a", "simulated-b"))
    # They differ on one message, get it back and both insist; agree on seven; differ on one more.
    for expert, contrary in [(first, False), (second, True)] * 2:
        _work(project, expert, [contrary])
    # The first goes on a little further, so that a visitor's choice can complete a message.
    _work(project, first, [False] * 11)
    _work(project, second, [False] * 7 + [True])


def _simulated_expert(name: str) -> User:
    """An account that is in no project and that nobody can sign in to."""
    return people.find_user(name) or people.create_user(name)


def _work(project: Project, expert: User, contrary: Sequence[bool]) -> None:
    for differs in contrary:
        if seat := seating.next_seat(project, expert):
            choices = []
            for mention in alternates.stored(seat.case.message_id):
                ids = [*(place["geonames_id"] for place in mention["candidates"]), None, None]
                choices.append({**mention, "geonames_id": ids[differs]})
            answering.answer(project, expert, seat.task, choices)
