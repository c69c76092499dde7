"""Collections too large to upload, which an administrator puts or links in the home."""

from collections.abc import Iterable

from corpus.errors import Refusal
from corpus.home import home


def names() -> list[str]:
    entries = home("collections").iterdir()
    return sorted(entry.name for entry in entries if entry.exists() and entry.name[0] != ".")


def paths(chosen: Iterable[str]) -> list[str]:
    known = names()
    for name in chosen:
        if name not in known:
            raise Refusal(f"This server has no collection {name!r}.")
    return [str(home("collections") / name) for name in chosen]
