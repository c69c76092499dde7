"""A list of candidates as a few kilobytes: a version byte, then deflated JSON columns."""

import zlib
from collections.abc import Sequence
from typing import Any

import msgspec

from corpus.gazetteer import Candidate

_VERSION = b"\x01"


def pack(candidates: Sequence[Candidate]) -> bytes:
    fields = zip(*map(msgspec.structs.astuple, candidates), strict=True)
    columns = dict(zip(Candidate.__struct_fields__, fields, strict=False))
    columns["score"] = tuple(round(score, 2) for score in columns.get("score", ()))
    return _VERSION + zlib.compress(msgspec.json.encode(columns))


def unpack(packed: bytes | memoryview) -> list[dict[str, Any]]:
    columns = msgspec.json.decode(zlib.decompress(packed[len(_VERSION) :]))
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
