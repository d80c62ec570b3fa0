"""Decides what a private copy holds: which files are copied, and which are only linked.

The copy mirrors the whole file system. Each folder above the project is there, with a link for each
of its other entries, so `..` leads where it should. A write that goes through a link is stopped,
and that path is then copied too.
"""

import heapq
import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from mutator.git import repository_of
from mutator.rewrite.discovery import FOREIGN_MARKERS

from .snapshots import Entry

# Python files in the project's root are always copied. These bound the rest.
_LARGEST_FILE = 1 << 20
_MOST_BYTES = 32 << 20
_MOST_FILES = 4000
_MOST_FILES_IN_A_FOLDER = 1000
_GENEROSITY = 32

_LINKED = {".git", ".hg", ".jj", ".svn", ".nox", ".tox", "node_modules"}
_LEFT_OUT = {"__pycache__", ".pytest_cache"}
PYTEST_CONFIGS = (
    *("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
)


class Extent(NamedTuple):
    """How much more than usual is private, because the tests have shown that it must be."""

    paths: frozenset[str] = frozenset()
    rewrites: bool = False  # the project's own absolute path is replaced in its text files
    is_generous: bool = False  # far more data is copied, since some test minds the links

    def widened(self, paths: Iterable[str], top: str) -> "Extent":
        """The next thing to try, now that tests have used these real paths. It may be the same."""
        paths = frozenset(paths)
        is_spelled_out = any(is_within(path, top) for path in paths & self.paths)
        return self._replace(paths=self.paths | paths, rewrites=self.rewrites or is_spelled_out)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def with_parents(paths: Iterable[str]) -> set[str]:
    return {str(each) for path in map(Path, paths) for each in (path, *path.parents)}


def in_mirror(mirror: str, path: str) -> str:
    return mirror + os.path.splitdrive(path)[1]


def redirected(content: bytes, top: str, mirror: str) -> bytes:
    """The text with the copy's path wherever it has the project's."""
    spelled = rb"(?<![\w.~-])" + re.escape(os.fsencode(top)) + rb"(?![\w.-])"
    private = os.fsencode(in_mirror(mirror, top))
    return content if b"\0" in content else re.sub(spelled, lambda _: private, content)


def top_of(root: Path) -> str:
    """The folder to copy: the top of the repository, or where pytest may find its config."""
    folders = (root, *root.parents[:-1])
    repository = repository_of(root)
    configured = (
        folder
        for folder in folders
        if any(_mentions_pytest(folder / name) for name in PYTEST_CONFIGS)
    )
    return str(min(repository or root, next(configured, root), key=lambda path: len(path.parts)))


def _mentions_pytest(file: Path) -> bool:
    is_readable = os.path.isfile(file) and os.access(file, os.R_OK)
    return is_readable and ("pytest" in file.name or b"pytest" in file.read_bytes())


class Contents:
    """The project's files as they were first read, shared by all the workers."""

    def __init__(self, root: Path, scratch: str, other_files: Mapping[str, bytes | None]) -> None:
        self._others = {
            os.path.normpath(root / name): None if data is None else Entry("file", 0o755, 0, data)
            for name, data in other_files.items()
        }
        self.root, self.top, self._scratch = str(root), top_of(root), scratch
        self.linked_data: set[str] = set()  # what some copy has left out only for its size
        self._bytes: dict[str, bytes] = {}

    def tree(self, mirror: str, extent: Extent, replaced: Mapping[str, Entry]) -> Entry:
        """The mirror's folder, with `replaced` in place of those real paths."""
        return _Builder(self, mirror, extent, {**self._others, **replaced}).build()

    def read(self, path: str) -> bytes:
        if path not in self._bytes:
            self._bytes[path] = Path(path).read_bytes()
        return self._bytes[path]

    def listing(self, folder: str) -> list["os.DirEntry[str]"]:
        try:
            entries = list(os.scandir(folder))
        except OSError:
            return []
        return [e for e in entries if e.name not in _LEFT_OUT and e.path != self._scratch]


class _Builder:
    """Goes through the folders nearest to the project's root first, while the bounds allow."""

    def __init__(
        self, contents: Contents, mirror: str, extent: Extent, replaced: Mapping[str, Entry | None]
    ) -> None:
        self._contents, self._mirror, self._extent = contents, mirror, extent
        self._replaced = replaced
        self._private = with_parents([contents.root, *extent.paths])
        self._made = with_parents(path for path, entry in replaced.items() if entry)
        self._needed = self._private | with_parents(replaced)
        self._needed_in: dict[str, list[str]] = defaultdict(list)
        for path in self._needed:
            self._needed_in[os.path.dirname(path)].append(path)
        self._factor = _GENEROSITY if extent.is_generous else 1
        self._bytes_left, self._files_left = _MOST_BYTES * self._factor, _MOST_FILES * self._factor
        self._pending: list[tuple[bool, int, str, bool, Entry]] = []

    def build(self) -> Entry:
        tree = self._folder(Path(self._contents.root).anchor, may_copy=True)
        while self._pending:
            *_, path, may_copy, entry = heapq.heappop(self._pending)
            self._fill(entry, path, may_copy=may_copy)
        return tree

    def _folder(self, path: str, *, may_copy: bool) -> Entry:
        entry = Entry("folder")
        is_far = not is_within(path, self._contents.root)
        heapq.heappush(self._pending, (is_far, path.count(os.sep), path, may_copy, entry))
        return entry

    def _fill(self, folder: Entry, path: str, *, may_copy: bool) -> None:
        listing = self._contents.listing(path)
        names = {entry.name for entry in listing}
        is_foreign = os.path.basename(path) in _LINKED or not FOREIGN_MARKERS.isdisjoint(names)
        is_code = is_within(path, self._contents.root) and any(n.endswith(".py") for n in names)
        is_large = len(names) > _MOST_FILES_IN_A_FOLDER * self._factor or self._files_left < 0
        if path not in self._needed and (is_foreign or (is_large and not is_code)):
            folder.kind, folder.content = "link", path
            if not is_foreign:
                self._contents.linked_data.add(path)
            return
        may_copy &= not is_foreign or path in self._private
        copies = may_copy and is_within(path, self._contents.top)
        self._files_left -= len(names) if copies else 0
        for entry in sorted(listing, key=lambda entry: entry.name):
            if entry.is_symlink():
                folder.children[entry.name] = self._link(entry.path)
            elif entry.is_dir() and (copies or entry.path in self._needed):
                folder.children[entry.name] = self._folder(entry.path, may_copy=may_copy)
            else:
                copy = self._file(entry, is_code) if copies or entry.path in self._private else None
                folder.children[entry.name] = copy or Entry("link", content=entry.path)
                if copies and not copy:
                    self._contents.linked_data.add(entry.path)
        for needed in self._needed_in[path]:  # they may be new, or in a folder that is not listed
            name = os.path.basename(needed)
            if needed in self._replaced:
                folder.children.pop(name, None)
                if replacement := self._replaced[needed]:
                    folder.children[name] = replacement
            elif name and name not in names and (needed in self._made or os.path.isdir(needed)):
                folder.children[name] = self._folder(needed, may_copy=may_copy)

    def _link(self, path: str) -> Entry:
        target = os.readlink(path)
        if os.path.isabs(target):
            real = os.path.realpath(target)
            if is_within(real, self._contents.top) or (real in self._private and real != os.sep):
                target = in_mirror(self._mirror, real)
        return Entry("link", content=target)

    def _file(self, entry: "os.DirEntry[str]", is_code: bool) -> Entry | None:
        try:
            status = entry.stat()
            mode, size = stat.S_IMODE(status.st_mode), status.st_size
            is_needed = entry.path in self._private or (is_code and entry.name.endswith(".py"))
            fits = size <= min(_LARGEST_FILE * self._factor**2, self._bytes_left)
            if not stat.S_ISREG(status.st_mode) or not (is_needed or fits):
                return None
            self._bytes_left -= size
            if size > _LARGEST_FILE or (self._extent.is_generous and not is_code):
                return Entry("file", mode, status.st_mtime_ns, entry.path)
            content = self._contents.read(entry.path)
        except OSError:
            return None
        if self._extent.rewrites:
            content = redirected(content, self._contents.top, self._mirror)
        return Entry("file", mode, status.st_mtime_ns, content)
