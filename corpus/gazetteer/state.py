"""The gazetteer in service: opening it, and noticing when it has been replaced."""

from __future__ import annotations

import os
import time
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from corpus.errors import Refusal, Unavailable
from corpus.gazetteer.places import Progress, unwatched
from corpus.gazetteer.shelf import Shelf

if TYPE_CHECKING:
    from corpus.gazetteer.gazetteer import Gazetteer
    from corpus.gazetteer.index import Index
    from corpus.gazetteer.solr import Core

# After Solr has kept one request waiting, the next ones are told so at once for this long.
BACK_OFF_SECONDS = 10
_hung: dict[str, tuple[float, str]] = {}


def solr_url() -> str:
    return os.environ.get("SOLR_URL", "")


def open_gazetteer(progress: Progress | None = None) -> Gazetteer:
    """The gazetteer as it is now, which is the default one, built here, until another is loaded."""
    while not (gazetteer := open_if_built()):
        from corpus.gazetteer.loading import ensure_built

        ensure_built(progress or unwatched)
    return gazetteer


def open_with_bar() -> Gazetteer:
    """For commands: shows the build, if there is one."""
    from corpus.console import progress_bar

    if gazetteer := open_if_built():
        return gazetteer
    with progress_bar("Building the gazetteer") as progress:
        return open_gazetteer(progress)


def open_if_built() -> Gazetteer | None:
    while version := in_service():
        local = Shelf("local").current()
        try:
            return _open(solr_url(), version, local)
        except (FileNotFoundError, ValueError) as error:
            # Unless a load has deleted the files since their folder was named.
            if (version, local) == (in_service(), Shelf("local").current()):
                raise Refusal(
                    f"The gazetteer's files are damaged ({error}). "
                    "Run `geoloom gazetteer load` or `geoloom gazetteer reset`."
                ) from None
    return None


def in_service() -> Path | str | None:
    """The embedded index's folder, or Solr's note of its generation."""
    if not (url := solr_url()):
        return Shelf("geonames").current()
    from corpus.gazetteer.solr import IN_SERVICE

    until, problem = _hung.get(url, (0, ""))
    if (asked := time.monotonic()) < until:
        raise Unavailable(problem)
    try:
        return _core(url).note(IN_SERVICE)
    except Unavailable as error:
        if time.monotonic() - asked > 1:
            _hung[url] = (time.monotonic() + BACK_OFF_SECONDS, str(error))
        raise


@cache
def _core(url: str) -> Core:
    from corpus.gazetteer.solr import Core

    return Core(url)


@lru_cache(1)
def _open(url: str, version: Path | str, local: Path | None) -> Gazetteer:
    from corpus.gazetteer.embedded import EmbeddedIndex
    from corpus.gazetteer.gazetteer import Gazetteer
    from corpus.gazetteer.layers import Layers

    index: Index
    if isinstance(version, Path):
        index = EmbeddedIndex(version)
    else:
        from corpus.gazetteer.solr import SolrIndex

        index = SolrIndex(_core(url), version)
    if local and (local / "about.json").exists():
        added = EmbeddedIndex(local)
        return Gazetteer(Layers(index, added), f"{index.about.edition} with {added.about.edition}")
    return Gazetteer(index, index.about.edition)


def location() -> str:
    return f"Solr at {_core(solr_url()).address}" if solr_url() else "Embedded index"


def describe() -> str:
    """One line on the gazetteer's health. Builds nothing."""
    if not (gazetteer := open_if_built()):
        return f"{location()}: empty, and filled on first use"
    gazetteer.search("a", limit=1)
    return f"{location()}: {gazetteer.edition}, {gazetteer.index.about.places:,} places"
