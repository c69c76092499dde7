"""What a preference buys, and what weights estimate: `python -m benchmarks.selection DATA_FOLDER`.

With --full it uses more seeds, and also times whole commands on large pools.
"""

import json
import os
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import django
import msgspec

from benchmarks.server import print_table
from benchmarks.sources import GENERAL, in_new_project, measure, texts, tweet_lines
from corpus.base.home import home
from corpus.text.records import MentionRecord, Record

TWEETS = "crowd/tweets.jsonl"
SHARES = (0.1, 0.17, 0.25)


class Trials:
    """The sampler's own scan and draw. Only the model's ratings are kept between seeds."""

    def __init__(self, path: Path, folder: Path) -> None:
        from corpus.geoparser.parser import parse
        from corpus.geoparser.ratings import RecogniserRater
        from corpus.readers.reader import read

        self._folder, self._rater = folder, RecogniserRater()
        self.model, self.edition, self.trained_on = self._rater.model, "", 0
        self._ratings: dict[tuple[str, str], float] = {}
        self.gold = {each.id: each for each in read(path)}
        self.parsed = {each.id: _spans_only(each) for each in parse(self.gold.values())}
        self._pool = folder / "pool.jsonl"
        lines = (json.dumps({"id": each.id, "text": each.text}) for each in self.gold.values())
        self._pool.write_text("\n".join(lines))

    def rate(self, records: Sequence[Record], prefer: str, language: str) -> list[float]:
        if new := [each for each in records if (prefer, each.id) not in self._ratings]:
            for each, rating in zip(new, self._rater.rate(new, prefer, language), strict=True):
                self._ratings[prefer, each.id] = rating
        return [self._ratings[prefer, each.id] for each in records]

    def sample(self, **given: Any) -> list[Record]:
        """The gold records drawn, with their weights."""
        from corpus.ingest.drawing import draw
        from corpus.ingest.sampler.design import make_design
        from corpus.ingest.sampler.scanner import scan
        from corpus.readers.shards import plan_shards

        design, output = make_design(**given), str(self._folder / "shard")
        counts = scan(plan_shards(self._pool, 1)[0], msgspec.to_builtins(design), {}, output)
        return [
            msgspec.structs.replace(self.gold[each.record.id], weight=each.weight)
            for each in draw(design, {output: counts}, self).picks
        ]

    def is_misread(self, record: Record) -> bool:
        return _spans_only(record).mentions != self.parsed[record.id].mentions

    def scores(self, gold: Sequence[Record]) -> dict[str, Any]:
        from corpus.scoring.scorer import score

        return score(gold, [self.parsed[each.id] for each in gold]).report


def _spans_only(record: Record) -> Record:
    spans = [MentionRecord(each.start, each.end) for each in record.mentions or ()]
    return Record(id=record.id, text=record.text, mentions=spans)


def places(record: Record) -> int:
    return len(record.mentions or ())


def gains(trials: Trials, samples: dict[Any, list[list[Record]]], answers: Counter[str]) -> None:
    def per_answer(records: Sequence[Record], cost: Callable[[Record], int]) -> float:
        return sum(map(places, records)) / sum(map(cost, records))

    whole, pool = list(trials.gold.values()), trials.sample(size=len(trials.gold))
    rows = []
    for (prefer, size), drawn in samples.items():
        fixed = [fmean(map(places, each)) / fmean(map(places, whole)) for each in drawn]
        adaptive = fmean(per_answer(each, lambda r: answers[r.id]) for each in drawn)
        rows.append(
            [
                *(prefer or "none", size, f"{fmean(fixed):.2f} ({min(fixed):.2f})"),
                f"{fmean(fixed) * fmean(map(places, whole)) / fmean(map(places, pool)):.2f}",
                f"{adaptive / per_answer(whole, lambda r: answers[r.id]):.2f}",
                f"{fmean(trials.is_misread(r) for each in drawn for r in each):.0%}",
                f"{max(r.weight or 0 for each in drawn for r in each):.0f}",
            ]
        )
    headings = ["Prefer", "Size", "Places per answer, times the file's (worst seed)", "The pool's"]
    print_table([*headings, "Adaptive", "Misread by the model", "Largest weight"], rows)


