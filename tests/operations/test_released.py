"""What each release stored opens, whole: as a home and as a backup."""

import json
import sqlite3
import zipfile
from contextlib import closing
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

from geoloom.pipeline import JOBS
from scripts.keep_release import values_in
from tests.operations.study import Caller, exported
from tests.support.processes import wait_for

RELEASES = sorted(Path(__file__).with_name("released").iterdir())
each_release = pytest.mark.parametrize("kept", RELEASES, ids=[path.name for path in RELEASES])


def check_records(geoloom, kept):
    """Later versions may add fields to a record, and must keep those it had."""

    def within(old, new):
        if isinstance(old, dict):
            return all(within(value, new.get(key)) for key, value in old.items())
        if isinstance(old, list):
            return len(old) == len(new) and all(map(within, old, new))
        return old == new

    expected = json.loads((kept / "expected.json").read_text())
    assert within(expected["records"], exported(geoloom, "--all", "--answers", slug="demo"))
    for line, printed in expected.get("printed", {}).items():
        assert within(printed, values_in(geoloom(*line.split()).stdout)), line
    return expected


def lay_home(geoloom, kept):
    zipfile.ZipFile(kept / "backup.zip").extractall(geoloom.folder)
    return (geoloom.folder / "database-1.sqlite3").rename(geoloom.home / "geoloom.sqlite3")


@each_release
def test_a_released_backup_restores(geoloom, kept):
    geoloom("restore", kept / "backup.zip")
    check_records(geoloom, kept)


@each_release
def test_a_released_home_opens_and_its_study_goes_on(geoloom, kept):
    lay_home(geoloom, kept)
    (geoloom.folder / "ask.csv").write_text("text\nThe flood closed both bridges in Cork\n")

    expected = check_records(geoloom, kept)

    geoloom("release", "get", "demo", "v1", "-o", "v1.zip")
    geoloom("release", "verify", "v1.zip")
    assert "Made-up Quay" in geoloom("gazetteer", "search", "Made-up Quay").stdout
    assert "Cork" in geoloom("parse", "ask.csv", "--model", geoloom.home / "parser.model").stdout
    server = geoloom.serve("--no-worker")
    manager = Caller(server.url, expected["token"])
    [model] = manager.client.get("projects/demo/locate").json()
    assert manager.post(
        f"projects/demo/locate/{model['id']}/estimate", json={"messages": [{"text": "flood"}]}
    )
    assert len(manager.client.get("projects/demo/batches").json()) == 1
    assert manager.geocode("demo")
    assert Caller(server.url, expected["link"]).post("tagging/next")["messages"]


def test_jobs_of_the_first_release_still_run_and_show_their_reports(geoloom):
    posts = geoloom.folder / "posts.txt"
    posts.write_text("Flood in Cork\nFire in Leeds\n")
    with closing(sqlite3.connect(lay_home(geoloom, RELEASES[0]))) as database, database:
        [(queued,), (finished,), *_] = database.execute("SELECT id FROM corpus_job ORDER BY id")
        change = (
            "UPDATE corpus_job SET function = 'corpus.importing.jobs.import_files',"
            " state = ?, arguments = ?, report = ? WHERE id = ?"
        )
        arguments = json.dumps({"paths": [str(posts)], "columns": {}})
        report = json.dumps({"read": 731, "added": 731, "present": 0, "refused": 0})
        database.execute(change, ("queued", arguments, None, queued))
        database.execute(change, ("done", arguments, report, finished))
    token = json.loads((RELEASES[0] / "expected.json").read_text())["token"]

    manager = Caller(geoloom.serve().url, token).client

    assert wait_for(lambda: manager.get(f"jobs/{queued}").json()["report"])["added"] == 2
    assert manager.get(f"jobs/{finished}").json()["report"]["added"] == 731


def test_every_kind_of_job_that_was_ever_stored_has_a_function():
    released = import_module("corpus.migrations.0002_version_0_2").KINDS.values()

    assert set(released) <= set(JOBS)
    assert all(callable(resolve_name(function)) for function in JOBS.values())
    reports = Path(__file__).parents[2].glob("frontend/templates/reports/*.html")
    assert {path.stem for path in reports} <= set(JOBS)
