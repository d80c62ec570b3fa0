"""Supplies and records the draws from which generators build values.

A draw is a small natural number, and a smaller draw gives a simpler value. Because the draws are
recorded, an example can be replayed, stored and shrunk without knowing anything about the value
that it builds.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

if TYPE_CHECKING:
    from .search.copying import Copier
    from .search.guides import Guide

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

MAX_SIZE = 100
NODES = "nodes"  # in `Source.budget`: how many more deferred values there may be


class Example(NamedTuple):
    """All that a generator needs to build the same value again."""

    draws: tuple[int, ...]
    size: int


class Discarded(BaseException):
    """Raised to drop a run, which then neither passes nor fails.

    It is not an `Exception`, so that `except Exception` in a property does not catch it.
    """


class Skipped(BaseException):
    """Raised for an example that need not run, such as a repeat. It does not count at all."""


class Endless(Skipped):
    """Raised while enumerating, by a generator that has too many values for that."""


class Drawable(Protocol[T_co]):
    """The part of a generator that a source uses. `Gen` implements it."""

    @property
    def name(self) -> str: ...

    @property
    def make(self) -> Callable[[Source], T_co]: ...


class Choice:
    """What one draw chooses among: `count` alternatives, the simplest first."""

    def __init__(self, count: int, simple_draws: tuple[int, ...] = ()) -> None:
        self.count = count
        self.simple_draws = simple_draws  # worth trying when shrinking; halving would miss them

    def propose(self, source: Source) -> int:
        """Pick a random draw. Subclasses favour the draws that tend to find bugs."""
        return source.random_below(self.count)

    def offset(self, draw: int) -> int:
        """The signed distance from the simplest value to the value of this draw."""
        return draw

    def draw_at(self, offset: int) -> int | None:
        """The inverse of `offset`, or None where there is no such value."""
        return offset if 0 <= offset < self.count else None


class Source:
    """Makes random draws and records them.

    The random numbers come from mulberry32, whose whole state is 32 bits. So the state that one run
    leaves can be the seed of the next.
    """

    def __init__(self, seed: int, size: int, bits: Callable[[], int] | None = None) -> None:
        self.seed = self.state = seed & 0xFFFFFFFF
        self.size = size
        self.draws: list[int] = []
        self.logs: tuple[list[Any], ...] = ()  # one for each value that draws in the body too
        self.seen: Container[tuple[int, ...]] = ()  # the draws of examples that need not run again
        self.is_new = bits is not None  # it makes a property's next example, and replays none
        self.is_enumerating = self.is_built = False
        # The rest only influence random draws, so an Example does not need them.
        self.bits = bits or self.random  # for every draw but `below`'s; a run has a faster stream
        self.guide: Guide | None = None  # it proposes constants, lengths and earlier strings
        self.copier: Copier | None = None  # it repeats earlier values
        self.room = size  # how long a collection may get here; nested ones get less
        self.largest: int | None = None  # how far from zero an unbounded integer may get
        self.numbers: list[int] = []  # the integers so far, for later ones to repeat
        self.magnitudes: list[float] = []  # likewise for floats
        self.budget: dict[object, int] = {}  # how much more each running recursion may grow

    @staticmethod
    def replay(example: Example) -> Source:
        return Replay(example)

    def example(self) -> Example:
        return Example(tuple(self.draws), self.size)

    def next_is_random(self) -> bool:
        """Whether the next draw will be random, and not read from a recording."""
        return True

    def random(self) -> int:
        """Return 32 random bits. They are not recorded, so use them only to propose a draw."""
        # The state only counts. Its step is odd, so it passes every 32-bit number before it
        # repeats, and `& 0xFFFFFFFF` keeps the low 32 bits, as a machine word would.
        self.state = bits = (self.state + 0x6D2B79F5) & 0xFFFFFFFF
        # The rest scrambles that count. `x ^ x >> n` mixes high bits into low ones, and multiplying
        # mixes low bits into high ones. `| 1` and `| 61` make the factors odd, and so never zero.
        bits = (bits ^ bits >> 15) * (bits | 1) & 0xFFFFFFFF
        bits ^= (bits + (bits ^ bits >> 7) * (bits | 61)) & 0xFFFFFFFF
        return bits ^ bits >> 14

    def random_below(self, count: int) -> int:
        bits = self.bits()
        if count > 1 << 32:  # join more words than it needs, so that `%` favours no number
            for _ in range(count.bit_length() // 32 + 1):
                bits = bits << 32 | self.bits()
        return bits % count

    def draw(self, gen: Drawable[T]) -> T:
        """Make a value of `gen`. Generators call this so that the shrinker sees how they nest."""
        return gen.make(self) if self.copier is None else self.copier.draw(self, gen)

    def below(self, count: int) -> int:
        """Draw a number from 0 to `count` - 1, each as likely as the others."""
        draw = self.random() % count if count <= 1 << 32 else self.random_below(count)
        self.draws.append(draw)
        return draw

    def choose(self, choice: Choice) -> int:
        """Draw what `choice` proposes. Only the result is recorded, so shrinking has no bias."""
        draw = choice.propose(self)
        self.draws.append(draw)
        return draw

    def decide(self, choice: Choice, proposal: int) -> int:
        """Record a draw that the generator picked. A replay returns the recorded one instead."""
        self.draws.append(proposal)
        return proposal

    def more(self, wanted: bool, forced: bool) -> bool:
        """Record and return whether a collection gets another item.

        Each item has its own flag, so that the shrinker can delete any of them. A flag that the
        size limits have `forced` is recorded too, so that all items have the same shape.
        """
        self.draws.append(1 if wanted else 0)
        return wanted

    def repeat(self, gen: Drawable[T], count: int) -> list[T] | None:
        """Make `count` items, faster than `more` and `draw` would. A replay returns None."""
        make, draws, items = gen.make, self.draws, []
        for _ in range(count):
            draws.append(1)
            items.append(make(self))
        draws.append(0)
        return items

    def fixed(self, draw: int) -> int:
        """Record a draw that has only one possible value, so that later draws keep their places."""
        self.draws.append(draw)
        return draw

    def sealed(self, proposal: int) -> int:
        """Record a draw of `with_shrinker`, which only the user's own shrinker may change."""
        self.draws.append(proposal)
        return proposal

    def reject(self, mark: int) -> None:
        """Forget the draws from index `mark` on, because the generator refused their value."""
        del self.draws[mark:]

    def finish(self) -> None:
        """Say that the value is built. This raises if the body need not run on it."""
        self.is_built = True
        if tuple(self.draws) in self.seen and not self.logs:
            raise Skipped


