"""Paid answers per correct place, from selection to finished corpus, beside the paper's pipeline.

Geoloom's rows are live projects. Their workers give the tweets' recorded answers, and the gold
stands in for the expert. A file of a model's predictions for the tweets may follow the data folder.
With --full there are three samples, and the majority rule is tried on them too.
"""

import os
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from annotate.adaptive.replay import Replay
from annotate.forecast.simulation import Range
from benchmarks.agreement import PAPER, gold
from benchmarks.agreement_live import learn
from benchmarks.doubt_live import RENEWED_EVERY
from benchmarks.server import print_table
from corpus.base.progress import unwatched
from corpus.readers.reader import read
from corpus.text.records import Record, Span

if TYPE_CHECKING:
    from annotate.crowds.forecasts import Purchase

SAMPLE = 600
WORKERS = 12
# After the disputes, the expert reviews this share of the sample, the most doubted first.
REVIEWED = 0.1
HEADINGS = ["Pipeline", "Tweets", "Paid answers", "Correct places", "Answers a correct place"]
HEADINGS += ["Precision", "Recall", "Looks", "Geocodings"]


class Bill(NamedTuple):
    tweets: int
    answers: int
    correct: int
    places: int
    gold: int
    # Disputes settled and messages reviewed; and messages that two experts must each geocode.
    looks: int
    geocodings: int


def bill(
    tweets: Sequence[Record], corpus: Mapping[str, Sequence[Span]], answers: int, looks: int
) -> Bill:
    correct = sum(len({*corpus.get(each.id, ())} & {*gold(each)}) for each in tweets)
    places, named = sum(map(len, corpus.values())), sum(map(bool, corpus.values()))
    there = sum(len(gold(each)) for each in tweets)
    return Bill(len(tweets), answers, correct, places, there, looks, 2 * named)


def cells(bills: Sequence[Bill]) -> list[str]:
    """The last two are for 100 correct places."""
    mean = Bill(*map(fmean, zip(*bills, strict=True)))
    rates = sorted(each.answers / each.correct for each in bills)
    spread = f" ({rates[0]:.2f} to {rates[-1]:.2f})" if len(bills) > 1 else ""
    return [
        *(f"{count:,.0f}" for count in mean[:3]),
        f"{mean.answers / mean.correct:.2f}{spread}",
        *(f"{mean.correct / whole:.3f}" for whole in (mean.places, mean.gold)),
        *(f"{100 * count / mean.correct:.0f}" for count in (mean.looks, mean.geocodings)),
    ]


def papers(tweets: Sequence[Record]) -> Iterator[tuple[str, Bill]]:
    run = list(Replay(PAPER, adaptive=False).run(tweets))
    answers = sum(len(each.ballot.votes) for each in run)
    agreed = {e.record.id: e.verdict.spans for e in run if e.verdict.spans is not None}
    settled = {each.id: gold(each) for each in tweets} | agreed
    yield "the paper's, disputes left out", bill(tweets, agreed, answers, 0)
    yield "the paper's, disputes settled", bill(tweets, settled, answers, len(run) - len(agreed))


