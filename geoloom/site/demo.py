"""A made-up project, run through the real pipeline by simulated workers and experts."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from django.contrib.auth.models import User
from django.urls import reverse

from annotate.doubt import survey
from annotate.geocoding import candidates
from corpus.ingest.storage import store
from corpus.jobs import queue
from corpus.jobs.queue import JobRequest
from corpus.jobs.runner import RunningJob
from corpus.layers.runs import plan_run
from corpus.models import Project, Status
from corpus.text.records import AnswerRecord, Record
from geoloom.site import demo_experts, demo_texts
from geoloom.site.projects import create_project
from locate.demo import add_demo_model


def demo_job(manager: User | None = None) -> JobRequest:
    """Create the project, for the job to fill."""
    slugs = (f"demo-{number}" if number > 1 else "demo" for number in count(1))
    slug = next(slug for slug in slugs if not Project.objects.filter(slug=slug).exists())
    project = create_project(manager, slug=slug, name="Demo: storms and fevers", demo=True)
    return JobRequest(load_demo, "Load the demo", {"project_id": project.pk}, project)


def load_demo(job: RunningJob, project_id: int) -> dict[str, str]:
    project = Project.objects.get(pk=project_id)
    store(project, _records())
    candidates.find_candidates(job, project_id)
    if not project.messages.filter(status=Status.FLAGGED).exists():
        demo_experts.geocode(project)
    if not project.audits.exclude(finished_at=None).exists():
        demo_experts.audit(job, project)
    survey.refresh(project, job.progress)
    queue.start(replace(plan_run(project, "built-in", {}).job(), routine=True))
    add_demo_model(project)
    return {"url": reverse("project", args=[project.slug])}


def _records() -> Iterator[Record]:
    answered = [
        *([text] * 5 for text in demo_texts.AGREED),
        *(
            [text for text, times in each.items() for _ in range(times)]
            for each in demo_texts.DISPUTED
        ),
        *([text, *[demo_texts.plain(text)] * 4] for text in demo_texts.OVERLOOKED),
        *([text] * 4 for text in demo_texts.NEARLY_TAGGED),
    ]
    posts = [(answers[0], answers) for answers in answered] + [(t, []) for t in demo_texts.UNTAGGED]
    for number, (marked, answers) in enumerate(posts, 1):
        text = demo_texts.plain(marked)
        yield Record(
            id=f"made-up-{number}",
            text=text,
            keyword=next((word for word in demo_texts.KEYWORDS if word in text.lower()), None),
            answers=[_answer(n, each) for n, each in enumerate(answers, 1)] or None,
        )


def _answer(worker: int, marked: str) -> AnswerRecord:
    return AnswerRecord(f"simulated-{worker}", demo_texts.spans(marked))
