"""Goes through all the examples that generators can make, as an odometer goes through numbers.

Each example starts like the one before, raises the last draw that can still rise, and has zeros
from there on. This needs no knowledge of the generators, so it works through any `flatmap`.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

from mutator.check.draws import Discarded, Drawable, Endless, Example, Replay, Skipped, Source

LIMIT = 100_000  # examples, counting those that a filter refuses
# Zeros may lead a generator into a loop or a recursion that only chance would end.
_MOST_DRAWS, _DEEPEST = 200, 60

T = TypeVar("T")


class TooManyExamples(ValueError):
    def __str__(self) -> str:
        return (
            f"exhaustive=True: the generators make more than {self.args[0]:,} examples, counting"
            " those that they refuse, and that is the limit. Give integers bounds and collections a"
            " max_size, and use no floats. Or leave exhaustive out, to try a sample."
        )


class _Built(Skipped):
    """Ends a run that only was to show its draws."""


class Enumerating(Replay):
    """Follows the draws of `path` and then zeros, and notes how many values each could take."""

    def __init__(self, path: list[int], size: int, *, is_dry: bool) -> None:
        super().__init__(Example((), size))
        self.is_new = self.is_enumerating = True
        self.path, self.counts, self.is_dry = path, list[int](), is_dry
        self._depth = 0

    def draw(self, gen: Drawable[T]) -> T:
        if self._depth > _DEEPEST:
            raise Endless
        self._depth += 1
        try:
            return gen.make(self)
        finally:
            self._depth -= 1

    def take(self, count: int | None) -> int | None:
        if count is None:
            return None
        if count == 1:
            self.draws.append(0)
            return 0
        place = len(self.counts)
        if count > LIMIT or place > _MOST_DRAWS:
            raise Endless
        if place == len(self.path):
            self.path.append(0)
        self.counts.append(count)
        self.draws.append(min(self.path[place], count - 1))
        return self.draws[-1]

    def next_is_random(self) -> bool:
        return False

    def reject(self, mark: int) -> None:
        raise Skipped  # whatever a second try could give comes up as a first try too

    def finish(self) -> None:
        super().finish()
        if self.is_dry:
            raise _Built


class Enumeration:
    """It is complete once `sources` ends. `Endless` from one of them means that it never will."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._path: list[int] | None = []
        self._latest: Enumerating | None = None

    def next_source(self, *, is_dry: bool = False) -> Enumerating | None:
        """The source of the next example, or None. A dry one stops before the property's body."""
        if self._latest is not None and self._path is not None:
            path, counts = self._path, self._latest.counts
            del path[len(counts) :]
            while path and path[-1] + 1 >= counts[len(path) - 1]:
                path.pop()
            self._path = [*path[:-1], path[-1] + 1] if path else None
        if self._path is not None:
            self._latest = Enumerating(self._path, self._size, is_dry=is_dry)
        return self._latest if self._path is not None else None

    def built(self, attempt: Callable[[Source], bool], most: int) -> Iterator[Enumerating]:
        """Build the remaining examples, and run none. Past `most` tries, it raises `Endless`."""
        for _ in range(most + 1):
            if (source := self.next_source(is_dry=True)) is None:
                return
            try:
                with suppress(Discarded):
                    attempt(source)
            except _Built:
                yield source
            except Endless:
                raise
            except Skipped:
                pass
        raise Endless


def smallest_first(attempt: Callable[[Source], bool], size: int, limit: int) -> Iterator[Source]:
    """A source for every example. They are counted first, so that too many are refused at once."""
    examples = set()
    for built in Enumeration(size).built(attempt, limit):
        if built.logs:
            yield from _as_they_come(size, limit)
            return
        examples.add(tuple(built.draws))
    for draws in sorted(examples, key=lambda draws: (len(draws), draws)):
        yield Replay(Example(draws, size))


def _as_they_come(size: int, limit: int) -> Iterator[Source]:
    """For a body that draws too. Only running it shows what the next example is."""
    enumeration = Enumeration(size)
    for _ in range(limit + 1):
        if (source := enumeration.next_source()) is None:
            return
        yield source
    raise Endless
