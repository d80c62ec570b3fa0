"""The original program with its session's fixtures set up, so that no mutant pays for them.

If such a process can be forked, each mutant gets a fork. If not, mutants are swapped in and out of
the process itself, for as long as nothing shows that one has left anything behind.
"""

from collections.abc import Callable, Iterator, Sequence

from mutator.trial.properties import RecordedProperty, UnmutatedRun
from mutator.wire.messages import Checked, Collected, Job, Load, Replay, Rest, Run, SetUp, Task

from .batches import LONG, Answer, CannotSwap, Jobs, Program
from .launcher import FORKS, Launcher
from .process import UNHURRIED, Died, Process

_SLOW_SET_UP_SECONDS = 0.02


class NotWarm(Exception):
    """The unmutated tests do not pass in such a process."""


class WarmProgram(Program):
    def __init__(self, launcher: Launcher, unmutated: UnmutatedRun) -> None:
        super().__init__(launcher, unmutated, Load("functions"))
        self.used = 0  # the top-level functions whose results the process may hold, as bits
        self.starts = 0
        self._usable = [prop for prop in unmutated.usable if not prop.handling.plain]

    def run(
        self,
        jobs: Jobs,
        settings: Callable[[], Run],
        *,
        in_order: bool = False,
        on_answer: Callable[[], None] = lambda: None,
    ) -> Iterator[Answer]:
        """It raises CannotSwap if a process that cannot be forked is no longer to be trusted."""
        self.collect()
        if self.forks:
            yield from super().run(jobs, settings, in_order=in_order, on_answer=on_answer)
            return
        for answer in super().run(jobs, lambda: settings()._replace(stays=True, restart="always")):
            if not _is_clean(answer):
                raise CannotSwap
            yield answer

    def drop_unused(self) -> None:
        """Its process stays for the next mutant."""

    def _get_ready(self, process: Process, collected: Collected) -> bool:
        self.starts += 1
        slow = [prop for prop in self._usable if prop.recorded.set_up > _SLOW_SET_UP_SECONDS]
        self._run_unmutated(process, slow, SetUp())
        if self._rest(process) and FORKS:
            return True
        # What the tests build on first use is built now, so that it is no mutant's change.
        tests = [prop for prop in self._usable if not prop.handling.apart]
        self._run_unmutated(process, tests, Replay(None, shrink=False))
        self._rest(process)
        return False

    def _run_unmutated(
        self, process: Process, properties: Sequence[RecordedProperty], job: Job
    ) -> None:
        places = [self._place_of(prop) for prop in properties]
        if None in places:
            raise NotWarm
        tasks = tuple(
            Task(prop.recording, place or 0, job, prop.recorded.cost)
            for prop, place in zip(properties, places, strict=True)
        )
        run = Run(LONG, tasks, "never", self._fixture_seconds(), stays=True)
        if tasks:
            self.launcher.guard.in_tests = process.is_busy = True
            process.send(run)
        for _, reply in self._replies(process, properties, run):
            if reply.result.outcome != "passed" or reply.last or reply.stopped:
                raise NotWarm
            self.used |= reply.hits if reply.left_state else 0
        process.is_busy = False

    def _rest(self, process: Process) -> bool:
        try:
            resting = process.ask(Rest(), UNHURRIED)
        except Died:
            raise NotWarm from None
        self.used |= resting.fixture_hits
        return bool(resting.forkable)

    def _let_go(self, process: Process, answers: list[Answer], *, in_order: bool) -> None:
        guard = self.launcher.guard
        is_reusable = answers and all(map(_is_clean, answers)) and not process.is_busy
        if is_reusable and not (self.forks or guard.activity.shared):
            self._owner._unused = process
            self._rest(process)
        else:
            super()._let_go(process, answers, in_order=in_order)


def _is_clean(answer: Answer) -> bool:
    """Whether it passed, or failed and then passed on the original, and changed nothing."""
    reply = answer.reply
    if not isinstance(reply.details, Checked) or reply.left_state or reply.stopped:
        return False
    return reply.result.outcome in ("passed", "skipped") or reply.details.original is not None
