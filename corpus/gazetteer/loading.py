"""Replacing the gazetteer."""

import os
from pathlib import Path
from typing import Any

from corpus.gazetteer.building import Progress, build, parse_files
from corpus.gazetteer.shelf import Shelf
from corpus.home import lock


def ensure_default(progress: Progress) -> None:
    shelf = Shelf("geonames")
    with lock("gazetteer"), shelf.draft() as folder:
        if shelf.current():
            return
        if path := os.environ.get("GEOLOOM_DEFAULT_GAZETTEER"):
            build(parse_files([Path(path)], folder, progress), folder, Path(path).name, progress)
        else:
            from corpus.gazetteer import default

            build(default.default_runs(folder, progress), folder, default.edition(), progress)
        shelf.publish(folder)


def load(paths: list[Path], progress: Progress) -> dict[str, Any]:
    shelf = Shelf("geonames")
    with lock("gazetteer"), shelf.draft() as folder:
        runs = parse_files(paths, folder, progress)
        report = build(runs, folder, f"GeoNames {max(run.newest for run in runs)}", progress)
        shelf.publish(folder)
    return report
