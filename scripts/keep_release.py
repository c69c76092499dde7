"""Keep a small made-up home from this release, which every later version must open.

Run once for each release, from the checkout: python scripts/keep_release.py
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

ROOT = Path(__file__).parents[1]
KEPT = ROOT / "tests/operations/released" / version("geoloom")
STUDIES = ROOT / "docs/studies"
# Between them, these store one of everything that a later version must open.
BUILDING = [
    f"gazetteer load {ROOT / 'tests/gazetteer/places.tsv'}",
    f"gazetteer add local.csv {STUDIES / 'flood/made-up-valley.osm'}",
    "demo",
    "batch create demo --provider csv --size 2 -o batch",
    "release create demo v1 --split 50/0/50 --answers --allow-skew",
    "parser train demo --model home/parser.model",
    "evaluate demo@v1 layer:built-in",
    "project create storm --policy adaptive",
    f"sample storm {STUDIES / 'model/made-up-posts.csv'} --size 20 --prefer places",
    "import storm own.csv",
    "withdraw storm gone",
    "queue front storm first",
]
# What these print is kept too.
READING = [
    "export storm --all",
    "imports list storm --json",
    "layer export demo built-in",
    "audit report demo --json",
    "gazetteer search Hauptstraße --limit 1 --json",
]


def values_in(printed: str) -> list[Any]:
    """Of JSON Lines, or of one report."""
    return msgspec.json.Decoder().decode_lines(printed)


def keep(folder: Path) -> None:
    env = {**os.environ, "GEOLOOM_HOME": str(folder / "home")}

    def geoloom(line: str) -> str:
        command = [sys.executable, "-m", "geoloom", *line.split()]
        return subprocess.check_output(command, cwd=folder, env=env, text=True)

    (folder / "home").mkdir()
    (folder / "home/secret_key").write_text("a made-up key, for a made-up home")
    (folder / "local.csv").write_text("name,lat,lon\nMade-up Quay,51.9,-8.47\n")
    (folder / "own.csv").write_text("id,text,event\nfirst,Hail in Cork,a\ngone,Snow in Leeds,b\n")
    for line in BUILDING:
        geoloom(line)
    KEPT.mkdir(parents=True)
    expected = {
        "token": geoloom("user add made-up --project demo --role manager").strip(),
        "link": geoloom("invite demo").strip(),
        "records": values_in(geoloom("export demo --all --answers")),
        "printed": {line: values_in(geoloom(line)) for line in READING},
    }
    (KEPT / "expected.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n")
    # Finished jobs name this machine and its folders.
    with closing(sqlite3.connect(folder / "home/geoloom.sqlite3")) as database, database:
        database.execute("UPDATE corpus_job SET runner = '', arguments = '{}'")
        database.execute("UPDATE corpus_job SET report = replace(report, ?, '')", [f"{folder}/"])
    geoloom(f"backup {KEPT / 'backup.zip'}")


if __name__ == "__main__":
    if KEPT.exists():
        sys.exit(f"{KEPT} is kept already. What a release stored is never replaced.")
    with tempfile.TemporaryDirectory() as name:
        keep(Path(name))
