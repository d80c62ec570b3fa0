"""The one source of draws.

A generator makes its value from *draws*: small natural numbers, where smaller means simpler.
The source records them, so an example can be replayed, stored and shrunk without knowing
anything about the value it builds.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeVar

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

MAX_SIZE = 100


class Example(NamedTuple):
    """All that a generator needs to build the same value again."""

    draws: tuple[int, ...]
    size: int


class Discarded(BaseException):
    """This run does not count. It is no `Exception`, so that no `except Exception` eats it."""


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
        self.simple_draws = simple_draws  # simple draws that a shrinker would not find by halving

    def propose(self, source: Source) -> int:
        """A random draw. Subclasses bias it; a replay never asks."""
        return source.random_below(self.count)

    def offset(self, draw: int) -> int:
        """How far the draw's value lies from the simplest value, and on which side."""
        return draw

    def draw_at(self, offset: int) -> int | None:
        """The inverse of `offset`, or None where there is no such value."""
        return offset if 0 <= offset < self.count else None


class Source:
    """Fresh draws from mulberry32, whose 32-bit state is the seed."""

    def __init__(self, seed: int, size: int) -> None:
        self.seed = self.state = seed & 0xFFFFFFFF
        self.size = size
        self.draws: list[int] = []
        # These only steer what is proposed, so an Example need not hold them.
        self.room = size  # how long a collection may get here; nested ones get less
        self.numbers: list[int] = []  # the integers so far, for later ones to repeat
        self.magnitudes: list[float] = []  # likewise for floats
        self.budget: dict[object, int] = {}  # what each open recursive generator has left

    @staticmethod
    def replay(example: Example) -> Source:
        return Replay(example)

    def example(self) -> Example:
        return Example(tuple(self.draws), self.size)

    def next_is_random(self) -> bool:
        """Will the next draw be a random one?"""
        return True

    def random(self) -> int:
        """32 random bits. They are not recorded, so they may only shape a proposal."""
        self.state = bits = (self.state + 0x6D2B79F5) & 0xFFFFFFFF
        bits = (bits ^ bits >> 15) * (bits | 1) & 0xFFFFFFFF
        bits ^= (bits + (bits ^ bits >> 7) * (bits | 61)) & 0xFFFFFFFF
        return bits ^ bits >> 14

    def random_below(self, count: int) -> int:
        bits = self.random()
        if count > 1 << 32:
            for _ in range(count.bit_length() // 32 + 1):
                bits = bits << 32 | self.random()
        return bits % count

    def draw(self, gen: Drawable[T]) -> T:
        """Generators call each other through here, which shows the shrinker their structure."""
        return gen.make(self)

    def below(self, count: int) -> int:
        """A uniform draw."""
        draw = self.random() % count if count <= 1 << 32 else self.random_below(count)
        self.draws.append(draw)
        return draw

    def choose(self, choice: Choice) -> int:
        """A biased draw. Only its result is recorded, so the bias never hinders shrinking."""
        draw = choice.propose(self)
        self.draws.append(draw)
        return draw

    def decide(self, choice: Choice, proposal: int) -> int:
        """A draw that the generator has already made up its mind about."""
        self.draws.append(proposal)
        return proposal

    def more(self, wanted: bool, forced: bool) -> bool:
        """Does a collection get another item? One flag an item lets any item be deleted.

        A `forced` answer is recorded too, so that all items have the same shape.
        """
        self.draws.append(1 if wanted else 0)
        return wanted

    def repeat(self, gen: Drawable[T], count: int) -> list[T] | None:
        """A shortcut through `more` and `draw` for fresh items. A replay has none."""
        make, record, items = gen.make, self.draws.append, []
        for _ in range(count):
            record(1)
            items.append(make(self))
        record(0)
        return items

    def fixed(self, draw: int) -> int:
        """A draw with only one possible result, which keeps the later draws in their places."""
        self.draws.append(draw)
        return draw

    def sealed(self, proposal: int) -> int:
        """A draw of `with_shrinker`, which only that generator's own shrinker may change."""
        self.draws.append(proposal)
        return proposal

    def reject(self, mark: int) -> None:
        """Forget the draws from `mark` on: they made a value that the generator will not use."""
        del self.draws[mark:]

    def finish(self) -> None:
        """The value is built. The shrinker's source stops here if the body need not run."""


class Replay(Source):
    """Recorded draws, clamped into range; seeded ones when they run out."""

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
