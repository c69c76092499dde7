"""A manager's own strings, typed or from a gettext PO file. They are how a language is added."""

import codecs
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import IO
from unicodedata import category

from django.db import transaction

from annotate.models import Corrections
from annotate.tagging.examples import parse_examples
from annotate.tagging.wording.catalogues import corrections_of, language_of, shipped
from annotate.tagging.wording.strings import ENGLISH, EXAMPLES
from corpus.base.errors import Refusal
from corpus.models import Project
from corpus.project_options import parse_language

LONGEST_STRING = 500
MOST_FILE_BYTES = 1024**2
# Mechanical Turk's limit.
_LONGEST_TITLE = 128
_PLACEHOLDER = re.compile(r"\{\w*\}")
_TWO_WORDS = re.compile(r"[^\[\]]*(\[[^\[\]]+\][^\[\]]*){2}")


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    english: str
    text: str
    # Who wrote it: the manager, a machine for a shipped translation, or nobody if it is in English.
    source: str


def entries(project: Project) -> list[Entry]:
    own, translations = corrections_of(project), shipped(language_of(project))
    machine = "machine" if translations != ENGLISH else "english"
    return [
        Entry(
            name, english, own.get(name, translations[name]), "manager" if name in own else machine
        )
        for name, english in ENGLISH.items()
    ]


def checked(name: str, typed: str) -> str:
    """The string on one line, if the page can use it. Empty means the shipped one."""
    if name not in ENGLISH:
        raise Refusal("Workers read no string of this name.")
    if not (text := re.sub(r"\s*[\t\r\n]\s*", " ", typed.strip())):
        return ""
    longest = _LONGEST_TITLE if name == "listing_title" else LONGEST_STRING
    if len(text) > longest or any(category(sign) in ("Cc", "Cs") for sign in text):
        raise Refusal(f"Write at most {longest} characters of plain text.")
    wanted, found = (set(_PLACEHOLDER.findall(each)) for each in (ENGLISH[name], text))
    if missing := wanted - found:
        raise Refusal(f"Keep {min(missing)} as it is. The page fills it in.")
    if strange := found - wanted:
        raise Refusal(f"The page has nothing to fill {min(strange)} with.")
    if name == "lesson_text" and not _TWO_WORDS.fullmatch(text):
        raise Refusal("Use a place name of two words, and put each in its own [brackets].")
    if name in EXAMPLES:
        parse_examples(text)
    return text


@transaction.atomic
def correct(project: Project, typed: Mapping[str, str]) -> int:
    """Store all of the strings or none, for the project's language. Returns how many changed."""
    language = language_of(project)
    rows = Corrections.objects.select_for_update()
    row, _ = rows.get_or_create(project=project, language=language)
    before = dict(row.texts)
    for name, given in typed.items():
        try:
            text = checked(name, given)
        except Refusal as error:
            raise Refusal(f"{name[:40]}: {error} Nothing was saved.") from None
        if text in ("", shipped(language)[name]):
            row.texts.pop(name, None)
        else:
            row.texts[name] = text
    row.save()
    return sum(before.get(name) != row.texts.get(name) for name in typed)


def write_file(project: Project) -> bytes:
    """Every string, for Poedit or a translator. Those still in English have no translation."""
    from babel.messages import Catalog, pofile

    catalogue = Catalog(
        locale=language_of(project),
        project="Geoloom",
        header_comment="# What Geoloom's workers read. Keep {placeholders} and [brackets].",
        fuzzy=False,
    )
    for entry in entries(project):
        text = "" if entry.source == "english" else entry.text
        catalogue.add(entry.english, text, context=entry.name)
    content = io.BytesIO()
    pofile.write_po(content, catalogue, width=100)
    return content.getvalue()


def load_file(project: Project, stream: IO[bytes]) -> str:
    """Take the translations of a PO file as corrections, and say what was done."""
    from babel.messages import pofile

    if len(content := stream.read(MOST_FILE_BYTES + 1)) > MOST_FILE_BYTES:
        raise Refusal("This file is over 1 MB, so it is not one that holds Geoloom's strings.")
    lines = b"\n".join(content.removeprefix(codecs.BOM_UTF8).splitlines())
    try:
        catalogue = pofile.read_po(io.BytesIO(lines), abort_invalid=True)
        stated = parse_language(catalogue.locale_identifier or "")
    except UnicodeError:
        raise Refusal("The file is not in the encoding that it states. Save it as UTF-8.") from None
    except (pofile.PoFileError, ValueError, LookupError) as error:
        raise Refusal(f"This is not a PO file in UTF-8 that can be read: {error}"[:300]) from None
    if stated not in ("", language_of(project)):
        raise Refusal(
            f"The file is for the language {stated}, but the project's is {language_of(project)}."
            " Change the project's language first."
        )
    given = [each for each in catalogue if each.id and each.string]
    usable = [each for each in given if each.context in ENGLISH and not each.fuzzy]
    if not usable:
        raise Refusal("The file holds no finished translation of a string that workers read.")
    changed = correct(project, {str(each.context): str(each.string) for each in usable})
    left_out = len(given) - len(usable)
    note = f" Left out as unknown or marked as needing work: {left_out}." if left_out else ""
    return f"Strings changed: {changed}.{note}"
