"""The coordinator's handle on one process: talks to it, watches it, and ends it."""

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Any, Literal, NamedTuple

import psutil

from mutator.wire.messages import Fault, Finish, Finished
from mutator.wire.shared_memory import OUT_OF_TIME, STEP, SharedMemory

from .strays import end_all
from .waits import seconds_asleep

_POLL_SECONDS = 0.008
_BUSY_LOOK_SECONDS, _STALLED_LOOK_SECONDS = 0.05, 0.15
_LOOKS_AS_A_STEP_DOUBLES = 3
_IDLE_SECONDS = 0.15
_FAMILY_AFTER_SECONDS = 0.5  # listing a process's children reads the whole process table


class Limits(NamedTuple):
    """For one step. Time spent ready to run, but waiting for a core, counts towards neither."""

    cpu: float
    blocked: float
    memory: float = float("inf")  # in bytes
    grace: float = 2  # seconds in which to react to an interrupt, before it is killed


UNHURRIED = Limits(cpu=600, blocked=600)


@dataclass
class RunState:
    """What the threads that drive the workers share."""

    stop: threading.Event = field(default_factory=threading.Event)
    waiting: set[int] = field(default_factory=set)  # the processes that have no use for a core now


class Stopped(Exception):
    """The run was interrupted, or its time is up."""


class Died(Exception):
    def __init__(self, cause: Literal["exit", "time", "memory"], message: str) -> None:
        super().__init__(message)
        self.cause = cause


class Process:
    def __init__(
        self,
        pid: int,
        connection: "Connection[Any, Any]",
        memory: SharedMemory,
        state: RunState,
        exit_code: Callable[[], int | None],
    ) -> None:
        self.pid, self.connection = pid, connection
        self.peak_memory = 0
        self.is_busy = False  # it is in the middle of a request, so it must be interrupted to end
        self._numbers, self._exit_code = memory.numbers, exit_code
        self._stop, self._waiting = state.stop, state.waiting
        self._was_interrupted = False

    @property
    def ended(self) -> bool:
        return self.connection.closed

    def send(self, request: object) -> None:
        with suppress(OSError):  # if it has died, the next `receive` says how
            self.connection.send(request)

    def ask(self, request: object, limits: Limits) -> Any:
        self.send(request)
        self.is_busy = True
        reply = self.receive(limits)
        self.is_busy = False
        return reply

    def receive(self, limits: Limits, *, stoppable: bool = True) -> Any:
        if stoppable and self._stop.is_set():
            raise Stopped
        try:
            if not self.connection.poll(_POLL_SECONDS):
                self._watch(limits, stoppable=stoppable)
            reply = self.connection.recv()
        except (EOFError, OSError, psutil.NoSuchProcess):
            raise self._death() from None
        except Died:
            self.kill()
            raise
        finally:
            self._waiting.discard(self.pid)
        if isinstance(reply, Fault):
            raise reply.os_error or RuntimeError(f"A worker process failed:\n{reply.traceback}")
        return reply

    def memory(self) -> int:
        with suppress(psutil.Error):
            return psutil.Process(self.pid).memory_info().rss
        return 0

    def finish(self, request: Finish, limits: Limits) -> int | None:
        """Let it tear down what it set up, and end it. Gives pytest's exit status, if any."""
        try:
            if self.is_busy:
                self._interrupt()
            self._was_interrupted = False
            self.send(request)
            while not self.ended:
                if isinstance(reply := self.receive(limits, stoppable=False), Finished):
                    return None if self._was_interrupted else reply.exit_status
        except Died:
            pass
        finally:
            self.kill()
        return None

    def kill(self) -> None:
        """End it at once, with its process group."""
        if self.ended:
            return
        with suppress(OSError, psutil.Error):
            if hasattr(os, "killpg"):
                os.killpg(self.pid, signal.SIGKILL)
            else:
                end_all(_family(psutil.Process(self.pid)))
        self.connection.close()

    def _interrupt(self) -> bool:
        """Raise an exception in it, which lets its fixtures be torn down."""
        if self.ended or not hasattr(signal, "SIGXCPU"):
            return False
        self._was_interrupted = True
        with suppress(OSError):
            os.kill(self.pid, signal.SIGXCPU)
        return True

    def _watch(self, limits: Limits, *, stoppable: bool) -> None:
        """Wait for a reply, for as long as the process keeps within its limits."""
        process = psutil.Process(self.pid)
        step, cpu_before, blocked, allowed = -1, 0.0, 0.0, limits
        step_began = polled = time.monotonic()
        interval, seen = _POLL_SECONDS, self._numbers[STEP]
        while not self.connection.poll(interval):
            if stoppable and self._stop.is_set():
                raise Stopped
            now = time.monotonic()
            is_moving, seen = seen != self._numbers[STEP], self._numbers[STEP]
            if is_moving and now - polled < _BUSY_LOOK_SECONDS:
                interval = _POLL_SECONDS
                continue
            stalled = now - step_began > _FAMILY_AFTER_SECONDS
            cpu, memory, running = _usage(_family(process) if stalled else [process])
            if process.status() == psutil.STATUS_ZOMBIE:  # a child of it holds the connection
                if self.connection.poll():
                    return
                raise EOFError
            if step != self._numbers[STEP]:
                step, cpu_before, blocked, step_began = self._numbers[STEP], cpu, 0.0, now
                allowed = limits
            elif not running:
                # Capped, since a suspended coordinator has seen nothing in the meantime.
                blocked += min(now - polled, 2 * interval)
            interval = (now - step_began) / _LOOKS_AS_A_STEP_DOUBLES
            polled, interval = now, min(max(interval, _POLL_SECONDS), _STALLED_LOOK_SECONDS)
            (self._waiting.add if blocked > _IDLE_SECONDS else self._waiting.discard)(self.pid)
            self.peak_memory = max(self.peak_memory, memory)
            if memory > limits.memory:
                raise Died("memory", "It went over the memory cap.")
            left = allowed.blocked - blocked
            # A child process could end the wait with a signal.
            will_be_late = (
                not running and seconds_asleep(self.pid) > left and not process.children()
            )
            if cpu - cpu_before > allowed.cpu or left < 0 or will_be_late:
                if allowed is not limits or not self._interrupt():
                    raise Died("time", "It did not end.")
                cpu_before, blocked, allowed = cpu, 0.0, Limits(limits.grace, limits.grace)

    def _death(self) -> Died:
        self.kill()
        if self._numbers[OUT_OF_TIME]:
            self._numbers[OUT_OF_TIME] = 0
            return Died("time", "It did not end.")
        if (code := self._exit_code()) is None:
            return Died("exit", "The process died.")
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
