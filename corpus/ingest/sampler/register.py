"""Every post of a pool as twelve bytes on disk: the start of its ticket, and its keywords.

Weights need the number of different posts, and no bounded memory can tell that exactly.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from numpy.typing import NDArray

TICKET_BYTES = 8
ROWS_AT_ONCE = 2**20
_ROW = [("ticket", "<u8"), ("mask", "<u4")]
_ROW_BYTES = 12
_MOST_PARTS = 200


class RegisterWriter:
    def __init__(self, stream: IO[bytes]) -> None:
        self._write = stream.write
        # A mask may have 500 bits, so a row holds its number.
        self._numbers: dict[int, bytes] = {}

    def add(self, ticket: bytes, mask: int) -> None:
        if not (number := self._numbers.get(mask)):
            number = self._numbers[mask] = len(self._numbers).to_bytes(4, "little")
        self._write(ticket[:TICKET_BYTES] + number)

    @property
    def masks(self) -> list[int]:
        return list(self._numbers)


class Register(NamedTuple):
    """One shard's."""

    path: Path
    masks: list[int]


def count_posts(registers: Sequence[Register]) -> Counter[int]:
    """How many different tickets have each mask."""
    # The processes that only write have no use for NumPy, which is slow to load.
    import numpy as np

    masks = sorted({mask for register in registers for mask in register.masks})
    numbers = {mask: number for number, mask in enumerate(masks)}
    rows = sum(register.path.stat().st_size for register in registers) // _ROW_BYTES
    counts = np.zeros(len(masks), np.int64)
    with ExitStack() as files:
        # A ticket's copies all go to one part, and a part fits in memory.
        parts = [
            files.enter_context(TemporaryFile(dir=registers[0].path.parent))
            for _ in range(min(1 + rows // ROWS_AT_ONCE, _MOST_PARTS) if rows else 0)
        ]
        for register in registers:
            renumbered = np.array([numbers[mask] for mask in register.masks], np.uint32)
            for chunk in _chunks(register.path):
                chunk["mask"] = renumbered[chunk["mask"]]
                part_of = (chunk["ticket"] % len(parts)).astype(np.uint8)
                ends = np.cumsum(np.bincount(part_of, minlength=len(parts)))
                pieces = np.split(chunk.take(np.argsort(part_of, kind="stable")), ends[:-1])
                for part, piece in zip(parts, pieces, strict=True):
                    part.write(piece.tobytes())
        for part in parts:
            part.seek(0)
            held = np.frombuffer(part.read(), _ROW)
            first = np.unique(held["ticket"], return_index=True)[1]
            counts += np.bincount(held["mask"][first], minlength=len(masks))
    return Counter(dict(zip(masks, counts.tolist(), strict=True)))


def registered(registers: Iterable[Register], tickets: Collection[bytes]) -> set[bytes]:
    """Those of the tickets that are in the pool."""
    import numpy as np

    if not (given := list(tickets)):
        return set()
    wanted = np.frombuffer(b"".join(ticket[:TICKET_BYTES] for ticket in given), "<u8")
    found = np.zeros(len(wanted), bool)
    for register in registers:
        for chunk in _chunks(register.path):
            there = np.sort(chunk["ticket"])
            found |= there.take(np.searchsorted(there, wanted), mode="clip") == wanted
    return {given[at] for at in np.flatnonzero(found).tolist()}


def _chunks(path: Path) -> Iterator["NDArray[Any]"]:
    import numpy as np

    with path.open("rb") as stream:
        while len(chunk := np.fromfile(stream, _ROW, ROWS_AT_ONCE)):
            yield chunk
