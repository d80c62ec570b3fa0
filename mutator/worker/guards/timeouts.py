"""Ends a step that uses more than its budget. It counts CPU time, so a busy machine is no cause."""

import os
import signal
import traceback
from collections.abc import Callable
from types import FrameType

from mutator.wire.shared_memory import OUT_OF_TIME, STEP, Board

from .endless import Prover

TICK = 0.004
_LEEWAY = 0.5
_GRACE_TICKS = 3
_MOST_WARNINGS = 4


class OutOfTime(BaseException):
    """Not an Exception, so that the code under test is unlikely to catch it."""


class Clock:
    def __init__(self, board: Board, is_source: Callable[[str], object]) -> None:
        self._is_source = is_source
        self.proven = False  # that the step which last ran out of time would never have ended
        self._prover = Prover()
        self._progress = board.progress
        self.budget = self._left = float("inf")
        self._warnings = 0

    @property
    def expired(self) -> bool:
        return self._warnings > 0

    def start(self) -> None:
        # Without this timer, as on Windows, the coordinator ends the process a little later.
        if hasattr(signal, "setitimer"):
            signal.signal(signal.SIGVTALRM, self._tick)
            signal.setitimer(signal.ITIMER_VIRTUAL, TICK, TICK)

    def allow(self, seconds: float) -> None:
        """Begin a step."""
        self.budget = self._left = seconds
        self._warnings = 0
        self._prover.forget()
        self._progress[STEP] += 1

    def _tick(self, number: int, frame: FrameType | None) -> None:
        self._left -= TICK
        is_slow = self.budget - self._left > TICK
        in_source = frame is not None and self._is_source(frame.f_code.co_filename)
        endless = bool(frame and is_slow and in_source and self._prover.is_endless(frame))
        # Outside the sources it is more likely the slow report of a failure than a loop.
        if endless or (self._left < 0 and (self._left < -_LEEWAY or self._in_sources(frame))):
            self.proven = endless
            self._left = _GRACE_TICKS * TICK
            self._warnings += 1
            if self._warnings > _MOST_WARNINGS:  # the loop swallows every exception
                self._progress[OUT_OF_TIME] = 1
                os._exit(1)
            raise OutOfTime

    def _in_sources(self, frame: FrameType | None) -> bool:
        return any(self._is_source(f.f_code.co_filename) for f, _ in traceback.walk_stack(frame))
