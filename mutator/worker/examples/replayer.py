"""Runs a property's examples on whatever program is loaded, and shrinks the first that fails."""

import math
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from random import Random

from mutator.wire.messages import (
    Counterexample,
    Draws,
    Repeat,
    Replay,
    Result,
    Run,
    Task,
    Watch,
)
from mutator.wire.shared_memory import EXAMPLE, NO_EXAMPLE, SEARCH, probes_in
from mutator.worker.adapters.base import (
    Arguments,
    Case,
    Discard,
    GaveUp,
    PropertyAdapter,
    Reproducible,
    Unneeded,
)
from mutator.worker.context import Project
from mutator.worker.failures import Failure

from .catching import Catcher, Drawer, ignore
from .recording import RecordedSearch, Recording

_MOST_CRASHES = 10
_STARVED_RATIO = 10


class Starved(Exception):
    """The mutant made the property discard nearly all its examples."""


class _Known(BaseException):
    """The example that was just built has been replayed already."""


class _Caught(BaseException):
    """Ends the generation of new examples, since enough of them have failed."""


def _stop(arguments: Arguments) -> None:
    raise _Known


def _shuffled(count: int) -> Iterator[int]:
    """The numbers below it, in an order that is worked out only as far as it is used."""
    left, random = list(range(count)), Random(0).random
    while left:
        index = int(random() * len(left))
        left[index], left[-1] = left[-1], left[index]
        yield left.pop()


def _is_enough(catches: Sequence[tuple[object, Failure]]) -> bool:
    """After a crash it is worth going on, since a failed check says more."""
    return catches[-1][1].outcome == "killed" or len(catches) == _MOST_CRASHES


