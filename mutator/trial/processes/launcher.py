"""Starts one worker's processes, each from the warmest ancestor that is safe to fork."""

import errno
import hashlib
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Client, Listener
from pathlib import Path
from typing import Any, Literal

from mutator.wire.file_journal import Traces, end_strays, take_traces, undo
from mutator.wire.messages import (
    HYPOTHESIS_FOLDER,
    Collect,
    Collected,
    Configure,
    Fork,
    Learn,
    Load,
    Preload,
    Reap,
    Refused,
    Setup,
)
from mutator.wire.shared_memory import Board

from .process import Died, Limits, Process

_WORKER = "mutator.worker"
# How a process comes to be: forked if possible, or else as a new interpreter that is there to be
# forked in turn, one that runs tests itself, or one that does so on the user's terminal.
# "rehashed" is "apart" with another order in its sets.
Start = Literal["fork", "apart", "rehashed", "fresh", "interactive"]

_LEAST_FREE_BYTES = 1 << 18
UNHURRIED = Limits(cpu=600, blocked=600)


class NotCollected(Exception):
    """pytest did not get as far as the tests. The message is what it printed."""

    def __init__(self, output: str, exit_code: int) -> None:
        super().__init__(output)
        self.exit_code = exit_code


class Launcher:
    def __init__(self, number: int, setup: Setup, probes: int, stop: threading.Event) -> None:
        self.home = Path(setup.scratch, str(number))
        (self.home / "tmp").mkdir(parents=True)
        self.board = Board.create(str(self.home), probes)
        self.number, self._stop = number, stop
        self._setup = setup._replace(home=str(self.home))
        self._listener = Listener()
        self._alive: list[Process] = []
        self._interpreters: list[subprocess.Popen[bytes]] = []
        self._forks_origin = setup.forks
        self._origin: Process | None = None  # has imported pytest, and nothing of the project
        self._origin_is_configured = False
        self._may_configure_origin = True

    def collect(
        self, load: Load, limits: Limits, *, describe: bool = False, start: Start = "fork"
    ) -> tuple[Process, Collected]:
        """A process that has collected the tests."""
        (self.home / "log").write_bytes(b"")
        origin = self._find_origin() if start == "fork" else None
        process = self.fork(origin) if origin else self._spawn(start)
        try:
            process.ask(load, UNHURRIED)
            if not (origin and self._origin_is_configured):
                configured = self._checked(process.ask(Configure(), limits))
                if origin and self._may_configure_origin and configured.forkable:
                    self._origin, self._origin_is_configured = process, True
                    process = self.fork(process)
                self._may_configure_origin = False
            return process, self._checked(process.ask(Collect(describe), limits))
        except BaseException:
            self.end(process, undoing=bool(load.edits))
            raise

    def forks(self, start: Start) -> bool:
        """Whether a process that starts so is there to be forked."""
        return self._setup.forks and start in ("fork", "apart", "rehashed")

    def prepare(self, libraries: tuple[str, ...], learn: Learn) -> None:
        """Do once what each freshly collected mutant would otherwise do for itself."""
        if self._origin:
            self._origin.send(learn)
            if not self._origin.ask(Preload(libraries), UNHURRIED).forkable:
                self._origin, self._forks_origin = None, False

    def fork(self, parent: Process) -> Process:
        parent.ask(Fork(self._listener.address), UNHURRIED)
        return self._accept(lambda pid: parent.ask(Reap(pid), UNHURRIED))

    def end(self, process: Process, *, undoing: bool) -> Traces:
        process.end()
        traces = take_traces(self.home)
        if traces.spawned:
            end_strays(self.home, {other.pid for other in self._alive if other is not process})
        if undoing:
            undo(traces)
        if shutil.disk_usage(self.home).free < _LEAST_FREE_BYTES:  # any test may have failed of it
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), self._setup.scratch)
        return traces

    @contextmanager
    def tidying(self) -> Iterator[None]:
        """What tests leave in the temporary folder must not reach the next mutant."""
        folder = self.home / "tmp"
        before = set(os.listdir(folder))
        try:
            yield
        finally:
            for name in set(os.listdir(folder)) - before:
                shutil.rmtree(folder / name, ignore_errors=True)
                with suppress(OSError):
                    os.unlink(folder / name)

    def close(self) -> None:
        for process in reversed(self._alive):
            process.end()
        for interpreter in self._interpreters:
            interpreter.kill()
            interpreter.wait()
        end_strays(self.home, set())
        self._listener.close()

    def _find_origin(self) -> Process | None:
        if self._origin is None and self._forks_origin:
            process = self._spawn("fork")
            modules = (f"{_WORKER}.pytest_run.session", f"{_WORKER}.runner")
            if process.ask(Preload(modules), UNHURRIED).forkable:
                self._origin = process
            else:  # pytest itself imports the sources
                process.end()
                self._forks_origin = False
        return self._origin

    def _spawn(self, start: Start) -> Process:
        address = self._listener.address
        seed = hashlib.sha256(str(self._setup.seed).encode()).digest()
        temporary = str(self.home / "tmp")
        variables = {
            "HYPOTHESIS_STORAGE_DIRECTORY": str(self.home.parent / HYPOTHESIS_FOLDER),
            "MUTATOR_WORKER": str(self.number),
            "PYTEST_XDIST_WORKER": f"gw{self.number}",  # which many suites already name things by
            "PYTHONHASHSEED": str(int.from_bytes(seed[4:8] if start == "rehashed" else seed[:4])),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), temporary),
        }
        shown = start == "interactive"
        with open(self.home / "log", "ab") as log:
            interpreter = subprocess.Popen(
                [sys.executable, "-P", "-m", _WORKER, address],
                cwd=self._setup.root,
                env=os.environ | variables,
                stdin=None if shown else subprocess.DEVNULL,
                stdout=None if shown else subprocess.DEVNULL,
                stderr=None if shown else log,
                start_new_session=not shown,
            )
        self._interpreters = [*(i for i in self._interpreters if i.poll() is None), interpreter]
        accepted = threading.Event()

        def unblock_if_it_dies() -> None:
            while not accepted.wait(0.2):
                if interpreter.poll() is not None:
                    with suppress(OSError):
                        Client(address).close()
                    return

        threading.Thread(target=unblock_if_it_dies, daemon=True).start()
        try:
            process = self._accept(lambda pid: interpreter.wait())
        except EOFError:
            raise Died("exit", f"Python did not start:\n{self._log()}") from None
        finally:
            accepted.set()
        process.send(self._setup._replace(forks=self.forks(start), interactive=shown))
        return process

    def _accept(self, exit_code: Callable[[int], int]) -> Process:
        process = Process(self._listener.accept(), self.board, self._stop, exit_code)
        self._alive = [*(other for other in self._alive if not other.ended), process]
        return process

    def _checked(self, reply: Any) -> Any:
        if isinstance(reply, Refused):
            raise NotCollected(self._log(), reply.exit_code)
        return reply

    def _log(self) -> str:
        return (self.home / "log").read_text(errors="replace")[-20_000:].strip()
