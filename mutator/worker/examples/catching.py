"""Turns an example that failed on a mutant into a result: shows it, shrinks it and draws it."""

import itertools
from collections.abc import Callable, Iterable
from functools import partial
from random import seed

from mutator.wire.messages import Counterexample, Draws, Frames, Result, Run
from mutator.wire.text import storable
from mutator.worker.adapters.base import Arguments, Case, Discard, PropertyAdapter, build_only
from mutator.worker.context import Project
from mutator.worker.failures import Failure, classify, describe, is_skip
from mutator.worker.guards.timeouts import OutOfTime

from .as_python import expressions

_MOST_FRAMES = 100
_MOST_HANGS_IN_A_SHRINK = 20

Drawer = Callable[[Arguments], Iterable[tuple[str, str]] | None]


def ignore(arguments: Arguments) -> None:
    pass


class Catcher:
    """The half of `Replayer` that deals with one example at a time."""

    def __init__(
        self, project: Project, run: Run, picture: Drawer, send: Callable[[Result], None]
    ) -> None:
        self.result: Result | None = None  # it stands if the test then fails
        self.in_doubt = False  # an example failed, and then passed
        self._project, self._clock = project, project.clock
        self._run, self._picture, self._send = run, picture, send
        self._number, self._crashes, self._cost = -1, 0, 0.0
        self._seeds_random = False
        self._hang: BaseException | None = None  # what ended the last example shown, if time did

    def _catch(
        self,
        search: PropertyAdapter,
        draws: Draws,
        failure: Failure,
        *,
        shrink: bool,
        is_new: bool = False,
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
        self.result = self._result(
            failure, example._replace(frames=frames, crashes=self._crashes, is_new=is_new)
        )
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
                case.run(ignore)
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
