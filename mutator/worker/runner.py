"""Runs tasks one after another, and says after each whether it left anything for the next."""

import sys
import traceback
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from itertools import pairwise
from typing import Any

import pytest
from _pytest.assertion import util as assertion_util

from mutator.wire.messages import (
    Checked,
    Counterexample,
    Details,
    Record,
    Repeat,
    Replay,
    Reply,
    Result,
    Run,
    SetUp,
    Swap,
    Task,
    Watch,
)
from mutator.wire.scripts import JobWithoutTest
from mutator.wire.shared_memory import CANCELLED, EXAMPLE, NO_EXAMPLE, STOPPED_WRITES, TASK

from .adapters.install import Engines
from .context import Project
from .examples.recorder import Recorder
from .examples.recording import Recordings
from .examples.replayer import Replayer
from .failures import result_of
from .guards.shared_state import SharedState
from .guards.skipped_waits import SkippedWaits
from .loading.swap import LiveFunctions
from .pytest_run.call_directly import Direct
from .pytest_run.run_item import ItemRunner, Manner, Report, forget_instance
from .pytest_run.session import test_id
from .pytest_run.wide_fixtures import WideFixtures
from .scripts.jobs import run_without_test
from .watchers import watcher_for

Send = Callable[[list[Reply] | Result], None]

_CHEAP_SET_UP_SECONDS = 0.05
_MOST_REPLIES_AT_ONCE = 100
# Plain pytest's stack is 15 deep where ours is measured. We add up to 25 frames below that.
_MORE_FRAMES = 25 - 15


