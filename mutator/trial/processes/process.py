"""The coordinator's handle on one process: talks to it, watches it, and ends it."""

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Any, Literal

import psutil

from mutator.wire.messages import Fault, Finish, Finished
from mutator.wire.shared_memory import CANCELLED, OUT_OF_TIME, STEP, SharedMemory
from mutator.wire.waits import seconds_asleep

from .limits import Limits, Step, usage_of
from .strays import end_all

_POLL_SECONDS = 0.008
_BUSY_LOOK_SECONDS, _STALLED_LOOK_SECONDS = 0.05, 0.15
_LOOKS_AS_A_STEP_DOUBLES = 3
_IDLE_SECONDS = 0.15
_FAMILY_AFTER_SECONDS = 0.5  # listing a process's children reads the whole process table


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
        self.has_waited_too_long = False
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
                self._numbers[CANCELLED] = 1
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
            self._numbers[CANCELLED] = 0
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
        process, step = psutil.Process(self.pid), Step(-1, limits, usage_of([]))
        interval, seen, looked = _POLL_SECONDS, self._numbers[STEP], time.monotonic()
        while not self.connection.poll(interval):
            if stoppable and self._stop.is_set():
                raise Stopped
            now = time.monotonic()
            is_moving, seen = seen != self._numbers[STEP], self._numbers[STEP]
            if is_moving and now - looked < _BUSY_LOOK_SECONDS:
                interval = _POLL_SECONDS
                continue
            stalled = seen == step.number and now - step.began > _FAMILY_AFTER_SECONDS
            use = usage_of(_family(process) if stalled else [process])
            if process.status() == psutil.STATUS_ZOMBIE:  # a child of it holds the connection
                if self.connection.poll():
                    return
                raise EOFError
            if seen != step.number:
                step = Step(seen, limits, use)
            else:
                # Capped, since a suspended coordinator has seen nothing in the meantime.
                step.add(use, min(now - looked, 2 * interval))
            interval = (now - step.began) / _LOOKS_AS_A_STEP_DOUBLES
            looked, interval = now, min(max(interval, _POLL_SECONDS), _STALLED_LOOK_SECONDS)
            (self._waiting.add if step.blocked > _IDLE_SECONDS else self._waiting.discard)(self.pid)
            self.peak_memory = max(self.peak_memory, use.memory)
            if use.memory > limits.memory:
                raise Died("memory", "It went over the memory cap.")
            left = step.allowed.blocked - step.blocked
            # A child process could end the wait with a signal.
            will_be_late = (
                not use.is_running and seconds_asleep(self.pid) > left and not process.children()
            )
            if step.has_used_its_cpu or left < 0 or will_be_late:
                if step.allowed is limits:
                    self.has_waited_too_long = not step.has_used_its_cpu
                if step.allowed is not limits or not self._interrupt():
                    raise Died("time", "It did not end.")
                step = Step(seen, Limits(limits.grace, limits.grace), use)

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
