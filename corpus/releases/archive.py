"""A release's zip: writing it, checking it and reading it. Free of Django."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo, is_zipfile

import msgspec
from msgspec import Meta, Struct

from corpus.errors import Refusal
from corpus.exports.formats import chunks
from corpus.releases.splitting import SPLITS
from corpus.sources import limits

FORMAT = 1
MANIFEST, SUMS = "geoloom-release.json", "SHA256SUMS"
Line = TypeVar("Line")


class Options(Struct, frozen=True):
    """What a manager chooses about a release."""

    seed: int = 0
    # The percentages meant for train, dev and test.
    split: Annotated[tuple[int, ...], Meta(min_length=3, max_length=3)] = (80, 10, 10)
    ids_only: bool = False
    # Authors, profile locations and origin coordinates.
    personal: bool = False
    answers: bool = False
    # Export formats in which each split is written too.
    also: tuple[str, ...] = ()
    creators: str = ""
    licence: str = ""


class Manifest(Struct):
    format: int
    project: str
    version: str
    date: str
    options: Options
    messages: dict[str, int]
    mentions: dict[str, int]
    # Messages of the project that are not in the release, by status.
    left_out: dict[str, int]


def write(path: Path, files: Mapping[str, Iterable[bytes]]) -> str:
    """Write the files and their checksums, and return the zip's. Equal files give an equal zip."""
    with ZipFile(path, "w") as archive:
        sums = [f"{_add(archive, name, pieces)}  {name}\n" for name, pieces in files.items()]
        _add(archive, SUMS, ["".join(sums).encode()])
    return checksum(path)


def _add(archive: ZipFile, name: str, pieces: Iterable[bytes]) -> str:
    digest, entry = hashlib.sha256(), ZipInfo(name)
    entry.compress_type, entry.external_attr = ZIP_DEFLATED, 0o100644 << 16
    with archive.open(entry, "w", force_zip64=True) as member:
        for chunk in chunks(pieces):
            digest.update(chunk)
            member.write(chunk)
    return digest.hexdigest()


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def is_release(path: Path) -> bool:
    if not (path.is_file() and is_zipfile(path)):
        return False
    with _opened(path) as archive:
        return MANIFEST in archive.namelist()


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            most = max(limits.FREELY_UNPACKED_BYTES, limits.UNPACKING_RATIO * path.stat().st_size)
            if sum(entry.file_size for entry in archive.infolist()) > most:
                raise Refusal(
                    f"{path.name} unpacks to over {limits.UNPACKING_RATIO} times its size."
                )
            yield archive
    except (BadZipFile, KeyError, ValueError, EOFError, RuntimeError, zlib.error) as error:
        raise Refusal(f"{path.name} is not an intact release: {error}") from None


def verify(path: Path) -> Manifest:
    """The manifest, or a refusal that names a file which is not as it was released."""
    with _opened(path) as archive:
        stored: dict[str, Any] = msgspec.json.decode(archive.read(MANIFEST), type=dict)
        if stored.get("format") != FORMAT:
            raise Refusal(f"{path.name} was made by a later Geoloom. Upgrade to read it.")
        sums = dict(line.split("  ", 1)[::-1] for line in archive.read(SUMS).decode().splitlines())
        for name in sorted({*archive.namelist(), *sums} - {SUMS}):
            with archive.open(name) as member:
                digest = hashlib.file_digest(member, "sha256")  # type: ignore[call-overload]
            if digest.hexdigest() != sums.get(name):
                raise Refusal(f"{name} in {path.name} does not match its checksum.")
        return msgspec.convert(stored, Manifest)


def splits_named(split: str) -> Sequence[str]:
    return SPLITS if split == "all" else [split]


def lines(path: Path, split: str, kind: type[Line]) -> Iterator[Line]:
    """The lines of one split, or of "all"."""
    decode = msgspec.json.Decoder(kind).decode
    with _opened(path) as archive:
        for name in splits_named(split):
            with archive.open(f"{name}.jsonl") as member:
                yield from map(decode, member)
