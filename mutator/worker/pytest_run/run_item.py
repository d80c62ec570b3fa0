"""Runs one item through pytest's own protocol, and says how it went."""

from collections.abc import Generator
from typing import Any, NamedTuple

import pytest
from _pytest.assertion import util as assertion_util
from _pytest.runner import runtestprotocol
from _pytest.skipping import xfailed_key

from mutator.wire.text import storable
from mutator.worker.context import Project
from mutator.worker.guards.shared_state import Watch


class Report(NamedTuple):
    errors: tuple[BaseException, ...] = ()
    skipped: str | None = None  # why
    output: str = ""  # pytest's account of the first failure, when recording
    in_teardown: bool = False
    aborted: bool = False  # the protocol did not reach its end


class Purpose(NamedTuple):
    recording: bool
    has_examples: bool  # or may have


class Protocol:
    """A pytest plugin, registered last so that it comes first."""

    def __init__(self, project: Project, watch: Watch) -> None:
        self._project, self._watch = project, watch
        self._interactive = project.setup.interactive
        self._recording = self._has_examples = False
        self._reports: list[tuple[pytest.TestReport, BaseException | None]] = []

    def run(self, item: pytest.Item, following: pytest.Item | None, purpose: Purpose) -> Report:
        self._recording, self._has_examples = purpose
        self._reports.clear()
        if not (self._recording or self._interactive):
            # Writing a traceback takes far longer than most tests do.
            item.repr_failure = item._repr_failure_py = _no_text  # type: ignore[method-assign,assignment]
        try:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        except BaseException as error:  # such as `pytest.exit`
            report = self._report()
            return report._replace(errors=(*report.errors, error), aborted=True)
        return self._report()

    def _report(self) -> Report:
        failed = [(report, error) for report, error in self._reports if report.failed]
        if not failed:
            return Report(skipped=_reason(self._reports[0][0]) if self._reports else None)
        first = failed[0][0]
        captured = "".join(f"\n{title}\n{content}" for title, content in first.sections)
        return Report(
            errors=tuple(error or AssertionError(report.longreprtext) for report, error in failed),
            output=storable(first.longreprtext + captured, 20_000) if self._recording else "",
            in_teardown=any(report.when == "teardown" for report, _ in failed),
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool:
        """In place of the plugins that rerun or fork a test."""
        if not (self._recording or self._interactive):
            # The long comparison of two values can take seconds, which would count as a hang.
            assertion_util._reprcompare = None
        runtestprotocol(item, log=self._interactive, nextitem=nextitem)
        return True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if call.when == "setup" and self._recording and _expects_to_fail(item):
            report.outcome, report.wasxfail = "skipped", "marked xfail"
        if not report.passed:
            self._reports.append((report, call.excinfo and call.excinfo.value))
        elif call.when == "call":  # what was skipped before it was only a subtest
            self._reports[:] = [entry for entry in self._reports if not entry[0].skipped]
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any]) -> Generator[None, Any, Any]:
        """A fixture's value is shared by a property's examples and, if it is wide, by tests."""
        value = yield
        code = getattr(fixturedef.func, "__code__", None)
        ours = code is not None and self._project.owns(code.co_filename)
        if ours and (self._has_examples or fixturedef.scope != "function"):
            self._watch.add([value])
        return value

    @pytest.hookimpl(tryfirst=True)
    def pytest_exception_interact(self) -> None:
        if self._interactive:
            self._project.clock.allow(float("inf"))  # the debugger comes next

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_timeout_set_timer(self) -> bool:
        return True  # our own clock stands in for pytest-timeout's


def _no_text(*args: object, **kwargs: object) -> str:
    return ""


def _expects_to_fail(item: pytest.Item) -> bool:
    return bool(item.stash.get(xfailed_key, None)) and not item.config.option.runxfail


def _reason(report: pytest.TestReport) -> str:
    if hasattr(report, "wasxfail"):
        return f"xfail: {report.wasxfail}"
    return storable(str(report.longrepr[2]) if isinstance(report.longrepr, tuple) else "", 500)
