"""Processes of the original with the session's fixtures set up, so that no mutant pays for them.

If such a process can be forked, each mutant gets a fork. If not, mutants are swapped in and out of
the process itself, for as long as nothing shows that one has left anything behind.
"""

from collections.abc import Sequence

from mutator.trial.properties import RecordedProperty, UnmutatedRun
from mutator.wire.messages import Collected, Job, Load, Replay, Rest, Run, SetUp, Task

from .launcher import FORKS, Launcher
from .limits import UNHURRIED
from .process import Died, Process
from .replies import LONG, replies_to
from .supply import Supply

_SLOW_SET_UP_SECONDS = 0.02


class NotWarm(Exception):
    """The unmutated tests do not pass in such a process."""


class WarmSupply(Supply):
    def __init__(self, launcher: Launcher, unmutated: UnmutatedRun) -> None:
        super().__init__(launcher, unmutated, Load("functions"))
        self.used = 0  # the top-level functions whose results the process may hold, as bits
        self.starts = 0
        self._usable = [prop for prop in unmutated.usable if not prop.handling.plain]

    def drop_unused(self) -> None:
        """Its process stays for the next mutant."""

    def keep(self, process: Process) -> bool:
        if self.forks or self.launcher.guard.activity.shared:
            return False
        self.unused = process
        self._rest(process)
        return True

    def get_ready(self, process: Process, collected: Collected) -> bool:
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
        places = [self.place_of(prop) for prop in properties]
        if None in places:
            raise NotWarm
        tasks = tuple(
            Task(prop.recording, place or 0, job, prop.recorded.cost)
            for prop, place in zip(properties, places, strict=True)
        )
        run = Run(LONG, tasks, "never", self.fixture_seconds, stays=True, watched_singly=len(tasks))
        for _, reply in replies_to(run, process, self.launcher, properties) if tasks else ():
            if reply.result.outcome != "passed" or reply.last or reply.stopped:
                raise NotWarm
            self.used |= reply.hits if reply.left_state else 0

    def _rest(self, process: Process) -> bool:
        try:
            resting = process.ask(Rest(), UNHURRIED)
        except Died:
            raise NotWarm from None
        self.used |= resting.fixture_hits
        return bool(resting.forkable)
