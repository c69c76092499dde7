"""A project's layers: naming, making, listing and deleting them."""

import re
from datetime import datetime
from typing import Annotated, Any, TypedDict

import msgspec
from django.db import transaction
from django.db.models import Count, Q
from django.utils.text import slugify

from corpus.base.errors import Refusal
from corpus.jobs import queue
from corpus.jobs.runner import RunningJob, Stopped
from corpus.models import Job, Layer, Project, Status
from corpus.store.withdrawal import hold

LONGEST_NAME = 50
MOST_LAYERS = 50


class Summary(TypedDict):
    id: int
    name: str
    model: str
    recogniser: Annotated[str | None, "What to run on further messages. Null for files."]
    evidence: Annotated[bool, "Whether doubt and the adaptive policy may weigh it."]
    messages: Annotated[int, "Those that it has looked at."]
    with_mentions: int
    remaining: Annotated[int, "The project's other messages."]
    created_at: datetime


def checked_name(typed: str) -> str:
    if not re.fullmatch(
        rf"[A-Za-z0-9][A-Za-z0-9_-]{{0,{LONGEST_NAME - 1}}}", name := typed.strip()
    ):
        raise Refusal(
            f"A layer's name has up to {LONGEST_NAME} letters, digits, - and _, as in bert-large."
        )
    return name


def name_after(model: str) -> str:
    """For a user who gives none: "hf:dslim/bert-base-NER" gives bert-base-ner."""
    last = re.split("[:/]", model.rstrip("/"))[-1]
    return slugify(last.replace(".", "-"))[:LONGEST_NAME] or "layer"


def job_key(project: Project, name: str) -> str:
    return f"layer:{project.pk}:{name}"


def check_room(project: Project, name: str) -> None:
    if not project.messages.exclude(status=Status.WITHDRAWN).exists():
        raise Refusal(f"{project} has no messages yet. Import or sample some first.")
    if project.layers.exclude(name=name).count() >= MOST_LAYERS:
        raise Refusal(f"A project holds up to {MOST_LAYERS} layers. Delete one first.")


def check_no_file_waits(project: Project, name: str) -> None:
    """A later request would replace the waiting job, whose rows would then never be added."""
    if project.jobs.filter(key=job_key(project, name), kind="add_layer", state=Job.State.QUEUED):
        raise Refusal(
            f'Files are still waiting to be added to "{name}". Try again once that job is done.'
        )


def check_same(layer: Layer, model: str, from_files: bool) -> None:
    """Two models' predictions never share a layer."""
    if (layer.model, layer.recipe is None) != (model, from_files):
        source = "files" if layer.recipe is None else "a run"
        raise Refusal(
            f'The layer "{layer}" holds the predictions of {layer.model}, from {source}.'
            " Choose another name, or delete that layer first."
        )


def layer_for(job: RunningJob, name: str, model: str, recipe: dict[str, Any] | None) -> Layer:
    """The layer that a job fills, which is made if need be."""
    project = job.row.project
    assert project is not None
    with transaction.atomic():
        hold(project)
        # Deleting a layer cancels its job, which must not bring the layer back.
        if not job.update():
            raise Stopped
        defaults = {"model": model, "recipe": recipe, "user": job.row.user}
        return project.layers.get_or_create(name=name, defaults=defaults)[0]


def summaries(project: Project, **only: Any) -> list[Summary]:
    standing = project.messages.exclude(status=Status.WITHDRAWN).count()
    counted = project.layers.filter(**only).annotate(
        messages=Count("predictions"),
        with_mentions=Count("predictions", Q(predictions__mentions__isnull=False)),
    )
    return [
        Summary(
            id=layer.pk,
            name=layer.name,
            model=layer.model,
            recogniser=layer.recipe and layer.recipe["recogniser"],
            evidence=layer.evidence,
            messages=layer.messages,
            with_mentions=layer.with_mentions,
            remaining=standing - layer.messages,
            created_at=layer.created_at,
        )
        for layer in counted.order_by("name")
    ]


def summary(layer: Layer) -> Summary:
    return summaries(layer.project, pk=layer.pk)[0]


def reported(layer: Layer) -> dict[str, Any]:
    """Its summary as a job's report can hold it."""
    return msgspec.to_builtins(summary(layer))


def use_as_evidence(layer: Layer, evidence: bool) -> None:
    Layer.objects.filter(pk=layer.pk).update(evidence=evidence)


@transaction.atomic
def delete(layer: Layer) -> None:
    """What experts accepted from it stays, and so does the record of its part in that."""
    hold(layer.project)
    for job in Job.objects.filter(key=job_key(layer.project, layer.name), state__in=Job.ACTIVE):
        queue.cancel(job)
    layer.delete()
