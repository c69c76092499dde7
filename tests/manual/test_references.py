"""Every link, command and option that the manual shows exists, and nothing is left out of it."""

import re
from pkgutil import resolve_name

import click
import pytest

from geoloom.cli import COMMANDS
from tests.manual.pages import DOCS, FENCED, ROOT, command_lines

MANUAL = sorted(set(DOCS.rglob("*.md")) - set(DOCS.glob("benchmarks/*")))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
COMMAND = re.compile(r"\bgeoloom ([a-z-]+)(?= ([a-z-]+)|)([^|;&]*)")
OPTION = re.compile(r"(?<![^\s\[])--?[a-z][\w-]*")


def name_of(page):
    return str(page.relative_to(ROOT))


def prose(page):
    return FENCED.sub("", page.read_text())


def links(page):
    """The file and the anchor of each link that stays in the repository."""
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def code(page):
    """Each line of the page's shell blocks, and each piece of code in its sentences."""
    for language, block in FENCED.findall(page.read_text()):
        if language in ("sh", "text"):
            yield from command_lines(block)
    yield from re.findall(r"`([^`]+)`", prose(page).replace("\n", " "))


@pytest.fixture(scope="module")
def commands():
    """Each command and group, by the words that name it."""
    found = {(name,): resolve_name(entry.path) for name, entry in COMMANDS.items()}
    for (name,), group in list(found.items()):
        if isinstance(group, click.Group):
            found |= {(name, word): command for word, command in group.commands.items()}
    return found


def options_of(command):
    return {
        "--help",
        *(flag for each in command.params for flag in each.opts + each.secondary_opts),
    }


def unknown_in(line, commands):
    """The commands and options in a line of shell that `geoloom` does not have."""
    line = re.sub(r"""'[^']*'|"[^"]*"|\s#.*""", "", line)
    for first, second, rest in COMMAND.findall(line):
        if first in ("--help", "--version"):
            continue
        is_group = isinstance(commands.get((first,)), click.Group)
        words = (first, second) if is_group and second and second[0] != "-" else (first,)
        if words not in commands:
            yield " ".join(words)
            continue
        for option in set(OPTION.findall(rest)) - options_of(commands[words]):
            yield " ".join([*words, option])


def test_a_wrong_command_or_option_is_noticed(commands):
    line = "geoloom batch crate x | geoloom export x --al -o f | geoloom gone | sort --stable"
    assert list(unknown_in(line, commands)) == ["batch crate", "export --al", "gone"]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_command_shown_exists_and_has_its_options(page, commands):
    assert [wrong for line in code(page) for wrong in unknown_in(line, commands)] == []


@pytest.mark.parametrize("page", MANUAL, ids=name_of)
def test_every_option_named_alone_belongs_to_some_command(page, commands):
    named = {each for piece in code(page) if piece[:2] == "--" for each in OPTION.findall(piece)}
    assert named - set().union(*map(options_of, commands.values())) == set()


def test_every_command_is_in_the_manual():
    manual = " ".join(" ".join(page.read_text().split()) for page in MANUAL)
    assert [name for name in COMMANDS if f"geoloom {name}" not in manual] == []


def test_the_index_leads_to_every_page():
    index = DOCS / "README.md"
    assert set(MANUAL) - {index, *(file for file, _ in links(index))} == set()
