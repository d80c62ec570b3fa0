"""Starts new interpreters in a worker's private copy, under its guard."""

import hashlib
import os
import pickle
import site
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Client, Listener
from pathlib import Path
from typing import Any, Literal, NamedTuple

from mutator.trial.copies.contents import Extent, in_mirror, is_within
from mutator.trial.copies.private_copy import PrivateCopy
from mutator.trial.guard.kernel import KernelGuard
from mutator.trial.guard.questions import Questions
from mutator.trial.guard.rules import Guard
from mutator.trial.plan import Plan
from mutator.wire.messages import HYPOTHESIS_FOLDER, Setup
from mutator.wire.shared_memory import SharedMemory

from .process import Died, Process, RunState


class Rehashed(NamedTuple):
    """A new interpreter with another hash seed, so that sets iterate in another order."""

    number: int  # from 1


# How a process comes to be. "fork" is from a waiting process, where that is safe. The others are
# new interpreters: "apart" as usual; "plain" with no shortcut; "interactive" likewise, and on the
# user's terminal.
Start = Literal["fork", "apart", "plain", "interactive"] | Rehashed


class Interpreters:
    def __init__(
        self, number: int, plan: Plan, copy: PrivateCopy, guard: Guard, memory: SharedMemory
    ) -> None:
        self._number, self._plan, self._copy, self._memory = number, plan, copy, memory
        self._outside = guard.outside
        self._home = Path(copy.mirror).parent
        self._home_descriptor = (
            os.open(self._home, os.O_RDONLY) if sys.platform == "linux" else None
        )
        self._kernel = KernelGuard(guard.allows)
        guard.sees_subprocesses = self._kernel.is_on
        self._questions = Questions(self._address("guard"), guard.allows)
        self._listener = Listener(self._address("start"))
        self._running: list[subprocess.Popen[Any]] = []

    def start(self, start: Start, extent: Extent, state: RunState) -> Process:
        """It raises Died if Python does not start."""
        address, shown = str(self._listener.address), start == "interactive"
        setup = self._setup(start, extent)
        (self._home / "setup").write_bytes(pickle.dumps(setup))
        with open(self._home / "log", "ab") as log, open(os.devnull, "rb") as nothing:
            streams = (None, None, None) if shown else (nothing, log, log)
            interpreter = self._kernel.start(
                partial(
                    subprocess.Popen,
                    [self._copy.interpreter.executable, "-P", "-m", "mutator.worker", address],
                    cwd=self._copy.root,
                    env=self._variables(start, extent),
                    stdin=streams[0],
                    stdout=streams[1],
                    stderr=streams[2],
                    start_new_session=not shown,
                )
            )
        self._running = [*(each for each in self._running if each.poll() is None), interpreter]
        accepted = threading.Event()

        def unblock_if_it_dies() -> None:
            while not accepted.wait(0.2):
                if interpreter.poll() is not None:
                    with suppress(OSError):
                        Client(address).close()
                    return

        threading.Thread(target=unblock_if_it_dies, daemon=True).start()
        try:
            connection = self._listener.accept()
            pid = connection.recv()
        except (EOFError, ConnectionError):
            output = (self._home / "log").read_text(errors="replace")
            raise Died("exit", f"Python did not start.\n{output}".strip()) from None
        finally:
            accepted.set()
        connection.send(setup)
        return Process(pid, connection, self._memory, state, interpreter.wait)

    def close(self) -> None:
        for interpreter in self._running:
            interpreter.kill()
            interpreter.wait()
        self._listener.close()
        self._questions.close()
        self._kernel.close()
        if self._home_descriptor is not None:
            os.close(self._home_descriptor)

    def _address(self, name: str) -> str | None:
        """A socket in the worker's own folder, so that nothing is left elsewhere."""
        if self._home_descriptor is not None:  # a socket's path must be short, and this one is
            return f"/proc/{os.getpid()}/fd/{self._home_descriptor}/{name}"
        return None if os.name == "nt" else str(self._home / name)

    def _setup(self, start: Start, extent: Extent) -> Setup:
        plan, copy = self._plan, self._copy
        installed = (*site.getsitepackages(), site.getusersitepackages())
        # An editable install may have put a folder of the project on the path.
        on_path = (os.path.realpath(folder) for folder in sys.path[1:])
        editable = (
            folder
            for folder in on_path
            if is_within(folder, copy.top) and not copy.interpreter.replaced
            if not any(
                is_within(folder, os.path.realpath(p)) for p in (sys.prefix, sys.base_prefix)
            )
        )
        return Setup(
            root=copy.root,
            mirror=copy.mirror,
            scratch=str(self._home.parent),
            home=str(self._home),
            import_paths=tuple(in_mirror(copy.mirror, p) for p in (*plan.import_paths, *editable)),
            installed=tuple(map(os.path.realpath, installed)),
            pytest_args=tuple(map(copy.redirect(extent), plan.request.pytest_args)),
            seed=plan.seed,
            runs=plan.request.runs,
            guard_address=self._questions.address,
            kernel_guards=self._kernel.is_on,
            interactive=start == "interactive",
        )

    def _variables(self, start: Start, extent: Extent) -> dict[str, str]:
        rehashing = f" {start.number}" if isinstance(start, Rehashed) else ""
        seed = hashlib.sha256(f"{self._plan.seed}{rehashing}".encode()).digest()
        scratch = self._home.parent
        like_xdist = {
            "PYTEST_XDIST_TESTRUNUID": hashlib.sha256(bytes(scratch)).hexdigest()[:32],
            "PYTEST_XDIST_WORKER": f"gw{self._number}",
            "PYTEST_XDIST_WORKER_COUNT": str(self._plan.jobs),
        }
        return self._copy.variables(extent) | {
            "HYPOTHESIS_STORAGE_DIRECTORY": str(scratch / HYPOTHESIS_FOLDER),
            "MUTATOR_WORKER": str(self._number),
            **(like_xdist if self._outside.poses_as_xdist else {}),
            "PYTHONHASHSEED": str(int.from_bytes(seed[:4])),
        }
