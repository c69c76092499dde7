"""What each release stored opens, whole: as a home and as a backup."""

import json
import zipfile
from pathlib import Path

import pytest

from tests.operations.study import Caller, exported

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
    return expected


@each_release
def test_a_released_backup_restores(geoloom, kept):
    geoloom("restore", kept / "backup.zip")
    check_records(geoloom, kept)


@each_release
def test_a_released_home_opens_and_its_study_goes_on(geoloom, kept):
    zipfile.ZipFile(kept / "backup.zip").extractall(geoloom.folder)
    (geoloom.folder / "database-1.sqlite3").rename(geoloom.home / "geoloom.sqlite3")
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
