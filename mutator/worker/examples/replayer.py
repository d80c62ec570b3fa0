"""Runs a property's examples on whatever program is loaded, and shrinks the first that fails."""

import itertools
import math
import pickle
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from random import Random, seed

from mutator.wire.messages import Counterexample, Draws, Frames, Repeat, Replay, Result, Run, Task
from mutator.wire.shared_memory import EXAMPLE, NO_EXAMPLE, SEARCH, probes_in
from mutator.wire.text import storable
from mutator.worker.adapters.base import (
    Arguments,
    Case,
    Discard,
    GaveUp,
    PropertyAdapter,
    build_only,
)
from mutator.worker.context import Project
from mutator.worker.failures import Failure, classify, describe, is_skip
from mutator.worker.guards.timeouts import OutOfTime

from .as_python import expressions
from .recording import RecordedSearch, Recording

_MOST_CRASHES = 10
_MOST_FRAMES = 100
_MOST_HANGS_IN_A_SHRINK = 20
_STARVED_RATIO = 10

Drawer = Callable[[Arguments], Iterable[tuple[str, str]] | None]


class Starved(Exception):
    """The mutant made the property discard nearly all its examples."""


class _Known(BaseException):
    """The example that was just built has been replayed already."""


class _Caught(BaseException):
    """Ends the generation of new examples, with the draws that failed and their failure."""


def _ignore(arguments: Arguments) -> None:
    pass


