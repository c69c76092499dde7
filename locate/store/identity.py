"""Hashes that stand for authors and for messages, neither of which a model stores as text."""

import os
import secrets
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from corpus.base.errors import Refusal
from corpus.base.files import replacing
from corpus.text.hashes import BASE
from corpus.text.records import Record
from locate.methods.model import NO_AUTHOR, NO_TIME

KEY_FILE = "author.key"
KEY_VARIABLE = "GEOLOOM_LOCATE_KEY"
# A fingerprint is 40 bits of the text's hash, then 24 of the point's.
POINT_BITS = np.uint64(2**24 - 1)


def make_key(folder: Path) -> None:
    """Give a model a key of its own, unless it has one or the user holds the key."""
    if not (os.environ.get(KEY_VARIABLE) or (folder / KEY_FILE).exists()):
        with replacing(folder / KEY_FILE, private=True) as draft:
            draft.write_text(secrets.token_hex(32))


def key_file(*folders: Path | None) -> Path | None:
    paths = (folder / KEY_FILE for folder in folders if folder)
    return next(filter(Path.exists, paths), None)


def read_key(*folders: Path | None, check: int | None = None) -> bytes:
    """The key in the first of the folders that has one, or else the user's."""
    path = key_file(*folders)
    secret = path.read_bytes() if path else os.fsencode(os.environ.get(KEY_VARIABLE, ""))
    key = blake2b(secret).digest()
    if not secret or check not in (None, key_check(key)):
        raise Refusal(
            f"This model's authors are hashed with a key that is not here. Set {KEY_VARIABLE} "
            "to the value it had in training."
        )
    return key


def key_check(key: bytes) -> int:
    return int.from_bytes(blake2b(key=key, digest_size=4, person=b"check").digest())


def hash_authors(authors: Sequence[str | None], key: bytes) -> NDArray[np.uint64]:
    hashes, keyed = dict.fromkeys(authors, NO_AUTHOR), blake2b(key=key, digest_size=8)
    for author in hashes:
        if author and (name := author.strip().encode("utf-8", "replace")):
            (own := keyed.copy()).update(name)
            hashes[author] = int.from_bytes(own.digest())
    return np.array([hashes[author] for author in authors], np.uint64)


def seconds(records: Sequence[Record]) -> NDArray[np.int64]:
    times = [record.created_at.timestamp() if record.created_at else NO_TIME for record in records]
    return np.array(times).astype(np.int64)


def fingerprints(texts: Sequence[str], lat: NDArray, lon: NDArray) -> NDArray[np.uint64]:
    north, east = (np.rint((axis + 180) * 1e5).astype(np.uint64) for axis in (lat, lon))
    point = (north << np.uint64(32) | east) * np.uint64(BASE) >> np.uint64(40)
    return hash_texts(texts) & ~POINT_BITS | point


def hash_texts(texts: Iterable[str]) -> NDArray[np.uint64]:
    digests = [blake2b(text.encode("utf-8", "replace"), digest_size=8).digest() for text in texts]
    return np.frombuffer(b"".join(digests), "<u8")


def among(prints: NDArray, seen: NDArray, anywhere: NDArray | bool = False) -> NDArray[np.bool_]:
    """Which fingerprints are in the sorted `seen`. Where `anywhere`, the text alone decides."""
    slack = POINT_BITS * np.asarray(anywhere, np.uint64)
    return seen.searchsorted(prints & ~slack) < seen.searchsorted(prints | slack, "right")