class Study:
    def __init__(self, pool: Path, tweets: Sequence[Record], policy: str, seed: int) -> None:
        from django.contrib.auth.models import User

        from corpus.ingest.sampler.design import make_design
        from corpus.ingest.samples import sample_job
        from corpus.jobs.foreground import run_now
        from geoloom.site.projects import create_project

        slug = f"budget-{os.urandom(4).hex()}"
        self.expert = User.objects.create_user(slug)
        # The file has five answers a tweet, and no places for the experts to choose.
        rules = {"policy": policy, "max_answers": 5, "experts": 0}
        self.project = create_project(self.expert, slug=slug, **rules)
        design = make_design(size=SAMPLE, prefer="places", seed=seed)
        run_now(sample_job(self.project, [str(pool)], design, {"read_as": "text"}))
        drawn = set(self.project.messages.values_list("source_id", flat=True))
        self.tweets = {each.id: each for each in tweets if each.id in drawn}
        self.given: Counter[str] = Counter()
        self.looks = 0

    def add_layer(self, path: Path) -> None:
        from corpus.jobs.foreground import run_now
        from corpus.layers.files import file_job

        run_now(file_job(self.project, "model", [str(path.absolute())], {}))

    def forecast(self) -> "Purchase":
        from annotate.crowds.forecasts import ForecastOptions, forecast

        return forecast(self.project, ForecastOptions()).to_finish

    def waiting(self) -> set[str]:
        tagging = self.project.messages.filter(status="tagging")
        return set(tagging.values_list("source_id", flat=True))

    def tag(self, until_left: int) -> None:
        from annotate.tagging.leases import next_task
        from annotate.tagging.submissions import submit_task
        from annotate.tagging.workers import invite

        if not self.project.workers.exists():
            invite(self.project, WORKERS)
        workers = list(self.project.workers.all())
        while len(self.waiting()) > until_left:
            for worker in workers:
                if task := next_task(worker):
                    ids = [key for key, _ in task.messages]
                    spans = {key: self.tweets[key].answers[self.given[key]].spans for key in ids}
                    submit_task(worker, task.id, spans)
                    self.given.update(ids)
            learn()

    def settle(self) -> set[str]:
        from annotate.review.disputes import settle

        disputed = self.project.messages.filter(status="disputed")
        ids = set(disputed.values_list("source_id", flat=True))
        for key in sorted(ids):
            settle(self.project, self.expert, key, gold(self.tweets[key]))
        self.looks += len(ids)
        return ids

    def review(self) -> None:
        from rest_framework.test import APIClient

        from annotate.doubt import survey

        client, url = APIClient(headers={"Host": "localhost"}), f"/api/projects/{self.project.slug}"
        client.force_authenticate(self.expert)
        for look in range(round(REVIEWED * len(self.tweets))):
            if not look % RENEWED_EVERY:
                survey.refresh(self.project, unwatched)
            message = client.post(f"{url}/review/next", {}, format="json").json()["message"]
            body = {"spans": gold(self.tweets[message["id"]]), "queued": True}
            reply = client.post(f"{url}/edits/messages/{message['number']}/correct", body, "json")
            assert reply.status_code == 200, reply.content
            self.looks += 1

    def corpus(self) -> dict[str, list[Span]]:
        from corpus.store.messages import records

        return {each.id: gold(each) for each in records(self.project)}

    def bill(self) -> Bill:
        return bill(list(self.tweets.values()), self.corpus(), self.given.total(), self.looks)


def conduct(study: Study, checks: dict[tuple[str, str], list[tuple[Range, int]]]) -> list[Bill]:
    """The bills before and after review. Forecasts made on the way are noted with the outcomes."""
    made = []
    for moment, until_left in (("at the start", SAMPLE // 2), ("half way", 0)):
        made.append((moment, study.forecast(), study.waiting(), study.given.copy()))
        study.tag(until_left)
    disputed, corpus = study.settle(), study.corpus()
    for moment, told, waiting, given in made:
        if told.answers.low < told.answers.high:
            bought = sum(study.given[key] - given[key] for key in waiting)
            checks[moment, "answers"].append((told.answers, bought))
        checks[moment, "places"].append((told.places, sum(len(corpus[key]) for key in waiting)))
        checks[moment, "disputes"].append((told.disputes, len(disputed & waiting)))
    settled = study.bill()
    study.review()
    return [settled, study.bill()]


def main(data: Path, layer: Path | None, full: bool) -> None:
    from benchmarks.forecast import LEGEND, summary
    from corpus.database import open_database

    open_database()
    pool = (data / "crowd/tweets.jsonl").absolute()
    tweets = list(read([pool]))
    arms = {"places preferred, majority": ("majority", None)} if full else {}
    arms["places preferred, adaptive"] = ("adaptive", None)
    if layer:
        arms["places preferred, adaptive with a layer"] = ("adaptive", layer)
    else:
        print("The row with a layer is skipped: name a file of predictions after the folder.\n")
    bills, checks = defaultdict(list, {name: [b] for name, b in papers(tweets)}), defaultdict(list)
    for name, (policy, predictions) in arms.items():
        for seed in range(3 if full else 1):
            study = Study(pool, tweets, policy, seed)
            if predictions:
                study.add_layer(predictions)
            settled, reviewed = conduct(study, checks)
            bills[name].append(settled)
            bills[f"{name}, reviewed"].append(reviewed)
    print("Looks and geocodings are the experts', for 100 correct places.\n")
    print_table(HEADINGS, [[name, *cells(each)] for name, each in bills.items()])
    print(LEGEND)
    rows = [[*key, summary(results)] for key, results in checks.items()]
    print_table(["Forecast", "Of", "Held; error; width"], rows)


if __name__ == "__main__":
    folder, *files = (Path(each) for each in sys.argv[1:] if each != "--full")
    with tempfile.TemporaryDirectory() as home:
        os.environ["GEOLOOM_HOME"] = home
        os.environ["DJANGO_SETTINGS_MODULE"] = "geoloom.settings"
        os.environ.pop("DATABASE_URL", None)
        main(folder, next(iter(files), None), "--full" in sys.argv)
