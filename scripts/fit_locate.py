"""Fit what `locate` ships: the networks that work without a model, those from which a model's own
set out, and the one that hears a post's neighbours in time.

    python scripts/fit_locate.py DATA_FOLDER

They learn from the two training files, in equal parts, and hold no word or place of either.
"""

import random
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import compress, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from corpus.geo import sphere
from corpus.readers.reader import read
from corpus.readers.shards import plan_shards
from corpus.text.records import Record
from locate.estimates import confidences, estimators, in_time
from locate.methods import calibration, paper
from locate.methods.calibration import PART, Trial, fit_chances
from locate.methods.network import WEIGHTS_FILE, Network, prepare_process, shipped
from locate.methods.place_evidence import PlaceEvidence
from locate.methods.ranker import Ranker
from locate.methods.regions import SCALES_KM
from locate.methods.stream import Stream
from locate.options import RADII_KM, GuessOptions
from locate.store.identity import hash_authors
from locate.store.model import StoredModel, open_model
from locate.training.folds import MOST_BY_ONE_AUTHOR
from locate.training.trainer import train

UNAIDED_MESSAGES = 24_000
# For each model: its messages, or None for all the earlier ones, and how many it is asked about.
MODELS = (
    (100, 1500),
    (300, 1500),
    (450, 1500),
    (600, 1500),
    (1500, 2000),
    (5000, 3000),
    (None, 12_000),
)
MOST_KNOWN = 1400
# The later messages of an event are this share of it, up to so many.
LATER_SHARE, MOST_LATER = 0.25, 36_000
# The share of foreign posts that may get a wrong guess at even odds.
WRONG_ABROAD = 1 / 150


class Exam(NamedTuple):
    """A model, and messages that were written after those it learned from."""

    model: StoredModel
    # Those that it is asked about, and all of them.
    records: list[Record]
    later: list[Record]


def truth(records: Sequence[Record]) -> NDArray:
    return sphere.vectors([each.lat for each in records], [each.lon for each in records])


def capped(records: Sequence[Record]) -> list[Record]:
    """With as many by one author as a model's tuning takes."""
    seen: Counter[str | None] = Counter()
    kept = []
    for record in records:
        seen[record.author] += bool(record.author)
        if seen[record.author] <= MOST_BY_ONE_AUTHOR:
            kept.append(record)
    return kept


def earlier_and_later(records: list[Record]) -> tuple[list[Record], list[Record]]:
    """A file has one event after another, each in order of time."""
    gaps = (abs(b.created_at - a.created_at) for a, b in pairwise(records))
    breaks = [at for at, gap in enumerate(gaps, 1) if gap > timedelta(days=20)]
    earlier, later = [], []
    for start, end in pairwise([0, *breaks, len(records)]):
        cut = end - min(int((end - start) * LATER_SHARE), MOST_LATER)
        earlier += records[start:cut]
        later += records[cut:end]
    return earlier, capped(later)