def estimates(trials: Trials, samples: dict[Any, list[list[Record]]]) -> None:
    from annotate.audit.pool import PoolSurvey
    from annotate.audit.pool_places import places_in_pool

    def measured(drawn: Sequence[Record]) -> Iterator[tuple[float, float, float]]:
        survey = PoolSurvey[int]()
        for each in drawn:
            survey.add(each.weight, places(each))
        found, scores = places_in_pool(survey, ()), trials.scores(drawn)["pool"]
        assert found
        yield from (tuple(found[name].values()) for name in ("naming", "per_post"))
        yield from ((scores[name], *scores["intervals"][name]) for name in ("recall", "f1"))

    truths = [value for value, _, _ in measured(trials.sample(size=len(trials.gold)))]
    rows = [["the pool itself", "", *(f"{truth:.3f}" for truth in truths), ""]]
    for (prefer, size), drawn in samples.items():
        cells = []
        for truth, runs in zip(truths, zip(*map(measured, drawn), strict=True), strict=True):
            values = [value for value, _, _ in runs]
            covered = fmean(low <= truth <= high for _, low, high in runs)
            cells.append(f"{fmean(values):.3f} ± {stdev(values):.3f}, {covered:.0%}")
        plain = fmean(trials.scores(each)["recall"] for each in drawn[:5])
        rows.append([prefer or "none", size, *cells, f"{plain:.3f}"])
    print(f"Mean ± standard deviation over {len(drawn)} seeds, and how often the interval held.")
    headings = ["Prefer", "Size", "Naming a place", "Mentions per post", "Recall", "F1"]
    print_table([*headings, "Recall without weights"], rows)


def bias(trials: Trials, size: int, seeds: int = 2000) -> None:
    """A hundred seeds are too few to tell a small bias from luck."""

    def naming(drawn: Sequence[Record]) -> float:
        return fmean([places(each) > 0 for each in drawn], [each.weight or 0 for each in drawn])

    found = [naming(trials.sample(size=size, prefer="places", seed=seed)) for seed in range(seeds)]
    print(
        f"Naming a place, over {seeds:,} seeds: {fmean(found):.4f}, with a standard error of"
        f" {stdev(found) / seeds**0.5:.4f}. The pool's: {naming(trials.sample(size=10**5)):.4f}.\n"
    )


def speed(data: Path, folder: Path) -> None:
    rows, pool = [], texts(data, GENERAL)
    for part in ("gazetteer", "cache"):
        shutil.copytree(home(part), folder / "home" / part)
    os.environ["GEOLOOM_HOME"] = str(folder / "home")
    for lines in (50_000, 500_000):
        with (path := folder / "tweets.jsonl").open("w") as stream:
            stream.writelines(islice(tweet_lines(pool), lines))
        for options in ([], ["--prefer", "places"]):
            wall, cpu, peak = in_new_project("sample", path, "--size", 2000, *options)
            rows.append([f"{lines:,}", " ".join(options), f"{wall:.1f}", f"{cpu:.1f}", round(peak)])
    print_table(["Lines", "Options", "Wall, s", "CPU, s", "Peak MB"], rows)


def main(data: Path, full: bool) -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "geoloom.settings")
    django.setup()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        trials, replayed = Trials(data / TWEETS, folder), folder / "replayed.jsonl"
        measure("-m", "geoloom", "replay", data / TWEETS, "--policy", "adaptive", "-o", replayed)
        lines = map(json.loads, replayed.read_text().splitlines())
        answers = Counter({line["id"]: line["answers_used"] for line in lines})
        sizes = [round(share * len(trials.gold)) for share in SHARES]
        designs = [*((None, size) for size in sizes[::2]), *(("places", size) for size in sizes)]
        samples = {
            (prefer, size): [
                trials.sample(size=size, prefer=prefer, seed=seed)
                for seed in range(100 if full else 10)
            ]
            for prefer, size in [*designs, ("uncertain", sizes[0])]
        }
        gains(trials, samples, answers)
        estimates(trials, samples)
        if full:
            bias(trials, sizes[-1])
            speed(data, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--full" in sys.argv)
