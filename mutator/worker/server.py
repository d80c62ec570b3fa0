"""Answers the coordinator. Every process runs this loop, at whatever stage it was forked."""

import atexit
import importlib
import os
import re
import sys
import threading
import traceback
import warnings
from contextlib import suppress
from multiprocessing.connection import Client
from os import _exit, getpid  # by name, since a test may mock `os.getpid`
from typing import TYPE_CHECKING, NoReturn

from mutator.wire import messages

from .context import Project
from .examples.recording import Recordings
from .forking import Forks

if TYPE_CHECKING:
    import pytest

    from .pytest_run.session import Session
    from .runner import Runner

_TEARDOWN_SECONDS = 3600  # the coordinator keeps the real limit, and interrupts


class Server:
    def __init__(self, address: str) -> None:
        self._connection = Client(address)
        self._connection.send(getpid())
        self._setup: messages.Setup = self._connection.recv()
        self._project = Project(self._setup)
        self._recordings = Recordings(self._setup.scratch)
        self._forks = Forks()
        self._load = messages.Load("none")
        self._finish: messages.Finish | None = None
        self._session: Session | None = None
        self._runner: Runner | None = None
        self._become_a_process()

    def serve(self) -> None:
        """Returns when pytest, which is waiting further up the stack, is to collect or to end."""
        while True:
            self._project.clock.allow(float("inf"))
            try:
                request = self._connection.recv()
            except (EOFError, OSError):  # the coordinator is gone
                request = messages.Finish()
            try:
                if self._answer(request):
                    return
            except Exception as error:  # a fault of ours, which pytest would print unseen
                os_error = OSError(str(error)) if isinstance(error, OSError) else None
                self._send(messages.Fault(traceback.format_exc(), os_error))

    def _answer(self, request: object) -> bool:
        """Says whether pytest is to go on."""
        match request:
            case messages.Fork():
                self._fork()
            case messages.Reap(pid):
                self._send(self._forks.reap(pid))
            case messages.Preload():
                self._preload(request)
            case messages.Load():
                self._load = request
                self._project.only_files, self._project.only_names = request.files, request.names
                self._project.load(request.probes, request.edits, records=request.records)
            case messages.Configure():
                self._configure()
            case messages.Collect():
                self._begin_loading()
                return True
            case messages.Learn(recordings):
                for name in recordings:
                    self._recordings.get(name)
            case messages.Rest():
                assert self._runner is not None
                fixture_hits = self._runner.rest(self._forks.written_files())
                self._send(
                    messages.Resting(self._runner.may_fork and self._is_forkable(), fixture_hits)
                )
            case messages.Run():
                assert self._runner is not None
                self._runner.run(request, self._send)
            case messages.Finish():
                self._finish = request
                self._project.clock.allow(_TEARDOWN_SECONDS)
                if self._session and self._session.must_unwind:
                    self._session.is_ending = True
                    return True
                self._end(0)
        return False

    def _become_a_process(self) -> None:
        self._pid = getpid()
        os.environ[messages.PROCESS_VARIABLE] = f"{self._project.home}:{self._pid}"

    def _send(self, reply: object) -> None:
        if getpid() != self._pid:  # a test forked, and its child came back here
            _exit(0)
        with suppress(OSError):  # the next `recv` finds that the coordinator is gone
            self._connection.send(reply)

    def _fork(self) -> None:
        pid, connection = self._forks.fork(self._connection)
        if pid:
            self._send(pid)
            return
        self._connection = connection
        self._become_a_process()
        if self._session:
            self._session.leave_teardown_to_parent()

    def _pause(self) -> None:
        self._project.modules()  # which files are the project's is slow to work out, and kept
        self._send(messages.Paused(self._is_forkable() and not self._project.has_met_sources()))

    def _is_forkable(self) -> bool:
        if self._session and (self._project.is_plain or self._session.has_own_teardown_hooks()):
            return False
        return self._forks.would_be_whole()

    def _preload(self, request: messages.Preload) -> None:
        for name in request.modules:
            with suppress(Exception):  # then each fork imports it when the tests do
                importlib.import_module(name)
        # One that warns must do so when the tests compile it.
        with warnings.catch_warnings(action="error"):
            for pattern in request.patterns:
                with suppress(Exception):
                    re.compile(*pattern)
        if "hypothesis" in request.modules:
            from .adapters.install import warm_hypothesis

            warm_hypothesis(self._setup.scratch)
        self._pause()

    def _begin_loading(self) -> None:
        if self._load.edits:
            self._project.clock.start()
        self._project.clock.allow(min(self._load.seconds, _TEARDOWN_SECONDS))
        self._project.seed_randoms(self._load.shuffle)

    def _configure(self) -> None:
        from .pytest_run.session import Callbacks, Session

        def configured() -> None:
            self._pause()
            self.serve()

        self._begin_loading()
        self._session = Session(
            self._project,
            Callbacks(self._forks.allow_open_files, configured, self._collected, self._refuse),
        )
        exit_status = self._session.start()
        if self._finish:
            self._end(exit_status)
        self._refuse(exit_status)

    def _refuse(self, exit_status: int) -> None:
        assert self._session is not None
        self._session.must_unwind = False
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):
                stream.flush()
        out_of_time = self._project.clock.expired
        self._send(messages.Refused(exit_status, self._session.broke_import, out_of_time))
        self.serve()

    def _collected(self, session: "pytest.Session") -> None:
        from .adapters.install import Engines
        from .pytest_run.session import describe_items, test_id
        from .runner import Runner

        assert self._session is not None
        project = self._project
        project.clock.allow(float("inf"))
        hits = project.memory.take_mask()
        usage = project.usage.take()
        engines = Engines(project, session.items)
        self._runner = Runner(project, session, engines, self._recordings)
        collected = messages.Collected(
            ids=tuple(test_id(item, project) for item in session.items),
            errors=self._session.errors,
            broke_import=self._session.broke_import,
            hits=hits,
            forkable=self._is_forkable(),
        )
        if self._load.records:
            picture_hook = getattr(session.config.hook, "pytest_mutator_picture", None)
            collected = collected._replace(
                items=describe_items(session.items, project),
                draws_pictures=bool(picture_hook and picture_hook.get_hookimpls()),
                libraries=(*project.libraries(), *engines.libraries),
                usage=usage,
                notices=engines.notices,
            )
        self._send(collected)
        self.serve()

    def _end(self, exit_status: int) -> NoReturn:
        """Do what pytest and Python do at their end, for what this very process has set up."""
        try:
            with suppress(BaseException):
                if self._session:
                    self._session.tear_down_fork()
                if self._finish and self._finish.waits_for_threads:
                    threading._shutdown()  # type: ignore[attr-defined]
            atexit._run_exitfuncs()
            if self._setup.interactive:
                sys.stdout.flush()
            self._send(messages.Finished(exit_status))
        finally:
            _exit(0)
