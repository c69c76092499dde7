"""The first step of training: stream a shard of the input into chunks of mergeable counts."""

import secrets
from collections import Counter
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import msgspec
import numpy as np
from numpy.typing import NDArray

from corpus.base.chunks import weighed_chunks
from corpus.base.progress import Progress, unwatched
from corpus.readers.context import Columns
from corpus.readers.post_kinds import is_automatic
from corpus.readers.shards import Shard, read_shard
from corpus.text.records import Record
from locate.methods import counts, grid, history, terms
from locate.methods.model import NO_AUTHOR, NO_TIME
from locate.methods.network import prepare_process
from locate.methods.tables import KeyedRows, distinct, offsets
from locate.store import identity
from locate.store.arrays import Arrays
from locate.store.folder import name_digest
from locate.training.runs import VISIT_ROWS

# A batch of records stays in the processor's cache. A chunk holds only arrays, of this many bytes.
BATCH_MESSAGES, BATCH_CHARACTERS = 2000, 400_000
CHUNK_BYTES = 40_000_000
MESSAGE = np.dtype([("author", "<u8"), ("cell", "<u4"), ("voice", "u1"), ("visit", history.VISIT)])
COUNTING = "Counting terms"


class Batch(NamedTuple):
    messages: NDArray
    # In UTF-8, each followed by a zero.
    texts: NDArray[np.uint8]
    keys: NDArray[np.uint64]
    # How many of the keys each message has.
    sizes: NDArray[np.int64]


def count_shard(
    work: str, shard: Shard, columns: Columns, base: str | None, progress: Progress = unwatched
) -> dict[str, Any]:
    """Write the shard's chunks under new names, so that two runs of it cannot collide."""
    prepare_process()
    shared = Arrays(Path(work))
    tally: Counter[str] = Counter()
    reports: list[Any] = []

    def reached(done: int, total: int) -> None:
        progress(done, total, COUNTING)

    records = read_shard(shard, columns=columns, reports=reports, strict=True, reached=reached)
    batches = _batches(records, shared, Arrays(Path(base)) if base else None, tally)
    names, rows = [], 0
    for chunk in weighed_chunks(batches, lambda b: sum(part.nbytes for part in b), CHUNK_BYTES):
        names.append(f"chunk-{secrets.token_hex(8)}")
        whole = Batch(*map(np.concatenate, zip(*chunk, strict=True)))
        chunk.clear()
        rows += len(whole.keys) + VISIT_ROWS * len(whole.messages)
        _write(shared / names[-1], whole)
        del whole
    return {"chunks": names, "rows": rows, "tally": tally, "reports": reports}


def _batches(
    read: Iterator[Record], work: Arrays, base: Arrays | None, tally: Counter[str]
) -> Iterator[Batch]:
    """The messages to learn from. `tally` counts them, and the others by why they are left out."""
    key, forgotten = identity.read_key(work.folder), work.array("forgotten")
    digests = msgspec.json.decode((work.folder / "barred.json").read_bytes(), type=set[str])
    deleted, seen = work.array("deleted"), base.array("seen") if base else np.zeros(0, np.uint64)
    for batch in weighed_chunks(read, lambda r: len(r.text), BATCH_CHARACTERS, BATCH_MESSAGES):
        standing = placed = [r for r in batch if r.lat is not None and r.lon is not None]
        if len(deleted):
            ids = identity.hash_texts([record.id for record in placed])
            standing = list(compress(placed, (~identity.among(ids, deleted)).tolist()))
        records = [record for record in standing if not is_automatic(record)]
        texts = [record.text for record in records]
        messages = _describe(records, texts, key)
        barred = identity.among(messages["author"], forgotten)
        if digests:
            barred |= np.array([name_digest(r.author or "") in digests for r in records], bool)
        kept = ~barred & ~identity.among(messages["visit"]["print"], seen)
        tally.update(
            read=len(batch),
            without_point=len(batch) - len(placed),
            automatic=len(standing) - len(records),
            forgotten=int(barred.sum()) + len(placed) - len(standing),
            already_known=int((~kept & ~barred).sum()),
            learned=int(kept.sum()),
        )
        if texts := list(compress(texts, kept.tolist())):
            cut = terms.cut(texts)
            yield Batch(messages[kept], packed(texts), cut.keys.copy(), np.diff(cut.starts))


def _describe(records: list[Record], texts: list[str], key: bytes) -> NDArray:
    messages = np.zeros(len(records), MESSAGE)
    lat, lon = np.array([r.lat for r in records], float), np.array([r.lon for r in records], float)
    messages["author"] = identity.hash_authors([record.author for record in records], key)
    messages["cell"], visits = grid.cells_of(lat, lon), messages["visit"]
    visits["time"], visits["lat"], visits["lon"] = identity.seconds(records), lat, lon
    visits["print"] = identity.fingerprints(texts, lat, lon)
    # Messages without an author are taken to share a voice when they share a day.
    unnamed = np.where(visits["time"] == NO_TIME, visits["print"] >> 40, visits["time"] // 86400)
    named = np.array([crc32(record.author.encode()) if record.author else 0 for record in records])
    messages["voice"] = np.where(messages["author"] == NO_AUTHOR, unnamed, named) % counts.VOICES
    return messages


def _write(chunk: Arrays, batch: Batch) -> None:
    messages = batch.messages
    named = np.flatnonzero(messages["author"] != NO_AUTHOR)
    chunk.save(
        **counts.count_terms(terms.TermKeys(offsets(batch.sizes), batch.keys), messages),
        totals=counts.count_cells(messages["cell"]),
        visits=KeyedRows.collected(messages["author"][named], messages["visit"].take(named)),
        seen=distinct(messages["visit"]["print"]),
        # Which messages to hold out is known only once every shard has been read.
        messages=messages,
        texts=batch.texts,
    )


def packed(texts: list[str]) -> NDArray[np.uint8]:
    """The readers let no zero into a text."""
    return np.frombuffer("\0".join([*texts, ""]).encode(), np.uint8)


def texts_at(chunk: Arrays, rows: NDArray) -> list[str]:
    content = chunk.array("texts")
    ends = np.append(-1, np.flatnonzero(content == 0))
    spans, data = zip((ends[rows] + 1).tolist(), ends[rows + 1].tolist(), strict=True), content.data
    return [str(data[start:end], "utf-8") for start, end in spans]
