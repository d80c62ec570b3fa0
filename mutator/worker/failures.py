"""Tells a failed check from a crash, and one failure from another."""

import os
import sys
import traceback
from collections.abc import Iterator
from typing import Literal, NamedTuple

import pytest

from mutator.wire.messages import Result
from mutator.wire.text import storable

from .adapters.base import GaveUp
from .context import Project
from .examples.as_python import ADDRESS
from .guards.timeouts import OutOfTime
from .pytest_run.run_item import Report


class Unsteady(Exception):
    """An example that passed did not pass again."""


class Failure(NamedTuple):
    outcome: Literal["killed", "crashed"]
    error: BaseException
    location: tuple[str, int] | None  # the innermost line of the project

    @property
    def signature(self) -> object:
        """Shrinking keeps to one failed check, or to one type of exception."""
        return type(self.error), self.outcome == "killed" and self.location


def is_skip(error: BaseException) -> bool:
    unittest = sys.modules.get("unittest")
    return isinstance(error, pytest.skip.Exception | pytest.xfail.Exception) or (
        unittest is not None and isinstance(error, unittest.SkipTest)
    )


def engine_complaint(error: BaseException) -> Literal["starved", "flaky"] | None:
    """What Hypothesis raises of its own accord, when it runs a test whole, is no catch."""
    if errors := sys.modules.get("hypothesis.errors"):
        if isinstance(error, errors.Unsatisfiable | errors.FailedHealthCheck):
            return "starved"
        if isinstance(error, errors.DeadlineExceeded):
            return "flaky"
    return None


def result_of(report: Report, project: Project, *, recording: bool) -> Result:
    """How a test ended, from what pytest saw of it."""
    if project.clock.expired or any(isinstance(error, OutOfTime) for error in report.errors):
        return Result("timeout")
    if not report.errors:
        return Result("passed") if report.skipped is None else Result("skipped", report.skipped)
    failure = classify(BaseExceptionGroup("", report.errors), project)
    if recording and isinstance(failure.error, GaveUp):
        return Result("starved", str(failure.error))
    outcome = "flaky" if isinstance(failure.error, Unsteady) else failure.outcome
    text = report.output or describe(failure, project)
    return Result(engine_complaint(failure.error) or outcome, text, failure.location)


def classify(error: BaseException, project: Project) -> Failure:
    """Of the exceptions in a group, a failed check counts first."""
    failures = [_classify_one(leaf, project) for leaf in _leaves(error)]
    return next((failure for failure in failures if failure.outcome == "killed"), failures[0])


def describe(failure: Failure, project: Project) -> str:
    """The failure as text, without what differs from run to run."""
    error = failure.error
    if _is_mismatch(error):
        example, got = error.example, error.got  # type: ignore[attr-defined]
        text = f">>> {example.source}Expected:\n{example.want}Got:\n{got}"
    else:
        text = "".join(traceback.format_exception_only(error))
    text = project.real_paths(ADDRESS.sub("", text.strip()).replace(project.root + os.sep, ""))
    return storable(text.replace(project.home, "<temporary>"), 2000)


def _leaves(error: BaseException) -> Iterator[BaseException]:
    doctest = sys.modules.get("doctest")
    if isinstance(error, BaseExceptionGroup):
        parts = list(error.exceptions)
    elif type(error).__name__ == "MultipleDoctestFailures":
        parts = error.failures  # type: ignore[attr-defined]
    elif doctest and isinstance(error, doctest.UnexpectedException):
        parts = [error.exc_info[1]]
    else:
        yield error
        return
    for part in parts:
        yield from _leaves(part)


def _is_mismatch(error: BaseException) -> bool:
    return "doctest" in sys.modules and isinstance(error, sys.modules["doctest"].DocTestFailure)


def _classify_one(error: BaseException, project: Project) -> Failure:
    lines = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    in_source = bool(lines) and project.sources.name_of(lines[-1][0].co_filename) is not None
    is_check = (
        (isinstance(error, AssertionError) and not in_source)
        or isinstance(error, pytest.fail.Exception)
        or _is_mismatch(error)
    )
    ours = (
        (project.relative(code.co_filename), project.sources.original_line(code, line))
        for code, line in reversed(lines)
        if project.owns(code.co_filename)
    )
    return Failure("killed" if is_check else "crashed", error, next(ours, None))
