"""Supplies processes that have collected one program's tests: by a fork where it can."""

import time
from collections.abc import Mapping

from mutator.errors import UntrustedError
from mutator.trial.copies.contents import Extent
from mutator.trial.properties import RecordedProperty, UnmutatedRun
from mutator.wire.messages import Collected, Item, Learn, Load

from .interpreters import Start
from .launcher import FORKS, Launcher, NotCollected, Parent
from .limits import Limits
from .matching import match
from .process import Died, Process
from .replies import LONG

_MEMORY_MARGIN = 1 << 30
_FIXTURE_FACTOR = 4
_ATTEMPTS = 3  # to get a process, since one may be killed from outside


class Supply:
    def __init__(
        self,
        launcher: Launcher,
        unmutated: UnmutatedRun | None,
        load: Load,
        *,
        edited: Mapping[str, bytes] | None = None,
        start: Start = "fork",
        extent: Extent | None = None,
    ) -> None:
        """`unmutated` is None until the original has been collected for the first time."""
        self.launcher, self.unmutated = launcher, unmutated
        self.load, self.edited, self.start = load, edited or {}, start
        self.collected: Collected | None = None  # by its latest process
        self.seconds = 0.0  # that this took
        self.stopped: set[str] = set()  # the paths that collecting was kept from changing
        self.unused: Process | None = None  # one that cannot be forked, and waits for its tests
        self._extent = extent or launcher.outside.extent
        self._refusal: NotCollected | None = None
        self._positions: list[int | None] = []
        self._parent: Parent | None = None
        self._used: Parent | None = None  # a fork in which earlier mutants have left nothing

    @property
    def forks(self) -> bool:
        """Whether one more process is cheap."""
        return self._parent is not None

    @property
    def has_used_fork(self) -> bool:
        return self._used is not None and self._used.is_alive

    @property
    def fixture_seconds(self) -> float:
        """The time to allow for setting up the wide fixtures."""
        return _FIXTURE_FACTOR * self.unmutated.fixture_seconds if self.unmutated else 0

    @property
    def most_memory(self) -> int:
        """What a mutant may use."""
        return 2 * (self.unmutated.memory if self.unmutated else 0) + _MEMORY_MARGIN

    def collect(self) -> Collected:
        """Collect the tests now, unless a process has. It raises NotCollected."""
        if self._refusal:
            raise self._refusal
        if self._parent is None and self.unused is None:
            self._collect_anew()
        assert self.collected is not None
        return self.collected

    def learn(self, learn: Learn) -> None:
        if self._parent:
            self._parent.process.send(learn)

    def take(self, swapped: Mapping[str, bytes], *, used: bool = False) -> Process:
        """A process that finds these files on disk. Unless `used`, it has run no test."""
        if self._used and not self._used.is_alive:  # it has been killed, perhaps for memory
            self.launcher.release(self._used, is_mutated=True)
            self._used = None
        if used and self._used:
            kept, self._used = self._used, None
            return self.launcher.resume(kept, swapped)
        for _ in range(_ATTEMPTS):
            self.collect()
            if process := self.unused:
                self.unused = None
                if swapped:
                    self.launcher.mutate(process, swapped)
                return process
            assert self._parent is not None
            try:
                return self.launcher.fork(self._parent, swapped, is_mutated=bool(self.edited))
            except Died:
                self.close()
        raise UntrustedError("The processes that run the tests keep dying. Is memory short?")

    def keep(self, process: Process) -> bool:
        """Let a process that is as good as new wait for another mutant, if there is a use."""
        if self._parent and not self.has_used_fork and self.launcher.has_left_no_trace():
            self._used = Parent(process, self._parent.files)
            return True
        return False

    def end(self, process: Process, *, is_mutated: bool, waits_for_threads: bool) -> int | None:
        """End a process that has run its tests, and give pytest's exit status."""
        seconds = 60.0
        if is_mutated and self.unmutated and self.start != "interactive":
            seconds = LONG.blocked_seconds + self.fixture_seconds
            seconds += _FIXTURE_FACTOR * self.launcher.outside.teardown_seconds
        limits = Limits(seconds, seconds)
        return self.launcher.end(process, limits, waits_for_threads=waits_for_threads)

    def drop_unused(self) -> None:
        """Call it if no test is to run after all."""
        if not self.forks:
            self.close()

    def close(self) -> None:
        if self.unused:
            self.launcher.end(self.unused)
        if self._used:
            self.launcher.release(self._used, is_mutated=True)
        if self._parent:
            self.launcher.release(self._parent, is_mutated=bool(self.edited))
        self._parent = self._used = self.unused = None

    def place_of(self, prop: RecordedProperty) -> int | None:
        """Its position among the collected tests."""
        assert self.collected is not None
        if prop.position is None:
            ids = self.collected.ids
            return ids.index(prop.item.id) if prop.item.id in ids else None
        return self._positions[prop.position] if self._positions else prop.position

    def added_tests(self) -> list[RecordedProperty]:
        """The tests that this program has collected, and the original does not have."""
        matched, ids = set(self._positions), self.collected.ids if self.collected else ()
        return [RecordedProperty(Item(id_), None) for n, id_ in enumerate(ids) if n not in matched]

    def new_collection_errors(self) -> dict[str, str]:
        """pytest's output for each collector that fails here, and not on the original."""
        before = self.unmutated.collected.errors if self.unmutated else {}
        errors = self.collected.errors.items() if self.collected else ()
        return {collector: output for collector, output in errors if collector not in before}

    def get_ready(self, process: Process, collected: Collected) -> bool:
        """Do what is left to do after collection, and say whether the process may be forked."""
        return collected.forkable

    def _collect_anew(self) -> None:
        seconds, load = self.launcher.step_seconds, self.load
        limits = Limits(2 * seconds, 2 * seconds)
        if self.edited and self.unmutated:
            seconds = 3 + 5 * self.unmutated.collection_seconds
            limits = Limits(2 * seconds, 2 * seconds, self.most_memory)
            load = load._replace(seconds=seconds)
        began = time.monotonic()
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                process, collected = self.launcher.collect(
                    load, self.edited, self.start, self._extent, limits
                )
                break
            except NotCollected as refusal:
                died = refusal.refused.exit_status < 0 and not refusal.refused.out_of_time
                if not (died and attempts_left):
                    self._refusal = refusal if self.edited else None
                    raise
            finally:
                self.seconds = time.monotonic() - began
                self.stopped |= self.launcher.guard.activity.stopped
        if self.unmutated and (not self.collected or collected.ids != self.collected.ids):
            self._positions = match(self.unmutated.collected.ids, collected.ids)
        self.collected, self.unused = collected, process
        if self.get_ready(process, collected) and FORKS and (parent := self.launcher.keep(process)):
            self._parent, self.unused = parent, None
