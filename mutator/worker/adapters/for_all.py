"""The adapter for `mutator.check` properties."""

from collections.abc import Callable
from dataclasses import replace
from hashlib import sha256
from typing import Any, Literal

from mutator.check import takeover
from mutator.check.constants import Constants, outlines
from mutator.check.draws import Example, Replay, Skipped, Source
from mutator.check.gen.interactive import rebuild
from mutator.check.gen.snapshots import snapshot
from mutator.check.results import GaveUp as EngineGaveUp
from mutator.check.runs import Runs, seed_for
from mutator.check.shrink import shrink
from mutator.wire.messages import Draws
from mutator.worker.examples.as_python import expressions
from mutator.worker.examples.same_constants import mentions_the_same
from mutator.worker.loading.import_hook import Sources

from .base import SHRINK_LIMIT, Arguments, Case, Discard, Driver, GaveUp, Origin, Shrunk, Unneeded

_WRITTEN = "example"  # with a position, it stands for the draws of an `example` decorator


def take_over(driver: Driver, seed: int, sources: Sources) -> None:
    takeover.driver = lambda prop: driver(ForAll(prop, seed, sources))
    outlines.supplied_text = sources.text_behind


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
            arguments = self._build()
            built(arguments)
            self._property.call(arguments)
        except takeover.Discarded:
            raise Discard from None
        except Skipped as skipped:
            raise Unneeded(skipped) from None

    def _build(self) -> Arguments:
        return self._property.build(self._source)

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
        if not self._source.logs:
            return arguments
        return expressions(rebuild(self._property.build, self._source.example(), self._source.logs))


class WrittenCase(ForAllCase):
    def __init__(self, prop: takeover.Property, position: int) -> None:
        super().__init__(prop, Source(0, 0))
        self._position = position

    def _build(self) -> Arguments:
        return snapshot(self._property.written[self._position])

    def draws(self) -> Draws:
        return _WRITTEN, self._position


class ForAll:
    kind: Literal["for_all"] = "for_all"

    def __init__(self, prop: takeover.Property, seed: int, sources: Sources) -> None:
        self._property, self._seed, self._sources = prop, seed, sources
        self.runs = prop.runs
        self.fixed: list[Draws] = [(_WRITTEN, position) for position in range(len(prop.written))]
        self._origin = Origin(prop.name, "", is_exhaustive=False, is_foreseeable=False)
        self._constants: Constants | None = None
        self._consulted: set[tuple[str, str]] = set()

    def origin(self) -> Origin:
        return self._origin

    def resume(self, origin: Origin) -> None:
        self._origin = origin  # a test that is called directly does not know its own name

    def has_other_constants(self, origin: Origin) -> bool:
        if not origin.constants or mentions_the_same(self._sources):
            return False
        return origin.constants != _digest(self._find_constants())

    def _find_constants(self) -> Constants:
        if self._constants is None:
            # What is read counts only if the examples turn out to draw on it.
            earlier, self._sources.consulted = self._sources.consulted, self._consulted
            try:
                self._constants = self._property.find_constants()
            finally:
                self._sources.consulted = earlier
        return self._constants

    def generate(self, attempt: Callable[[Case], bool], runs: int, seed: int | None) -> None:
        constants, name = self._find_constants(), self._origin.name
        is_guided = draws_in_body = False

        def attempt_source(source: Source) -> bool:
            nonlocal is_guided, draws_in_body
            try:
                return attempt(ForAllCase(self._property, source).noting_rejections())
            except Unneeded as unneeded:
                raise unneeded.args[0] from None
            finally:
                draws_in_body |= bool(source.logs)
                is_guided |= bool(source.guide and source.guide.could_use_constants(source))

        loop = Runs(attempt_source, replace(self._property.settings, runs=runs))
        try:
            loop.explore(seed_for(self._seed if seed is None else seed, name), constants)
        except EngineGaveUp as error:
            raise GaveUp(str(error)) from None
        finally:
            digest, is_foreseeable = (
                _digest(constants) * is_guided,
                not (draws_in_body or loop.discards),
            )
            self._origin = Origin(name, digest, loop.is_exhaustive, is_foreseeable)
            if is_guided:
                self._sources.consulted |= self._consulted

    def case(self, draws: Draws, *, shown: bool = False, parts: object = None) -> Case:
        if draws[0] == _WRITTEN:
            return WrittenCase(self._property, draws[1])
        return ForAllCase(self._property, _NotingReplay(_example(draws)))

    def recipe(self) -> int | None:
        return None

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


def _digest(constants: Constants) -> str:
    return sha256(ascii(constants).encode()).hexdigest()
