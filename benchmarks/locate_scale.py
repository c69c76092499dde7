"""Time, memory and disk of `geoloom locate train` as the input grows.

    python -m benchmarks.locate_scale DATA_FOLDER [--full] [--millions N...]

The messages are made up from the real notes. `--full` trains on 1, 10 and 50 million, and needs
40 GB in the temporary folder. The geoparser is left out: it reads only the held-out messages.
"""

import argparse
import json
import shutil
import sys
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
import zstandard
from numpy.typing import NDArray

from benchmarks.locate_training import measured, warm_up
from benchmarks.server import Home, print_table, scratch_home
from corpus.geo.sphere import distance_km
from corpus.readers.reader import read

PART, ASKED = 250_000, 2000
HEADER = b"id,created_at,lat,lon,author,text\n"
# A line begins with these fields of fixed width, and its text ends with a made-up word.
START, WORD_LETTERS = "000000000,2000-00-00T00:00:00Z,+00.0000,+000.0000,", 7
COPY_DIGITS = 4
# The paper's messages had at most this many characters.
TWEET = 140


class Copies:
    """Endless copies of the notes, in which authors, words and occupied cells keep growing.

    Each copy has new authors, later times and points moved up to 8 km. Each text ends with a
    made-up word from a Zipf distribution, so that about every fifth is one never used before.
    Writing digits into ready lines is what makes 50 million of them cheap.
    """

    def __init__(self, path: Path) -> None:
        records = list(read(path))
        authors = [f"{'0' * COPY_DIGITS}{r.author}" if r.author else "" for r in records]
        texts = [record.text[: TWEET - 1 - WORD_LETTERS].replace('"', '""') for record in records]
        lines = [
            f'{START}{author},"{text} {"a" * WORD_LETTERS}"\n'.encode()
            for author, text in zip(authors, texts, strict=True)
        ]
        self.lines, self.named = np.frombuffer(b"".join(lines), np.uint8), np.array(authors) != ""
        self.starts = np.cumsum([0, *map(len, lines)])
        self.points = np.array([(record.lat, record.lon) for record in records])
        self.chance = np.random.default_rng(0)

    def csv(self, first: int, end: int) -> bytes:
        """The messages of these numbers."""
        size = len(self.points)
        edges = [first, *range(first // size * size + size, end, size), end]
        return HEADER + b"".join(map(self._within_a_copy, edges, edges[1:]))

    def _within_a_copy(self, first: int, end: int) -> bytes:
        copy, row = divmod(first, len(self.points))
        rows, numbers = slice(row, row + end - first), np.arange(first, end)
        edges = self.starts[row : rows.stop + 1]
        lines, at = self.lines[edges[0] : edges[-1]].copy(), edges[:-1] - edges[0]

        def put(places: NDArray, values: NDArray, width: int, zero: str = "0") -> None:
            for digit in range(width - 1, -1, -1):
                values, last = np.divmod(values, 10 if zero == "0" else 26)
                lines[places + digit] = last + ord(zero)

        put(at, numbers, 9)
        clock = np.unravel_index(numbers, (100, 12, 28, 24, 60, 60))
        for place, (values, least) in enumerate(zip(clock, (0, 1, 1, 0, 0, 0), strict=True)):
            put(at + 12 + 3 * place, values + least, 2)
        moved = self.points[rows] + self.chance.uniform(-0.07, 0.07, (len(at), 2))
        for axis, (column, width, limit) in enumerate([(31, 2, 90), (40, 3, 180)]):
            lines[at[moved[:, axis] < 0] + column] = ord("-")
            whole, part = np.divmod(
                (np.abs(moved[:, axis]).clip(0, limit) * 1e4).astype(int), 10**4
            )
            put(at + column + 1, whole, width)
            put(at + column + width + 2, part, 4)
        put(at[self.named[rows]] + len(START), np.array(copy), COPY_DIGITS)
        ends = edges[1:] - edges[0]
        put(ends - 2 - WORD_LETTERS, self.chance.zipf(1.1, len(at)), WORD_LETTERS, "a")
        return lines.tobytes()


def within_161_km(home: Home, model: Path, asked: Path, method: str) -> str:
    lines = home.run("locate", "predict", asked, "--model", model, "--method", method).splitlines()
    nowhere = [{"lat": np.nan, "lon": np.nan}]
    guesses = [(json.loads(line)["guesses"] or nowhere)[0] for line in lines]
    points = [(g["lat"], g["lon"], r.lat, r.lon) for g, r in zip(guesses, read(asked), strict=True)]
    return f"{100 * np.mean(distance_km(*np.transpose(points)) <= 161):.1f}"


def measure(home: Home, paths: list[Path], asked: Path) -> dict[str, str]:
    model = home.folder / "model"
    run = measured(home, "locate", "train", *paths, "--model", model, "--no-gazetteer", "--json")
    made = json.loads(run.output)["model"]
    sizes = {path.name: path.stat().st_size for path in model.rglob("*.npy")}
    found = {name: f"{made[name]:,}" for name in ("messages", "authors", "terms", "leaves")}
    for name, array in (("terms counted", "counts.keys"), ("cells", "totals.rows")):
        found[name] = f"{len(np.load(next(model.rglob(f'{array}.npy')), mmap_mode='r')):,}"
    found |= {
        "CPU s": f"{run.cpu_seconds:.0f}",
        "CPU µs a message": f"{run.cpu_seconds / made['messages'] * 1e6:.1f}",
        "of it the kernel's": f"{run.system_seconds / made['messages'] * 1e6:.1f}",
        "wall s": f"{run.wall_seconds:.0f}",
        "peak of a worker, MB": f"{run.worker_bytes / 1e6:.0f}",
        "peak of the coordinator, MB": f"{run.own_bytes / 1e6:.0f}",
        "peak of all, MB": f"{run.total_bytes / 1e6:.0f}",
        "most open files": str(run.open_files),
        "peak of work space and model, GB": f"{run.disk_bytes / 1e9:.1f}",
        "model, GB": f"{sum(sizes.values()) / 1e9:.1f}",
    }
    for method in ("best", "density"):
        found[f"`{method}` within 161 km, %"] = within_161_km(home, model, asked, method)
    shutil.rmtree(model)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--full", action="store_true")
    parser.add_argument(
        "--millions", type=float, nargs="+", help="Sizes, in quarters of a million."
    )
    options = parser.parse_args()
    millions = options.millions or ([1, 10, 50] if options.full else [0.25])
    copies = Copies(options.data / "geotagged/notes_train.csv.gz")
    with scratch_home() as home:
        paths = [home.folder / f"{n:04}.csv.zst" for n in range(round(max(millions) * 1e6 / PART))]
        for number, path in enumerate(paths):
            path.write_bytes(zstandard.compress(copies.csv(number * PART, (number + 1) * PART), 1))
        del copies
        # Real notes, later than those that the messages were made from.
        asked, later = home.folder / "asked.jsonl", options.data / "geotagged/notes_dev.csv.gz"
        asked.write_bytes(msgspec.json.Encoder().encode_lines(list(islice(read(later), ASKED))))
        warm_up(home, options.data)
        columns = []
        for size in millions:
            columns.append(measure(home, paths[: round(size * 1e6 / PART)], asked))
            print(columns[-1], file=sys.stderr)
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print_table(rows[0], rows[1:])


if __name__ == "__main__":
    main()
