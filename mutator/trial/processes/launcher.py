"""Starts and ends one worker's processes, each with the files that it should find.

One process runs at a time. The others wait to be forked: one that has imported pytest, one that has
also configured it, and one that has collected the tests.
"""

import errno
import os
import shutil
import socket
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from mutator.trial.copies.contents import Extent
from mutator.trial.copies.private_copy import Files, PrivateCopy
from mutator.trial.guard.rules import Guard, Outside
from mutator.trial.plan import Plan
from mutator.wire.messages import (
    Collect,
    Collected,
    Configure,
    Finish,
    Fork,
    Learn,
    Load,
    Preload,
    Reap,
    Refused,
)
from mutator.wire.shared_memory import SharedMemory

from .interpreters import Interpreters, Start
from .limits import UNHURRIED, Limits
from .process import Died, Process, RunState
from .strays import end_all, marked

# On macOS, system libraries crash in a fork once they have been used.
FORKS = hasattr(os, "fork") and sys.platform == "linux"

_PYTEST_MODULES = ("mutator.worker.pytest_run.session", "mutator.worker.runner")
_LEAST_FREE_BYTES = 1 << 18
_TEARDOWN = Limits(cpu=60, blocked=60)


class NotCollected(Exception):
    """pytest did not get as far as the tests. The message is what it printed."""

    def __init__(self, output: str, refused: Refused) -> None:
        super().__init__(output)
        self.refused = refused


class Parent(NamedTuple):
    """A process that waits to be forked, and the files as it left them."""

    process: Process
    files: Files

    @property
    def is_alive(self) -> bool:
        return not (self.process.ended or self.process.connection.poll())


