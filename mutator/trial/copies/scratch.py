"""The folder that holds a run's private copies. It goes away however the run ends.

Run as a program, this clears up after a coordinator that was killed.
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from mutator.locks import try_to_lock
from mutator.trial.guard.journal import undo_left_journal
from mutator.trial.processes.strays import end_marked

from .snapshots import remove

_PREFIX = "mutator-run-"
_LOCK = "lock"
_SECONDS_TO_TAKE_THE_LOCK = 1
_SECONDS_FOR_TEARDOWN = 3

# It waits for the end of its input, which comes with the coordinator's, and imports only then.
_WATCHER = f"""
import os, sys
sys.stdin.read()
if os.path.exists(sys.argv[1]):
    os.execv(sys.executable, [sys.executable, "-P", "-m", "{__name__}", sys.argv[1]])
"""


@contextmanager
def open_scratch() -> Iterator[str]:
    _clear_away_old_folders()
    folder = os.path.realpath(tempfile.mkdtemp(prefix=_PREFIX))
    lock = _lock(folder)
    if lock is None:
        raise OSError(f"{folder}: cannot be locked")
    watcher = subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _WATCHER, folder],
        cwd=os.path.dirname(folder),
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        yield folder
    finally:
        _clear_away(folder, lock)
        watcher.communicate()


def _lock(folder: str) -> sqlite3.Connection | None:
    """None if another process has it, or if it is no folder of a run."""
    with suppress(sqlite3.Error):
        return try_to_lock(Path(folder, _LOCK))
    return None


def _clear_away_old_folders() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            status = folder.lstat()
            is_ours = not hasattr(os, "getuid") or status.st_uid == os.getuid()
            # A run makes nothing in its folder before it has the lock.
            has_begun = set(os.listdir(folder)) - {_LOCK}
            is_old = has_begun or time.time() - status.st_mtime > _SECONDS_TO_TAKE_THE_LOCK
            if is_ours and is_old and not folder.is_symlink():
                _clear_away(os.path.realpath(folder), _lock(str(folder)), is_fresh=False)


def _clear_away(
    folder: str, lock: sqlite3.Connection | None, grace: float = 0, *, is_fresh: bool = True
) -> None:
    """End the run's processes, undo what they changed outside, and remove the folder."""
    if lock:
        with closing(lock):
            end_marked(folder + os.sep, grace)
            for home in Path(folder).glob("[0-9]*"):
                undo_left_journal(str(home), is_fresh=is_fresh)
        with suppress(OSError):
            remove(folder)


if __name__ == "__main__":
    _clear_away(sys.argv[1], _lock(sys.argv[1]), _SECONDS_FOR_TEARDOWN)