class Replayer:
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
        self.result: Result | None = None  # it stands if the test then fails
        self.odds: tuple[int, int] | None = None
        self._project, self._clock = project, project.clock
        self.left_out_too_much = False  # the mutant has made one example matter to the next
        self._watch = watch
        self._recording = recording
        self.in_doubt = False  # an example failed, and then passed
        self.repeats_one = isinstance(task.job, Repeat)
        self._run, self._task, self._picture, self._send = run, task, picture, send
        self._number, self._crashes = -1, 0
        self._seeds_random = False
        self._hang: BaseException | None = None  # what ended the last example shown, if time did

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
        is_partial = chosen.bit_count() < len(recorded.draws) and not job.most
        has_changed = self._watch() if is_partial else None
        if job.most:
            stride = math.ceil(chosen.bit_count() / job.most) or 1
            chosen = sum(1 << index for index in [*probes_in(chosen)][::-stride])
        catches: list[tuple[int, Failure]] = []
        discarded, may_draw_others = 0, False
        progress, budget = self._project.memory.numbers, self._run.patience.budget
        is_chosen, order = (
            f"{chosen:0{len(recorded.draws)}b}"[::-1],
            list(range(len(recorded.draws))),
        )
        if job.odds:
            Random(0).shuffle(order)
        tried = 0
        for index in order:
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
                        case.run(_ignore)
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
                enough = catches[-1][1].outcome == "killed" or len(catches) == _MOST_CRASHES
                if self._run.first_kill or (len(catches) == job.odds if job.odds else enough):
                    break
        if job.odds:
            caught = sum(recorded.weights[index] for index, _ in catches)
            self.odds = tried, caught
        if catches:
            index, failure = min(catches, key=lambda c: (c[1].outcome != "killed", c[0]))
            self._crashes = sum(each.outcome == "crashed" for _, each in catches)
            raise self._catch(search, recorded.draws[index], failure, shrink=job.shrink)
        if self._project.sources.edits and not (job.odds or job.most or self._task.prepares):
            self._try_new_examples(search, recorded, job, generate=may_draw_others)
        self.left_out_too_much |= has_changed is not None and has_changed()
        lost = (discarded & ~recorded.discarded).bit_count()
        kept = len(recorded.draws) - (discarded | recorded.discarded & ~chosen).bit_count()
        if lost > _STARVED_RATIO * kept:
            self.result = Result("starved", f"It discarded {lost} examples and kept {kept}.")
            raise Starved

    def _try_new_examples(
        self, search: PropertyAdapter, recorded: RecordedSearch, job: Replay, *, generate: bool
    ) -> None:
        """Run what the mutant adds: written examples, and those that changed generators draw."""
        self._project.memory.numbers[EXAMPLE] = NO_EXAMPLE
        counts = {draws: not recorded.discarded >> n & 1 for n, draws in enumerate(recorded.draws)}

        def attempt(case: Case) -> bool:
            def skip_if_known(arguments: Arguments) -> None:
                if case.draws() in counts:
                    raise _Known

            self._begin(self._run.patience.budget(self._cost))
            try:
                case.run(skip_if_known)
            except _Known:
                return counts[case.draws()]
            except Discard:
                return False
            except BaseException as error:
                if self._clock.expired:
                    raise self._time_out(case.draws()) from None
                raise _Caught(case.draws(), self._failure(error)) from None
            finally:
                self._clock.allow(self._run.patience.budget(self._cost) + 1)
            return True

        try:
            for draws in search.fixed:
                if draws not in counts:
                    attempt(search.case(draws))
            if generate:
                with suppress(GaveUp):
                    search.generate(attempt, self._project.setup.runs or search.runs, None)
        except _Caught as caught:
            raise self._catch(search, *caught.args, shrink=job.shrink) from None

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
                case.run(_ignore)
            except Discard:
                return False
            return True

        search.generate(attempt, search.runs, None)

    def _catch(
        self, search: PropertyAdapter, draws: Draws, failure: Failure, *, shrink: bool
    ) -> BaseException:
        """Settle the result, and give the exception that the test should see."""
        original, again = self._show(search, draws)
        example = Counterexample(self._number, draws, original)
        if again is None:
            self.result, self.in_doubt = self._result(failure, example), True
            return failure.error
        failure = again
        if shrink and draws not in search.fixed:
            cut_short = example._replace(stopped_early=True)
            self._send(self._result(failure, cut_short))
            example, failure = self._shrink(search, draws, example, failure)
        assert not isinstance(example.draws, int)
        frames = self._draw(search, example.draws)
        self.result = self._result(failure, example._replace(frames=frames, crashes=self._crashes))
        return failure.error

    def _shrink(
        self, search: PropertyAdapter, draws: Draws, example: Counterexample, failure: Failure
    ) -> tuple[Counterexample, Failure]:
        hangs = 0

        def still_fails(case: Case) -> bool:
            nonlocal hangs
            if hangs > _MOST_HANGS_IN_A_SHRINK:
                return False
            self._begin(0.03 + 5 * self._cost)
            try:
                case.run(_ignore)
            except Discard:
                raise
            except BaseException as error:
                hangs += self._clock.expired
                return classify(error, self._project).signature == failure.signature
            finally:
                self._clock.allow(self._run.patience.budget(self._cost) + 1)
            return False

        shrunk = search.shrink(draws, still_fails)
        stopped_early = shrunk.stopped_early or hangs > _MOST_HANGS_IN_A_SHRINK
        if shrunk.shrinks:
            arguments, again = self._show(search, shrunk.draws)
            if again is not None:
                return Counterexample(
                    self._number,
                    shrunk.draws,
                    arguments,
                    original=example.arguments,
                    original_draws=draws,
                    shrinks=shrunk.shrinks,
                    stopped_early=stopped_early,
                ), again
        return example._replace(stopped_early=stopped_early), failure

    def _show(self, search: PropertyAdapter, draws: Draws) -> tuple[dict[str, str], Failure | None]:
        """Run an example from its draws, writing its arguments down before the body gets them."""
        written: dict[str, str] = {}
        case = search.case(draws, shown=True)
        failure = self._hang = None
        self._begin(self._run.patience.budget(self._cost) + 0.1)
        try:
            case.run(lambda arguments: written.update(expressions(arguments)))
        except Discard:
            pass
        except BaseException as error:
            if self._clock.expired:
                self._hang = error
            else:
                failure = self._failure(error)
        self._clock.allow(self._run.patience.budget(self._cost) + 1)
        return case.shown(written), failure

    def _draw(self, search: PropertyAdapter, draws: Draws) -> Frames:
        frames: list[tuple[str, str]] = []

        def draw(arguments: Arguments) -> None:
            for frame in itertools.islice(self._picture(arguments) or (), _MOST_FRAMES):
                caption, drawing = map(partial(storable, limit=10_000), map(str, frame))
                frames.append((caption, drawing))

        if self._run.draw:
            self._begin(self._run.patience.budget(self._cost) + 0.1)
            build_only(search.case(draws), draw)  # the frames up to a crash are worth seeing
        return tuple(frames)

    def _begin(self, budget: float) -> None:
        self._clock.allow(budget)
        if self._seeds_random:
            seed(self._run.shuffle)

    def _failure(self, error: BaseException) -> Failure:
        if is_skip(error):
            raise error
        return classify(error, self._project)

    def _time_out(self, draws: Draws) -> OutOfTime:
        # Building the arguments may be what hangs, so the original program writes them down.
        self.result = Result("timeout", counterexample=Counterexample(self._number, draws, {}))
        return OutOfTime()

    def _result(self, failure: Failure, example: Counterexample) -> Result:
        return Result(failure.outcome, describe(failure, self._project), failure.location, example)
