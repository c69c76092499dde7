"""The manual's pages, and a runner that follows one as its reader would."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
FENCED = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")


def command_lines(block):
    return block.replace("\\\n", " ").splitlines()


def _single_spaced(text):
    return " ".join(text.split())


class Walkthrough:
    """Runs a page's `sh` blocks in order, with a server, and checks its `output` blocks."""

    def __init__(self, geoloom, page):
        for folder in ("tutorial", "studies"):
            shutil.copytree(DOCS / folder, geoloom.folder / "docs" / folder)
        self.geoloom = geoloom
        self.url = geoloom.env["GEOLOOM_URL"] = geoloom.serve().url
        blocks = FENCED.findall((DOCS / page).read_text())
        self.blocks = [block for block in blocks if block[0] in ("sh", "output")]

    def run(self, words):
        """Run the next block, which must have these words. Gives what each command wrote."""
        _, commands = self.blocks.pop(0)
        assert words in commands
        finished = []
        for line in command_lines(commands):
            program, *arguments = shlex.split(line, comments=True)
            assert program == "geoloom"
            finished.append(self.geoloom(*arguments))
        if self.blocks and self.blocks[0][0] == "output":
            printed = _single_spaced(" ".join(each.stdout + each.stderr for each in finished))
            for line in self.blocks.pop(0)[1].splitlines():
                assert _single_spaced(line) in printed
        return [each.stdout for each in finished]


@pytest.fixture
def follow(geoloom):
    """`follow("tutorial.md")` starts on a page. The test fails unless it gets to the page's end."""
    started = []

    def start(page):
        started.append(Walkthrough(geoloom, page))
        return started[-1]

    yield start
    assert [block for each in started for block in each.blocks] == []
