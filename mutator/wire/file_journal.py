"""Reads what the guard noted of a process, and undoes what a mutant left behind."""

import io
import marshal
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from mutator.worker.loading.subprocesses import HOME_VARIABLE


class Traces(NamedTuple):
    created: tuple[str, ...] = ()
    changed: tuple[tuple[str, str], ...] = ()  # each with its backup, if it has one
    ports: tuple[str, ...] = ()
    spawned: bool = False
    moved: tuple[tuple[str, str], ...] = ()  # from and to

    @staticmethod
    def joined(parts: "list[Traces]") -> "Traces":
        """What one part removed and a later one made again was there before them."""
        created: list[str] = []
        old: set[str] = set()
        for part in parts:
            created += [path for path in part.created if path not in old]
            old.update(path for path, _ in part.changed)
        return Traces(
            tuple(created),
            tuple(change for part in parts for change in part.changed),
            tuple(port for part in parts for port in part.ports),
            any(part.spawned for part in parts),
            tuple(move for part in parts for move in part.moved),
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
    first = {path: kind for kind, path, _ in reversed(notes)}  # a subprocess takes its own notes
    return Traces(
        created=tuple(path for kind, path, _ in notes if kind == first[path] == "created"),
        moved=tuple((old, new) for kind, old, new in notes if kind == "moved"),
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
    origins: dict[str, str] = {}
    for old, new in traces.moved:
        origins[new] = origins.pop(old, old)
    replaceable = restored.union(traces.created)
    only_copies = {new: old for new, old in origins.items() if old not in replaceable}
    for new, old in only_copies.items():
        if not os.path.lexists(old):
            with suppress(OSError):
                os.rename(new, old)
    for path in reversed(traces.created):
        if path not in restored and path not in only_copies:
            with suppress(OSError):
                os.rmdir(path) if os.path.isdir(path) else os.unlink(path)


def end_strays(home: Path, spared: set[int]) -> None:
    """A test's subprocess may have left its process group, but it still carries our variable."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.pid not in spared and process.environ().get(HOME_VARIABLE) == str(home):
                process.kill()
