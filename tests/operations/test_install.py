import subprocess
import sys
import zipfile
from pathlib import Path

import httpx

ROOT = Path(__file__).parents[2]


def test_the_wheel_holds_every_file_and_runs_outside_the_checkout(geoloom, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = set(wheel.namelist())
    geoloom.env["PYTHONPATH"] = str(tmp_path / "site")
    (tmp_path / "site/frontend/static/from-the-wheel.txt").write_text("yes")

    server = geoloom.serve("--no-worker")

    assert httpx.get(f"{server.url}/static/from-the-wheel.txt").text == "yes"
    assert "Sign in" in httpx.get(server.url, follow_redirects=True).text
    for package in ("geoloom", "corpus", "annotate", "locate", "frontend"):
        files = (path for path in (ROOT / package).rglob("*") if path.is_file())
        assert {
            str(p.relative_to(ROOT)) for p in files if p.suffix not in (".pyc", ".nbi", ".nbc")
        } <= packed
