"""Runs properties against one program, in as few processes as is safe."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from mutator.trial.properties import Baseline, Subject
from mutator.wire.messages import Counterexample, Job, Load, Patience, Result, Run, Task
from mutator.wire.shared_memory import EXAMPLE, NO_EXAMPLE, SEARCH

from .host import Host
from .launcher import Launcher
from .process import Died, Limits, Process

USUAL = Patience(seconds=0.2, factor=10, blocked_seconds=2)
LONG = Patience(seconds=1.5, factor=30, blocked_seconds=6)
_BATCH_AFTER_AN_EARLY_END = 200
_MEMORY_MARGIN = 1 << 30


class CannotSwap(Exception):
    """The mutant has to be collected afresh."""


class Answer(NamedTuple):
    subject: Subject
    result: Result
    alone: bool  # nothing had run in its process before it


class Stage:
    def __init__(
        self, launcher: Launcher, baseline: Baseline, host: Host, swap: Load | None = None
    ) -> None:
        self.host = host
        self._launcher, self._baseline, self._swap = launcher, baseline, swap
        self._positions = host.positions(baseline.collected.items)

    def run(
        self,
        jobs: Sequence[tuple[Subject, Job]],
        settings: Callable[[], Run],
        *,
        alone: bool = False,
    ) -> Iterator[Answer]:
        """Answers come between processes, so that the caller may run others in turn."""
        pending, most = list(jobs), 1 if alone else len(jobs)
        while pending:
            if self._positions[pending[0][0].position] is None:
                vanished = Result("skipped", "With this mutant, pytest no longer collects it.")
                yield Answer(pending.pop(0)[0], vanished, True)
                continue
            batch = self._batch(pending[:most])
            answers = self._run_batch(batch, settings())
            # Where each process ends early, sending every job to each would take quadratic time.
            if len(answers) < len(batch):
                most = _BATCH_AFTER_AN_EARLY_END
            del pending[: len(answers)]
            yield from answers

    def run_one(self, subject: Subject, job: Job, run: Run) -> Result:
        return next(self.run([(subject, job)], lambda: run)).result

    def _batch(self, pending: list[tuple[Subject, Job]]) -> list[tuple[Subject, Job]]:
        """The leading jobs that can share a process."""
        first = pending[0][0]
        for count, (subject, _) in enumerate(pending):
            apart = subject.isolated or subject.exclusive or first.isolated or first.exclusive
            if count and (apart or self._positions[subject.position] is None):
                return pending[:count]
        return pending

    def _run_batch(self, batch: list[tuple[Subject, Job]], run: Run) -> list[Answer]:
        tasks = tuple(
            Task(
                subject.recording,
                self._positions[subject.position] or 0,
                job,
                subject.recorded.cost,
                subject.has_examples,
            )
            for subject, job in batch
        )
        turn: AbstractContextManager[object]
        turn = self._baseline.turn if batch[0][0].exclusive else nullcontext()
        answers: list[Answer] = []
        with turn, self._launcher.tidying():
            process = self.host.process()
            try:
                if self._swap and not process.ask(self._swap, Limits(60, 60)):
                    raise CannotSwap
                process.send(run._replace(tasks=tasks, writable=self._baseline.writable))
                for subject, _ in batch:
                    result = self._receive(process, subject, run.patience)
                    answers.append(Answer(subject, result, not answers))
                    if result.last:
                        break
            finally:
                is_mutated = self.host.is_mutated or bool(self._swap)
                traces = self._launcher.end(process, undoing=is_mutated)
                if not is_mutated:
                    self._baseline.note_litter(traces)
        if self._baseline.writable is None:
            batch[0][0].traces, batch[0][0].memory = traces, process.peak_memory
        return answers

    def _receive(self, process: Process, subject: Subject, patience: Patience) -> Result:
        recorded = subject.recorded
        budget = patience.budget(max(recorded.cost, recorded.example_cost, recorded.wall))
        limits = Limits(
            cpu=2 * budget + 2,  # the process's own clock should come first
            blocked=patience.blocked_seconds + patience.factor * recorded.wall,
            memory=2 * max(self.host.memory, subject.memory) + _MEMORY_MARGIN
            if self._baseline.writable is not None
            else float("inf"),
        )
        provisional = None
        try:
            while (result := process.receive(limits)).provisional:
                provisional = result
            return result  # type: ignore[no-any-return]
        except Died as death:
            hits = self._launcher.board.take_probes()
            if provisional:
                return provisional._replace(last=True, provisional=False, hits=hits)  # type: ignore[no-any-return]
            progress = self._launcher.board.progress
            example = Counterexample(progress[SEARCH], progress[EXAMPLE], {})
            return Result(
                "timeout" if death.cause == "time" else "crashed",
                "" if death.cause == "time" else str(death),
                counterexample=None if progress[EXAMPLE] == NO_EXAMPLE else example,
                hits=hits,
                last=True,
                died=True,
            )
