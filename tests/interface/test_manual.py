"""The examples of docs/python.md run as they are written."""

import doctest
import re
from pathlib import Path

import pytest

import geoloom

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text()
SECTIONS = dict(re.findall(r"(?ms)^## (.*?)\n(.*?)(?=^## |\Z)", PAGE))


def run(heading):
    parser, runner = doctest.DocTestParser(), doctest.DocTestRunner()
    examples = parser.get_doctest(SECTIONS[heading], {"geoloom": geoloom}, heading, None, 0)
    outcome = runner.run(examples)
    assert outcome.attempted
    assert not outcome.failed


@pytest.mark.filterwarnings("error::geoloom.GeoloomWarning")
def test_the_tutorial_gives_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("A short tutorial")


def test_the_example_of_a_map():
    run("Tables and maps")


def test_the_example_of_a_pipeline():
    pytest.importorskip("spacy", reason="pip install spacy")
    run("spaCy")


def test_every_public_name_and_reading_option_is_in_the_manual():
    names = [*geoloom.__all__, *geoloom.interface.types.Reading.__annotations__]
    assert [name for name in names if not re.search(rf"`(geoloom\.)?{name}\b", PAGE)] == []
