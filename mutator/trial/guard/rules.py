"""Decides which writes may go ahead, and notes what a process has done."""

import os
import site
import stat
import threading
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from queue import SimpleQueue

import psutil

from mutator.trial.copies.contents import Extent, is_within
from mutator.trial.copies.private_copy import PrivateCopy
from mutator.trial.copies.snapshots import is_bytecode
from mutator.wire.actions import Action, Bind, Read, Spawn, Write
from mutator.wire.shared_memory import STOPPED_WRITES, TEMPORARY_WRITES, WRITES, SharedMemory

from .journal import Journal

# The cache knows Python and its packages by their versions.
_UNCHANGING = (
    *("/dev/", "/proc/", "/sys/"),
    *(
        os.path.realpath(folder) + os.sep
        for folder in (*site.getsitepackages(), os.path.dirname(os.__file__))
    ),
)
_SHARED_MEMORY = "/dev/shm"
UNKNOWN_PATH = "<a path that the kernel would not show>"


@dataclass
class Outside:
    """What the unmutated tests need beyond their copy. All the workers of a run share it."""

    extent: Extent = field(default_factory=Extent)
    shared: set[str] = field(default_factory=set)  # they change these, and no copy can stand in
    # They only add to the end of these. Each has the size that it had before.
    logs: dict[str, int] = field(default_factory=dict)
    read: SimpleQueue[str] = field(default_factory=SimpleQueue)  # by any process, for the cache
    poses_as_xdist: bool = True
    teardown_seconds: float = 0.0  # the longest that an unmutated process took to end
    turn: threading.RLock = field(default_factory=threading.RLock)  # to use a shared path or port

    @property
    def setting(self) -> tuple[Extent, bool]:
        """What an interpreter is started with."""
        return self.extent, self.poses_as_xdist


@dataclass
class Activity:
    """What processes did, since the guard was last asked."""

    stopped: set[str] = field(default_factory=set)
    shared: set[str] = field(default_factory=set)  # the outside paths written, and the ports bound
    spawned: bool = False
    programs: list[psutil.Process] = field(default_factory=list)  # those that the kernel has seen


