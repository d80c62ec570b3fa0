"""Checks a property: tries examples, replays the first one that fails, and shrinks it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from .draws import Discarded, Example, Source
from .failures import Failure, as_failure, run_body
from .gen.from_types import from_type
from .generator import Gen
from .labels import separate_labels, take_classes
from .results import Exhausted, Failed, Flaky, Passed, Result
from .runs import DEFAULT_RUNS, GaveUp, explore
from .settings import settings, settings_of
from .shrink import DEFAULT_LIMIT, shrink
from .validation import require_callable, require_int

__tracebackhide__ = True

T = TypeVar("T")

_SHORT = 12  # passing examples of up to this many draws are remembered; longer ones rarely recur


def check(
    gen: Gen[T] | type[T],
    prop: Callable[[T], object],
    *,
    runs: int | None = None,
    seed: int = 0,
    shrink_limit: int | None = None,
    shrink_seconds: float | None = None,
    open_ok: bool | None = None,
) -> Result[T]:
    """Try `prop` on values of `gen`, and return the result.

    The property fails by raising or by returning False. `check` does not raise for a failure.
    """
    require_callable("check", prop)
    require_int("check", "seed", seed)
    chosen = settings_of(prop) | settings(
        runs=runs, shrink_limit=shrink_limit, shrink_seconds=shrink_seconds, open_ok=open_ok
    )
    values: Gen[Any] = from_type(gen)
    unguarded = bool(chosen.open_ok)

    def build(source: Source) -> Any:
        value = source.draw(values)
        source.finish()
        return value

    return Checker(build, lambda value: run_body(prop, value, unguarded), chosen).explore(seed)


class _Stop(Exception):
    """Leaves the run loop at the first failure."""


@dataclass
class Checker(Generic[T]):
    """Checks one property, for both `check` and `for_all`.

    `build` makes an example's value from draws. `call` runs the property on that value and raises
    if it fails. `on_step` is given each simpler example that shrinking finds.
    """

    build: Callable[[Source], T]
    call: Callable[[T], None]
    settings: settings
    on_step: Callable[[Example], None] | None = None
    _passing: list[list[int]] = field(default_factory=list)  # shrinking need not try these again

    def explore(self, seed: int) -> Result[T]:
        """Try new random examples until one fails or enough have passed."""
        classes: Counter[str] = Counter()
        found: list[tuple[Source, T, Failure]] = []
        attempts = passed = 0

        def attempt(source: Source) -> bool:
            nonlocal attempts, passed
            attempts += 1
            take_classes()  # drop any that a discarded run left
            value = self.build(source)
            if failure := self._failure(value):
                found.append((source, value, failure))
                raise _Stop
            if names := take_classes():
                classes.update(names)
            if len(source.draws) <= _SHORT:
                self._passing.append(source.draws)
            passed += 1
            return True

        with separate_labels():
            try:
                explore(attempt, runs=self.settings.runs or DEFAULT_RUNS, seed=seed)
            except GaveUp as gave_up:
                return Exhausted(gave_up.passed, gave_up.discards)
            except _Stop:
                pass
            if found:
                return self._shrink(passed, *found[0])
        return Passed(passed, attempts - passed, dict(classes))

    def retry(self, example: Example) -> Failed[T] | Flaky[T] | None:
        """Try a known example, and shrink it if it fails.

        Returns None if it passes, and raises `Discarded` if it is discarded.
        """
        with separate_labels():
            source = Source.replay(example)
            value = self.build(source)
            failure = self._failure(value)
            return self._shrink(0, source, value, failure) if failure else None

    def value(self, example: Example) -> T:
        """Build an example's value again, since the property may have changed the first one."""
        return self.build(Source.replay(example))

    def _failure(self, value: T) -> Failure | None:
        try:
            self.call(value)
        except BaseException as error:
            failure = as_failure(error)
            if failure is None:
                raise
            return failure
        return None

    def _shrink(self, run: int, source: Source, used: T, first: Failure) -> Failed[T] | Flaky[T]:
        """Shrink a failed run. The result is `Flaky` if a replay does not fail in the same way."""
        example, limit = source.example(), self.settings.shrink_limit
        passing = set(map(tuple, self._passing)) - {example.draws}
        latest, calls = first, 0

        def still_fails(candidate: Source) -> bool:
            nonlocal latest, calls
            try:
                value = self.build(candidate)
            except Exception as error:  # edited draws can make a generator raise
                raise Discarded("The generator raised on this candidate.") from error
            if tuple(candidate.draws) in passing:
                return False
            calls += 1
            failure = self._failure(value)
            if failure is None or failure.identity != first.identity:
                return False
            latest = failure
            return True

        shrunk = shrink(
            example,
            still_fails,
            limit=1 + (DEFAULT_LIMIT if limit is None else limit),  # one more, to confirm it
            seconds=self.settings.shrink_seconds,
            on_step=self.on_step,
        )
        try:
            original = self.value(example)
        except (Exception, Discarded):  # the generator itself is flaky
            original, latest = used, first
        found = run, source.seed, source.size, original, latest.labels, latest.error
        if latest is first:
            return Flaky(*found, example)
        smallest = self.value(shrunk.example)
        return Failed(
            *found, shrunk.example, smallest, shrunk.shrinks, calls - 1, shrunk.stopped_early
        )
