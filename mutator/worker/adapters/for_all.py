"""The adapter for `mutator.check` properties."""

from collections.abc import Callable
from typing import Any, Literal

from mutator.check import runs as loop
from mutator.check import takeover
from mutator.check.draws import Example, Replay, Source
from mutator.check.shrink import shrink
from mutator.wire.messages import Draws

from .base import SHRINK_LIMIT, Arguments, Case, Discard, Driver, GaveUp, Shrunk


def take_over(driver: Driver, seed: int) -> None:
    takeover.driver = lambda prop: driver(ForAll(prop, seed))


class _NotingReplay(Replay):
    """Notes how many values each draw could take, and where a collection had to end or go on."""

    def __init__(self, example: Example) -> None:
        super().__init__(example)
        self.bounds: list[int] = []

    def take(self, count: int | None) -> int | None:
        self.bounds.append(count or 0)
        return Replay.take(self, count)


class ForAllCase:
    def __init__(self, prop: takeover.Property, source: Source) -> None:
        self._property, self._source = prop, source
        self._has_rejected = False

    def run(self, built: Callable[[Arguments], None]) -> None:
        takeover.take_classes()
        try:
            arguments = self._property.build(self._source)
            built(arguments)
            self._property.call(arguments)
        except takeover.Discarded:
            raise Discard from None

    def noting_rejections(self) -> "ForAllCase":
        reject = self._source.reject

        def note_and_reject(mark: int) -> None:
            self._has_rejected = True
            reject(mark)

        self._source.reject = note_and_reject  # type: ignore[method-assign]
        return self

    def draws(self) -> Draws:
        return tuple(self._source.example())

    def parts(self) -> object:
        return None  # building from draws is cheap here

    def shape(self) -> int | None:
        bounds = self._source.bounds if isinstance(self._source, _NotingReplay) else []
        # A replay does not show what was rejected, nor what an unbounded draw could have been.
        return None if self._has_rejected or 0 in bounds else hash(tuple(bounds))

    def order(self) -> Any:
        draws = self._source.example().draws
        return len(draws), draws

    def draw_count(self) -> int:
        return len(self._source.example().draws)

    def classes(self) -> list[str]:
        return takeover.take_classes()

    def shown(self, arguments: dict[str, str]) -> dict[str, str]:
        return arguments


class ForAll:
    kind: Literal["for_all"] = "for_all"

    def __init__(self, prop: takeover.Property, seed: int) -> None:
        self._property, self._seed = prop, seed
        self.runs = prop.runs
        self.fixed: list[Draws] = []

    def generate(self, attempt: Callable[[Case], bool], runs: int, seed: int | None) -> None:
        try:
            loop.explore(
                lambda source: attempt(ForAllCase(self._property, source).noting_rejections()),
                runs=runs,
                seed=loop.seed_for(self._seed if seed is None else seed, self._property.name),
            )
        except loop.GaveUp as error:
            raise GaveUp(str(error)) from None

    def case(self, draws: Draws, *, shown: bool = False, parts: object = None) -> Case:
        return ForAllCase(self._property, _NotingReplay(_example(draws)))

    def check(self, arguments: Arguments) -> None:
        try:
            self._property.call(arguments)
        except takeover.Discarded:
            raise Discard from None

    def shrink(self, draws: Draws, still_fails: Callable[[Case], bool]) -> Shrunk:
        def attempt(source: Source) -> bool:
            try:
                return still_fails(ForAllCase(self._property, source))
            except Discard:
                raise takeover.Discarded from None

        shrunk = shrink(_example(draws), attempt, limit=SHRINK_LIMIT)
        return Shrunk(tuple(shrunk.example), shrunk.shrinks, shrunk.stopped_early)


def _example(draws: Draws) -> Example:
    return Example(tuple(draws[0]), *draws[1:])
