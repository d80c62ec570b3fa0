"""The coordinator's handle on one process: talks to it, watches it, and ends it."""

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Literal, NamedTuple

import psutil

from mutator.wire.messages import Fault
from mutator.wire.shared_memory import OUT_OF_TIME, STEP, Board

_POLL_SECONDS = 0.04
_FAMILY_AFTER_SECONDS = 0.5  # listing a process's children reads the whole process table


class Limits(NamedTuple):
    """For one step. Time spent ready to run, but waiting for a core, counts towards neither."""

    cpu: float
    blocked: float
    memory: float = float("inf")  # in bytes


class Stopped(Exception):
    """The run was interrupted, or its time is up."""


class Died(Exception):
    def __init__(self, cause: Literal["exit", "time", "memory"], message: str) -> None:
        super().__init__(message)
        self.cause = cause


class Process:
    def __init__(
        self,
        connection: "Connection[Any, Any]",
        board: Board,
        stop: threading.Event,
        exit_code: Callable[[int], int],
    ) -> None:
        self.pid: int = connection.recv()
        self.peak_memory = 0
        self._connection, self._board = connection, board
        self._stop, self._exit_code = stop, exit_code

    @property
    def ended(self) -> bool:
        return self._connection.closed

    def send(self, request: object) -> None:
        with suppress(OSError):  # if it has died, the next `receive` says how
            self._connection.send(request)

    def ask(self, request: object, limits: Limits) -> Any:
        self.send(request)
        return self.receive(limits)

    def receive(self, limits: Limits) -> Any:
        if self._stop.is_set():
            raise Stopped
        try:
            if not self._connection.poll(_POLL_SECONDS):
                self._watch(limits)
            reply = self._connection.recv()
        except (EOFError, OSError, psutil.NoSuchProcess):
            raise self._death() from None
        if isinstance(reply, Fault):
            raise reply.os_error or RuntimeError(f"A worker process failed:\n{reply.traceback}")
        return reply

    def memory(self) -> int:
        return psutil.Process(self.pid).memory_info().rss

    def end(self) -> None:
        """With all that it started."""
        if self.ended:
            return
        with suppress(OSError, psutil.Error):
            if hasattr(os, "killpg"):
                os.killpg(self.pid, signal.SIGKILL)
            else:
                for member in _family(psutil.Process(self.pid)):
                    member.kill()
        self._connection.close()

    def _watch(self, limits: Limits) -> None:
        """Wait for a reply, for as long as the process keeps within its limits."""
        process = psutil.Process(self.pid)
        step, cpu_before, blocked = -1, 0.0, 0.0
        step_began = polled = time.monotonic()
        while not self._connection.poll(_POLL_SECONDS):
            if self._stop.is_set():
                raise Stopped
            now = time.monotonic()
            stalled = now - step_began > _FAMILY_AFTER_SECONDS
            cpu, memory, running = _usage(_family(process) if stalled else [process])
            if process.status() == psutil.STATUS_ZOMBIE:  # a child of it holds the connection
                if self._connection.poll():
                    return
                raise EOFError
            if step != self._board.progress[STEP]:
                step, cpu_before, blocked, step_began = self._board.progress[STEP], cpu, 0.0, now
            elif not running:
                # Capped, since a suspended coordinator has seen nothing in the meantime.
                blocked += min(now - polled, 2 * _POLL_SECONDS)
            polled = now
            self.peak_memory = max(self.peak_memory, memory)
            if memory > limits.memory:
                raise Died("memory", "It went over the memory cap.")
            if cpu - cpu_before > limits.cpu or blocked > limits.blocked:
                raise Died("time", "It did not end.")

    def _death(self) -> Died:
        self.end()
        if self._board.progress[OUT_OF_TIME]:
            self._board.progress[OUT_OF_TIME] = 0
            return Died("time", "It did not end.")
        code = self._exit_code(self.pid)
        how = f"of {signal.strsignal(-code)}" if code < 0 else f"with exit status {code}"
        return Died("exit", f"The process died {how}.")


def _family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def _usage(processes: list[psutil.Process]) -> tuple[float, int, bool]:
    """CPU seconds, bytes of memory, and whether any of them wants a core or the disk."""
    cpu, memory, running = 0.0, 0, False
    for process in processes:
        with suppress(psutil.Error), process.oneshot():
            times = process.cpu_times()
            cpu += times.user + times.system + times.children_user + times.children_system
            memory += process.memory_info().rss
            # Windows calls every process running, so there only the clock can tell.
            running |= os.name != "nt" and process.status() in ("running", "disk-sleep")
    return cpu, memory, running
