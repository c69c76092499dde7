"""The files that a page or API call names, and how a user says they are laid out."""

from collections.abc import Iterable, Mapping
from typing import Any

from corpus import uploads
from corpus.errors import Refusal
from corpus.home import home
from corpus.sources.columns import NAMEABLE

IGNORABLE = ("mentions", "answers", "id", "author", "author_location", "created_at", "coordinates")
_PARTS = {"coordinates": ["lat", "lon"]}
NO_COLUMN = "-"
DATE_ORDERS = [("dmy", "Day first"), ("mdy", "Month first")]


def collections() -> list[str]:
    """Those too large to upload, which an administrator puts or links in the home."""
    entries = home("collections").iterdir()
    return sorted(entry.name for entry in entries if entry.exists() and entry.name[0] != ".")


def keep(files: Iterable[Any]) -> list[str]:
    """Store uploads and return their handles."""
    return [uploads.store(file).parent.name for file in files]


def paths(handles: Iterable[str], chosen: Iterable[str] = ()) -> list[str]:
    found, known = [str(uploads.find(handle)) for handle in handles], collections()
    for name in chosen:
        if name not in known:
            raise Refusal(f"This server has no collection {name!r}.")
        found.append(str(home("collections") / name))
    if not found:
        raise Refusal("Choose a file.")
    return found


def columns(given: Mapping[str, Any]) -> dict[str, str]:
    """From the fields `text_field` and its kin, `date_order`, `encoding` and `ignore`."""
    named = {field: given.get(f"{field}_field") for field in NAMEABLE}
    named |= {option: given.get(option) for option in ("date_order", "encoding")}
    chosen = {key: "" if name == NO_COLUMN else name for key, name in named.items() if name}
    return ignoring(chosen, given.get("ignore") or ())


def ignoring(named: Mapping[str, str], fields: Iterable[str]) -> dict[str, str]:
    parts = (part for field in fields for part in _PARTS.get(field, [field]))
    return {**named, **dict.fromkeys(parts, "")}
