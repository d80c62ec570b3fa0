"""Remembers what was at each outside path that a process may change, and puts it back.

The journal is also a file, so that it outlives a coordinator that is killed.
"""

import os
import pickle
from contextlib import suppress
from pathlib import Path

from mutator.trial.copies.snapshots import Entry, capture, put, remove

# A journal that is found later is undone only where nobody has written since its process did.
_LONGEST_PROCESS_SECONDS = 600


class Journal:
    def __init__(self, home: str) -> None:
        self.before: dict[str, Entry | None] = {}
        self._folder = Path(home, "journal")

    def note(self, path: str) -> None:
        if path not in self.before:
            self._folder.mkdir(exist_ok=True)
            self.before[path] = capture(path, str(self._folder))
            with open(self._folder / "entries", "ab") as file:
                pickle.dump((path, self.before[path]), file)

    def has_made(self, path: str) -> bool:
        """Whether the path, or a folder around it, was not there before."""
        return bool(self.before) and any(
            self.before.get(str(each), True) is None for each in (path, *Path(path).parents)
        )

    def undo(self) -> None:
        for path, entry in reversed(self.before.items()):
            put(path, entry)
        self.before = {}
        with suppress(FileNotFoundError):
            remove(str(self._folder))


def undo_left_journal(home: str) -> None:
    journal, entries = Journal(home), Path(home, "journal", "entries")
    with suppress(OSError, EOFError, pickle.UnpicklingError), entries.open("rb") as file:
        latest = entries.stat().st_mtime + _LONGEST_PROCESS_SECONDS
        while True:
            path, entry = pickle.load(file)
            if not os.path.lexists(path) or os.lstat(path).st_ctime < latest:
                journal.before.setdefault(path, entry)
    with suppress(OSError):
        journal.undo()
