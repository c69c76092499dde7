"""CPU time and memory of `geoloom locate train` on real posts, beside a plain pass over the file.

    python -m benchmarks.locate_training DATA_FOLDER [--full]

The default uses the tweets alone; `--full` adds the notes.
"""

import argparse
import csv
import gzip
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from benchmarks.server import Home, print_table, scratch_home


@dataclass
class Run:
    """What a command took. Memory is resident size, and each of these is a peak."""

    output: str = ""
    cpu_seconds: float = 0
    system_seconds: float = 0
    wall_seconds: float = 0
    own_bytes: int = 0
    worker_bytes: int = 0
    total_bytes: int = 0
    open_files: int = 0
    disk_bytes: int = 0


def measured(home: Home, *arguments: Any) -> Run:
    """Run a command, and look at its processes ten times a second."""
    line, run = [sys.executable, "-m", "geoloom", *map(str, arguments)], Run()
    before, started, stored, looked = os.times(), time.perf_counter(), disk_bytes(home.folder), 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(line, env=home.env, stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                if looked % 5 == 0:
                    family = [process, *process.children(recursive=True)]
                own, *workers = (each.memory_info().rss for each in family)
                run.own_bytes = max(run.own_bytes, own)
                run.worker_bytes = max(run.worker_bytes, *workers, 0)
                run.total_bytes = max(run.total_bytes, own + sum(workers))
                run.open_files = max(run.open_files, *(each.num_fds() for each in family))
            if looked % 30 == 0:
                run.disk_bytes = max(run.disk_bytes, disk_bytes(home.folder) - stored)
            looked += 1
            time.sleep(0.1)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, line[:5])
        output.seek(0)
        run.output = output.read()
    run.system_seconds = os.times().children_system - before.children_system
    run.cpu_seconds = run.system_seconds + os.times().children_user - before.children_user
    run.wall_seconds = time.perf_counter() - started
    return run


def disk_bytes(folder: Path) -> int:
    sizes = {}
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                facts = Path(parent, name).stat()
                sizes[facts.st_ino] = facts.st_size
    return sum(sizes.values())


def warm_up(home: Home, data: Path) -> None:
    """Build the gazetteer and compile, which happen once."""
    posts = data / "geotagged/tweets_dev.csv.gz"
    home.run("locate", "train", posts, "--model", home.folder / "warm")


def plain_pass_seconds(path: Path) -> float:
    """Of reading the file and cutting it into words."""
    started = time.process_time()
    with gzip.open(path, "rt", newline="") as lines:
        for row in csv.DictReader(lines):
            re.findall(r"\w+", row["text"].lower())
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--full", action="store_true")
    options, rows = parser.parse_args(), []
    with scratch_home() as home:
        warm_up(home, options.data)
        for name in ["tweets", *["notes"] * options.full]:
            posts = options.data / f"geotagged/{name}_train.csv.gz"
            for flags in ([], ["--no-gazetteer"]):
                plain, model = plain_pass_seconds(posts), home.folder / f"model-{len(rows)}"
                run = measured(home, "locate", "train", posts, "--model", model, *flags)
                plain = (plain + plain_pass_seconds(posts)) / 2
                times = [run.cpu_seconds, run.wall_seconds, plain, run.cpu_seconds / plain]
                label = " ".join([name, *flags])
                rows.append([label, *(f"{t:.2f}" for t in times), f"{run.total_bytes / 1e6:.0f}"])
    print_table(["Input", "CPU s", "Wall s", "A plain pass, CPU s", "Passes", "Peak MB"], rows)


if __name__ == "__main__":
    main()