class Runner:
    def __init__(
        self, project: Project, session: pytest.Session, engines: Engines, recordings: Recordings
    ) -> None:
        self._project, self._session = project, session
        self._engines, self._recordings = engines, recordings
        # A test gets as deep a recursion as under plain pytest.
        depth = sum(1 for _ in traceback.walk_stack(sys._getframe()))
        sys.setrecursionlimit(sys.getrecursionlimit() + depth + _MORE_FRAMES)
        self._state = SharedState(project)
        self._fixtures = WideFixtures(project, self._state)
        self._items = ItemRunner(project, session)
        session.config.pluginmanager.register(self._items)
        session.config.pluginmanager.register(self._fixtures)
        self._direct = Direct(session.config, project.owns)
        self._is_direct = [self._direct.suits(item) for item in session.items]
        sources = project.sources
        swaps = sources.probes == "functions" and not (sources.edits or project.only_files)
        self._functions = LiveFunctions(sources) if swaps else None
        self._found_state = False
        self._unwatched = 0  # the tests since the last look at the state

    def _swap(self, request: Swap) -> bool:
        assert self._functions is not None
        self._functions.undo()
        self._project.sources.edits = request.edits
        return self._functions.swap(request.functions)

    @property
    def may_fork(self) -> bool:
        return not self._fixtures.any_parametrized

    def rest(self, written_files: list[int]) -> int:
        """Get ready for another mutant. Gives the probes that wide fixtures have hit."""
        assert self._functions is not None
        self._functions.undo()
        if self._functions.imported != self._project.sources.served:
            self._functions = LiveFunctions(self._project.sources)
        self._state.written_files = written_files
        self._state.take_change()
        self._found_state = False
        return self._fixtures.hand_down()

    def run(self, run: Run, send: Send) -> None:
        project = self._project
        if run.swap and not self._swap(run.swap):
            return send([])
        project.memory.take()
        self._direct.drop_output()
        assertion_util._reprcompare = None
        self._state.only_seen = self._items.keeps_session = run.stays
        self._state.begin()
        self._fixtures.allowance = run.fixture_seconds
        # A running timer makes the CPU clock too coarse to record costs with.
        if not isinstance(run.tasks[-1].job, Record):
            project.clock.start()
        replies: list[Reply] = []
        for number, following in enumerate(self._following_items(run)):
            task = run.tasks[number]
            if replies and (not task.is_quick or len(replies) == _MOST_REPLIES_AT_ONCE):
                send(replies)
                replies = []
            if project.memory.numbers[CANCELLED]:
                break
            project.memory.numbers[TASK] = number
            replies.append(self._run_task(run, number, following, send))
            project.clock.allow(float("inf"))
            if replies[-1].last:
                break
            if run.once_caught and getattr(replies[-1].details, "original", None):
                run = run._replace(patience=run.once_caught)
        send(replies)
        self._items.keeps_session = False

    def _following_items(self, run: Run) -> list[pytest.Item | None]:
        """The protocol must know its next item, to keep the fixtures that the two share."""
        following: list[pytest.Item | None] = [None]
        for before, task in reversed(list(pairwise(run.tasks))):
            item: Any = self._session.items[task.item]
            item = item.parent if before.item == task.item else item  # to be set up anew
            following.append(following[-1] if run.direct and self._is_direct[task.item] else item)
        return following[::-1]

    def _run_task(self, run: Run, number: int, following: pytest.Item | None, send: Send) -> Reply:
        task = run.tasks[number]
        project, item = self._project, self._session.items[task.item]
        if isinstance(task.job, JobWithoutTest):
            self._begin(run, task)
            return run_without_test(task.job, project)
        recording = isinstance(task.job, Record)
        verifies = run.verify and not task.prepares
        manner = Manner(
            recording,
            run.restart == "never" or task.prepares,
            may_repeat=verifies,
            may_rerun=not task.recording,
        )
        test = partial(self._items.run, item, following, manner)
        if is_direct := run.direct and self._is_direct[task.item]:
            test = partial(self._direct.run, item, stops_early=run.first_kill)
        parameters = (
            getattr(item, "callspec", None) if run.swap and (run.reusable or run.stays) else None
        )
        is_used_up = parameters and self._state.watch_values(parameters.params.values())
        if isinstance(task.job, Record):
            self._begin(run, task)
            reply = self._record(task, task.job, test)
        elif isinstance(task.job, SetUp):
            self._begin(run, task)
            reply = self._set_up(test)
        else:
            reply = self._check(run, task, test, send)
        failed = reply.result.outcome in ("killed", "crashed")
        if failed and verifies and not reply.last:
            reply = self._verify(run, task, test, reply)
        project.clock.allow(run.patience.budget(task.cost) + run.fixture_seconds + 1)
        reply = self._note_state(run, number, reply)
        if reply.last or (failed and not is_direct):
            report = self._items.tear_down(None if reply.last else following, Report())
            if report.errors and reply.result.outcome == "passed":
                reply = reply._replace(result=result_of(report, project, recording=recording))
        return reply._replace(
            hits=reply.hits | self._fixtures.take_hits() | project.memory.take_mask(),
            usage=project.usage.take() if project.usage.is_on else None,
            used_up=bool(is_used_up and is_used_up()),
            stopped=project.memory.numbers[STOPPED_WRITES] > 0,
        )

    def _begin(self, run: Run, task: Task) -> None:
        project = self._project
        if not project.is_plain:  # there a seed that the project sets holds, as under pytest
            project.seed_randoms(run.shuffle, test_id(self._session.items[task.item], project))
        project.memory.numbers[EXAMPLE] = NO_EXAMPLE
        project.clock.allow(run.patience.budget(task.cost))

    def _note_state(self, run: Run, number: int, reply: Reply) -> Reply:
        """Add what the test found and left, and whether the next one may follow it here."""
        state, found, task = self._state, self._found_state, run.tasks[number]
        may_restart = run.restart == "always" or (
            run.restart == "if_cheap"
            and state.is_complete
            and self._fixtures.set_up_seconds < _CHEAP_SET_UP_SECONDS
        )
        # Emptying a cache is cheaper than a new process, but a fixture may hold what was in it.
        filled = may_restart and not self._fixtures.any_live and state.empty_caches()
        wanted = not found or may_restart or run.stays or isinstance(task.job, Record)
        is_verified = not run.first_kill and getattr(reply.details, "original", None) is not None
        is_routine = reply.result.outcome == "passed" or is_verified
        is_routine &= not (reply.last or task.recording)
        is_routine &= run.watched_singly <= number < len(run.tasks) - 1
        if (
            wanted
            and is_routine
            and self._unwatched + 1 < state.tests_per_look
            and state.looks_the_same()
        ):
            self._unwatched += 1
            return reply._replace(left_state=filled, found_state=found, is_unwatched=True)
        changed = (
            state.take_change(ends_on_change=may_restart and not task.prepares) if wanted else True
        )
        suspects, self._unwatched = self._unwatched * changed, 0
        self._found_state |= changed
        is_first_kill = run.first_kill and reply.result.outcome in ("killed", "crashed")
        ends = not task.prepares and (is_first_kill or (self._found_state and may_restart))
        return reply._replace(
            left_state=changed or filled,
            found_state=found or bool(suspects),
            suspects=suspects,
            wants_rerun=bool(suspects) and may_restart and reply.result.outcome != "timeout",
            last=reply.last or ends,
        )

    def _watch_examples(self, task: Task) -> Callable[[], bool]:
        item = self._session.items[task.item]
        fixtures = getattr(item, "funcargs", None) or {}
        instance = getattr(item, "instance", None)
        # unittest's own attributes lead to all of pytest.
        own = [v for k, v in vars(instance).items() if k[0] != "_"] if instance is not None else []
        return self._state.watch_examples([*fixtures.values(), *own])

    def _set_up(self, test: Callable[[], Report]) -> Reply:
        options = self._session.config.option
        options.setuponly = True
        try:
            return Reply(result_of(test(), self._project, recording=False))
        finally:
            options.setuponly = False

    def _record(self, task: Task, job: Record, test: Callable[[], Report]) -> Reply:
        project, item = self._project, self._session.items[task.item]
        recorder = Recorder(project, partial(self._watch_examples, task), job.effort)
        self._engines.driver = recorder
        set_up_before = self._fixtures.spent
        report = test()
        result = result_of(report, project, recording=True)
        recording, hits, recorded = recorder.finish(
            report.seconds, self._fixtures.take_hits(), self._fixtures.spent - set_up_before
        )
        if recording.searches:
            self._recordings.save(job.name, recording)
        elif hasattr(getattr(item, "function", None), "hypothesis"):
            recorded = recorded._replace(kind="hypothesis")
        return Reply(result, recorded, hits, last=report.aborted or project.clock.expired)

    def _check(self, run: Run, task: Task, test: Callable[[], Report], send: Send) -> Reply:
        project, item, job = self._project, self._session.items[task.item], task.job
        assert isinstance(job, Replay | Repeat | Watch)
        self._engines.driver = replayer = Replayer(
            project,
            partial(self._watch_examples, task),
            self._recordings.get(task.recording),
            run,
            task._replace(job=job.replay) if isinstance(job, Watch) else task,
            lambda arguments: item.ihook.pytest_mutator_picture(item=item, arguments=arguments),
            send,
        )
        self._begin(run, task)
        watcher = watcher_for(job.subject, project, item) if isinstance(job, Watch) else None
        waits = SkippedWaits(run.skipped_seconds, project.memory) if run.skipped_seconds else None
        with waits.active() if waits else nullcontext():
            report = watcher.watch(test) if watcher else test()
        result = self._with_example(result_of(report, project, recording=False), replayer, report)
        details: Details = Checked(
            replayer.odds,
            endless=result.outcome == "timeout" and project.clock.proven,
            in_doubt=replayer.in_doubt,
            fails_after_skips=bool(waits and waits.proves(result.outcome)),
            left_out_too_much=replayer.left_out_too_much,
        )
        if watcher:
            details = watcher.details()
        last = report.aborted or project.clock.expired or result.outcome == "timeout"
        return Reply(result, details, last=last)

    def _verify(self, run: Run, task: Task, test: Callable[[], Report], reply: Reply) -> Reply:
        """See that the test fails again. If the original can be swapped in, it must pass first."""
        assert isinstance(reply.details, Checked)
        functions = self._functions if run.swap else None
        if reply.details.in_doubt or (functions and not functions.can_undo):
            return reply
        example = reply.result.counterexample
        is_replayed = example is not None and example.search >= 0
        if example and is_replayed:
            task = task._replace(job=Repeat(example.search, example.draws))

        def run_again() -> Reply:
            forget_instance(self._session.items[task.item])
            return self._check(run, task, test, lambda result: None)

        self._items.repeating, again, original = True, reply, None
        try:
            if functions:
                with functions.original():
                    again = run_again()
                if (original := again.result).outcome != "passed":
                    return reply._replace(last=True)
            # A counterexample has failed twice already.
            if not is_replayed and (again := run_again()).result.outcome != reply.result.outcome:
                return reply._replace(last=True)
        finally:
            self._items.repeating = False
        details = reply.details._replace(original=original, repeated=True)
        return reply._replace(details=details, last=again.last)

    def _with_example(self, result: Result, replayer: Replayer, report: Report) -> Result:
        """pytest says whether the test failed. The replayer knows on what."""
        found = replayer.result
        if found and result.outcome not in ("passed", "skipped", "timeout"):
            return found if found.outcome != "passed" else result
        if found and (found.outcome == result.outcome or replayer.repeats_one):
            return result._replace(counterexample=found.counterexample)
        if result.outcome in ("killed", "crashed") and (
            arguments := self._engines.failing_example(report.errors)
        ):
            return result._replace(counterexample=Counterexample(-1, (), arguments))
        return result