def fit_unaided(sources: Iterable[list[Record]], networks: dict[str, Network]) -> float:
    """Fits the networks that need no model, and returns `sure_abroad`."""
    asked = [capped(records[::-1])[:UNAIDED_MESSAGES][::-1] for records in sources]
    batches = [(truth(records), list(estimators(None, records))) for records in asked]
    parts = [
        (PlaceEvidence(estimator.questions[some]), xyz[rows[some]])
        for xyz, batch in batches
        for rows, estimator in batch
        for some in np.array_split(np.arange(len(rows)), len(rows) // PART)
    ]
    networks["places"] = fit_chances(parts, PlaceEvidence.place_inputs, SCALES_KM, 1500)
    networks["guesses"] = fit_chances(parts, PlaceEvidence.guess_inputs, RADII_KM, 1500)
    thresholds = [0.5]
    for xyz, batch in batches:
        claimed = []
        for rows, estimator in batch:
            found = estimator.guess(GuessOptions())
            wrong = sphere.between_km(found.xyz, xyz[rows[found.owner]]) > 161
            claimed += confidences(found, 161)[wrong].tolist()
        thresholds.append(sorted(claimed)[-int(WRONG_ABROAD * len(xyz))])
    return max(thresholds)


def exams(sources: dict[str, list[Record]], work: Path) -> Iterator[Exam]:
    work.mkdir(parents=True, exist_ok=True)
    for name, records in sources.items():
        (earlier, later), chance = earlier_and_later(records), random.Random(0)
        for size, asked in MODELS:
            folder = work / f"{name}-{size or 'all'}"
            file, scratch = folder.with_suffix(".jsonl"), folder.with_suffix(".work")
            learned = chance.sample(earlier, size) if size else earlier
            file.write_bytes(msgspec.json.Encoder().encode_lines(learned))
            scratch.mkdir()
            train(plan_shards([str(file)], 1, columns={}), folder, scratch)
            start = chance.randrange(max(len(later) - asked, 1))
            yield Exam(open_model(folder), later[start : start + asked], later)


def fit_starts(given: list[Exam]) -> dict[str, Network]:
    fitted: dict[str, Network] = {}
    trials = [
        Trial(replace(model.knowledge, networks=fitted), estimator.questions, truth(records)[rows])
        for model, records, _ in given
        for rows, estimator in estimators(model, records)
    ]
    parts = calibration.parts_of(trials)
    calibration.fit_networks(parts, parts[::3], None, print, effort=3)
    return fitted | {"history": fit_history(given)}


def fit_history(given: list[Exam]) -> Network:
    """A small model knows so few authors that it must be asked about every later message."""
    parts = []
    for model, _, later in given:
        authors = hash_authors([each.author for each in later], model.key)
        known = list(compress(later, model.knowledge.clusters.spans(authors)[:, 1]))
        known = known[:MOST_KNOWN]
        xyz = truth(known)
        parts += [
            (Ranker(model.knowledge, estimator.questions), xyz[rows])
            for rows, estimator in estimators(model, known)
        ]
    # These are few authors, whom a longer fit would learn by heart.
    return fit_chances(parts, partial(paper.cluster_inputs, most=3), RADII_KM, 60)


def orders(records: list[Record], chance: np.random.Generator) -> Iterator[NDArray]:
    """The true order, and looser ones, so that the network learns when to trust neighbours less."""
    order = in_time(records)
    yield order
    for spread in (100, 400):
        yield order[np.argsort(np.arange(len(order)) + chance.normal(0, spread, len(order)))]
    moved = np.flatnonzero(chance.random(len(order)) < 0.6)
    order = order.copy()
    order[moved] = order[chance.permutation(moved)]
    yield order


def fit_neighbours(given: Iterable[Exam]) -> Network:
    parts, chance = [], np.random.default_rng(0)
    for model, records, _ in given:
        streams = [Stream(order) for order in orders(records, chance)]
        for rows, estimator in estimators(model, records):
            for stream in streams:
                stream.add(rows, estimator)
        for stream in streams:
            if (neighbours := stream.neighbours()).gain:
                xyz = truth(records)[stream.listeners]
                parts += [(inputs, xyz) for inputs in neighbours.inputs()]
    return fit_chances(parts, lambda inputs: inputs, RADII_KM, 800)


def main(data: Path, work: Path) -> None:
    prepare_process()
    # Each network is put in service as soon as it is fitted, since later ones hear earlier ones.
    networks = shipped().networks
    networks.clear()
    files = {name: data / f"geotagged/{name}_train.csv.gz" for name in ("notes", "tweets")}
    sources = {name: list(read(path)) for name, path in files.items()}
    sure_abroad = fit_unaided(sources.values(), networks)
    networks |= fit_starts(list(exams(sources, work / "blank")))
    # Only the tweets are about events.
    networks["neighbours"] = fit_neighbours(exams({"tweets": sources["tweets"]}, work / "started"))
    stored = {
        name: [array.astype(float).round(3).tolist() for array in (n.inner, n.outer, n.limits)]
        for name, n in networks.items()
    }
    whole = {"sure_abroad": sure_abroad, "networks": stored}
    WEIGHTS_FILE.write_bytes(msgspec.json.encode(whole) + b"\n")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