class Guard:
    def __init__(
        self, home: str, copy: PrivateCopy, memory: SharedMemory, outside: Outside
    ) -> None:
        self.is_mutated = self.has_turn = False
        self.in_tests = False  # as against the start and the end of pytest's session
        self._made_by_session: set[str] = set()
        self._segments: set[str] = set()  # of shared memory, which the tests have made
        self._taken: set[str] = set()
        self._read: set[str] = set()
        self.sees_subprocesses = True
        self.activity = Activity()
        self.journal = Journal(home)
        self._scratch, self._copy, self.outside = os.path.dirname(home), copy, outside
        self._sources: Collection[str] = frozenset(copy.source_paths)
        self._numbers = memory.numbers
        self._lock = threading.Lock()
        self._error: Exception | None = None

    def begin(self, *, is_mutated: bool) -> None:
        """Call it before each new process."""
        with self._lock:
            self.is_mutated, self.activity = is_mutated, Activity()
            self.in_tests, self._made_by_session, self._taken = False, set(), set()
            self._numbers[STOPPED_WRITES] = 0

    def take_shared(self) -> frozenset[str]:
        """The outside paths and ports that the process has used since the last call."""
        with self._lock:
            new, self._taken = self.activity.shared - self._taken, set(self.activity.shared)
        return frozenset(new)

    def undo(self) -> None:
        """Put back what the last process changed outside its copy."""
        with self._lock:
            # Plain pytest would leave these too, such as a library's cache.
            self.journal.undo(keeping=() if self.activity.stopped else self._made_by_session)
        if self._error:
            raise self._error

    def allows(self, action: Action) -> bool:
        """It is called from other threads, while the process waits."""
        try:
            return self._allows(action)
        except Exception as error:  # such as a backup that did not fit on the disk
            self._error = error
            return False

    def _allows(self, action: Action) -> bool:
        with self._lock:
            match action:
                case Spawn(pid):
                    with suppress(psutil.Error):
                        self.activity.programs += [psutil.Process(pid)] if pid else []
                    self.activity.spawned = True
                    if not self.sees_subprocesses:
                        self._note_private_write(project=True, temporary=True)
                case Bind(port):
                    self.activity.shared.add(f"port {port}")
                case Read(path):
                    if not path.startswith(_UNCHANGING) and path not in self._read:
                        self._read.add(path)
                        # As it is spelled too, since a link on the way may be pointed elsewhere.
                        for each in {os.path.realpath(path), os.path.normpath(path)}:
                            self._note_read(each)
                case Write():
                    path = _resolved(action)
                    if self._is_unwanted_bytecode(path) or self._lacks_permission(action, path):
                        return False
                    if not self._allows_write(action, path):
                        self.activity.stopped.add(path)
                        self._numbers[STOPPED_WRITES] += 1
                        return False
            return True

    def _is_unwanted_bytecode(self, path: str) -> bool:
        """While it collects, a worker caches bytecode even for a user who wants none."""
        is_outside = is_bytecode(path) and not is_within(path, self._scratch)
        return is_outside and not self.in_tests and bool(os.environ.get("PYTHONDONTWRITEBYTECODE"))

    def _lacks_permission(self, write: Write, path: str) -> bool:
        """Whether the system would refuse it in the same way, so that it counts as no write."""
        if write.change not in ("write", "append") or is_within(path, self._scratch):
            return False
        place = path if os.path.lexists(path) else os.path.join(os.path.dirname(path), "")
        # The copy of a file of the project may have been made writable.
        if os.name == "nt" or is_within(path, self._copy.top) or not os.path.exists(place):
            return False
        if os.access(place, os.W_OK, effective_ids=True) or os.path.isdir(path):
            return False
        return not os.statvfs(place).f_flag & os.ST_RDONLY  # which gives another error

    def _allows_write(self, write: Write, path: str) -> bool:
        if path == UNKNOWN_PATH:
            return path in self.outside.shared
        try:
            kind = stat.S_IFMT(os.lstat(path).st_mode)
        except OSError:
            kind = None
        will_fail = (
            write.change in ("remove", "touch") if kind is None else write.change == "create"
        )
        is_stream = kind in (stat.S_IFCHR, stat.S_IFIFO) and write.change in ("write", "append")
        if will_fail or is_stream or is_bytecode(path) or path.startswith("/proc/"):
            return True
        if is_within(path, self._scratch):
            if write.change == "touch" and path in self._sources:  # as recording does
                self._copy.forget(project=True, temporary=False)
            else:
                in_project = is_within(path, self._copy.mirror)
                in_temporary = is_within(path, self._copy.temporary)
                self._note_private_write(project=in_project, temporary=in_temporary)
            return True
        folder = os.path.dirname(path)
        if not (os.path.lexists(folder) or is_within(path, self._copy.top)):  # it will fail too
            return True
        if folder == _SHARED_MEMORY and (kind is None or path in self._segments):
            self._segments.add(path)
            return True
        return folder.endswith("__pycache__") or self._allows_outside(write, path, kind)

    def _allows_outside(self, write: Write, path: str, kind: int | None) -> bool:
        outside = self.outside
        if self.journal.has_made(path):
            allowed = True
        elif path in outside.shared:
            allowed = self.has_turn
        elif is_within(path, self._copy.top):
            allowed = False
        elif write.change == "append" and (path in outside.logs or not self.is_mutated):
            outside.logs.setdefault(path, 0 if kind is None else os.path.getsize(path))
            return True
        else:
            allowed = kind is None  # a new file loses nothing, and is removed again
        if allowed:
            self._numbers[WRITES] += 1
            self.activity.shared.add(path)
            if kind is None and not (self.is_mutated or self.in_tests):
                self._made_by_session.add(path)
            if not (write.change == "touch" and kind == stat.S_IFDIR):
                self.journal.note(path)
        return allowed

    def _note_read(self, path: str) -> None:
        """Remember a file of the user's. What the tests have made themselves is none."""
        if is_within(path, self._copy.mirror):
            real = path.removeprefix(self._copy.mirror)
            is_users = os.path.lexists(real) or not os.path.lexists(path)
        else:
            real = path
            is_users = not is_within(path, self._scratch) and not self.journal.has_made(path)
        if is_users and not real.startswith(_UNCHANGING) and "__pycache__" not in real:
            self.outside.read.put(real)

    def _note_private_write(self, *, project: bool, temporary: bool) -> None:
        self._copy.forget(project=project, temporary=temporary)
        self._numbers[WRITES] += project
        self._numbers[TEMPORARY_WRITES] += temporary


def _resolved(write: Write) -> str:
    """The real path of what would change."""
    if write.path == UNKNOWN_PATH:
        return write.path
    folder, name = os.path.split(write.path.rstrip(os.sep))
    if write.follows or name in ("", os.curdir, os.pardir):
        return os.path.realpath(write.path)
    return os.path.join(os.path.realpath(folder), name)
