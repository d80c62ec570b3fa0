"""Runs tests on one program, the original or a mutant, in as few processes as is safe."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mutator.errors import UntrustedError
from mutator.trial.copies.contents import Extent
from mutator.trial.properties import RecordedProperty, UnmutatedRun
from mutator.wire.messages import (
    Collected,
    Counterexample,
    Item,
    Job,
    Learn,
    Load,
    Patience,
    Replay,
    Reply,
    Result,
    Run,
    Swap,
    Task,
)
from mutator.wire.shared_memory import EXAMPLE, NO_EXAMPLE, SEARCH, TASK

from .interpreters import Start
from .launcher import FORKS, Launcher, NotCollected, Parent
from .process import UNHURRIED, Died, Limits, Process

USUAL = Patience(seconds=0.2, factor=10, blocked_seconds=2)
LONG = Patience(seconds=1.5, factor=30, blocked_seconds=6)

# For tests that leave state. After this many new processes, the rest go on in order.
MOST_RESTARTS = 25
_MEMORY_MARGIN = 1 << 30
_FIXTURE_FACTOR = 4
_ATTEMPTS = 3  # to get a process, since one may be killed from outside

Jobs = Sequence[tuple[RecordedProperty, Job]]


class CannotSwap(Exception):
    """The mutant has to be collected afresh."""


class BrokeImport(Exception):
    """The mutated module cannot be imported."""


class WriteStopped(Exception):
    """The guard has stopped a write to these real paths, so the tests' outcomes say nothing."""

    def __init__(self, paths: set[str]) -> None:
        super().__init__(", ".join(sorted(paths)))
        self.paths = paths


class Answer(NamedTuple):
    prop: RecordedProperty
    reply: Reply
    alone: bool = True  # nothing that it does not need had run in its process
    collected: bool = True  # else it never ran, and the reply says why
    shared: frozenset[str] = frozenset()  # the outside paths and ports that it used

    @property
    def result(self) -> Result:
        return self.reply.result


