"""The output folder: its lock, its cache, and files that are either whole or not there."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from mutator.errors import UsageError

T = TypeVar("T")

CACHE_FILE = "mutator-cache.sqlite"
MATRIX_FILE = "matrix.json"
SHARDS_FOLDER = "shards"  # holds the output folders of the shards that a Dask worker ran


class Store:
    """Values by kind and name. Each is good for one `version` of whatever it was made from."""

    def __init__(self, database: sqlite3.Connection, *, reads: bool) -> None:
        self._database, self._reads = database, reads
        self._lock = threading.Lock()

    def get(self, kind: str, name: str, version: str, shape: type[T]) -> T | None:
        if not self._reads:
            return None
        query = "SELECT value FROM entries WHERE kind = ? AND name = ? AND version = ?"
        with self._lock:
            row = self._database.execute(query, (kind, name, version)).fetchone()
        try:
            return msgspec.msgpack.decode(row[0], type=shape) if row else None
        except msgspec.DecodeError:
            return None

    def put(self, kind: str, name: str, version: str, value: object) -> None:
        row = (kind, name, version, msgspec.msgpack.encode(value))
        with self._lock:
            self._database.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", row)

    def keep_only(self, kind: str, version: str) -> None:
        with self._lock:
            query = "DELETE FROM entries WHERE kind = ? AND version != ?"
            self._database.execute(query, (kind, version))


@contextmanager
def open_store(out: Path, say: Callable[[str], None], *, reads: bool = True) -> Iterator[Store]:
    """It holds the folder's lock, so a second run waits for the first."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        if set(os.listdir(out)) <= {SHARDS_FOLDER, CACHE_FILE}:  # never among the user's files
            (out / ".gitignore").write_text("*\n")
    except OSError as error:
        raise UsageError(f"{out}: cannot be the output folder: {error.strerror}.") from None
    waited = False
    while (database := _lock(out / CACHE_FILE)) is None:
        if not waited:
            say(f"Waiting for another run that is using {out}.")
        waited = True
        time.sleep(0.2)
    with closing(database):
        yield Store(database, reads=reads)


def _lock(path: Path) -> sqlite3.Connection | None:
    database = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
    try:
        database.executescript(
            """
            PRAGMA locking_mode = EXCLUSIVE;
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            BEGIN EXCLUSIVE;
            CREATE TABLE IF NOT EXISTS entries
                (kind, name, version, value, PRIMARY KEY (kind, name));
            COMMIT;
            """
        )
    except sqlite3.DatabaseError as error:
        database.close()
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            return None
        if error.sqlite_errorname not in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            raise
        path.unlink()  # it held nothing that cannot be worked out again
        return _lock(path)
    return database
