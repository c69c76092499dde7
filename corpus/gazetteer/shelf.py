"""Where embedded indexes are kept: a folder each, and a link to the one in service."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from corpus.home import home


class Shelf:
    def __init__(self, name: str) -> None:
        self.folder = home("gazetteer", name)

    def current(self) -> Path | None:
        try:
            return self.folder / (self.folder / "current").read_text()
        except FileNotFoundError:
            return None

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A new folder, deleted afterwards unless published. The caller holds the lock."""
        self._sweep()
        folder = self.folder / secrets.token_hex(8)
        folder.mkdir()
        try:
            yield folder
        finally:
            self._sweep()

    def publish(self, folder: Path) -> None:
        """One rename switches every process over. Those still reading keep their mapped files."""
        pointer = folder / "current"
        pointer.write_text(folder.name)
        for path in folder.iterdir():
            with path.open("rb") as file:
                os.fsync(file.fileno())
        pointer.replace(self.folder / "current")

    def _sweep(self) -> None:
        current = self.current()
        for path in self.folder.iterdir():
            if path.is_dir() and path != current:
                shutil.rmtree(path, ignore_errors=True)
