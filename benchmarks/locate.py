"""Accuracy and speed of location estimation, beside direct splatting and scikit-learn.

python -m benchmarks.locate DATA_FOLDER [--full]

The default uses the tweets alone; `--full` adds the notes.
"""

import argparse
import json
import os
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import ComplementNB
from sklearn.neighbors import KernelDensity
from sklearn.svm import LinearSVC

from benchmarks.server import Home, print_table, scratch_home
from corpus.geo import sphere
from corpus.geo.sphere import EARTH_RADIUS_KM, distance_km
from corpus.readers.reader import read
from locate.estimates import estimate
from locate.methods import counts, density, grid, terms
from locate.methods.network import prepare_process
from locate.methods.regions import survey
from locate.options import METHODS, RADII_KM, GuessOptions
from locate.store.model import open_model

H_KM = 25
# The slow ways of building maps are timed on this many messages.
SPLATTED = 20_000
KD_CELLS = 256


def cpu(action: Callable[[], Any]) -> tuple[float, Any]:
    """CPU seconds of this process and its children, and the result."""
    before = sum(os.times()[2:4]) + time.process_time()
    result = action()
    return sum(os.times()[2:4]) + time.process_time() - before, result


def score(guessed: np.ndarray, truth: np.ndarray) -> str:
    km = distance_km(*guessed.T, *truth.T)
    return f"{100 * np.mean(km[:, None] <= RADII_KM):.1f}"


def load(path: Path) -> tuple[list[str], np.ndarray]:
    records = list(read(path))
    return [r.text for r in records], np.array([(r.lat, r.lon) for r in records])


def ours(home: Home, train: Path, dev: Path) -> None:
    model, records = home.folder / train.name, list(read(dev))
    home.run("locate", "train", train, "--model", model)
    print(f"{open_model(model).manifest.settings}\n")
    report = json.loads(home.run("locate", "evaluate", dev, "--model", model, "--json"))
    rows = []
    for method, found in report["truths"]["geotags"]["methods"].items():
        estimate(open_model(model), records[:1000], GuessOptions(method))
        seconds, results = cpu(
            lambda m=method: estimate(open_model(model), records, GuessOptions(m))
        )
        first = [(each["guesses"] or [{"lat": np.nan, "lon": np.nan}])[0] for each in results]
        guessed = np.array([(guess["lat"], guess["lon"]) for guess in first])
        rows.append(
            [
                method,
                score(guessed, np.array([(r.lat, r.lon) for r in records])),
                f"{100 * found['within']['2']:.1f}",
                f"{100 * found['within']['161']:.1f}",
                f"{100 * found['calibration_error']:.1f}",
                f"{len(records) / seconds:,.0f}",
            ]
        )
    assert len(rows) == len(METHODS)
    headings = ["Method", "Score", "2 km, %", "161 km, %", "Calibration error"]
    print_table([*headings, "Messages a CPU s"], rows)
    for file in (dev, train):
        seconds = cpu(lambda f=file: home.run("locate", "predict", f, "--model", model))[0]
        total = sum(1 for _ in read(file))
        print(f"`predict` on {total:,} messages, with start-up: {total / seconds:,.0f} a CPU s.")
    print()


def maps(train: Path, dev: Path) -> None:
    """Three ways to the same maps, on the same grid, from messages already cut into words."""
    (texts, points), (asked, truth) = load(train), load(dev)
    texts, points = texts[-SPLATTED:], points[-SPLATTED:]
    cut, cells = terms.cut(texts), grid.cells_of(*points.T)
    words = cut.kinds == terms.WORD
    starts = np.append(0, np.cumsum(np.bincount(cut.owners[words], minlength=len(texts))))
    cut = terms.Terms(starts, cut.keys[words], cut.styles[words], cut.spans[words], cut.source)
    atlas = survey(counts.count_cells(cells))
    samples = np.column_stack(sphere.degrees(atlas.xyz))
    users = defaultdict(list)
    for key, owner in zip(cut.keys.tolist(), cut.owners.tolist(), strict=True):
        users[key].append(owner)

    def fast() -> Any:
        table = counts.count_terms(cut, {"cell": cells, "voice": cells * 0})["counts"]
        kernel, most = density.splats(atlas.xyz, H_KM), density.strips_kept(table, False)
        return density.build_maps(table, atlas.leaf_of(table.rows["cell"]), kernel, most)

    def direct() -> dict[int, Any]:
        # Each message's splat is computed once and added to the map of each of its words.
        splats = []
        for lat, lon in points:
            u = distance_km(lat, lon, *samples.T) / H_KM
            near = np.flatnonzero(u <= 3)
            splats.append((near, np.exp(-(u[near] ** 2) / 2)))
        found = {}
        for key, owners in users.items():
            surface = np.zeros(len(samples))
            for owner in owners:
                surface[splats[owner][0]] += splats[owner][1]
            leaves = np.flatnonzero(surface)
            found[key] = leaves, surface[leaves] / len(owners)
        return found

    def library(keys: list[int]) -> None:
        for key in keys:
            model = KernelDensity(bandwidth=H_KM / EARTH_RADIUS_KM, metric="haversine", rtol=1e-3)
            model.fit(np.radians(points[users[key]])).score_samples(np.radians(samples))

    def summed(lookup: Callable[[int], Any]) -> str:
        question, guessed = terms.cut(asked[:4000]), np.full((len(truth[:4000]), 2), np.nan)
        for number in range(len(guessed)):
            surface = np.zeros(len(samples))
            for key in question.keys[slice(*question.starts[number : number + 2])].tolist():
                if key in users:
                    leaves, values = lookup(key)
                    surface[leaves] += values
                    guessed[number] = 0
            guessed[number] += samples[surface.argmax()]
        return score(guessed, truth[:4000])

    fast()
    (quick, built), (slow, splatted), some = cpu(fast), cpu(direct), list(users)[::50]
    estimated = cpu(lambda: library(some))[0] * len(users) / len(some)
    scores = [
        summed(lambda key: density.values(built.only(np.uint64([key])).rows)),
        summed(splatted.__getitem__),
        "not scored",
    ]
    names = ["Geoloom", "Direct NumPy splatting", "KernelDensity (from every 50th word)"]
    print(f"{len(users):,} maps of {len(texts):,} messages on {len(samples):,} leaves:\n")
    rows = zip(names, (quick, slow, estimated), scores, strict=True)
    print_table(
        ["Maps built by", "CPU s", "Times Geoloom's", "Score of their sum"],
        [[name, f"{seconds:.2f}", f"{seconds / quick:.0f}", got] for name, seconds, got in rows],
    )


