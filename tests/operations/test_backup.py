import pytest

from tests.operations.study import Caller, exported
from tests.support.processes import Geoloom


@pytest.fixture
def other(tmp_path):
    (tmp_path / "other").mkdir()
    return Geoloom(tmp_path / "other")


def everything(geoloom):
    return exported(geoloom, "--all", "--answers", "--disputes", slug="demo")


def test_a_running_site_moves_from_sqlite_to_postgresql_and_back(geoloom, other, postgres_url):
    geoloom("demo")
    link = geoloom("invite", "demo").stdout
    server = geoloom.serve()
    task = Caller(server.url, link).post("tagging/next")
    before = everything(geoloom)

    geoloom("backup", "first.zip")
    other.env["DATABASE_URL"] = postgres_url
    other("restore", geoloom.folder / "first.zip")

    assert (geoloom.folder / "first.zip").stat().st_mode & 0o777 == 0o600
    assert everything(other) == before
    assert (other.home / "secret_key").read_text() == (geoloom.home / "secret_key").read_text()
    other("project", "create", "later")
    other("backup", "-o", "second.zip")

    assert "--replace" in geoloom("restore", other.folder / "second.zip", check=False).stderr
    geoloom("restore", other.folder / "second.zip", "--replace")

    assert everything(geoloom) == before
    assert "later" in geoloom("project", "list").stdout
    assert Caller(server.url, link).post("tagging/next") == task


def test_a_damaged_backup_changes_nothing(geoloom):
    geoloom("project", "create", "floods")
    geoloom("backup", "whole.zip")
    (geoloom.folder / "cut.zip").write_bytes((geoloom.folder / "whole.zip").read_bytes()[:-100])

    done = geoloom("restore", "cut.zip", "--replace", check=False)

    assert "not a whole Geoloom backup" in done.stderr
    assert "floods" in geoloom("project", "list").stdout
