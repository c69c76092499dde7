"""A list of candidates as a few kilobytes: a version byte, then deflated JSON columns."""

import zlib
from collections.abc import Sequence
from typing import Any

import msgspec

_VERSION = b"\x01"


def pack(candidates: Sequence[Any]) -> bytes:
    rows = msgspec.to_builtins(candidates)
    columns = {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}
    if rows:
        columns["score"] = [round(score, 2) for score in columns["score"]]
    return _VERSION + zlib.compress(msgspec.json.encode(columns))


def unpack(packed: bytes | memoryview) -> list[dict[str, Any]]:
    columns = msgspec.json.decode(zlib.decompress(packed[len(_VERSION) :]))
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
