"""spaCy's binary files, as `spacy apply` and `DocBin.to_disk` write them. Only spaCy reads them."""

import zlib
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import chain, islice
from typing import Any

from corpus.base.errors import Refusal
from corpus.readers.context import ReadContext
from corpus.readers.json_objects import Objects
from corpus.readers.streams import File, check_unpacked_size
from corpus.text.records import Record

# It opens with a map of a few entries, the first of which is its version.
_OPENING = b"\xa7version"
_STEP_BYTES = 1 << 20
_FIRST_DOCUMENTS = 200


def recognise(file: File) -> bool:
    try:
        return zlib.decompressobj().decompress(file.head[:4096], 1 + len(_OPENING))[1:] == _OPENING
    except zlib.error:
        return False


def read(file: File, context: ReadContext) -> Iterator[Record]:
    documents = _documents(file)
    first = list(islice(documents, _FIRST_DOCUMENTS))
    objects = Objects(context, first)
    for context.report.line, document in enumerate(chain(first, documents), 1):
        yield from objects.records(document)


def _documents(file: File) -> Iterator[dict[str, Any]]:
    if not find_spec("spacy"):
        raise Refusal(
            f"{file.name} is in spaCy's binary format, and spaCy is not installed. Install it, or"
            " write each document's to_json() on a line of its own."
        )
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    packed = file.from_start().read()
    try:
        _check_size(file.name, packed)
        for doc in DocBin().from_bytes(packed).get_docs(Vocab()):
            # Its `ents` are left out if nobody has looked for any.
            yield {"ents": None} | doc.to_json()
    except (zlib.error, ValueError, LookupError, TypeError, AssertionError):
        raise Refusal(f"{file.name} is damaged: spaCy cannot read it.") from None


def _check_size(name: str, packed: bytes) -> None:
    """spaCy unpacks the whole file at once."""
    unpacker, size, waiting = zlib.decompressobj(), 0, packed
    while piece := unpacker.decompress(waiting, _STEP_BYTES):
        size += len(piece)
        waiting = unpacker.unconsumed_tail
        check_unpacked_size(name, len(packed), size)
