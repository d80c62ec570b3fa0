"""The output folder: the names of its files, its lock and its cache."""

import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from mutator.errors import UsageError
from mutator.locks import try_to_lock

T = TypeVar("T")

CACHE_FILE = "mutator-cache.sqlite"
# Searches of the project skip every name that contains CACHE_FILE. They must skip this one,
# since a process loses its lock on a file when it closes any handle of that file.
LOCK_FILE = f"{CACHE_FILE}.lock"
MATRIX_FILE = "matrix.json"
SHARDS_FOLDER = "shards"  # holds the output folders of the shards that a Dask worker ran

_SET_UP = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS entries (kind, name, version, value, checksum, PRIMARY KEY (kind, name));
"""


class Store:
    """The cache, which keeps values from one run to the next. Any thread may use it.

    A value is stored by kind and name, with a `version` that stands for whatever it was made
    from. Every value can be worked out again, so a damaged cache is replaced by an empty one.
    """

    def __init__(self, path: Path, *, reads: bool) -> None:
        self._path, self._reads = path, reads
        self._lock = threading.Lock()
        self._database = self._connect()
        try:
            self._database.executescript(_SET_UP)
            if self._database.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("the integrity check failed")
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            self._start_again(error)

    def get(self, kind: str, name: str, version: str, shape: type[T]) -> T | None:
        """The value that was stored for this version, or None if there is none."""
        if not self._reads:
            return None
        key = kind, name, version
        query = "SELECT value, checksum FROM entries WHERE kind = ? AND name = ? AND version = ?"
        value, checksum = self._execute(query, key) or (None, None)
        if not isinstance(value, bytes) or checksum != _checksum(key, value):
            return None
        try:
            return msgspec.msgpack.decode(value, type=shape)
        except msgspec.DecodeError:
            return None

    def put(self, kind: str, name: str, version: str, value: object) -> None:
        """Store a value, in place of any other version with this kind and name."""
        key, encoded = (kind, name, version), msgspec.msgpack.encode(value)
        row = (*key, encoded, _checksum(key, encoded))
        self._execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", row)

    def keep_latest(self, kind: str, count: int) -> None:
        """Delete the values of this kind, but for the few versions that were stored last."""
        latest = "SELECT version FROM entries WHERE kind = ? GROUP BY 1 ORDER BY max(rowid) DESC"
        query = f"DELETE FROM entries WHERE kind = ? AND version NOT IN ({latest} LIMIT ?)"
        self._execute(query, (kind, kind, count))

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)

    def _execute(self, query: str, parameters: tuple[object, ...]) -> Any:
        """Run a query, on an empty cache if this one proves damaged, and give its first row."""
        with self._lock:
            try:
                return self._database.execute(query, parameters).fetchone()
            except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                self._start_again(error)
            return self._database.execute(query, parameters).fetchone()

    def _start_again(self, error: Exception) -> None:
        """Replace the cache with an empty one, unless the error is known not to be damage.

        Damage shows as many errors: a missing column, a read-only file, even a message that
        cannot be decoded because it quotes the damaged bytes.
        """
        disk_is_full = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        if disk_is_full or isinstance(error, sqlite3.ProgrammingError):
            raise error
        self._database.close()
        for suffix in ("-wal", "-shm", "-journal", ""):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)
        self._database = self._connect()
        self._database.executescript(_SET_UP)


def _checksum(key: tuple[str, str, str], value: bytes) -> int:
    """A checksum of one entry. SQLite checks its own structures, but not the values in them."""
    return zlib.crc32(value, zlib.crc32(msgspec.msgpack.encode(key)))


@contextmanager
def open_store(out: Path, say: Callable[[str], None], *, reads: bool = True) -> Iterator[Store]:
    """Create and lock the output folder, and open its cache. A second run waits for the first.

    With `reads` false, the cache stores values but gives none back.
    """
    try:
        out.mkdir(parents=True, exist_ok=True)
        # A folder that also holds the user's own files must stay visible to git.
        if set(os.listdir(out)) <= {SHARDS_FOLDER, CACHE_FILE, LOCK_FILE}:
            (out / ".gitignore").write_text("*\n")
    except OSError as error:
        raise UsageError(f"{out}: cannot be the output folder: {error.strerror}.") from None
    waited = False
    # The lock is a file of its own, so that the cache can be replaced while it is held.
    (out / LOCK_FILE).write_bytes(b"")  # SQLite would refuse it if anything had got into it
    while (lock := try_to_lock(out / LOCK_FILE)) is None:
        if not waited:
            say(f"Waiting for another run that is using {out}.")
        waited = True
        time.sleep(0.2)
    with closing(lock), closing(Store(out / CACHE_FILE, reads=reads)) as store:
        yield store
