"""Runs tests on one program, the original or a mutant, in as few processes as is safe."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mutator.trial.properties import RecordedProperty
from mutator.wire.messages import Checked, Collected, Job, Replay, Reply, Result, Run, Swap, Task

from .launcher import NotCollected
from .process import Process
from .replies import CannotSwap, replies_to
from .supply import Supply

# For tests that leave state. After this many new processes, the rest go on in order.
MOST_RESTARTS = 25

Jobs = Sequence[tuple[RecordedProperty, Job]]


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

    def with_result(self, result: Result) -> "Answer":
        return self._replace(reply=self.reply._replace(result=result))

    @property
    def is_clean(self) -> bool:
        """Whether it passed, or failed and then passed on the original, and changed nothing."""
        reply = self.reply
        if not isinstance(reply.details, Checked) or reply.left_state or reply.stopped:
            return False
        return reply.result.outcome in ("passed", "skipped") or reply.details.original is not None


class Program:
    """The original or a mutant. A swapped mutant runs in the original's processes."""

    def __init__(self, supply: Supply, *, goes_on_after_stops: bool = False) -> None:
        """Without `goes_on_after_stops`, a stopped write raises WriteStopped."""
        self.supply, self.launcher = supply, supply.launcher
        self.is_plain = supply.start in ("plain", "interactive")
        self.goes_on_after_stops = goes_on_after_stops
        self.stopped: set[str] = set()
        self.exit_status: int | None = 0  # of the latest process; None if it did not end by itself
        self.swap: Swap | None = None
        # It runs where other mutants have. Whatever is not clean then raises CannotSwap.
        self.shares_process = False
        self._swapped_files: Mapping[str, bytes] = {}

    @property
    def forks(self) -> bool:
        return self.supply.forks

    def swapped(
        self, swap: Swap, edited: Mapping[str, bytes], *, shares_process: bool = False
    ) -> "Program":
        """A mutant of this program, which is put into its processes after they have collected."""
        mutant = Program(self.supply)
        mutant.swap, mutant._swapped_files, mutant.shares_process = swap, edited, shares_process
        return mutant

    def collect(self) -> Collected:
        """Collect the tests now, for the `run` that must come next. It raises NotCollected."""
        try:
            return self.supply.collect()
        finally:
            if self.supply.stopped and not self.swap:
                self.stopped |= self.supply.stopped
                if not self.goes_on_after_stops:
                    self.close()
                    raise WriteStopped(self.stopped)

    def close(self) -> None:
        self.supply.close()

    def run_one(self, prop: RecordedProperty, job: Job, settings: Run) -> Answer:
        return next(self.run([(prop, job)], lambda: settings))

    def run(
        self,
        jobs: Jobs,
        settings: Callable[[], Run],
        *,
        in_order: bool = False,
        on_answer: Callable[[Answer], None] = lambda answer: None,
    ) -> Iterator[Answer]:
        """Answers come between processes, so that the caller may run others in turn.

        `in_order` runs them as pytest would: in one process, whatever they leave for each other.
        """
        supply, pending, restarts, watched = self.supply, list(jobs), 0, 0
        leave_state = supply.unmutated and supply.unmutated.tests_leave_state
        if in_order:
            pending.sort(key=lambda job: job[0].handling.apart)
        while pending:
            try:
                self.collect()
            except NotCollected as refusal:
                yield from (self._refused(prop, refusal) for prop, _ in pending)
                return
            answers = [self._missing(prop) for prop, _ in pending if supply.place_of(prop) is None]
            if answers:
                pending = [job for job in pending if supply.place_of(job[0]) is not None]
            if batch := _leading(pending, in_order):
                run = settings()._replace(watched_singly=watched)
                if self.shares_process:
                    run = run._replace(restart="always", stays=not self.forks)
                elif restarts >= MOST_RESTARTS or leave_state:
                    run = run._replace(restart="never")
                ran = self._run_batch(batch, run, in_order, on_answer)
                if self.shares_process and not all(answer.is_clean for answer in ran):
                    raise CannotSwap
                restarts += len(ran) < len(batch) and any(a.reply.left_state for a in ran)
                watched = max(watched - len(ran), 0)
                if ran and ran[-1].reply.wants_rerun:
                    watched = ran[-1].reply.suspects + 1
                    del ran[-watched:]
                answers += ran
            supply.drop_unused()
            done = {answer.prop for answer in answers}
            pending = [job for job in pending if job[0] not in done]
            yield from answers

    def _refused(self, prop: RecordedProperty, refusal: NotCollected) -> Answer:
        if refusal.refused.broke_import and not self.stopped:
            raise BrokeImport(str(refusal))
        failure = f"pytest could not collect the tests: {_last_line(str(refusal))}"
        result = Result("timeout" if refusal.refused.out_of_time else "crashed", failure)
        return Answer(prop, Reply(result, stopped=bool(self.stopped)), collected=False)

    def _missing(self, prop: RecordedProperty) -> Answer:
        result = Result("skipped", "With this mutant, pytest no longer collects it.")
        for collector, output in self.supply.new_collection_errors().items():
            if collector == "." or prop.item.id.startswith((f"{collector}::", f"{collector}/")):
                result = Result("crashed", f"pytest could not collect it: {_last_line(output)}")
        return Answer(prop, Reply(result, stopped=bool(self.stopped)), collected=False)

    def _with_tasks(
        self, run: Run, batch: Jobs, in_order: bool
    ) -> tuple[Run, list[RecordedProperty]]:
        """The run for these jobs and the tests that they need, and the property of each task."""
        place_of = self.supply.place_of
        steps = [(prop, job, False) for prop, job in batch]
        needs = {need for prop, _ in batch for need in prop.handling.needs}
        needs = needs and needs - {prop for prop, _ in batch}
        steps += [(need, Replay(None, shrink=False), True) for need in needs]
        if needs or in_order:
            steps = sorted(
                (step for step in steps if place_of(step[0]) is not None),
                key=lambda step: place_of(step[0]) or 0,
            )
        may_bundle = run.direct and not (needs or self.supply.load.records)
        tasks = tuple(
            Task(
                prop.recording,
                place_of(prop) or 0,
                job,
                prop.recorded.cost,
                prepares,
                may_bundle and prop.is_quick,
            )
            for prop, job, prepares in steps
        )
        run = run._replace(
            tasks=tasks,
            swap=self.swap,
            restart="never" if needs or in_order else run.restart,
            fixture_seconds=self.supply.fixture_seconds,
        )
        return run, [prop for prop, _, _ in steps]

    def _run_batch(
        self, batch: Jobs, run: Run, in_order: bool, on_answer: Callable[[Answer], None]
    ) -> list[Answer]:
        run, properties = self._with_tasks(run, batch, in_order)
        supply, launcher, answers = self.supply, self.launcher, list[Answer]()
        is_mutated, has_needs = bool(supply.edited or self.swap), len(properties) > len(batch)
        settled = 0
        memory = supply.most_memory if is_mutated else float("inf")
        with launcher.turn(self.is_plain or any(prop.exclusive for prop in properties)):
            process = supply.take(self._swapped_files, used=self.shares_process)
            try:
                shown = supply.start == "interactive"
                for number, reply in replies_to(
                    run, process, launcher, properties, memory, is_interactive=shown
                ):
                    prop = properties[number]
                    if reply.suspects:
                        answers[-reply.suspects :] = map(_suspected, answers[-reply.suspects :])
                    if not run.tasks[number].prepares:
                        alone = not answers and (has_needs or not number)
                        shared = launcher.guard.take_shared()
                        answers.append(Answer(prop, reply, alone, shared=shared))
                        if not (reply.is_unwatched or reply.wants_rerun):
                            for answer in answers[settled:]:
                                on_answer(answer)
                            settled = len(answers)
                    elif reply.last and not answers:
                        failure = f"It needs {prop.item.id}, which did not get to its end."
                        answers.append(Answer(batch[0][0], Reply(Result("skipped", failure))))
                    if reply.stopped and not self.goes_on_after_stops:
                        break
            finally:
                if not self._keeps(process, run, answers):
                    self.exit_status = supply.end(
                        process, is_mutated=is_mutated, waits_for_threads=self.is_plain and in_order
                    )
        if supply.unmutated and not is_mutated:
            supply.unmutated.memory = max(supply.unmutated.memory, process.peak_memory)
        if stopped := launcher.guard.activity.stopped:
            self.stopped |= stopped
            if not self.goes_on_after_stops:
                raise WriteStopped(self.stopped)
        return answers

    def _keeps(self, process: Process, run: Run, answers: list[Answer]) -> bool:
        """Whether the process may go on to another mutant."""
        if not (run.stays or (run.reusable and self.swap)):
            return False
        is_clean = answers and all(a.is_clean and not a.reply.used_up for a in answers)
        is_clean = is_clean and not any(task.prepares for task in run.tasks)
        return bool(is_clean) and not process.is_busy and self.supply.keep(process)


def _suspected(answer: Answer) -> Answer:
    """It is one of several tests, of which some changed shared state."""
    reply = answer.reply._replace(left_state=True, found_state=True)
    if isinstance(reply.details, Checked):  # so a failure of it is no longer proven its own
        reply = reply._replace(details=reply.details._replace(original=None))
    return answer._replace(reply=reply)


def _leading(jobs: Jobs, in_order: bool) -> Jobs:
    """The first jobs, as many as can share a process."""
    for count, (prop, _) in enumerate(jobs):
        if prop.handling.apart or (prop.handling.needs and not in_order):
            return jobs[: max(count, 1)]
    return jobs


def _last_line(output: str) -> str:
    errors = [line[1:].strip() for line in output.splitlines() if line.startswith("E ")]
    return (errors or output.strip().splitlines() or [""])[-1][:500]
