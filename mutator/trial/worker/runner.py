"""Runs tasks through pytest's own protocol, one after another, while they leave no trace."""

import sys
from collections.abc import Callable, Generator
from typing import Any

import pytest
from _pytest.assertion import util as assertion_util
from _pytest.runner import runtestprotocol

from ..messages import Counterexample, Inspect, Record, Repeat, Replay, Result, Run, Task, TryTest
from .board import EXAMPLE, NO_EXAMPLE
from .clock import OutOfTime
from .engines import Engines
from .errands import run_errand
from .failures import classify, describe, engine_complaint
from .program import module_files
from .project import Project
from .recorder import Recorder, Unsteady
from .recording import Recordings
from .replayer import Replayer
from .search import GaveUp
from .state import Watch, seed_randoms, surroundings
from .text import printable
from .tracer import Tracer


class Runner:
    """Also a pytest plugin, registered last so that it comes first."""

    def __init__(
        self, project: Project, session: pytest.Session, engines: Engines, recordings: Recordings
    ) -> None:
        self._project, self._session = project, session
        self._engines, self._recordings = engines, recordings
        self._watch = Watch(project.owns, project.modules())
        self._modules = frozenset(module_files())
        self._module_count = len(sys.modules)
        self._reports: list[tuple[pytest.TestReport, BaseException | None]] = []
        self._interactive = project.setup.interactive
        self._recording = False

    def run(self, run: Run, send: Callable[[Result], None]) -> None:
        project = self._project
        project.guard.begin(run.writable)
        project.bequeath()
        project.board.take()
        # A running timer makes the CPU clock too coarse to record costs with.
        if not isinstance(run.tasks[0].job, Record):
            project.clock.start()
        items = [self._session.items[task.item] for task in run.tasks]
        for task, item, following in zip(run.tasks, items, [*items[1:], None], strict=True):
            result = self._run_task(run, task, item, following, send)
            caught = result.ending in ("killed", "crashed", "timeout")
            result = result._replace(last=result.last or (run.first_kill and caught))
            send(result)
            if result.last:
                break
        project.clock.allow(float("inf"))

    def _run_task(
        self,
        run: Run,
        task: Task,
        item: pytest.Item,
        following: pytest.Item | None,
        send: Callable[[Result], None],
    ) -> Result:
        project = self._project
        seed_randoms(project.setup.seed + run.shuffle)
        self._recording = isinstance(task.job, Record)
        self._engines.last_failing = {}
        driver: Recorder | Replayer
        if isinstance(task.job, Record):
            driver = Recorder(project, self._watch, task.job.effort)
        else:
            driver = Replayer(
                project,
                lambda: self._recordings.get(task.recording),
                run,
                task,
                lambda arguments: item.ihook.pytest_mutator_picture(item=item, arguments=arguments),
                send,
            )
        self._engines.driver = driver
        project.board.progress[EXAMPLE] = NO_EXAMPLE
        project.clock.allow(run.patience.budget(task.cost))
        if isinstance(task.job, Inspect | TryTest):
            return run_errand(task.job, project)
        tracer = Tracer(project, task.job.observe if isinstance(task.job, Replay) else None)
        with tracer.tracing():
            result = self._run_item(item, following)
        result = result._replace(calls=tracer.calls(), imports=frozenset(tracer.imports))
        project.clock.allow(float("inf"))
        if isinstance(driver, Recorder):
            recording, hits, recorded = driver.finish(project.usage(self._modules))
            if recording.searches:
                self._recordings.save(task.recording, recording)
            elif hasattr(getattr(item, "function", None), "hypothesis"):
                recorded = recorded._replace(kind="hypothesis")
            return result._replace(hits=hits, recorded=recorded)
        if driver.result and result.ending not in ("passed", "skipped", "timeout"):
            result = result._replace(
                ending=driver.result.ending,
                failure=driver.result.failure,
                location=driver.result.location,
                counterexample=driver.result.counterexample,
                in_doubt=driver.result.in_doubt,
            )
        elif driver.result and (driver.result.ending == result.ending or type(task.job) is Repeat):
            result = result._replace(counterexample=driver.result.counterexample)
        elif self._engines.last_failing and result.ending in ("killed", "crashed"):
            result = result._replace(
                counterexample=Counterexample(-1, (), self._engines.last_failing)
            )
        return result._replace(hits=project.board.take_probes(), odds=driver.odds)

    def _run_item(self, item: pytest.Item, following: pytest.Item | None) -> Result:
        project = self._project
        self._reports.clear()
        before = surroundings(), project.guard.notes
        if not (self._recording or self._interactive):
            # Writing a traceback takes far longer than most tests do.
            item.repr_failure = item._repr_failure_py = _no_text  # type: ignore[method-assign,assignment]
        escaped: BaseException | None = None
        last = True
        try:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
            if following is not None and not project.clock.expired:
                project.clock.allow(project.clock.budget + 1)
                last = self._left_a_trace(before)
                if last:
                    self._session._setupstate.teardown_exact(None)
        except BaseException as error:  # `pytest.exit`, or a wider fixture's teardown
            escaped = error
        errors = [error for _, error in self._reports if error is not None]
        if project.clock.expired or any(isinstance(error, OutOfTime) for error in errors):
            return Result("timeout", last=True)
        return self._result(escaped)._replace(last=last)

    def _left_a_trace(self, before: object) -> bool:
        self._watch.empty_caches()
        if len(sys.modules) != self._module_count:
            self._module_count = len(sys.modules)
            if any(map(self._project.owns, module_files() - self._modules)):
                return True
        return (surroundings(), self._project.guard.notes) != before or self._watch.changed()

    def _result(self, escaped: BaseException | None) -> Result:
        failed = [(report, error) for report, error in self._reports if report.failed]
        if not failed and escaped is None:
            skipped = next((report for report, _ in self._reports if report.skipped), None)
            return Result("skipped", _reason(skipped)) if skipped else Result("passed")
        errors = [error or AssertionError(report.longreprtext) for report, error in failed]
        group = BaseExceptionGroup("", [*errors, *filter(None, [escaped])])
        failure = classify(group, self._project)
        text = describe(failure, self._project)
        if self._recording and isinstance(failure.error, GaveUp):
            return Result("starved", str(failure.error))
        if complaint := engine_complaint(failure.error):
            return Result(complaint, text)
        ending = "flaky" if isinstance(failure.error, Unsteady) else failure.ending
        if self._recording and failed:
            report = failed[0][0]
            captured = "".join(f"\n{title}\n{content}" for title, content in report.sections)
            text = printable(report.longreprtext + captured, 20_000)
        in_teardown = escaped is not None or any(r.when == "teardown" for r, _ in failed)
        return Result(ending, text, failure.location, in_teardown=in_teardown)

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
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any]) -> Generator[None, Any, Any]:
        """A fixture's value is shared by a property's examples and, if it is wide, by tests."""
        value = yield
        code = getattr(fixturedef.func, "__code__", None)
        ours = code is not None and self._project.owns(code.co_filename)
        if ours and (self._recording or fixturedef.scope != "function"):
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
    from _pytest.skipping import xfailed_key

    return bool(item.stash.get(xfailed_key, None)) and not item.config.option.runxfail


def _reason(report: pytest.TestReport) -> str:
    if hasattr(report, "wasxfail"):
        return f"xfail: {report.wasxfail}"
    return printable(str(report.longrepr[2]) if isinstance(report.longrepr, tuple) else "", 500)