class Replay(Source):
    """Returns an example's recorded draws, each lowered into range if it is too large.

    When they run out, it goes on with random draws that are seeded from the example.
    """

    def __init__(self, example: Example) -> None:
        super().__init__(len(example.draws) + sum(example.draws), example.size)
        self.recorded = example.draws
        self.cursor = 0
        self.stop = len(example.draws)

    def take(self, count: int | None) -> int | None:
        """Record and return the next draw, or None if there is none left."""
        cursor = self.cursor
        if cursor >= self.stop:
            return self.run_out(count)
        self.cursor = cursor + 1
        draw = self.recorded[cursor]
        if count is not None and draw >= count:
            draw = count - 1
        self.draws.append(draw)
        return draw

    def next_is_random(self) -> bool:
        return self.cursor >= self.stop

    def run_out(self, count: int | None) -> int | None:
        """The draw to use after the last recorded one, or None for a random one."""
        return None

    def below(self, count: int) -> int:
        draw = self.take(count)
        return super().below(count) if draw is None else draw

    def choose(self, choice: Choice) -> int:
        draw = self.take(choice.count)
        return super().choose(choice) if draw is None else draw

    def decide(self, choice: Choice, proposal: int) -> int:
        draw = self.take(choice.count)
        return super().decide(choice, proposal) if draw is None else draw

    def more(self, wanted: bool, forced: bool) -> bool:
        if forced:
            self.cursor += 1
        elif (draw := self.take(2)) is not None:
            return draw == 1
        return super().more(wanted, forced)

    def repeat(self, gen: Drawable[T], count: int) -> None:
        return None

    def fixed(self, draw: int) -> int:
        self.cursor += 1
        return super().fixed(draw)

    def sealed(self, proposal: int) -> int:
        draw = self.take(None)
        return super().sealed(proposal) if draw is None else draw
