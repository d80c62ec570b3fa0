"""Runs a method of a `unittest.TestCase` without pytest, and tells when that is the same."""

import functools
import inspect
import unittest
from typing import Any

from mutator.worker.guards.timeouts import OutOfTime

from .run_item import Report, forget_instance


def is_empty_class_set_up(fixture: str, case_class: type | None) -> bool:
    """Whether it is the fixture that pytest makes of `setUpClass`, in a class that has none."""
    is_pytests = fixture.startswith("_unittest_setUpClass_fixture_")
    return is_pytests and _inherits(case_class, "setUpClass", "tearDownClass", "doClassCleanups")


def is_ordinary(item: Any) -> bool:
    """Whether unittest's own code runs it, and it is not expected to fail."""
    marked = (
        getattr(part, mark, False)
        for part in (item.cls, item.function)
        for mark in ("__unittest_expecting_failure__", "__unittest_skip__")
    )
    return _inherits(item.cls, "run", "__call__") and not any(marked)


def run_case(item: Any, *, stops_early: bool = False) -> Report:
    """With `stops_early`, no subtest runs after one that fails."""
    result = _Result(stops_early)
    try:
        item.instance(result=result)
        if item.cls._class_cleanups:
            item.cls.doClassCleanups()
            result.raised += [error for _, error, _ in item.cls.tearDown_exceptions]
    finally:
        forget_instance(item)
    return Report(tuple(result.raised), None if result.raised else result.reason_to_skip)


class _Result(unittest.TestResult):
    """Keeps the exceptions themselves, where unittest's own keeps only their text."""

    def __init__(self, stops_early: bool) -> None:
        super().__init__()
        self._stops_early = stops_early
        self.raised: list[BaseException] = []
        self.reason_to_skip: str | None = None

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self.raised.append(err[1])

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            self.raised.append(err[1])
            # Not before now, or a skipped one would stop it too.
            self.failfast |= self._stops_early or isinstance(err[1], OutOfTime)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        if not hasattr(test, "test_case"):  # else it is only a subtest
            self.reason_to_skip = f"Skipped: {reason}"


@functools.cache
def _inherits(case_class: type | None, *names: str) -> bool:
    return all(
        inspect.getattr_static(case_class, name, None) is vars(unittest.TestCase)[name]
        for name in names
    )