class Program:
    """The original or a mutant, and the means to get a process that has collected its tests."""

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
        self.unmutated, self.launcher = unmutated, launcher
        self.is_plain = start in ("plain", "interactive")
        self.goes_on_after_stops = False  # else it raises WriteStopped
        self.stopped: set[str] = set()
        self.exit_status: int | None = 0  # of the latest process; None if it did not end by itself
        self.swap: Swap | None = None
        self._load, self._edited, self._start = load, edited or {}, start
        self._extent = extent or launcher.outside.extent
        self._owner = self  # of the processes; a swapped mutant borrows the original's
        self._collected: Collected | None = None
        self._refusal: NotCollected | None = None
        self._positions: list[int | None] = []
        self._parent: Parent | None = None
        self._unused: Process | None = None

    @property
    def collected(self) -> Collected | None:
        """What its latest process collected."""
        return self._owner._collected

    @property
    def forks(self) -> bool:
        """Whether one more process is cheap."""
        return self._owner._parent is not None

    def swapped(self, swap: Swap, edited: Mapping[str, bytes]) -> "Program":
        """A mutant of this program, which is put into its processes after they have collected."""
        mutant = copy.copy(self)
        mutant.swap, mutant._edited, mutant.stopped = swap, edited, set()
        mutant.goes_on_after_stops = False
        return mutant

    def collect(self) -> Collected:
        """Collect the tests now, for the `run` that must come next. It raises NotCollected."""
        owner = self._owner
        if owner._refusal:
            raise owner._refusal
        if owner._parent is None and owner._unused is None:
            owner._collect_anew()
        assert owner._collected is not None
        return owner._collected

    def learn(self, learn: Learn) -> None:
        if self._parent:
            self._parent.process.send(learn)

    def close(self) -> None:
        if self._unused:
            self.launcher.end(self._unused)
        if self._parent:
            self.launcher.release(self._parent, is_mutated=bool(self._edited))
        self._parent = self._unused = None

    def drop_unused(self) -> None:
        """Call it if no `run` follows `collect` after all."""
        if not self.forks:
            self._owner.close()

    def added_tests(self) -> list[RecordedProperty]:
        """The tests that this program has collected, and the original does not have."""
        collected, matched = self.collected, set(self._owner._positions)
        ids = collected.ids if collected else ()
        return [RecordedProperty(Item(id_), None) for n, id_ in enumerate(ids) if n not in matched]

    def run_one(self, prop: RecordedProperty, job: Job, settings: Run) -> Answer:
        return next(self.run([(prop, job)], lambda: settings))

    def run(
        self,
        jobs: Jobs,
        settings: Callable[[], Run],
        *,
        in_order: bool = False,
        on_answer: Callable[[], None] = lambda: None,
    ) -> Iterator[Answer]:
        """Answers come between processes, so that the caller may run others in turn.

        `in_order` runs them as pytest would: in one process, whatever they leave for each other.
        """
        pending, restarts = list(jobs), 0
        if in_order:
            pending.sort(key=lambda job: job[0].handling.apart)
        while pending:
            try:
                self.collect()
            except NotCollected as refusal:
                yield from (self._refused(prop, refusal) for prop, _ in pending)
                return
            places = {prop: self._place_of(prop) for prop, _ in pending}
            answers = [self._missing(prop) for prop, place in places.items() if place is None]
            batch = _leading([j for j in pending if places[j[0]] is not None], in_order)
            if batch:
                run = settings()
                is_usual = self.unmutated and self.unmutated.tests_leave_state and not run.stays
                if restarts >= MOST_RESTARTS or is_usual:
                    run = run._replace(restart="never")
                ran = self._run_batch(batch, run, in_order, on_answer)
                restarts += len(ran) < len(batch) and any(a.reply.left_state for a in ran)
                answers += ran
            self.drop_unused()
            done = {answer.prop for answer in answers}
            pending = [job for job in pending if job[0] not in done]
            yield from answers

    def _collect_anew(self) -> None:
        limits, load = UNHURRIED, self._load
        if self._edited and self.unmutated:
            seconds = 3 + 5 * self.unmutated.collection_seconds
            limits = Limits(2 * seconds, 2 * seconds, self._most_memory())
            load = load._replace(seconds=seconds)
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                process, collected = self.launcher.collect(
                    load, self._edited, self._start, self._extent, limits
                )
                break
            except NotCollected as refusal:
                self._note_stops()
                died = refusal.refused.exit_status < 0 and not refusal.refused.out_of_time
                if not (died and attempts_left):
                    self._refusal = refusal if self._edited else None
                    raise
        if self.unmutated and (not self._collected or collected.ids != self._collected.ids):
            self._positions = _match(self.unmutated.collected.ids, collected.ids)
        self._collected, self._unused = collected, process
        if (
            self._get_ready(process, collected)
            and FORKS
            and (parent := self.launcher.keep(process))
        ):
            self._parent, self._unused = parent, None
        try:
            self._note_stops()
        except WriteStopped:
            self.close()
            raise

    def _get_ready(self, process: Process, collected: Collected) -> bool:
        """Do what is left to do after collection, and say whether the process may be forked."""
        return collected.forkable

    def _let_go(self, process: Process, answers: list[Answer], *, in_order: bool) -> None:
        """End a process that has run its batch."""
        self.exit_status = self.launcher.end(
            process, self._teardown_limits(), waits_for_threads=self.is_plain and in_order
        )

    def _process(self) -> Process:
        """One that has run no test."""
        owner = self._owner
        for _ in range(_ATTEMPTS):
            self.collect()
            if process := owner._unused:
                owner._unused = None
                if self.swap:
                    self.launcher.mutate(process, self._edited)
                return process
            assert owner._parent is not None
            try:
                edited = self._edited if self.swap else {}
                return self.launcher.fork(owner._parent, edited, is_mutated=bool(self._edited))
            except Died:
                owner.close()
        raise UntrustedError("The processes that run the tests keep dying. Is memory short?")

    def _place_of(self, prop: RecordedProperty) -> int | None:
        assert self.collected is not None
        if prop.position is None:
            ids = self.collected.ids
            return ids.index(prop.item.id) if prop.item.id in ids else None
        return self._owner._positions[prop.position] if self._owner._positions else prop.position

    def _refused(self, prop: RecordedProperty, refusal: NotCollected) -> Answer:
        if refusal.refused.broke_import and not self.stopped:
            raise BrokeImport(str(refusal))
        failure = f"pytest could not collect the tests: {_last_line(str(refusal))}"
        result = Result("timeout" if refusal.refused.out_of_time else "crashed", failure)
        return Answer(prop, Reply(result, stopped=bool(self.stopped)), collected=False)

    def _missing(self, prop: RecordedProperty) -> Answer:
        result = Result("skipped", "With this mutant, pytest no longer collects it.")
        for collector, output in self.new_collection_errors().items():
            if collector == "." or prop.item.id.startswith((f"{collector}::", f"{collector}/")):
                result = Result("crashed", f"pytest could not collect it: {_last_line(output)}")
        return Answer(prop, Reply(result, stopped=bool(self.stopped)), collected=False)

    def new_collection_errors(self) -> dict[str, str]:
        """pytest's output for each collector that fails here, and not on the original."""
        before = self.unmutated.collected.errors if self.unmutated else {}
        errors = self.collected.errors.items() if self.collected else ()
        return {collector: output for collector, output in errors if collector not in before}

    def _run_batch(
        self, batch: Jobs, run: Run, in_order: bool, on_answer: Callable[[], None]
    ) -> list[Answer]:
        steps = [(prop, job, False) for prop, job in batch]
        asked = {prop for prop, _ in batch}
        needs = {need for prop, _ in batch for need in prop.handling.needs if need not in asked}
        steps += [(need, Replay(None, shrink=False), True) for need in needs]
        places = {prop: self._place_of(prop) for prop, _, _ in steps}
        if needs or in_order:
            steps = sorted(
                (step for step in steps if places[step[0]] is not None),
                key=lambda step: places[step[0]] or 0,
            )
        may_bundle = run.direct and not (needs or self._load.records)
        tasks = tuple(
            Task(
                prop.recording,
                places[prop] or 0,
                job,
                prop.recorded.cost,
                prepares,
                may_bundle and prop.is_quick,
            )
            for prop, job, prepares in steps
        )
        restart = "never" if needs or in_order else run.restart
        run = run._replace(tasks=tasks, restart=restart, fixture_seconds=self._fixture_seconds())
        launcher, answers = self.launcher, list[Answer]()
        with launcher.turn(self.is_plain or any(prop.exclusive for prop, _, _ in steps)):
            process = self._process()
            try:
                if self.swap and not _swaps(process, self.swap):
                    raise CannotSwap
                launcher.guard.in_tests = process.is_busy = True
                launcher.memory.numbers[TASK] = 0
                process.send(run)
                for number, reply in self._replies(process, [step[0] for step in steps], run):
                    prop, _, prepares = steps[number]
                    process.is_busy = number + 1 < len(steps) and not reply.last
                    if not prepares:
                        shared = launcher.guard.take_shared()
                        answers.append(
                            Answer(
                                prop,
                                reply,
                                not answers and (bool(needs) or not number),
                                shared=shared,
                            )
                        )
                        on_answer()
                    elif reply.last and not answers:
                        failure = f"It needs {prop.item.id}, which did not get to its end."
                        answers.append(Answer(batch[0][0], Reply(Result("skipped", failure))))
                    if reply.last or (reply.stopped and not self.goes_on_after_stops):
                        break
            finally:
                self._let_go(process, answers, in_order=in_order)
        if self.unmutated and not self._edited:
            self.unmutated.memory = max(self.unmutated.memory, process.peak_memory)
        self._note_stops()
        return answers

    def _note_stops(self) -> None:
        if stopped := self.launcher.guard.activity.stopped:
            self.stopped |= stopped
            if not self.goes_on_after_stops:
                raise WriteStopped(self.stopped)

    def _replies(
        self, process: Process, properties: Sequence[RecordedProperty], run: Run
    ) -> Iterator[tuple[int, Reply]]:
        """Each with its task's number. If the process dies, those that it held back are lost."""
        done = 0
        while done < len(properties):
            replies = self._receive(process, properties[done], run)
            if process.ended:
                done = max(done, self.launcher.memory.numbers[TASK])
            yield from enumerate(replies, done)
            done += len(replies)

    def _receive(self, process: Process, prop: RecordedProperty, run: Run) -> list[Reply]:
        recorded, patience = prop.recorded, run.patience
        budget = patience.budget(max(recorded.cost, recorded.example_cost, recorded.wall))
        limits = Limits(
            cpu=2 * budget + 2 + run.fixture_seconds,  # the process's own clock should come first
            blocked=patience.blocked_seconds
            + patience.factor * recorded.wall
            + run.fixture_seconds,
            memory=self._most_memory() if self._edited else float("inf"),
            grace=2 + run.fixture_seconds,
        )
        if self._start == "interactive":
            limits = Limits(float("inf"), float("inf"))
        before_shrinking = None
        try:
            while not isinstance(reply := process.receive(limits), list):
                before_shrinking = reply
            return reply
        except Died as death:
            numbers = self.launcher.memory.numbers
            example = Counterexample(numbers[SEARCH], numbers[EXAMPLE], {})
            result = before_shrinking or Result(
                "timeout" if death.cause == "time" else "crashed",
                "" if death.cause == "time" else str(death),
                counterexample=None if numbers[EXAMPLE] == NO_EXAMPLE else example,
            )
            hits, stopped = self.launcher.memory.take_mask(), self.launcher.guard.activity.stopped
            return [Reply(result, hits=hits, left_state=True, stopped=bool(stopped), last=True)]

    def _fixture_seconds(self) -> float:
        return _FIXTURE_FACTOR * self.unmutated.fixture_seconds if self.unmutated else 0

    def _teardown_limits(self) -> Limits:
        if not (self._edited and self.unmutated) or self._start == "interactive":
            return Limits(60, 60)
        seconds = LONG.blocked_seconds + self._fixture_seconds()
        seconds += _FIXTURE_FACTOR * self.launcher.outside.teardown_seconds
        return Limits(seconds, seconds)

    def _most_memory(self) -> int:
        return 2 * (self.unmutated.memory if self.unmutated else 0) + _MEMORY_MARGIN


