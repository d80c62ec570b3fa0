"""Runs tasks one after another, for as long as they leave no trace in the process."""

import sys
from collections.abc import Callable
from functools import partial

import pytest
from _pytest.assertion import util as assertion_util

from mutator.wire.messages import Counterexample, Errand, Record, Repeat, Replay, Result, Run, Task
from mutator.wire.shared_memory import EXAMPLE, NO_EXAMPLE

from .adapters.base import GaveUp
from .adapters.install import Engines
from .context import Project
from .examples.recorder import Recorder, Unsteady
from .examples.recording import Recordings
from .examples.replayer import Replayer
from .failures import classify, describe, engine_complaint
from .guards.shared_state import Watch, seed_randoms, surroundings
from .guards.timeouts import OutOfTime
from .loading.import_hook import module_files
from .pytest_run.call_directly import Direct
from .pytest_run.run_item import Protocol, Purpose, Report
from .tracing.jobs import run_errand
from .tracing.tracer import Tracer

Send = Callable[[Result], None]


class Runner:
    def __init__(
        self, project: Project, session: pytest.Session, engines: Engines, recordings: Recordings
    ) -> None:
        self._project, self._session = project, session
        self._engines, self._recordings = engines, recordings
        self._watch = Watch(project.owns, project.modules())
        self._modules = frozenset(module_files())
        self._module_count = len(sys.modules)
        self._protocol = Protocol(project, self._watch)
        session.config.pluginmanager.register(self._protocol)
        self._direct = Direct(session.config)
        self._is_direct = [self._direct.suits(item) for item in session.items]
        self._surroundings: object = None

    def run(self, run: Run, send: Send) -> None:
        project = self._project
        project.guard.begin(run.writable)
        project.bequeath()
        project.board.take()
        self._direct.drop_output()
        assertion_util._reprcompare = None
        self._surroundings = surroundings(), project.guard.notes
        # A running timer makes the CPU clock too coarse to record costs with.
        if not isinstance(run.tasks[0].job, Record):
            project.clock.start()
        for number, (task, test) in enumerate(zip(run.tasks, self._tests(run), strict=True), 1):
            seed_randoms(project.setup.seed + run.shuffle)
            project.board.progress[EXAMPLE] = NO_EXAMPLE
            project.clock.allow(run.patience.budget(task.cost))
            if isinstance(task.job, Record):
                result = self._record(task, task.job, test)
            elif isinstance(task.job, Errand):
                result = run_errand(task.job, project)
            else:
                result = self._replay(run, task, test, send, more=number < len(run.tasks))
            project.clock.allow(float("inf"))
            if run.first_kill and result.ending in ("killed", "crashed"):
                result = result._replace(last=True)
            send(result)
            if result.last:
                break

    def _tests(self, run: Run) -> list[Callable[[], Report]]:
        """The protocol must know its next item, to keep the fixtures that the two share."""
        tests: list[Callable[[], Report]] = []
        following = None
        for task in reversed(run.tasks):
            item = self._session.items[task.item]
            if run.direct and self._is_direct[task.item]:
                tests.append(partial(self._direct.run, item))
            else:
                recording = isinstance(task.job, Record)
                purpose = Purpose(recording, has_examples=recording or task.has_examples)
                tests.append(partial(self._protocol.run, item, following, purpose))
                following = item
        return tests[::-1]

    def _record(self, task: Task, job: Record, test: Callable[[], Report]) -> Result:
        self._engines.driver = recorder = Recorder(self._project, self._watch, job.effort)
        result = self._result(test(), recording=True)
        recording, hits, recorded = recorder.finish(self._project.usage(self._modules))
        if recording.searches:
            self._recordings.save(task.recording, recording)
        elif hasattr(getattr(self._session.items[task.item], "function", None), "hypothesis"):
            recorded = recorded._replace(kind="hypothesis")
        return result._replace(hits=hits, recorded=recorded)

    def _replay(
        self, run: Run, task: Task, test: Callable[[], Report], send: Send, *, more: bool
    ) -> Result:
        project, item = self._project, self._session.items[task.item]
        self._engines.last_failing = {}
        self._engines.driver = replayer = Replayer(
            project,
            self._watch,
            partial(self._recordings.get, task.recording),
            run,
            task,
            lambda arguments: item.ihook.pytest_mutator_picture(item=item, arguments=arguments),
            send,
        )
        tracer = None
        if isinstance(task.job, Replay) and task.job.observe:
            tracer = Tracer(project, task.job.observe)
        report = tracer.trace(test) if tracer else test()
        last = report.aborted or project.clock.expired
        if more and not last:
            project.clock.allow(project.clock.budget + 1)
            if last := self._left_a_trace():
                report = self._tear_down(report)
        result = self._with_example(self._result(report, recording=False), replayer, task)
        if tracer:
            result = result._replace(calls=tracer.calls(), imports=frozenset(tracer.imports))
        return result._replace(
            hits=project.board.take_probes(),
            odds=replayer.odds,
            left_out_too_much=replayer.left_out_too_much,
            last=last or result.ending == "timeout",
        )

    def _with_example(self, result: Result, replayer: Replayer, task: Task) -> Result:
        """pytest says whether the test failed. The replayer knows on what."""
        found = replayer.result
        if found and result.ending not in ("passed", "skipped", "timeout"):
            return found._replace(in_teardown=result.in_teardown)
        if found and (found.ending == result.ending or isinstance(task.job, Repeat)):
            return result._replace(counterexample=found.counterexample)
        if self._engines.last_failing and result.ending in ("killed", "crashed"):
            example = Counterexample(-1, (), self._engines.last_failing)
            return result._replace(counterexample=example)
        return result

    def _left_a_trace(self) -> bool:
        self._watch.empty_caches()
        if len(sys.modules) != self._module_count:
            self._module_count = len(sys.modules)
            if any(map(self._project.owns, module_files() - self._modules)):
                return True
        now = surroundings(), self._project.guard.notes
        return now != self._surroundings or self._watch.changed()

    def _tear_down(self, report: Report) -> Report:
        """The wide fixtures that were kept for the next item."""
        try:
            self._session._setupstate.teardown_exact(None)
        except BaseException as error:
            return report._replace(errors=(*report.errors, error), in_teardown=True)
        return report

    def _result(self, report: Report, *, recording: bool) -> Result:
        if self._project.clock.expired or any(isinstance(e, OutOfTime) for e in report.errors):
            return Result("timeout", proven=self._project.clock.proven)
        if not report.errors:
            return Result("passed") if report.skipped is None else Result("skipped", report.skipped)
        failure = classify(BaseExceptionGroup("", report.errors), self._project)
        if recording and isinstance(failure.error, GaveUp):
            return Result("starved", str(failure.error))
        text = report.output or describe(failure, self._project)
        ending = "flaky" if isinstance(failure.error, Unsteady) else failure.ending
        return Result(
            engine_complaint(failure.error) or ending,
            text,
            failure.location,
            in_teardown=report.in_teardown,
        )
