"""Ends a step that uses more than its budget. It counts CPU time, so a busy machine is no cause."""

import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import _exit
from time import perf_counter, process_time
from types import FrameType

from mutator.wire.shared_memory import OUT_OF_TIME, STEP, SharedMemory

from .endless import Prover

TICK = 0.004
_MOST_IN_A_TICK = 10 * TICK
_LEEWAY = 0.5
_GRACE_TICKS = 3
_MOST_WARNINGS = 4
_SWITCH_SECONDS = 1e-5  # or a thread that loops would hold up each system call of the teardown


class OutOfTime(BaseException):
    """Not an Exception, so that the code under test is unlikely to catch it."""


@dataclass(frozen=True)
class Seconds:
    cpu: float
    wall: float

    @staticmethod
    def now() -> "Seconds":
        return Seconds(process_time(), perf_counter())

    def __add__(self, other: "Seconds") -> "Seconds":
        return Seconds(self.cpu + other.cpu, self.wall + other.wall)

    def __sub__(self, other: "Seconds") -> "Seconds":
        return Seconds(self.cpu - other.cpu, self.wall - other.wall)


class Clock:
    def __init__(self, memory: SharedMemory, is_source: Callable[[str], object]) -> None:
        self._is_source = is_source
        self.proves = False  # it ends a loop as soon as that provably repeats
        self.proven = False  # that the step which last ran out of time would never have ended
        self._prover = Prover(self._tick.__code__)
        self._progress = memory.numbers
        self.budget = self._left = float("inf")
        self._warnings = 0
        self._ticked: float | None = None  # the CPU time at this step's latest tick
        if hasattr(signal, "SIGXCPU"):
            signal.signal(signal.SIGXCPU, self._interrupt)

    @property
    def expired(self) -> bool:
        return self._warnings > 0

    def start(self) -> None:
        # Without this timer, as on Windows, the coordinator ends the process a little later.
        if hasattr(signal, "setitimer"):
            signal.signal(signal.SIGVTALRM, self._tick)
            signal.siginterrupt(signal.SIGVTALRM, False)  # a tick must fail no system call
            signal.setitimer(signal.ITIMER_VIRTUAL, TICK, TICK)

    def allow(self, seconds: float) -> None:
        """Begin a step."""
        self.budget = self._left = seconds
        self._warnings, self._ticked = 0, None
        self._prover.forget()
        self._progress[STEP] += 1

    @contextmanager
    def extended(self, seconds: float) -> Iterator[None]:
        """Give the step more time for a while, without counting what it then takes."""
        left = self._left
        self._left += seconds
        try:
            yield
        finally:
            if not self.expired:
                self._left = left

    def _tick(self, number: int, frame: FrameType | None) -> None:
        __tracebackhide__ = True
        # The timer counts only user time, and a loop may spend most of its own in the kernel.
        before, self._ticked = self._ticked, process_time()
        self._left -= TICK if before is None else min(self._ticked - before, _MOST_IN_A_TICK)
        is_slow = self.budget - self._left > TICK
        may_prove = is_slow and self.proves and frame and self._is_source(frame.f_code.co_filename)
        endless = bool(frame and may_prove and self._prover.is_endless(frame))
        # Outside the sources it is more likely the slow report of a failure than a loop.
        if endless or (self._left < 0 and (self._left < -_LEEWAY or self._in_sources(frame))):
            self.proven = endless
            self._left = _GRACE_TICKS * TICK
            self._warnings += 1
            if self._warnings > _MOST_WARNINGS:  # the loop swallows every exception
                self._progress[OUT_OF_TIME] = 1
                _exit(1)
            raise OutOfTime

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        """The coordinator ends a step that waits, in a way that lets its fixtures be torn down."""
        __tracebackhide__ = True
        if self.budget < float("inf"):
            self.proven = False
            sys.setswitchinterval(_SWITCH_SECONDS)
            self._warnings += 1
            raise OutOfTime

    def _in_sources(self, frame: FrameType | None) -> bool:
        return any(self._is_source(f.f_code.co_filename) for f, _ in traceback.walk_stack(frame))