def classifiers(train: Path, dev: Path) -> None:
    """Roller et al.'s k-d cells, each answered by its median point."""
    (texts, points), (asked, truth) = load(train), load(dev)
    groups = [np.arange(len(texts))]
    while len(groups) < KD_CELLS:
        ordered = (g[points[g, np.ptp(points[g], axis=0).argmax()].argsort()] for g in groups)
        groups = [half for group in ordered for half in np.array_split(group, 2)]
    labels = np.zeros(len(texts), int)
    for number, group in enumerate(groups):
        labels[group] = number
    middles, rows = np.array([np.median(points[group], axis=0) for group in groups]), []
    words = TfidfVectorizer(sublinear_tf=True, min_df=2)
    ranker, features = cpu(lambda: words.fit_transform(texts))
    # A linear SVM fits one classifier a cell, so it is run on small inputs only.
    for model in [ComplementNB(), *[LinearSVC(C=0.3)] * (len(texts) < 50_000)]:
        fitting = cpu(lambda m=model: m.fit(features, labels))[0]
        seconds, found = cpu(lambda m=model: m.predict(words.transform(asked)))
        speeds = [f"{ranker + fitting:.1f}", f"{len(asked) / seconds:,.0f}"]
        rows.append([type(model).__name__, score(middles[found], truth), *speeds])
    print_table(["TF-IDF on k-d cells", "Score", "Training CPU s", "Messages a CPU s"], rows)


def through_the_api(home: Home, train: Path, dev: Path) -> None:
    home.run("project", "create", "bench")
    home.run("locate", "train", train, "--project", "bench")
    token = home.run("user", "add", "ana", "--project", "bench", "--role", "manager").split()[-1]
    with home.serve() as server, httpx.Client(timeout=300) as client:
        client.headers["Authorization"] = f"Bearer {token}"
        url = f"{server.url}/api/projects/bench/locate"
        url, times = f"{url}/{client.get(url).json()[0]['id']}/estimate", []
        for number, record in enumerate(list(read(dev))[:400]):
            if number == 100:
                before = server.cpu_seconds()
            started = time.perf_counter()
            message = {"text": record.text, "author": record.author}
            client.post(url, json={"messages": [message]}).raise_for_status()
            times.append(1000 * (time.perf_counter() - started))
        spent = (server.cpu_seconds() - before) / 300 * 1000
    print(f"One message through the API: median {statistics.median(times):.1f} ms,")
    print(f"{spent:.1f} ms of server CPU; the first call took {times[0]:,.0f} ms.\n")


def first_use(home: Home, train: Path) -> None:
    """What happens once: Numba compiles, and the home gets its gazetteer and its name table."""
    line = "locate", "train", train, "--model", home.folder / "first"
    empty = cpu(lambda: home.run(*line))[0]
    warm = cpu(lambda: home.run(*line))[0]
    with tempfile.TemporaryDirectory() as cache:
        home.env["NUMBA_CACHE_DIR"] = cache
        cold = cpu(lambda: home.run(*line))[0]
        del home.env["NUMBA_CACHE_DIR"]
    print(f"Once only: {cold - warm:.0f} CPU s to compile, {empty - warm:.0f} for an empty home.\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--full", action="store_true")
    options = parser.parse_args()
    prepare_process()
    with scratch_home() as home:
        first_use(home, options.data / "geotagged/tweets_dev.csv.gz")
        for name in ["tweets", *["notes"] * options.full]:
            files = [options.data / f"geotagged/{name}_{part}.csv.gz" for part in ("train", "dev")]
            print(f"## {name}\n")
            ours(home, *files)
            maps(*files)
            classifiers(*files)
        through_the_api(home, *files)


if __name__ == "__main__":
    main()
