"""Checks a property: tries examples, replays the first one that fails, and shrinks it."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from .body.failures import Failure, as_failure, run_body
from .body.labels import separate_labels, take_classes
from .body.returned import refuse_returned_match
from .body.statistics import Statistics
from .constants import Constants
from .constants.reach import constants_of
from .draws import Discarded, Example, Source
from .gen.from_types import from_type
from .gen.interactive import rebuild
from .gen.snapshots import snapshot
from .generator import Gen
from .results import Exhausted, Failed, Flaky, GaveUp, Passed, Result
from .runs import Runs
from .search.schedule import seed_of
from .search.written import examples_of
from .settings import settings, settings_of
from .shrink import DEFAULT_LIMIT, shrink
from .validation import require_callable, require_int

__tracebackhide__ = True

T = TypeVar("T")


def check(
    gen: Gen[T] | type[T],
    prop: Callable[[T], object],
    *,
    runs: int | None = None,
    seed: int = 0,
    size: int | None = None,
    shrink_limit: int | None = None,
    shrink_seconds: float | None = None,
    open_ok: bool | None = None,
    max_size: int | None = None,
    exhaustive: bool | None = None,
) -> Result[T]:
    """Try `prop` on values of `gen`, and return the result. With `size`, every run has that one.

    The property fails by raising or by returning False. `check` does not raise for a failure.
    """
    require_callable("check", prop)
    require_int("check", "seed", seed)
    for name, number in (("runs", runs), ("size", size)):
        require_int("check", name, 0 if number is None else number, least=0)
    chosen = settings_of(prop) | settings(
        runs=runs or None,
        shrink_limit=shrink_limit,
        shrink_seconds=shrink_seconds,
        open_ok=open_ok,
        max_size=max_size,
        exhaustive=exhaustive,
    )
    values: Gen[Any] = from_type(gen)
    unguarded = bool(chosen.open_ok)
    refuse_returned_match(prop)
    if runs == 0:
        return Passed(0, 0, {})

    def build(source: Source) -> Any:
        value = source.draw(values)
        source.finish()
        return value

    checker = Checker(build, lambda value: run_body(prop, value, unguarded), chosen)
    failed = checker.try_written(v for given in examples_of(prop, None) for v in given.values())
    return checker.explore(seed, constants_of([prop, values]), size) if failed is None else failed


class _Stop(Exception):
    """Leaves the run loop at the first failure, with its source, value and `Failure`."""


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
    _passed: dict[tuple[int, ...], bool] = field(default_factory=dict)  # shrinking skips those
    _logs: dict[Example, tuple[list[Any], ...]] = field(default_factory=dict)  # of failed runs

    def explore(self, seed: int, constants: Constants, size: int | None = None) -> Result[T]:
        """Try new examples until one fails, enough have passed or none is left."""
        passing, discarded = Statistics(), Statistics()

        def attempt(source: Source) -> bool:
            take_classes()  # drop any that a skipped example left
            try:
                value = self.build(source)
                failure = self._failure(value, source)
            except Discarded:
                discarded.add(take_classes())
                return False
            if failure:
                raise _Stop(source, value, failure)
            if names := take_classes():
                passing.add(names)
            return True

        runs = Runs(attempt, self.settings)
        with separate_labels():
            try:
                runs.explore(seed, constants, size)
            except GaveUp:
                counts = passing.classes, passing.together, discarded.classes
                return Exhausted(runs.passed, runs.discards, *map(dict, counts))  # type: ignore[arg-type]
            except _Stop as stop:
                found = stop.args
            else:
                classes, together = dict(passing.classes), dict(passing.together)
                return Passed(runs.passed, runs.discards, classes, runs.is_exhaustive, together)
            self._passed = runs.seen
            return self._shrink(runs.passed, *found)

    def try_written(self, values: Iterable[T]) -> Failed[T] | None:
        """Try the values of `example` decorators. They have no draws, so they cannot be shrunk."""
        for value in values:
            with separate_labels(), suppress(Discarded):
                if failure := self._failure(snapshot(value), Source(0, 0)):
                    found = 0, 0, 0, value, failure.labels, failure.error
                    return Failed(*found, Example((), 0), value, 0, 0, False)
        return None

    def retry(self, example: Example) -> Failed[T] | Flaky[T] | None:
        """Try a known example, and shrink it if it fails.

        Returns None if it passes, and raises `Discarded` if it is discarded.
        """
        with separate_labels():
            source = Source.replay(example)
            value = self.build(source)
            failure = self._failure(value, source)
            return self._shrink(0, source, value, failure) if failure else None

    def value(self, example: Example, logs: Iterable[list[Any]] = ()) -> T:
        """Build an example's value again, since the property may have changed the first one."""
        return rebuild(self.build, example, logs or self._logs.get(example, ()))

    def _failure(self, value: T, source: Source) -> Failure | None:
        try:
            self.call(value)
        except BaseException as error:
            failure = as_failure(error)
            if failure is None:
                raise
            if source.logs:
                self._logs[source.example()] = source.logs
            return failure
        return None

    def _shrink(self, run: int, source: Source, used: T, first: Failure) -> Failed[T] | Flaky[T]:
        """Shrink a failed run. The result is `Flaky` if a replay does not fail in the same way."""
        example, limit = source.example(), self.settings.shrink_limit
        latest, calls = first, 0

        def still_fails(candidate: Source) -> bool:
            nonlocal latest, calls
            try:
                value = self.build(candidate)
            except Exception as error:  # edited draws can make a generator raise
                raise Discarded("The generator raised on this candidate.") from error
            if calls and not candidate.logs and self._passed.get(tuple(candidate.draws)):
                return False
            calls += 1
            failure = self._failure(value, candidate)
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
        found = run, seed_of(source, self.build), source.size, original, latest.labels, latest.error
        if latest is first:
            return Flaky(*found, example)
        smallest = self.value(shrunk.example)
        return Failed(
            *found, shrunk.example, smallest, shrunk.shrinks, calls - 1, shrunk.stopped_early
        )
