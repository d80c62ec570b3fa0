"""Answers the coordinator. Every process runs this loop, at whatever stage it was forked."""

import _thread
import gc
import importlib
import os
import shutil
import signal
import sys
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import Client
from os import getppid
from pathlib import Path
from time import sleep
from typing import TYPE_CHECKING, NoReturn

from mutator.wire import messages

from .context import Project
from .examples.recording import Recordings
from .loading.swap import LiveFunctions
from .patterns import compile_patterns

if TYPE_CHECKING:
    import pytest

    from .runner import Runner


class Server:
    def __init__(self, address: str) -> None:
        self._connect(address)
        self._setup: messages.Setup = self._connection.recv()
        self._project = Project(self._setup)
        self._project.install()
        self._recordings = Recordings(self._setup.scratch)
        self._children: list[int] = []
        self._depth = 0
        self._describe = False
        self._runner: Runner | None = None
        self._functions: LiveFunctions | None = None
        if not self._setup.forks:
            # A thread that `threading` does not list, in case a test counts them.
            import psutil  # noqa: F401  (here, so that the thread imports nothing behind a test)

            _thread.start_new_thread(_end_with, (self._setup.coordinator,))

    def serve(self) -> None:
        """Returns when pytest, which is waiting further up the stack, is to collect."""
        while True:
            try:
                request = self._connection.recv()
            except (EOFError, OSError):
                self._leave()
            match request:
                case messages.Fork(address):
                    self._fork(address)
                case messages.Reap(pid):
                    self._children.remove(pid)
                    self._send(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
                case messages.Load():
                    self._send(self._load(request))
                case messages.Configure():
                    self._configure()
                case messages.Preload(modules):
                    self._preload(modules)
                case messages.Collect(describe):
                    self._describe = describe
                    self._project.bequeath()
                    return
                case messages.Learn(recordings, patterns):
                    compile_patterns(patterns)
                    for name in recordings:
                        self._recordings.get(name)
                case messages.Run():
                    assert self._runner is not None
                    self._runner.run(request, self._send)
                    if self._setup.interactive:
                        return

    def _connect(self, address: str) -> None:
        self._connection = Client(address)
        self._pid = os.getpid()
        self._send(self._pid)

    def _send(self, reply: object) -> None:
        if os.getpid() != self._pid:  # a test forked, and its child came back here
            os._exit(0)
        try:
            self._connection.send(reply)
        except OSError:
            self._leave()

    def _fork(self, address: str) -> None:
        self._children = [pid for pid in self._children if not os.waitpid(pid, os.WNOHANG)[0]]
        gc.freeze()  # or each child's first collection would copy every page
        self._project.guard.harness_is_forking = True
        pid = os.fork()
        self._project.guard.harness_is_forking = False
        if pid:
            self._children.append(pid)
            self._send(pid)
        else:
            os.setsid()
            self._children = []
            self._depth += 1
            self._connection.close()
            self._connect(address)

    def _load(self, request: messages.Load) -> bool:
        program = self._project.program
        program.probes, program.edits = request.probes, request.edits
        self._project.guard.begin(request.writable)
        self._project.board.take()
        return self._functions is None or self._functions.swap(request.swap)

    def _forkable(self) -> bool:
        return threading.active_count() == 1

    def _report_configured(self) -> None:
        self._project.modules()  # which files are the project's is slow to work out, and kept
        self._send(messages.Configured(self._forkable() and not self._project.program.served))

    def _preload(self, modules: tuple[str, ...]) -> None:
        for name in modules:
            with suppress(Exception):  # then each fork imports it when the tests do
                importlib.import_module(name)
        if f"{__package__}.adapters.hypothesis_given" in modules:
            importlib.import_module(f"{__package__}.adapters.install").warm_hypothesis(
                self._setup.scratch
            )
        self._report_configured()

    def _configure(self) -> None:
        from .pytest_run.session import Session

        def configured() -> None:
            self._report_configured()
            self.serve()

        self._project.bequeath()
        self._session = Session(self._project, configured, self._collected)
        exit_code = self._session.start()
        sys.stdout.flush()
        self._send(messages.Refused(int(exit_code)))
        self._leave()

    def _collected(self, session: "pytest.Session") -> None:
        from .adapters.install import Engines
        from .pytest_run.session import describe_item
        from .runner import Runner

        project = self._project
        hits = project.board.take_probes()
        engines = Engines(project, session.items)
        self._runner = Runner(project, session, engines, self._recordings)
        if project.program.probes == "units" and not project.program.edits:
            gc.unfreeze()
            self._functions = LiveFunctions(project.program)
        sources: dict[object, str] = {}
        items = tuple(
            describe_item(item, project, sources) if self._describe else messages.Item(item.nodeid)
            for item in session.items
        )
        picture_hook = getattr(session.config.hook, "pytest_mutator_picture", None)
        self._send(
            messages.Collected(
                items=items,
                errors=self._session.errors,
                hits=hits,
                forkable=self._forkable(),
                draws_pictures=bool(picture_hook and picture_hook.get_hookimpls()),
                libraries=(*project.libraries(), *engines.libraries) if self._describe else (),
                usage=project.usage() if self._describe else messages.Usage(),
            )
        )
        try:
            self.serve()
        except Exception as error:  # a fault of ours, which pytest would print where nobody looks
            os_error = OSError(str(error)) if isinstance(error, OSError) else None
            self._send(messages.Fault(traceback.format_exc(), os_error))
            self._leave()

    def _leave(self) -> NoReturn:
        """The coordinator is gone, or done."""
        try:
            if self._children:
                _end_descendants()
            if self._setup.forks and not self._depth and self._is_orphaned():
                self._clear_up()
        finally:
            os._exit(0)

    def _is_orphaned(self) -> bool:
        if self._children:  # a dying process closes its connections before it lets go of us
            sleep(0.1)
        return getppid() != self._setup.coordinator

    def _clear_up(self) -> None:
        """What the coordinator would have done, had it not been killed."""
        from mutator.wire.file_journal import end_strays, take_traces, undo

        home = Path(self._setup.home)
        end_strays(home, {os.getpid()})
        undo(take_traces(home))
        shutil.rmtree(home, ignore_errors=True)
        if not any(entry.name.isdecimal() for entry in home.parent.iterdir()):  # the last worker
            shutil.rmtree(home.parent, ignore_errors=True)


def _end_descendants() -> None:
    import psutil

    for process in psutil.Process().children(recursive=True):
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)


def _end_with(coordinator: int) -> None:
    import psutil

    # It must open no file while it waits, or a property's guard could take that for a leak.
    if os.name == "nt":
        with suppress(psutil.Error):
            psutil.Process(coordinator).wait()
    while os.name != "nt" and getppid() == coordinator:
        sleep(0.25)
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    os._exit(1)
