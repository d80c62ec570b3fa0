"""One worker's copy of the project and its temporary folder, put back before each process."""

import os
import stat
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from mutator.trial.plan import Plan
from mutator.wire.messages import PROCESS_VARIABLE

from .contents import Contents, Extent, in_mirror, redirected
from .environment import Interpreter, Redirect
from .snapshots import Entry, capture, put

_SECOND = 10**9


class Files(NamedTuple):
    """One state of the two folders."""

    project: Entry
    temporary: Entry


class Source(NamedTuple):
    data: bytes
    mode: int
    seconds: int  # its time, whole so that every file system keeps it as it is


def read_sources(plan: Plan) -> dict[str, Source]:
    statuses = {name: (plan.root / name).stat() for name in plan.sources}
    return {
        name: Source(plan.sources[name].data, stat.S_IMODE(status.st_mode), int(status.st_mtime))
        for name, status in statuses.items()
    }


class PrivateCopy:
    def __init__(self, home: str, contents: Contents, sources: Mapping[str, Source]) -> None:
        self.mirror, self.temporary = os.path.join(home, "fs"), os.path.join(home, "tmp")
        self.root, self.top = in_mirror(self.mirror, contents.root), contents.top
        self.interpreter = Interpreter(contents.top, self.mirror)
        self.home, self._contents, self._sources = home, contents, sources
        self._paths = {n: os.path.realpath(os.path.join(contents.root, n)) for n in sources}
        self._unmutated: dict[Extent, Files] = {}
        self._on_disk: dict[str, Entry | None] = {}  # by folder; None if that is not known
        self._last_time = max((source.seconds for source in sources.values()), default=0)

    @property
    def source_paths(self) -> list[str]:
        return [in_mirror(self.mirror, path) for path in self._paths.values()]

    @property
    def linked_data(self) -> set[str]:
        """The real files and folders that are links here only because of their size."""
        paths = set(self._contents.linked_data)
        return {path for path in paths if os.path.islink(in_mirror(self.mirror, path))}

    @property
    def is_as_shown(self) -> bool:
        return None not in self._on_disk.values()

    def redirect(self, extent: Extent) -> Redirect:
        return Redirect(self.top, self.mirror, extent)

    def variables(self, extent: Extent) -> dict[str, str]:
        """The environment of a process that runs in this copy."""
        redirect = self.redirect(extent)
        return {name: redirect(value) for name, value in os.environ.items()} | {
            "PATH": redirect(self.interpreter.search_path(os.environ.get("PATH", os.defpath))),
            "PWD": self.root,
            PROCESS_VARIABLE: f"{self.home}:",
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), self.temporary),
        }

    def unmutated(self, extent: Extent) -> Files:
        """The project as the user has it, and an empty temporary folder."""
        if extent not in self._unmutated:
            sources = {
                self._paths[name]: self._entry(name, source.data, source.seconds, extent)
                for name, source in self._sources.items()
            }
            tree = self._contents.tree(self.mirror, extent, self.interpreter.replaced | sources)
            self._unmutated[extent] = Files(tree, Entry("folder", 0o700))
        return self._unmutated[extent]

    def mutated(self, files: Files, edited: Mapping[str, bytes], extent: Extent) -> Files:
        """The same files, with other bytes in these sources."""
        project = files.project
        for name, data in edited.items():
            # Caches of compiled code know a file by its size and its time in seconds.
            self._last_time = max(self._last_time + 1, int(time.time()))
            entry = self._entry(name, data, self._last_time, extent)
            project = project.with_entry(Path(self._paths[name]).parts[1:], entry)
        return files._replace(project=project)

    def show(self, files: Files) -> None:
        """Put these files on disk."""
        for folder, entry in zip((self.mirror, self.temporary), files, strict=True):
            present, self._on_disk[folder] = self._on_disk.get(folder), None
            put(folder, entry, present)
            self._on_disk[folder] = entry

    def forget(self, *, project: bool, temporary: bool) -> None:
        """Say which of the folders may have been written to."""
        for folder, is_written in ((self.mirror, project), (self.temporary, temporary)):
            if is_written:
                self._on_disk[folder] = None

    def capture(self, shown: Files) -> Files:
        """The files as a process has left them, which began with `shown`."""
        entries = []
        for folder, known in zip((self.mirror, self.temporary), shown, strict=True):
            entry = self._on_disk[folder] or capture(folder, self.home, known) or known
            self._on_disk[folder] = entry
            entries.append(entry)
        return Files(*entries)

    def _entry(self, name: str, data: bytes, seconds: int, extent: Extent) -> Entry:
        if extent.rewrites:
            data = redirected(data, self.top, self.mirror)
        return Entry("file", self._sources[name].mode, seconds * _SECOND, data)
