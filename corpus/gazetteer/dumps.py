"""Opening GeoNames' files, telling which is which, and cutting them into blocks of lines."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import IO, Any

from corpus.errors import Refusal

BLOCK_BYTES = 8 * 1024**2
MOST_LINE_BYTES = 1024**2
_BESIDE_THE_DATA = re.compile(r"readme\.txt|iso-languagecodes\.txt|\..*", re.IGNORECASE)
EVERYTHING = ["allCountries", "alternateNamesV2"]
_DUMPS = [*EVERYTHING, "cities500", "cities1000", "cities5000", "cities15000"]
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


class Table(StrEnum):
    PLACES = "places"
    ALTERNATE_NAMES = "alternate names"
    COUNTRIES = "countries"
    DIVISIONS = "divisions"
    FEATURE_CODES = "feature codes"


_SHAPES = {
    Table.PLACES: rb"\d+(\t[^\t\n]*){3}(\t-?[\d.]+){2}(\t[^\t\n]*){13}",
    Table.ALTERNATE_NAMES: rb"\d+\t\d+(\t[^\t\n]*){6,8}",
    Table.COUNTRIES: rb"[A-Z]{2}\t[A-Z]{3}(\t[^\t\n]*){15,17}",
    Table.DIVISIONS: rb"[A-Z]{2}\.[^\t\n]+(\t[^\t\n]*){2}\t\d+\r?",
    Table.FEATURE_CODES: rb"[A-Z]\.[A-Z0-9]+(\t[^\t\n]*){1,2}",
}


@dataclass(frozen=True)
class Block:
    file: str
    table: Table
    first_line: int
    data: bytes


def dump_names(dumps: Iterable[str]) -> list[str]:
    """The published archives for names as someone typed them; by default, the whole world."""
    known = {dump.lower(): dump for dump in _DUMPS}
    names = []
    for dump in dumps or EVERYTHING:
        stem = dump.lower().strip(",").removesuffix(".zip")
        if stem not in known and not re.fullmatch("[a-z]{2}", stem):
            others = ", ".join(_DUMPS)
            raise Refusal(f"{dump!r} is not a country's code, such as NL, or one of {others}.")
        names.append(f"{known.get(stem, stem.upper())}.zip")
    return list(dict.fromkeys(names))


def files_in(paths: Iterable[Path]) -> list[Path]:
    """The paths, with each folder's files in its place."""
    files = []
    for path in paths:
        inside = [
            p for p in path.glob("*") if p.is_file() and not _BESIDE_THE_DATA.fullmatch(p.name)
        ]
        if path.is_dir() and not inside:
            raise Refusal(f"The folder {path} holds no files.")
        files += sorted(inside) or [path]
    return list(dict.fromkeys(files))


def read_blocks(paths: list[Path]) -> Iterator[tuple[Block, int]]:
    """Each block, with how many bytes of all the files have been read."""
    before = 0
    for path in paths:
        with path.open("rb") as raw, ExitStack() as stack:
            try:
                for name, stream in _members(path, raw, stack):
                    for block in _blocks(name, stream):
                        yield block, before + raw.tell()
            except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError):
                raise Refusal(f"{path.name} is damaged or incomplete. Fetch it again.") from None
        before += path.stat().st_size


def check_files(paths: list[Path]) -> None:
    """Refuse a wrong file before minutes are spent on the others."""
    for path in paths:
        if next(read_blocks([path]), None) is None:
            raise Refusal(f"{path.name} is empty.")


def _members(path: Path, raw: IO[bytes], stack: ExitStack) -> Iterator[tuple[str, IO[bytes]]]:
    suffix = path.suffix.lower()
    if suffix == ".zip":
        archive = stack.enter_context(zipfile.ZipFile(raw))
        for member in archive.infolist():
            name = Path(member.filename).name
            if not member.is_dir() and not _BESIDE_THE_DATA.fullmatch(name):
                try:
                    yield name, stack.enter_context(archive.open(member))
                except RuntimeError as error:
                    raise Refusal(f"{path.name} cannot be unpacked: {error}") from None
    else:
        yield path.name, stack.enter_context(_OPENERS[suffix](raw)) if suffix in _OPENERS else raw


def _blocks(name: str, stream: IO[bytes]) -> Iterator[Block]:
    table, line = None, 1
    while data := stream.read(BLOCK_BYTES):
        rest = stream.readline(MOST_LINE_BYTES)
        data += rest
        if table is None:
            data = data.removeprefix(b"\xef\xbb\xbf")
            table = _recognise(name, data)
        if len(rest) == MOST_LINE_BYTES:
            raise Refusal(f"{name} has a line of over a megabyte, which no GeoNames file has.")
        yield Block(name, table, line, data)
        line += data.count(b"\n")


def _recognise(name: str, data: bytes) -> Table:
    for line in io.BytesIO(data[:200_000]):
        for table, shape in _SHAPES.items():
            if re.fullmatch(shape, line.rstrip(b"\n")):
                return table
    raise Refusal(
        f"{name} is not a GeoNames file as published (UTF-8, tab-separated). Expected places "
        "(allCountries, a country or cities file), alternateNamesV2, admin1CodesASCII, "
        "admin2Codes, countryInfo or featureCodes. Add a table of your own as local places."
    )
