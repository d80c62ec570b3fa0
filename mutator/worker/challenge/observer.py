"""Watches a test for a challenge: the values that the sources produce, and the test's own code."""

import builtins
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from types import CodeType, FrameType
from typing import Any

import pytest

from mutator.wire.watching import PRODUCED, Observed
from mutator.worker.context import Project
from mutator.worker.pytest_run.run_item import Report

from .checks import Checks
from .sabotages import Seen

_FIRST_VALUES, _STRIDE = 8, 37  # after the first values at a point, only one in this many is seen


class Observer:
    def __init__(self, project: Project, item: pytest.Item) -> None:
        self._project, self._item = project, item
        self._seen: dict[int, Seen] = defaultdict(Seen)
        self._counts = Counter[int]()
        self._namespaces: dict[int, dict[str, Any]] = {}  # of the module of each point
        self._ran: dict[CodeType, dict[str, Any]] = {}  # the tests' own code, with its globals
        self._lines: set[tuple[str, int]] = set()

    def watch(self, test: Callable[[], Report]) -> Report:
        project = self._project

        def on_call(frame: FrameType, event: str, argument: object) -> Any:
            file = frame.f_code.co_filename
            if not project.owns(file) or project.sources.name_of(file):
                return None
            self._ran[frame.f_code] = frame.f_globals
            return on_line

        def on_line(frame: FrameType, event: str, argument: object) -> Any:
            self._lines.add((frame.f_code.co_filename, frame.f_lineno))
            return on_line

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(builtins, PRODUCED, self._see, raising=False)
            sys.settrace(on_call)
            try:
                return test()
            finally:
                sys.settrace(None)

    def details(self) -> Observed:
        checks = Checks(self._project, self._item, self._ran)
        sabotages = {n: seen.sabotages(self._namespaces[n]) for n, seen in self._seen.items()}
        return Observed(sabotages, checks.why_none_can_fail(), checks.signs(self._lines))

    def _see(self, point: int, value: object) -> object:
        count = self._counts[point] = self._counts[point] + 1
        if count <= _FIRST_VALUES or (count % _STRIDE == 0 and count < _STRIDE**2):
            self._namespaces[point] = sys._getframe(1).f_globals
            with suppress(Exception):
                self._seen[point].add(value)
        return value