def _swaps(process: Process, swap: Swap) -> bool:
    try:
        return bool(process.ask(swap, UNHURRIED))
    except Died:
        return False


def _leading(jobs: Jobs, in_order: bool) -> Jobs:
    """The first jobs, as many as can share a process."""
    for count, (prop, _) in enumerate(jobs):
        if prop.handling.apart or (prop.handling.needs and not in_order):
            return jobs[: max(count, 1)]
    return jobs


def _last_line(output: str) -> str:
    errors = [line[1:].strip() for line in output.splitlines() if line.startswith("E ")]
    return (errors or output.strip().splitlines() or [""])[-1][:500]


def _match(known: Sequence[str], found: Sequence[str]) -> list[int | None]:
    """Where each known id is among those found.

    A test whose parameters got another id is matched by its function and position.
    """
    if known == found:
        return list(range(len(known)))
    by_id = {id_: position for position, id_ in enumerate(found)}
    known_ids = set(known)
    siblings = defaultdict(list)
    for position, id_ in enumerate(found):
        siblings[_function(id_)].append(None if id_ in known_ids else position)
    rank: dict[str, int] = defaultdict(int)
    matches = []
    for id_ in known:
        function = _function(id_)
        renamed = siblings[function][rank[function] : rank[function] + 1]
        rank[function] += 1
        matches.append(by_id.get(id_, renamed[0] if renamed else None))
    return matches


def _function(test_id: str) -> str:
    file, _, name = test_id.partition("::")
    return f"{file}::{name.partition('[')[0]}"
