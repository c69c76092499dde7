"""A layer in a live project: one expert who accepts or corrects it and, with --full, a crowd.

Give a file of a real model's predictions for the tweets after the data folder.
"""

import os
import sys
import tempfile
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean

from benchmarks.agreement import HEADINGS, gold
from benchmarks.agreement_live import add_layer, cpu_seconds, crowd_run
from benchmarks.layer_fit import Layer, read_layer
from benchmarks.layers import made_up
from benchmarks.server import print_table
from corpus.readers.reader import read
from corpus.text.records import Record

ANSWERS = 100


def expert_run(tweets: Sequence[Record], layer: Layer, size: int) -> list[str]:
    """The expert accepts each suggestion, with its first candidates."""
    from django.contrib.auth.models import User
    from django.test import Client

    from corpus.ingest.storage import store
    from geoloom.site.projects import create_project

    project = create_project(slug=f"expert{size}")
    copies = enumerate(islice(cycle(tweets), size))
    store(project, [Record(id=str(number), text=each.text) for number, each in copies])
    add_layer(project, layer)
    client, calls = (
        Client(headers={"Host": "localhost"}),
        f"/api/projects/{project.slug}/correction",
    )
    client.force_login(User.objects.create_superuser(project.slug))

    def settle() -> None:
        shown = client.post(f"{calls}/next", {}, "application/json").json()["message"]
        listed = shown["placing"]["message"]["mentions"] if shown["placing"] else []
        choices = [
            {"start": m["start"], "end": m["end"], "place_id": m["candidates"][0]["id"]}
            for m in listed
            if m["candidates"]
        ]
        url = f"{calls}/messages/{shown['number']}/answer?layer=layer"
        reply = client.post(url, {"choices": choices, "state": shown["state"]}, "application/json")
        assert reply.status_code == 200, reply.content

    # The first few open the gazetteer.
    times = [cpu_seconds(settle) for _ in range(20 + ANSWERS)][20:]
    return [f"{size:,}", f"{1000 * fmean(times):.0f}"]


def main(data: Path, files: Sequence[Path], full: bool) -> None:
    from corpus.database import open_database

    open_database()
    tweets = list(read([data / "crowd/tweets.jsonl"]))
    if not files:
        print("A made-up layer stands in: give a real model's predictions after the data folder.")
    layer = read_layer(files[0]) if files else made_up(tweets, 0.9, 0.04)
    right = fmean(layer[each.text] == gold(each) for each in tweets)
    print(f"The layer has just the gold's names in {right:.1%} of the tweets.\n")
    rows = [expert_run(tweets, layer, size) for size in (5_000, 50_000)]
    print_table(["Messages", "CPU an answer and the next message, ms"], rows)
    if full:
        runs = {"no layer": None, "the layer": layer}
        rows = [[name, *crowd_run(tweets, "adaptive", each)[1:]] for name, each in runs.items()]
        print_table(["Adaptive policy with", *HEADINGS, "CPU a loop, ms"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(GEOLOOM_HOME=home, DJANGO_SETTINGS_MODULE="geoloom.settings")
        os.environ.pop("DATABASE_URL", None)
        folder, *given = (Path(each) for each in sys.argv[1:] if each != "--full")
        main(folder, given, "--full" in sys.argv)
