"""Locating without a model, with a tiny one, and with one from elsewhere.

python -m benchmarks.locate_unfamiliar DATA_FOLDER [--full]

`--full` tries three samples of each set for the tiny models, in place of one.
"""

import random
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.server import print_table, scratch_home
from corpus.geo.sphere import distance_km
from corpus.readers.reader import read
from corpus.text.records import Record
from locate.estimates import estimate
from locate.options import RADII_KM, GuessOptions
from locate.store.model import StoredModel, open_model

HEADINGS = ["Placed, %", "Score", "Mean confidence", "Right, %", "Calibration error"]
HEADINGS += ["Wrong at 0.5 or more", "Unfamiliar, %", "Messages a CPU s"]
FEW = 400


def measure(
    model: StoredModel | None, records: Sequence[Record], method: str = "best"
) -> list[str]:
    """Confidence, "right" and calibration are of the placed messages, at 161 km."""
    estimate(model, records[:200], GuessOptions(method))
    started = time.process_time()
    results = estimate(model, records, GuessOptions(method))
    seconds = time.process_time() - started
    placed = [
        (guess["lat"], guess["lon"], record.lat, record.lon, guess["confidence"])
        for record, result in zip(records, results, strict=True)
        for guess in result["guesses"]
    ]
    *points, confidence = np.array(placed).T
    km = distance_km(*points)
    gaps = np.bincount((confidence * 10).astype(int), confidence - (km <= 161))
    return [
        f"{100 * len(km) / len(records):.0f}",
        f"{100 * (km[:, None] <= RADII_KM).mean(1).sum() / len(records):.1f}",
        f"{confidence.mean():.2f}",
        f"{100 * (km <= 161).mean():.1f}",
        f"{100 * np.abs(gaps).sum() / len(km):.1f}",
        f"{((km > 161) & (confidence >= 0.5)).sum():,}",
        f"{100 * np.mean([each.get('unfamiliar', 0) for each in results]):.0f}",
        f"{len(records) / seconds:,.0f}",
    ]


def main(data: Path, samples: int) -> None:
    names = ("notes", "tweets")
    asked = {name: list(read(data / f"geotagged/{name}_dev.csv.gz")) for name in names}
    rows = [["none", name, *measure(None, asked[name])] for name in names]
    with scratch_home() as home:

        def trained(path: Path) -> StoredModel:
            home.run("locate", "train", path, "--model", home.folder / f"model-{path.name}")
            return open_model(home.folder / f"model-{path.name}")

        american = trained(data / "geotagged/tweets_train.csv.gz")
        rows += [["tweets", name, *measure(american, asked[name])] for name in names]
        for name in names:
            geotagged = list(read(data / f"geotagged/{name}_train.csv.gz"))
            for seed in range(samples):
                few = random.Random(seed).sample(geotagged, FEW)
                path = home.folder / f"{name}-{seed}.jsonl"
                path.write_bytes(msgspec.json.Encoder().encode_lines(few))
                model, label = trained(path), f"{FEW} {name}"
                rows.append([label, name, *measure(model, asked[name])])
                rows.append([f"{label}, history", name, *measure(model, asked[name], "history")])
    print_table(["Model", "Asked about", *HEADINGS], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), 3 if "--full" in sys.argv else 1)
