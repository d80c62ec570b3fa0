"""Lets the timeouts of `threading` run out at once, when every thread waits and none could act.

Only the clocks of `threading` and `queue` move on. So the test is watched, and its outcome is in
doubt if it calls anything that could tell that no time has passed.
"""

import queue
import signal
import sys
import threading
from _thread import allocate_lock, get_native_id
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from os import getpid, kill
from time import monotonic
from types import FrameType
from typing import Any

import pytest

from mutator.wire.messages import Outcome
from mutator.wire.shared_memory import STEP, SharedMemory
from mutator.wire.waits import deadlock_mark
from mutator.worker.forking import count_threads, has_children

_SLICE = 0.002
_WORTH_SKIPPING = 0.1
_MAY_TELL_THE_TIME = {"time", "datetime", "_datetime", "select", "_socket", "_sqlite3", "_ssl"}
_ONLY_REPORT_THE_TIME = ("_pytest.", "mutator.worker.", "unittest.case", "logging")

Attempt = Callable[[float], bool]  # waits for up to that long, and says if the wait is over


@dataclass(eq=False)
class _Wait:
    deadline: float
    attempts: int = 0


class SkippedWaits:
    def __init__(self, most_seconds: float, memory: SharedMemory) -> None:
        """A step that would wait for longer is interrupted."""
        self._most_seconds, self._numbers = most_seconds, memory.numbers
        self._seconds = 0.0  # that were skipped
        self._before_step: dict[int, float] = {}  # those of them before each step that skipped
        self._in_doubt = self._has_interrupted = False
        self._waits: dict[int, _Wait] = {}  # by thread

    def proves(self, outcome: Outcome) -> bool:
        """Whether the test would be a catch if it had really waited."""
        is_catch = self._has_interrupted or outcome in ("killed", "crashed")
        return is_catch and self._seconds > 0 and not self._in_doubt

    @contextmanager
    def active(self) -> Iterator[None]:
        if count_threads() > 1 or sys.getprofile():  # then not every call could be watched
            yield
            return
        join, watch = threading.Thread.join, self._watch

        def skipping_join(thread: threading.Thread, timeout: float | None = None) -> None:
            def attempt(seconds: float) -> bool:
                join(thread, seconds)
                return not thread.is_alive()

            if timeout is None:
                return join(thread)
            self._wait(attempt, timeout)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(threading, "_allocate_lock", partial(_Lock, self._wait))
            patch.setattr(threading, "_profile_hook", watch)
            patch.setattr(threading, "_time", self._now)
            patch.setattr(queue, "time", self._now)
            patch.setattr(threading.Thread, "join", skipping_join)
            sys.setprofile(watch)
            try:
                yield
            finally:
                self._in_doubt |= sys.getprofile() is not watch
                sys.setprofile(None)

    def _now(self) -> float:
        return monotonic() + self._seconds

    def _wait(self, attempt: Attempt, timeout: float) -> bool:
        self._waits[get_native_id()] = wait = _Wait(self._now() + timeout)
        looks = self._skip_when_all_wait(wait)
        try:
            while not attempt(min(max(left := wait.deadline - self._now(), 0), _SLICE)):
                if left <= 0:
                    return False
                wait.attempts += 1
                next(looks)
            return True
        finally:
            del self._waits[get_native_id()]

    def _skip_when_all_wait(self, own: _Wait) -> Iterator[None]:
        """It takes a step between two attempts. Only the thread that would wake first skips."""
        while True:
            yield
            waits, left = dict(self._waits), own.deadline - self._now()
            if left < _WORTH_SKIPPING or any(w.deadline < own.deadline for w in waits.values()):
                continue
            others = deadlock_mark(getpid(), but=waits.keys())
            # A whole attempt of each must fail, since it may have been woken just now.
            enough = {wait: wait.attempts + 2 for wait in waits.values()}
            while waits == self._waits and any(w.attempts < enough[w] for w in enough):
                yield
            is_still = others is not None and others == deadlock_mark(getpid(), but=waits.keys())
            if is_still and waits == self._waits and not has_children():
                before = self._before_step.setdefault(self._numbers[STEP], self._seconds)
                self._seconds += max(own.deadline - self._now() - 2 * _SLICE, 0)
                if self._seconds - before > self._most_seconds:
                    self._has_interrupted = True
                    kill(getpid(), signal.SIGXCPU)

    def _watch(self, frame: FrameType, event: str, called: Any) -> None:
        if event == "c_call" and self._seconds:
            module = _module_of(called)
            if module in _MAY_TELL_THE_TIME or module not in sys.stdlib_module_names:
                caller = str(frame.f_globals.get("__name__"))
                self._in_doubt |= not caller.startswith(_ONLY_REPORT_THE_TIME)


class _Lock:
    """What a `Condition` waits on."""

    def __init__(self, wait: Callable[[Attempt, float], bool]) -> None:
        self._lock, self._wait = allocate_lock(), wait

    def __getattr__(self, name: str) -> Any:
        return getattr(self._lock, name)

    def __enter__(self) -> bool:
        return self._lock.acquire()

    def __exit__(self, *error: object) -> None:
        self._lock.release()

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if timeout <= 0:
            return self._lock.acquire(blocking, timeout)
        return self._wait(partial(self._lock.acquire, True), timeout)


def _module_of(called: Any) -> str:
    """The package that defines a function or a method written in C."""
    owner = called.__self__
    kinds = (*(owner.__mro__ if isinstance(owner, type) else ()), *type(owner).__mro__)
    defining = (kind.__module__ for kind in reversed(kinds) if called.__name__ in vars(kind))
    return str(called.__module__ or next(defining, "builtins")).partition(".")[0]
