"""Arrays and tables as .npy files in a folder. Nothing is pickled."""

import mmap
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from locate.methods.network import Network
from locate.methods.regions import Regions
from locate.methods.tables import KeyedRows

Loaded = TypeVar("Loaded", Regions, Network, KeyedRows)
Tick = Callable[[], None]
_COPIED_BYTES = 8 * 1024**2


@dataclass(frozen=True)
class Arrays:
    folder: Path

    def __truediv__(self, name: str) -> "Arrays":
        (self.folder / name).mkdir(mode=0o700, exist_ok=True)
        return Arrays(self.folder / name)

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.npy"

    def array(self, name: str) -> NDArray:
        return np.asarray(np.load(self.path(name), mmap_mode="r", allow_pickle=False))

    def load(self, kind: type[Loaded], name: str) -> Loaded:
        return kind(*(self.array(f"{name}.{field.name}") for field in fields(kind)))

    def table(self, name: str) -> KeyedRows:
        return self.load(KeyedRows, name)

    def atlas(self) -> Regions:
        return self.load(Regions, "atlas")

    def save(self, **contents: object) -> None:
        """Each value is an array, or a dataclass of arrays."""
        for name, value in contents.items():
            if isinstance(value, np.ndarray):
                np.save(self.path(name), value, allow_pickle=False)
            else:
                parts = fields(value)  # type: ignore[arg-type]
                self.save(**{f"{name}.{part.name}": getattr(value, part.name) for part in parts})

    def blocks(self, name: str, most_rows: int, most_keys: int) -> Iterator[KeyedRows]:
        """A table in at least one block of whole keys. The last key may go beyond `most_rows`."""
        first = 0
        while True:
            # Mapped anew each time, so that the pages of earlier blocks are let go.
            table = self.table(name)
            end = int(table.starts.searchsorted(table.starts[first] + most_rows))
            end = min(end, first + most_keys, len(table.keys))
            yield table.key_slice(first, end)
            if (first := end) == len(table.keys):
                return

    def files(self, name: str) -> list[Path]:
        """Those of an array or of a table."""
        return [*self.folder.glob(f"{name}.npy"), *self.folder.glob(f"{name}.*.npy")]

    def delete(self, *names: str) -> None:
        for name in names:
            for path in self.files(name):
                path.unlink(missing_ok=True)

    def adopt(self, path: Path) -> None:
        """Hold a file that never changes, without copying it if the file system allows."""
        with suppress(OSError):
            return (self.folder / path.name).hardlink_to(path)
        shutil.copy2(path, self.folder)

    @contextmanager
    def appending(self) -> Iterator["Appender"]:
        """What is added can be read once the block has ended."""
        appender = Appender(self)
        yield appender
        appender.finish()

    def join(self, name: str, sections: Sequence["Arrays"], tick: Tick = lambda: None) -> None:
        """Write the sections' arrays or tables end to end, with a `tick` before each section."""
        if len(sections) == 1:
            tick()
            for path in sections[0].files(name):
                self.adopt(path)
            return
        with self.appending() as into:
            for section in sections:
                tick()
                for piece in section._pieces(name):
                    into.add(**{name: piece})

    def _pieces(self, name: str) -> Iterable[NDArray | KeyedRows]:
        if self.path(name).exists():
            return [self.array(name)]
        rows = _COPIED_BYTES // max(self.array(f"{name}.rows")[:1].nbytes, 8)
        return self.blocks(name, rows, rows)


def let_go(stored: NDArray) -> None:
    """Take what was read of a mapped array out of this process's memory. It stays readable."""
    owner: Any = stored
    while not isinstance(owner, mmap.mmap):
        owner = owner.base
    owner.madvise(mmap.MADV_DONTNEED)


class Appender:
    """Writes arrays and tables piece by piece, and keeps no file open."""

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self._headers: dict[str, dict[str, Any]] = {}
        # For each table, its last key if it has one.
        self._last_keys: dict[str, list[int]] = {}

    def add(self, **pieces: NDArray | KeyedRows) -> None:
        """A table's piece may begin with more rows of the key that ended the one before."""
        for name, piece in pieces.items():
            if isinstance(piece, np.ndarray):
                self._append(name, piece)
                continue
            last = self._last_keys.get(name, [])
            skipped = int(piece.keys[:1].tolist() == last)
            self._last_keys[name] = piece.keys[-1:].tolist() or last
            self._append(f"{name}.keys", piece.keys[skipped:])
            self._append(f"{name}.starts", piece.starts[skipped:-1] + self._size(f"{name}.rows"))
            self._append(f"{name}.rows", piece.rows)

    def finish(self) -> None:
        for name in self._last_keys:
            self._append(f"{name}.starts", np.array([self._size(f"{name}.rows")], np.int64))
        for name, header in self._headers.items():
            # NumPy leaves room in a header for any length.
            with self._arrays.path(name).open("r+b") as file:
                np.lib.format.write_array_header_1_0(file, header)

    def _size(self, name: str) -> int:
        return self._headers[name]["shape"][0] if name in self._headers else 0

    def _append(self, name: str, part: NDArray) -> None:
        part, begun = np.ascontiguousarray(part), name in self._headers
        shape = self._size(name) + len(part), *part.shape[1:]
        with self._arrays.path(name).open("ab" if begun else "wb") as file:
            if not begun:
                self._headers[name] = np.lib.format.header_data_from_array_1_0(part)
                np.lib.format.write_array_header_1_0(file, self._headers[name])
            file.write(part.reshape(-1).view(np.uint8).data)
        self._headers[name]["shape"] = shape
