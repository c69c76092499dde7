"""The gazetteer in service: opening it, and noticing when it has been replaced."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from corpus.gazetteer.shelf import Shelf

if TYPE_CHECKING:
    from corpus.gazetteer.gazetteer import Gazetteer

Progress = Callable[[int, int | None, str], None]


def open_gazetteer(progress: Progress | None = None) -> Gazetteer:
    """The gazetteer as it is now, which is the default one, built here, until another is loaded."""
    from corpus.gazetteer.loading import ensure_default

    if not (folder := Shelf("geonames").current()):
        ensure_default(progress or (lambda done, total, note: None))
        return open_gazetteer()
    return _open(folder)


@lru_cache(1)
def _open(folder: Path) -> Gazetteer:
    from corpus.gazetteer.embedded import EmbeddedIndex
    from corpus.gazetteer.gazetteer import Gazetteer

    return Gazetteer(EmbeddedIndex(folder))


def describe() -> str:
    return "Embedded" if Shelf("geonames").current() else "Not built yet"
