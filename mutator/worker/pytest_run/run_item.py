"""Runs one item through pytest's own protocol, and says how it went."""

from collections.abc import Generator
from typing import Any, NamedTuple

import pytest
from _pytest.assertion import util as assertion_util
from _pytest.runner import runtestprotocol
from _pytest.skipping import xfailed_key

from mutator.wire.text import storable
from mutator.worker.context import Project


class Report(NamedTuple):
    errors: tuple[BaseException, ...] = ()
    skipped: str | None = None  # why
    output: str = ""  # pytest's account of the first failure, if that was asked for
    aborted: bool = False  # the protocol did not reach its end
    seconds: float = 0.0  # of its set-up, call and teardown, as pytest measured them


class Manner(NamedTuple):
    """How to run an item."""

    explains: bool = False  # write pytest's account of a failure, which is slow
    runs_xfail: bool = False  # its outcome never counts, but a later test may need what it does
    may_repeat: bool = False  # after a failure, keep the wide fixtures for another run of it
    may_rerun: bool = False  # a plugin may give it more tries, as under plain pytest


class ItemRunner:
    """A pytest plugin, registered last so that it comes first."""

    def __init__(self, project: Project, session: pytest.Session) -> None:
        self.repeating = False
        self.keeps_session = False  # its fixtures stay for a later run
        self._session: Any = session
        self._project = project
        self._interactive = project.setup.interactive
        self._manner = Manner()
        self._item: Any = None
        self._doctest_globals: dict[pytest.Item, dict[str, Any]] = {}
        self._seconds = 0.0
        self._reports: list[tuple[pytest.TestReport, BaseException | None]] = []
        self._tear_down = session._setupstate.teardown_exact
        if not project.is_plain:
            session._setupstate.teardown_exact = self._tear_down_unless_repeating  # type: ignore[method-assign]

    def run(self, item: Any, following: pytest.Item | None, manner: Manner) -> Report:
        self._item, self._manner = (
            item,
            manner._replace(explains=manner.explains or self._interactive),
        )
        self._reports.clear()
        self._seconds = 0.0
        if not self._manner.explains:
            item.repr_failure = item._repr_failure_py = _no_text
        if isinstance(item, pytest.DoctestItem):  # a run empties its globals
            item.dtest.globs = dict(self._doctest_globals.setdefault(item, item.dtest.globs))
        try:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        except BaseException as error:  # such as `pytest.exit`
            report = self._report()
            return report._replace(errors=(*report.errors, error), aborted=True)
        return self._report()._replace(seconds=self._seconds)

    def tear_down(self, following: pytest.Item | None, report: Report) -> Report:
        """Tear down the fixtures that `following` does not share, and add any error."""
        try:
            self._tear_down_before(following)
        except BaseException as error:
            return report._replace(errors=(*report.errors, error))
        return report

    def _tear_down_unless_repeating(self, nextitem: Any) -> None:
        has_failed = any(report.failed for report, _ in self._reports)
        keeps = self._manner.may_repeat and (self.repeating or has_failed)
        self._tear_down_before(self._item.parent if keeps else nextitem)

    def _tear_down_before(self, node: Any) -> None:
        self._tear_down(self._session if node is None and self.keeps_session else node)

    def _report(self) -> Report:
        self._manner = self._manner._replace(may_repeat=False)
        if _expects_to_fail(self._item):
            return Report(skipped="It is expected to fail.")
        failed = [(report, error) for report, error in self._reports if report.failed]
        if not failed:
            skipped = (_reason(report) for report, _ in self._reports if report.skipped)
            return Report(skipped=next(skipped, None))
        first = failed[0][0]
        captured = "".join(f"\n{title}\n{content}" for title, content in first.sections)
        output = self._project.real_paths(first.longreprtext + captured)
        return Report(
            errors=tuple(error or AssertionError(report.longreprtext) for report, error in failed),
            output=storable(output, 20_000) if self._manner.explains else "",
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> bool | None:
        """In place of the plugins that fork a test, or that rerun a generated one."""
        if not self._manner.explains:
            # The long comparison of two values can take seconds, which would count as a hang.
            assertion_util._reprcompare = None
        has_tries = item.get_closest_marker("flaky") or item.config.getoption("reruns", None)
        if has_tries and self._manner.may_rerun:
            return None
        if tells_plugins := self._project.is_plain:
            item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        runtestprotocol(item, log=tells_plugins, nextitem=nextitem)
        if tells_plugins:
            item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        self._seconds += call.duration
        if _expects_to_fail(item) and (call.when != "setup" or not self._manner.runs_xfail):
            if call.when == "setup" or report.failed:
                report.outcome, report.wasxfail = "skipped", "marked xfail"
        elif not report.passed:
            self._reports.append((report, call.excinfo and call.excinfo.value))
        elif call.when == "call":  # what was skipped before it was only a subtest
            self._reports[:] = [entry for entry in self._reports if not entry[0].skipped]
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_exception_interact(self) -> None:
        if self._interactive:
            self._project.clock.allow(float("inf"))  # the debugger comes next

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_timeout_set_timer(self, item: pytest.Item) -> bool | None:
        """Our own clock stands in for pytest-timeout's, but a test's own mark is its check."""
        is_kept = self._project.is_plain and not self._interactive
        return None if is_kept and item.get_closest_marker("timeout") else True


def forget_instance(item: pytest.Item) -> None:
    """Give a method a new instance of its class for its next run."""
    if isinstance(item, pytest.Function) and vars(item).pop("_instance", None) is not None:
        item._obj = None


def _no_text(*args: object, **kwargs: object) -> str:
    return ""


def _expects_to_fail(item: pytest.Item) -> bool:
    if item.stash.get(xfailed_key, None):
        return not item.config.option.runxfail
    owner = getattr(item.parent, "_obj", None)
    parts = (owner, getattr(owner, item.name, None)) if isinstance(owner, type) else ()
    return any(getattr(part, "__unittest_expecting_failure__", False) for part in parts)


def _reason(report: pytest.TestReport) -> str:
    if hasattr(report, "wasxfail"):
        return f"xfail: {report.wasxfail}"
    return storable(str(report.longrepr[2]) if isinstance(report.longrepr, tuple) else "", 500)
