"""The manual: the tutorial's commands run, and every command and link is accounted for."""

import re
import shlex
import shutil
from pathlib import Path

from geoloom.cli import COMMANDS
from tests.operations.study import Caller
from tests.support.processes import wait_for

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
PLACES = re.compile("Cork|Leeds|New York|Sydney|Paris|Texas|Oregon|California|Jakarta")


def tag_everything(worker):
    while task := worker.post("tagging/next"):
        answers = [
            {"id": message["id"], "spans": [m.span() for m in PLACES.finditer(message["text"])]}
            for message in task["messages"]
        ]
        worker.post("tagging/answer", json={"task": task["task"], "answers": answers})


def geocode_everything(expert):
    def finished():
        expert.geocode("first")
        return expert.client.get("projects/first/status").json()["status"]["complete"] == 8

    wait_for(finished)


def test_the_tutorial_leads_to_a_release_and_a_score(geoloom):
    shutil.copytree(ROOT / "docs/tutorial", geoloom.folder / "docs/tutorial")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    server = geoloom.serve()

    for line in "".join(blocks).splitlines():
        program, *arguments = shlex.split(line)
        assert program == "geoloom"
        printed = geoloom(*arguments).stdout
        # What the tutorial has its reader do in the browser.
        if arguments[0] == "invite":
            tag_everything(Caller(server.url, printed))
        elif arguments[0] == "status":
            token = geoloom("user", "add", "me", "--project", "first", "--role", "expert").stdout
            geocode_everything(Caller(server.url, token))

    assert len((geoloom.folder / "corpus.jsonl").read_text().splitlines()) == 8
    assert geoloom("release", "verify", "first-v1.zip").returncode == 0
    assert re.search(r"F1.*\d", printed)


def test_every_command_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    assert [name for name in COMMANDS if f"geoloom {name}" not in manual] == []


def test_every_link_in_the_manual_leads_somewhere():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