class Replayer(Catcher):
    def __init__(
        self,
        project: Project,
        watch: Callable[[], Callable[[], bool]],
        recording: Recording,
        run: Run,
        task: Task,
        picture: Drawer,
        send: Callable[[Result], None],
    ) -> None:
        super().__init__(project, run, picture, send)
        self.odds: tuple[int, int] | None = None
        self.left_out_too_much = False  # the mutant has made one example matter to the next
        self.repeats_one = isinstance(task.job, Repeat)
        self._watch, self._recording, self._task = watch, recording, task

    def __call__(self, search: PropertyAdapter) -> None:
        self._number += 1
        recording = self._recording
        self._seeds_random = recording.uses_random
        known = self._number < len(recording.searches)
        recorded = recording.searches[self._number] if known else None
        self._cost = max(recorded.costs, default=0.0) if recorded else self._task.cost
        self._project.memory.numbers[SEARCH] = self._number
        job = self._task.job
        try:
            if isinstance(job, Repeat):
                if job.search == self._number:
                    self._repeat(search, job.draws, recorded)
            elif isinstance(job, Replay) and recorded:
                self._replay(search, recording, recorded, job)
            else:
                self._improvise(search)
        finally:
            self._project.memory.numbers[EXAMPLE] = NO_EXAMPLE
            self._clock.allow(self._run.patience.budget(self._task.cost))

    def _replay(
        self, search: PropertyAdapter, recording: Recording, recorded: RecordedSearch, job: Replay
    ) -> None:
        plain = self._project.is_plain
        chosen, rebuilt = recording.select(recorded, None if plain else job.site)
        if rebuilt and not plain and recorded.recipe and recorded.recipe == search.recipe():
            rebuilt = 0
        is_partial = chosen.bit_count() < len(recorded.draws) and not job.most
        has_changed = self._watch() if is_partial else None
        may_add = bool(self._project.sources.edits)
        may_add &= not (job.odds or job.most or self._task.prepares)
        is_reproduced = has_own_examples = False
        if recorded.origin and isinstance(search, Reproducible):
            search.resume(recorded.origin)
            # A watcher compares the mutant with the original, and so needs the same examples.
            is_reproduced = may_add and not any(isinstance(t.job, Watch) for t in self._run.tasks)
            has_own_examples = is_reproduced and search.has_other_constants(recorded.origin)
        # With other constants, plain pytest would not try the recorded examples, so nor does this.
        postponed, chosen = (chosen, 0) if has_own_examples else (0, chosen)
        if job.most:
            stride = math.ceil(chosen.bit_count() / job.most) or 1
            chosen = sum(1 << index for index in [*probes_in(chosen)][::-stride])
        catches: list[tuple[int, Failure]] = []
        discarded, may_draw_others = 0, False
        progress, budget = self._project.memory.numbers, self._run.patience.budget
        count, tried = len(recorded.draws), 0
        is_chosen = f"{chosen:0{count}b}"[::-1]
        for index in _shuffled(count) if job.odds else range(count):
            if 0 < job.tries <= tried:
                break
            tried += recorded.weights[index]
            if is_chosen[index] == "0":
                continue
            progress[EXAMPLE] = index
            draws, copy = recorded.draws[index], recorded.copies[index]
            self._begin(budget(recorded.costs[index]))
            try:
                if copy is None or rebuilt >> index & 1:
                    case = search.case(draws, parts=None if plain else recorded.parts[index])
                    try:
                        case.run(ignore)
                    finally:
                        if (shape := recorded.shapes[index]) is None:
                            may_draw_others |= bool(rebuilt >> index & 1)
                        else:
                            may_draw_others = may_draw_others or shape != case.shape()
                else:
                    search.check(pickle.loads(copy))
            except Discard:
                discarded |= 1 << index
            except BaseException as error:
                if self._clock.expired:
                    if not catches:
                        raise self._time_out(draws) from None
                    break
                catches.append((index, self._failure(error)))
                enough = _is_enough(catches)
                if self._run.first_kill or (len(catches) == job.odds if job.odds else enough):
                    break
        if job.odds:
            caught = sum(recorded.weights[index] for index, _ in catches)
            self.odds = tried, caught
        if catches:
            index, failure = min(catches, key=lambda c: (c[1].outcome != "killed", c[0]))
            self._crashes = sum(each.outcome == "crashed" for _, each in catches)
            raise self._catch(search, recorded.draws[index], failure, shrink=job.shrink)
        lost = (discarded & ~recorded.discarded).bit_count()
        discarded |= recorded.discarded & ~chosen
        if may_add:
            counts = {
                draws: not discarded >> index & 1
                for index, draws in enumerate(recorded.draws)
                if not postponed >> index & 1
            }
            if recorded.refusing is not None:
                may_draw_others |= plain or job.site is None or bool(job.site & recorded.refusing)
            # Plain pytest would make up for the examples that it now discards.
            may_draw_others |= has_own_examples or (is_reproduced and lost > 0)
            is_foreseeable = has_own_examples and recorded.origin and recorded.origin.is_foreseeable
            foreseen = self._foresee(search) if is_foreseeable else []
            self._try_new_examples(
                search, recorded, counts, job, foreseen, generate=may_draw_others
            )
        self.left_out_too_much |= has_changed is not None and has_changed()
        kept = len(recorded.draws) - discarded.bit_count()
        if lost > _STARVED_RATIO * kept and not is_reproduced:
            raise self._starved(lost, kept)

    def _foresee(self, search: PropertyAdapter) -> list[Draws]:
        """The mutant's examples if it discards none, smallest first. Empty if one is not built."""
        self._project.memory.numbers[EXAMPLE] = NO_EXAMPLE
        cases: list[Case] = []

        def build(case: Case) -> bool:
            self._begin(self._run.patience.budget(self._cost))
            with suppress(_Known):
                case.run(_stop)
            cases.append(case)
            return True

        try:
            search.generate(build, self._project.setup.runs or search.runs, None)
        except BaseException:
            if self._clock.expired:
                raise
            return []
        return [case.draws() for case in sorted(cases, key=lambda case: case.order())]

    def _try_new_examples(
        self,
        search: PropertyAdapter,
        recorded: RecordedSearch,
        counts: dict[Draws, bool],
        job: Replay,
        foreseen: list[Draws],
        *,
        generate: bool,
    ) -> None:
        """Run what the mutant adds: written examples, and those that it has generators draw.

        `counts` has the examples that need not run again, and whether each of them counts.
        """
        memory = self._project.memory
        catches: list[tuple[Draws, Failure]] = []
        counted: list[bool] = []

        def attempt(case: Case) -> bool:
            def skip_if_known(arguments: Arguments) -> None:
                if (draws := case.draws()) in counts:
                    raise _Known
                memory.note_new_example(draws)

            memory.numbers[EXAMPLE] = NO_EXAMPLE
            self._begin(self._run.patience.budget(self._cost))
            try:
                case.run(skip_if_known)
                counted.append(True)
            except Unneeded:
                raise
            except _Known:
                counted.append(counts[case.draws()])
            except Discard:
                counted.append(False)
            except BaseException as error:
                if not self._clock.expired:
                    catches.append((case.draws(), self._failure(error)))
                elif not catches:
                    raise self._time_out(case.draws()) from None
                if self._clock.expired or self._run.first_kill or _is_enough(catches):
                    raise _Caught from None
                counted.append(True)
            finally:
                self._clock.allow(self._run.patience.budget(self._cost) + 1)
            return counted[-1]

        try:
            for draws in (*foreseen, *search.fixed):
                if draws not in counts:
                    counts[draws] = attempt(search.case(draws))
            if generate and not (foreseen and all(map(counts.get, foreseen))):
                counted.clear()
                search.generate(attempt, self._project.setup.runs or search.runs, None)
        except _Caught:
            pass
        except GaveUp:
            if isinstance(search, Reproducible) and not catches:
                raise self._starved(counted.count(False), counted.count(True)) from None
        if catches:
            draws, failure = min(catches, key=lambda each: each[1].outcome != "killed")
            self._crashes = sum(each.outcome == "crashed" for _, each in catches)
            is_new = isinstance(search, Reproducible) and draws not in recorded.draws
            raise self._catch(search, draws, failure, shrink=job.shrink, is_new=is_new)

    def _starved(self, lost: int, kept: int) -> Starved:
        self.result = Result("starved", f"It discarded {lost} examples and kept {kept}.")
        return Starved()

    def _repeat(
        self, search: PropertyAdapter, draws: Draws | int, recorded: RecordedSearch | None
    ) -> None:
        if isinstance(draws, int):
            assert recorded is not None
            draws = recorded.draws[draws]
        arguments, failure = self._show(search, draws)
        example = Counterexample(self._number, draws, arguments, frames=self._draw(search, draws))
        if self._hang:
            self.result = Result("timeout", counterexample=example)
            raise self._hang
        if failure is None:
            self.result = Result("passed", counterexample=example)
        else:
            self.result = self._result(failure, example)
            raise failure.error

    def _improvise(self, search: PropertyAdapter) -> None:
        """The mutant has led the test to a property that the original never calls."""

        def attempt(case: Case) -> bool:
            self._begin(self._run.patience.budget(self._cost))
            try:
                case.run(ignore)
            except Discard:
                return False
            return True

        search.generate(attempt, search.runs, None)
