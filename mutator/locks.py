"""A lock on a file that works on every system, and ends with its process."""

import sqlite3
from pathlib import Path


def try_to_lock(path: Path) -> sqlite3.Connection | None:
    """Take the lock, or give None if another process has it. Closing releases it.

    The lock is a transaction on an empty database.
    """
    lock = sqlite3.connect(path, timeout=0, isolation_level=None)
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
    except sqlite3.OperationalError as error:
        lock.close()
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            return None
        raise
    return lock
