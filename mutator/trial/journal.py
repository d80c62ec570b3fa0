"""Reads what the guard noted of a process, and undoes what a mutant left behind."""

import io
import marshal
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from .worker.children import HOME_VARIABLE


class Traces(NamedTuple):
    created: tuple[str, ...] = ()
    changed: tuple[tuple[str, str], ...] = ()  # each with its backup, if it has one
    ports: tuple[str, ...] = ()
    spawned: bool = False

    @staticmethod
    def joined(parts: "list[Traces]") -> "Traces":
        return Traces(
            tuple(path for part in parts for path in part.created),
            tuple(change for part in parts for change in part.changed),
            tuple(port for part in parts for port in part.ports),
            any(part.spawned for part in parts),
        )

    @property
    def written(self) -> frozenset[str]:
        return frozenset(self.created).union(path for path, _ in self.changed)

    @property
    def shared(self) -> frozenset[str]:
        """What two workers could fight over."""
        return self.written.union(self.ports)


def take_traces(home: Path) -> Traces:
    journal = home / "journal"
    if not journal.exists():
        return Traces()
    stream = io.BytesIO(journal.read_bytes())
    journal.unlink()
    notes = []
    with suppress(EOFError):
        while True:
            notes.append(marshal.load(stream))
    return Traces(
        created=tuple(path for kind, path, _ in notes if kind == "created"),
        changed=tuple((path, backup) for kind, path, backup in notes if kind == "changed"),
        ports=tuple(port for kind, port, _ in notes if kind == "port"),
        spawned=any(kind == "spawned" for kind, _, _ in notes),
    )


def undo(traces: Traces) -> None:
    for path, backup in reversed(traces.changed):
        if backup:
            with suppress(OSError):
                os.makedirs(os.path.dirname(path), exist_ok=True)
                shutil.copy2(backup, path)
                os.unlink(backup)
    restored = {path for path, backup in traces.changed if backup}.difference(traces.created)
    for path in reversed(traces.created):
        if path not in restored:
            with suppress(OSError):
                os.rmdir(path) if os.path.isdir(path) else os.unlink(path)


def end_strays(home: Path, spared: set[int]) -> None:
    """A test's subprocess may have left its process group, but it still carries our variable."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.pid not in spared and process.environ().get(HOME_VARIABLE) == str(home):
                process.kill()
