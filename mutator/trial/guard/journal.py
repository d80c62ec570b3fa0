"""Remembers what was at each outside path that a process may change, and puts it back.

The journal is also a file, so that it outlives a coordinator that is killed.
"""

import os
import pickle
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from mutator.trial.copies.snapshots import Entry, capture, put, remove

_SECONDS_TO_WRITE = 2  # after a file is opened


class Journal:
    def __init__(self, home: str) -> None:
        self.before: dict[str, Entry | None] = {}
        self._folder = Path(home, "journal")

    def note(self, path: str) -> None:
        if path in self.before:
            os.utime(self._folder / "entries")
        else:
            self._folder.mkdir(exist_ok=True)
            self.before[path] = capture(path, str(self._folder))
            with open(self._folder / "entries", "ab") as file:
                pickle.dump((path, self.before[path]), file)

    def has_made(self, path: str) -> bool:
        """Whether the path, or a folder around it, was not there before."""
        return bool(self.before) and any(
            self.before.get(str(each), True) is None for each in (path, *Path(path).parents)
        )

    def undo(self, keeping: Collection[str] = ()) -> None:
        """Put everything back. What cannot be is saved elsewhere, and the error says where."""
        failures = []
        for path, entry in reversed(self.before.items()):
            try:
                if entry or path not in keeping:
                    put(path, entry)
            except OSError as error:
                if entry:
                    saved = os.path.join(tempfile.mkdtemp(prefix="mutator-saved-"), Path(path).name)
                    put(saved, entry)
                    failures.append(f"{path} could not be put back ({error}). It is in {saved}.")
        self.before = {}
        with suppress(FileNotFoundError):
            remove(str(self._folder))
        if failures:
            raise OSError("\n".join(failures))


def undo_left_journal(home: str, *, is_fresh: bool) -> None:
    """An old journal is undone only where nobody has written since its process did."""
    journal, entries = Journal(home), Path(home, "journal", "entries")
    with suppress(OSError, EOFError, pickle.UnpicklingError), entries.open("rb") as file:
        latest = entries.stat().st_mtime + _SECONDS_TO_WRITE
        while True:
            path, entry = pickle.load(file)
            if is_fresh or not os.path.lexists(path) or os.lstat(path).st_ctime < latest:
                journal.before.setdefault(path, entry)
    with suppress(OSError):
        journal.undo()
