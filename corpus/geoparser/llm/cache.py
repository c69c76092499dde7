"""What the LLM has answered before, so that nothing is paid for twice.

It holds hashes and offsets, and no words.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec

from corpus.base.home import home
from corpus.text.records import Span, text_hash


class Answer(NamedTuple):
    # None if the model gave nothing that could be read.
    spans: list[Span] | None
    # How many names it gave that are not in the text.
    invented: int = 0


class Cache:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get(self, text: str, question: str) -> Answer | None:
        sql = "SELECT answer FROM answers WHERE post = ? AND question = ?"
        row = self._database.execute(sql, [text_hash(text), text_hash(question)]).fetchone()
        return msgspec.json.decode(row[0], type=Answer) if row else None

    def put(self, text: str, question: str, answer: Answer) -> None:
        row = [text_hash(text), text_hash(question), msgspec.json.encode(answer)]
        self._database.execute("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", row)


def cache_path() -> Path:
    return home("cache") / "llm.sqlite3"


@contextmanager
def open_cache() -> Iterator[Cache]:
    with _connection() as database:
        yield Cache(database)


def forget(texts: Iterable[str]) -> None:
    """Erase every answer about these posts."""
    if cache_path().exists():
        with _connection() as database, database:
            database.execute("BEGIN IMMEDIATE")
            hashes = ([text_hash(text)] for text in texts)
            database.executemany("DELETE FROM answers WHERE post = ?", hashes)


@contextmanager
def _connection() -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(cache_path(), timeout=30, isolation_level=None)) as database:
        database.execute("PRAGMA secure_delete = ON")
        database.execute(
            "CREATE TABLE IF NOT EXISTS answers (post TEXT, question TEXT, answer BLOB,"
            " PRIMARY KEY (post, question)) WITHOUT ROWID"
        )
        yield database