class Launcher:
    def __init__(
        self,
        number: int,
        plan: Plan,
        copy: PrivateCopy,
        probes: int,
        outside: Outside,
        state: RunState,
    ) -> None:
        self.number, self.copy, self.outside, self._state = number, copy, outside, state
        self._home = Path(copy.mirror).parent
        self._home.mkdir()
        self.memory = SharedMemory.create(str(self._home), probes)
        self.guard = Guard(str(self._home), copy, self.memory, outside)
        self._interpreters = Interpreters(number, plan, copy, self.guard, self.memory)
        self._alive: dict[Process, Files] = {}  # each with the files that it began with, or left
        self._imported: Parent | None = None
        self._configured: Parent | None = None
        self._may_import = self._may_configure = FORKS
        self._mutated_in_place: Process | None = None
        self._is_learning = self._has_only_pytest = False
        self._is_reference, self.step_seconds = plan.reference, plan.step_seconds
        self._started_with = outside.setting  # the waiting processes
        self._preparation: tuple[Preload, Learn] | None = None

    def warm_up(self) -> None:
        """Start the process that has imported pytest, and nothing of the project."""
        if self._imported or not self._may_import:
            return
        self._started_with, extent = self.outside.setting, self.outside.extent
        process = self._start("fork", self.copy.unmutated(extent), extent, is_mutated=False)
        if process.ask(Preload(_PYTEST_MODULES), UNHURRIED).reusable:
            self._imported, self._has_only_pytest = self.keep(process), True
        if not self._imported:  # pytest itself imports the sources, say
            self._may_import = False
            self.end(process)

    def prepare(self, preload: Preload, learn: Learn) -> None:
        """Do once what each process that collects would otherwise do for itself."""
        self._preparation = preload, learn
        if self._configured:  # it has the recorder's audit hook, which cannot be taken off
            self.release(self._configured)
            self._configured = None

    def collect(
        self, load: Load, edited: Mapping[str, bytes], start: Start, extent: Extent, limits: Limits
    ) -> tuple[Process, Collected]:
        """A process that has collected the tests. It raises NotCollected."""
        (self._home / "log").write_bytes(b"")
        process = None
        try:
            origin = self._origin() if start == "fork" else self._unspoilt(start, extent)
            if origin:
                process = self.fork(origin, edited)
            else:
                files = self.copy.mutated(self.copy.unmutated(extent), edited, extent)
                process = self._start(start, files, extent, is_mutated=bool(edited))
            process.send(load)
            if not origin or origin is not self._configured:
                paused = self._checked(process.ask(Configure(), limits))
                if origin and start == "fork" and self._may_configure and not edited:
                    self._configured = self.keep(process) if paused.reusable else None
                    self._may_configure = self._configured is not None
                    if self._configured:
                        process = None
                        return self.collect(load, edited, start, extent, limits)
            return process, self._checked(process.ask(Collect(), limits))
        except BaseException as error:
            if process:
                self.end(process)
            if isinstance(error, Died):
                refused = Refused(-1, broke_import=False, out_of_time=error.cause == "time")
                raise NotCollected(f"{self._log()}\n{error}".strip(), refused) from None
            raise

    def keep(self, process: Process) -> Parent | None:
        """Let a process wait to be forked, unless it has something going on outside itself."""
        activity = self.guard.activity
        if activity.shared or activity.stopped or (activity.spawned and self._strays(process)):
            return None
        self._alive[process] = self.copy.capture(self._alive[process])
        return Parent(process, self._alive[process])

    def fork(
        self, parent: Parent, edited: Mapping[str, bytes], is_mutated: bool = False
    ) -> Process:
        """It raises Died if the parent has."""
        files = self.copy.mutated(parent.files, edited, self.outside.extent)
        self.copy.show(files)
        self.guard.begin(is_mutated=is_mutated or bool(edited))
        ours, theirs = socket.socketpair()
        with ours, theirs:
            parent.process.send(Fork())
            with (
                suppress(OSError),
                socket.socket(fileno=os.dup(parent.process.connection.fileno())) as channel,
            ):
                socket.send_fds(channel, [b"."], [theirs.fileno()])
            pid = parent.process.receive(UNHURRIED, stoppable=False)
            connection = Connection(ours.detach())

        def exit_code() -> int | None:
            with suppress(Died):
                return int(parent.process.ask(Reap(pid), UNHURRIED))
            return None

        process = Process(pid, connection, self.memory, self._state, exit_code)
        self._alive[process] = files
        return process

    def has_left_no_trace(self) -> bool:
        """Whether the running process has written no file, and started no program."""
        activity = self.guard.activity
        return self.copy.is_as_shown and not (
            activity.shared or activity.stopped or activity.spawned
        )

    def resume(self, waiting: Parent, edited: Mapping[str, bytes]) -> Process:
        """Give another mutant to a process that has left no trace."""
        self.copy.show(self.copy.mutated(waiting.files, edited, self.outside.extent))
        self.guard.begin(is_mutated=True)
        return waiting.process

    def mutate(self, process: Process, edited: Mapping[str, bytes]) -> None:
        """Put a mutant on disk, under a process that has collected the original."""
        if process is not self._mutated_in_place:
            self._alive[process] = self.copy.capture(self._alive[process])
            self._mutated_in_place = process
        self.copy.show(self.copy.mutated(self._alive[process], edited, self.outside.extent))
        self.guard.is_mutated = True

    def end(
        self, process: Process, limits: Limits = _TEARDOWN, *, waits_for_threads: bool = False
    ) -> int | None:
        """End the running process and all that it started, and undo what it did outside.

        Gives pytest's exit status, if the process got that far.
        """
        guard = self.guard
        guard.in_tests, began = False, time.monotonic()
        try:
            status = process.finish(Finish(waits_for_threads), limits)
        finally:
            del self._alive[process]
            if process is self._mutated_in_place:  # it may have held files open for writing
                self.copy.forget(project=True, temporary=True)
            if guard.activity.spawned:
                end_all(self._strays(process))
            guard.undo()
        if not guard.is_mutated:
            outside, seconds = self.outside, time.monotonic() - began
            outside.teardown_seconds = max(outside.teardown_seconds, seconds)
        if self._is_learning:
            self.outside.shared |= guard.activity.shared
        if shutil.disk_usage(self._home).free < _LEAST_FREE_BYTES:  # any test may have failed of it
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self._home.parent))
        return status

    def release(self, parent: Parent, *, is_mutated: bool = False) -> None:
        """End a waiting process, which gets its own files back for its teardown."""
        if parent.process in self._alive:
            self.copy.show(parent.files)
            self.guard.begin(is_mutated=is_mutated)
            self.end(parent.process)

    @contextmanager
    def turn(self, wanted: bool, *, learning: bool = False) -> Iterator[None]:
        """Be the only worker that uses the files and ports which all of them share.

        While `learning`, whatever the tests use outside their copy becomes one of those.
        """
        if self.guard.has_turn or not (learning or (wanted and self.outside.shared)):
            yield
            return
        with self.outside.turn:
            self.guard.has_turn, self._is_learning = True, learning
            try:
                yield
            finally:
                self.guard.has_turn = self._is_learning = False

    def keep_turn(self) -> None:
        """For a worker that is the only one."""
        self.guard.has_turn = True

    def reset(self) -> None:
        """End every process, the youngest first."""
        for process, files in reversed(list(self._alive.items())):
            self.release(Parent(process, files))
        self._imported = self._configured = None
        self._started_with = self.outside.setting
        self._may_import = self._may_configure = FORKS

    def close(self) -> None:
        try:
            self.reset()
        finally:
            self._interpreters.close()
            self.memory.close()

    def _unspoilt(self, start: Start, extent: Extent) -> Parent | None:
        """A waiting process that is as good as a new interpreter which has imported pytest."""
        is_same = self._started_with == self.outside.setting and extent == self.outside.extent
        parent = self._imported if is_same and self._has_only_pytest else None
        is_alive = parent and parent.is_alive
        return parent if is_alive and start == "plain" and not self._is_reference else None

    def _origin(self) -> Parent | None:
        """The waiting process that has got furthest without touching the sources."""
        if self._started_with != self.outside.setting:
            self.reset()
        for name in ("_configured", "_imported"):
            parent: Parent | None = getattr(self, name)
            if parent and not parent.is_alive:
                self.release(parent)  # it has been killed, perhaps for memory
                setattr(self, name, None)
        if not self._configured:
            self.warm_up()
        origin = self._configured or self._imported
        if origin and self._preparation and (self._configured or not self._may_configure):
            (preload, learn), self._preparation = self._preparation, None
            self._has_only_pytest &= origin is not self._imported
            self.copy.show(origin.files)
            self.guard.begin(is_mutated=False)
            origin.process.send(learn)
            reusable = origin.process.ask(preload, UNHURRIED).reusable
            origin = self.keep(origin.process) if reusable else None
            if origin is None:  # some library has started a thread, so go on without them
                self.reset()
                return self._origin()
            setattr(self, "_configured" if self._configured else "_imported", origin)
        return origin

    def _start(self, start: Start, files: Files, extent: Extent, *, is_mutated: bool) -> Process:
        self.copy.show(files)
        self.guard.begin(is_mutated=is_mutated)
        process = self._interpreters.start(start, extent, self._state)
        activity = self.guard.activity
        activity.spawned, activity.programs = False, []  # that was the interpreter itself
        self._alive[process] = files
        return process

    def _strays(self, process: Process) -> list[psutil.Process]:
        """The programs that it has started and that still run, in any process group."""
        seen = [program for program in self.guard.activity.programs if program.is_running()]
        return seen + marked(f"{self._home}:{process.pid}".__eq__)

    def _checked(self, reply: Any) -> Any:
        if isinstance(reply, Refused):
            raise NotCollected(self._log(), reply)
        return reply

    def _log(self) -> str:
        with (self._home / "log").open("rb") as log:
            log.seek(max(os.fstat(log.fileno()).st_size - 20_000, 0))
            return log.read().decode(errors="replace").replace(self.copy.mirror, "").strip()
