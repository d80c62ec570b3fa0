"""Holds a tree of files in memory, and makes the disk match it again."""

import os
import shutil
import stat
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

_LARGEST_IN_MEMORY = 1 << 20
_CLOCK_TICK = 0.01  # file times are no finer on many systems


@dataclass(slots=True, eq=False)
class Entry:
    kind: Literal["folder", "file", "link", "special"]
    mode: int = 0o755
    mtime: int = 0  # in nanoseconds
    content: bytes | str = b""  # a file's bytes or the path that has them; a link's target
    children: dict[str, "Entry"] = field(default_factory=dict)
    signature: tuple[int, ...] = ()  # of the file on disk, when it was last known to match

    def with_entry(self, parts: tuple[str, ...], entry: "Entry") -> "Entry":
        """A new folder that has `entry` at that path, and shares the rest with this one."""
        name, rest = parts[0], parts[1:]
        child = self.children[name].with_entry(rest, entry) if rest else entry
        return replace(self, children={**self.children, name: child})


def capture(path: str, backups: str, known: Entry | None = None) -> Entry | None:
    """What is at the path now. Parts of `known` that still match are used again."""
    try:
        return _capture(path, backups, known)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _capture(path: str, backups: str, known: Entry | None) -> Entry:
    status = os.lstat(path)
    mode = stat.S_IMODE(status.st_mode)
    if stat.S_ISDIR(status.st_mode):
        before = known.children if known else {}
        found = {
            name: capture(os.path.join(path, name), backups, before.get(name))
            for name in os.listdir(path)
            if not is_bytecode(os.path.join(path, name)) or name == "__pycache__"
        }
        return Entry("folder", mode, children={name: e for name, e in found.items() if e})
    if known and known.signature == _signature(status):
        return known
    if stat.S_ISLNK(status.st_mode):
        return Entry("link", content=os.readlink(path), signature=_signature(status))
    if not stat.S_ISREG(status.st_mode):
        return Entry("special", signature=_signature(status))
    # A write within the same tick of the clock would leave the signature as it is.
    time.sleep(min(max(status.st_ctime + _CLOCK_TICK - time.time(), 0), _CLOCK_TICK))
    content: bytes | str
    if status.st_size > _LARGEST_IN_MEMORY:
        content = shutil.copyfile(path, os.path.join(tempfile.mkdtemp(dir=backups), "backup"))
    else:
        content = Path(path).read_bytes()
    return Entry("file", mode, status.st_mtime_ns, content, signature=_signature(status))


def put(path: str, wanted: Entry | None, present: Entry | None = None) -> None:
    """Make the path match `wanted`. Give `present` only if the path is known to match that."""
    if present is not None and wanted is present:
        return
    try:
        status = os.lstat(path)
    except OSError:
        status = None
    if wanted and wanted.kind == "folder":
        _put_folder(path, wanted, present if present and present.kind == "folder" else None, status)
    elif not (wanted and status and wanted.signature == _signature(status)):
        if path.endswith(".py"):
            _remove_bytecode(Path(path))
        # A file is rewritten in place, which keeps its owner, and any program that has it open.
        is_rewritten = wanted and wanted.kind == "file" and status and _is_writable_file(status)
        if status and not is_rewritten:
            remove(path)
        if wanted and wanted.kind != "special":
            _write(path, wanted)


def remove(path: str) -> None:
    """Remove a file, a link or a whole folder, whatever its modes. It follows no link."""
    if stat.S_ISDIR(os.lstat(path).st_mode):
        os.chmod(path, 0o700)
        for name in os.listdir(path):
            with suppress(FileNotFoundError):
                remove(os.path.join(path, name))
        os.rmdir(path)
    else:
        if os.name == "nt" and not os.path.islink(path):  # it keeps a read-only file
            os.chmod(path, 0o600)
        os.unlink(path)


def is_bytecode(path: str) -> bool:
    """Whether it is Python's own cache. That stays, and goes only when its source changes."""
    folder, name = os.path.split(path)
    return name == "__pycache__" or (".pyc" in name and folder.endswith("__pycache__"))


def _put_folder(
    path: str, wanted: Entry, present: Entry | None, status: os.stat_result | None
) -> None:
    if status and not stat.S_ISDIR(status.st_mode):
        remove(path)
        status = None
    if status is None:
        os.makedirs(path)
    elif status.st_mode & 0o700 != 0o700:
        os.chmod(path, 0o700)
        status = None
    before = present.children if present else {}
    names = {*wanted.children, *(before if present else os.listdir(path))}
    for name in [n for n in names if not present or wanted.children.get(n) is not before.get(n)]:
        child, entry = os.path.join(path, name), wanted.children.get(name)
        if entry is None and name == "__pycache__" and not os.path.islink(child):
            entry = Entry("folder")
        if entry or not is_bytecode(child):
            put(child, entry, before.get(name))
    if status is None or stat.S_IMODE(status.st_mode) != wanted.mode:
        os.chmod(path, wanted.mode)


def _write(path: str, entry: Entry) -> None:
    if entry.kind == "link":
        assert isinstance(entry.content, str)
        os.symlink(entry.content, path, os.name == "nt" and os.path.isdir(entry.content))
    else:
        if isinstance(entry.content, str):
            shutil.copyfile(entry.content, path)
        else:
            with open(path, "wb") as file:
                file.write(entry.content)
        os.utime(path, ns=(entry.mtime, entry.mtime))
        os.chmod(path, entry.mode)
    entry.signature = _signature(os.lstat(path))


def _is_writable_file(status: os.stat_result) -> bool:
    """One that may be running, or that has another name, is better replaced."""
    return stat.S_ISREG(status.st_mode) and status.st_mode & 0o300 == 0o200 and status.st_nlink == 1


def _remove_bytecode(source: Path) -> None:
    with suppress(OSError):
        for name in os.listdir(folder := source.parent / "__pycache__"):
            if name.startswith(f"{source.stem}."):
                os.unlink(folder / name)


def _signature(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_mode
