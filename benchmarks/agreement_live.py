"""Both policies in a live project, through the workers' API, and the cost of a refit."""

import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from benchmarks.agreement import HEADINGS, score
from benchmarks.layer_fit import Layer
from benchmarks.server import print_table
from corpus.readers.reader import read
from corpus.text.records import MentionRecord, Record


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def learn() -> None:
    from annotate.review.refit_job import start_due
    from corpus.jobs.runner import run
    from corpus.models import Job

    start_due()
    for job in Job.objects.filter(state="queued", key__startswith="refit"):
        run(job.pk)


def add_layer(project: Any, layer: Layer) -> None:
    from corpus.layers import store

    texts = project.messages.values_list("pk", "text")
    found = {pk: [MentionRecord(*span) for span in layer[text]] for pk, text in texts}
    store.write(project.layers.create(name="layer", model="from a file"), found)


def crowd_run(tweets: list[Record], policy: str, layer: Layer | None = None) -> list[str]:
    """Twelve workers take turns, each giving a message the next of its recorded answers."""
    from django.test import Client

    from annotate.adaptive.replay import Replayed
    from annotate.rules.ballots import Ballot
    from annotate.rules.verdicts import Verdict
    from annotate.tagging.workers import invite
    from corpus.ingest.storage import store
    from corpus.store.messages import EVERY, records
    from geoloom.site.projects import create_project

    project = create_project(slug=f"{policy}{len(layer or ())}", policy=policy, max_answers=5)
    store(project, [replace(each, answers=None, mentions=None) for each in tweets])
    if layer:
        add_layer(project, layer)
    recorded, given, loops = {each.id: each for each in tweets}, Counter(), []

    def loop(client: Client) -> None:
        reply = client.post("/api/tagging/next")
        if reply.status_code == 200:
            ids = [message["id"] for message in reply.json()["messages"]]
            answers = [{"id": i, "spans": recorded[i].answers[given[i]].spans} for i in ids]
            given.update(ids)
            body = {"task": reply.json()["task"], "answers": answers}
            client.post("/api/tagging/answer", body, content_type="application/json")

    clients = [
        Client(headers={"Authorization": f"Bearer {link.rsplit('/')[-1]}", "Host": "localhost"})
        for link in invite(project, 12)
    ]
    while project.messages.filter(status="tagging").exists():
        loops += [cpu_seconds(lambda client=client: loop(client)) for client in clients]
        learn()

    latest = project.messages.order_by("pk", "revisions__number")
    confidences = dict(latest.values_list("source_id", "revisions__confidence"))
    results = []
    for each in records(project, statuses=EVERY):
        verdict = Verdict(each.mentions, confidence=confidences[each.id])
        ballot = Ballot(each.id, each.text, [[]] * given[each.id])
        results.append(
            Replayed(recorded[each.id], ballot, Verdict() if each.status == "disputed" else verdict)
        )
    return [policy, *score(results).cells(), f"{1000 * sum(loops) / len(loops):.1f}"]


def refit_times(tweets: list[Record], each: int) -> list[str]:
    """On 30,000 answers. The job also reads them, and forecasts and reviews undecided messages."""
    from annotate.adaptive.fit import fit
    from annotate.decisions import rules_of
    from annotate.review.refit_job import load_examples
    from corpus.ingest.storage import store
    from geoloom.site.projects import create_project

    project = create_project(slug=f"refit{each}", policy="adaptive", min_answers=each)
    copies = ((n, tweets[n % len(tweets)]) for n in range(30_000 // each))
    store(
        project, [replace(t, id=str(n), answers=t.answers[:each], mentions=None) for n, t in copies]
    )
    job, examples = cpu_seconds(learn), list(load_examples(project).values())
    alone = cpu_seconds(lambda: fit(examples, rules_of(project)))
    return [f"{len(examples):,} × {each}", f"{alone:.2f}", f"{job:.2f}"]


def main(data: Path, full: bool) -> None:
    from corpus.database import open_database

    open_database()
    tweets = list(read([data / "crowd/tweets.jsonl"]))
    rows = [crowd_run(tweets, policy) for policy in ("adaptive", "majority")[: 1 + full]]
    print_table(["Policy", *HEADINGS, "CPU a loop, ms"], rows)
    rows = [refit_times(tweets, each) for each in (5, 2)]
    print_table(["Messages × answers", "Fit, CPU s", "Whole job, CPU s"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(GEOLOOM_HOME=home, DJANGO_SETTINGS_MODULE="geoloom.settings")
        os.environ.pop("DATABASE_URL", None)
        main(Path(sys.argv[1]), "--full" in sys.argv)
