"""The adapter for `mutator.check` properties."""

from collections.abc import Callable
from typing import Any, Literal

from mutator.check import hook
from mutator.check import runs as loop
from mutator.check.shrink import shrink
from mutator.check.source import Example, Source

from ..messages import Draws
from .search import SHRINK_LIMIT, Arguments, Case, Discard, Driver, GaveUp, Shrunk


def take_over(driver: Driver, seed: int) -> None:
    hook.driver = lambda prop: driver(ForAll(prop, seed))


class ForAllCase:
    def __init__(self, prop: hook.Property, source: Source) -> None:
        self._property, self._source = prop, source

    def run(self, built: Callable[[Arguments], None]) -> None:
        hook.take_classes()
        try:
            arguments = self._property.build(self._source)
            built(arguments)
            self._property.call(arguments)
        except hook.Discarded:
            raise Discard from None

    def draws(self) -> Draws:
        return tuple(self._source.example())

    def parts(self) -> object:
        return None  # building from draws is cheap here

    def order(self) -> Any:
        draws = self._source.example().draws
        return len(draws), draws

    def draw_count(self) -> int:
        return len(self._source.example().draws)

    def classes(self) -> list[str]:
        return hook.take_classes()

    def shown(self, arguments: dict[str, str]) -> dict[str, str]:
        return arguments


class ForAll:
    kind: Literal["for_all"] = "for_all"

    def __init__(self, prop: hook.Property, seed: int) -> None:
        self._property, self._seed = prop, seed
        self.runs = prop.runs
        self.fixed: list[Draws] = []

    def generate(self, attempt: Callable[[Case], bool], runs: int, seed: int | None) -> None:
        try:
            loop.explore(
                lambda source: attempt(ForAllCase(self._property, source)),
                runs=runs,
                seed=loop.seed_for(self._seed if seed is None else seed, self._property.name),
            )
        except loop.GaveUp as error:
            raise GaveUp(str(error)) from None

    def case(self, draws: Draws, *, shown: bool = False, parts: object = None) -> Case:
        return ForAllCase(self._property, Source.replay(_example(draws)))

    def check(self, arguments: Arguments) -> None:
        try:
            self._property.call(arguments)
        except hook.Discarded:
            raise Discard from None

    def shrink(self, draws: Draws, still_fails: Callable[[Case], bool]) -> Shrunk:
        def attempt(source: Source) -> bool:
            try:
                return still_fails(ForAllCase(self._property, source))
            except Discard:
                raise hook.Discarded from None

        shrunk = shrink(_example(draws), attempt, limit=SHRINK_LIMIT)
        return Shrunk(tuple(shrunk.example), shrunk.shrinks, shrunk.stopped_early)


def _example(draws: Draws) -> Example:
    return Example(tuple(draws[0]), *draws[1:])
