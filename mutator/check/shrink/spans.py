"""Replays an example while noting its structure: which generator made which draws."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from mutator.check.draws import Choice, Discarded, Drawable, Example, Replay

T = TypeVar("T")

# These mark the draws that are not numbers to lower: a collection's "one more item" flag, a draw
# with only one possible value, and a draw of `with_shrinker`.
FLAG, FORCED, SEALED = Choice(2), Choice(1), Choice(1)

_uniform = lru_cache(maxsize=256)(Choice)


@dataclass(slots=True, eq=False)
class Span:
    """The draws of one call of a generator. An item of a collection starts at its flag."""

    number: int  # spans are numbered in the order in which they open
    gen: Drawable[object]
    parent: Span | None
    is_item: bool
    start: int
    end: int

    @property
    def name(self) -> str:
        return self.gen.name


class Trace(Replay):
    """A replay that records each draw's `Choice`, and a `Span` for each call of a generator."""

    def __init__(self, example: Example) -> None:
        super().__init__(example)
        self.choices: list[Choice] = []
        self.spans: list[Span] = []
        self.span_ends: Mapping[int, int] = {}
        self._open: Span | None = None
        self._item_follows = False

    def key(self) -> tuple[int, list[int]]:
        """The sort key by which simpler examples come first: fewer draws, and then lower ones."""
        draws = self.draws
        if SEALED in self.choices:
            draws = [
                d for d, choice in zip(draws, self.choices, strict=True) if choice is not SEALED
            ]
        return len(draws), draws

    def draw(self, gen: Drawable[T]) -> T:
        number, here, is_item = len(self.spans), len(self.draws), self._item_follows
        span = Span(number, gen, self._open, is_item, here - is_item, here)
        self.spans.append(span)
        self._open, self._item_follows = span, False
        # After an edit, a generator may want more or fewer draws than its span has. Stop it at
        # the span's end, so that the generators after it still get their own draws.
        stop, end = self.stop, self.span_ends.get(number)
        if end is not None:
            self.stop = end
        try:
            return gen.make(self)
        finally:
            span.end, self._open = len(self.draws), span.parent
            if end is not None:
                self.cursor, self.stop = end, stop

    def below(self, count: int) -> int:
        self.choices.append(_uniform(count))
        return Replay.below(self, count)

    def choose(self, choice: Choice) -> int:
        self.choices.append(choice)
        return Replay.choose(self, choice)

    def decide(self, choice: Choice, proposal: int) -> int:
        self.choices.append(choice)
        return Replay.decide(self, choice, proposal)

    def more(self, wanted: bool, forced: bool) -> bool:
        self.choices.append(FORCED if forced else FLAG)
        self._item_follows = follows = Replay.more(self, wanted, forced)
        return follows

    def fixed(self, draw: int) -> int:
        self.choices.append(FORCED)
        return Replay.fixed(self, draw)

    def sealed(self, proposal: int) -> int:
        self.choices.append(SEALED)
        return Replay.sealed(self, proposal)

    def reject(self, mark: int) -> None:
        super().reject(mark)
        del self.choices[mark:]
        while self.spans[-1] is not self._open and self.spans[-1].start >= mark:
            self.spans.pop()


class Needless(Discarded):
    """Raised to skip the property for a candidate that is not simpler, or was tried before."""


class Candidate(Trace):
    """Replays edited draws. When they run out it supplies zeros, which are the simplest draws."""

    def __init__(
        self,
        example: Example,
        span_ends: Mapping[int, int],
        longest: int,
        is_needed: Callable[[Trace], bool],
    ) -> None:
        super().__init__(example)
        self.span_ends = span_ends
        self.longest = longest
        self.is_needed = is_needed
        self.rejected = self.needless = False
        self.rejected_from = -1

    def next_is_random(self) -> bool:
        return False

    def run_out(self, count: int | None) -> int:
        if count is None or len(self.draws) >= self.longest:
            self.needless = True
            raise Needless("The candidate wants more draws than the example it should replace.")
        self.draws.append(0)
        return 0

    def reject(self, mark: int) -> None:
        self.rejected, self.rejected_from = True, mark
        raise Discarded("The generator does not make this candidate.")

    def finish(self) -> None:
        if not self.logs and not self.is_needed(self):  # with a log, there are more draws to come
            self.needless = True
            raise Needless("The candidate is not simpler, or has been tried.")
