"""The state of one shrink: the simplest failing draws so far, and how to try an edit of them."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from time import monotonic

from mutator.check.draws import Discarded, Example, Source

from .spans import FLAG, FORCED, SEALED, Candidate, Span, Trace


class Step(Enum):
    """The result of trying an edit. Only `KEPT` is truthy."""

    KEPT = auto()
    REFUSED = auto()  # it passes, fails in another way, or is not simpler
    UNCHANGED = auto()  # the generator rounds it to the best draws
    DISCARDED = auto()  # an assumption does not hold for it
    UNMADE = auto()  # the generator rejects it

    def __bool__(self) -> bool:
        return self is Step.KEPT


class OutOfBudget(Exception):
    """The limit on replays or on time has been reached."""


class Shrinker:
    """Holds the simplest failing example so far, `best`, and tries the passes' edits on it.

    `draws`, `choices` and `spans` are those of `best`, and are replaced whenever an edit is kept.
    `numbers` lists the indices of the draws that a pass may lower.
    """

    def __init__(
        self,
        best: Trace,
        still_fails: Callable[[Source], bool],
        limit: int,
        deadline: float | None,
        on_step: Callable[[Example], None] | None,
    ) -> None:
        self.still_fails = still_fails
        self.limit, self.deadline, self.on_step = limit, deadline, on_step
        self.replays = self.evaluations = 1  # the replay that gave `best`
        self.shrinks = 0
        self.rejected_from: dict[tuple[int, ...], int] = {}  # the index, for edits that are UNMADE
        self._settled: set[tuple[int, int]] = set()
        self._tried: dict[object, Step] = {}
        self._built: dict[tuple[int, ...], Step] = {}
        self._adopt(best)

    def _adopt(self, best: Trace) -> None:
        self.best, self._key = best, best.key()
        self.draws, self.choices, self.spans = best.draws, best.choices, best.spans
        self._built[tuple(best.draws)] = Step.REFUSED
        self.children: dict[Span | None, list[Span]] = {}
        self._innermost: list[Span | None] = [None] * len(best.draws)
        for span in best.spans:
            self.children.setdefault(span.parent, []).append(span)
            self._innermost[span.start : span.end] = [span] * (span.end - span.start)
        self.numbers = [
            index
            for index, choice in enumerate(best.choices)
            if choice not in (FLAG, FORCED, SEALED) and choice.count > 1
        ]

    def offset(self, index: int) -> int:
        return self.choices[index].offset(self.draws[index])

    def nearer(self, index: int, steps: int = 1) -> int:
        """The draw that would bring the value at `index` so many steps nearer to the simplest."""
        offset = self.offset(index)
        return self.choices[index].draw_at(offset + (steps if offset < 0 else -steps)) or 0

    def settle(self, index: int) -> None:
        """Note that this number was searched in steps of one, so that strides would not help."""
        if index < len(self.draws):
            self._settled.add((self.choices[index].count, self.draws[index]))

    def is_settled(self, index: int) -> bool:
        return (self.choices[index].count, self.draws[index]) in self._settled

    def around(self, start: int, end: int) -> Span | None:
        """The innermost span that holds all these draws."""
        span = self._innermost[start]
        while span is not None and span.end < end:
            span = span.parent
        return span

    def change(self, changes: Mapping[int, int]) -> Step:
        """Try other values for some draws, given by index."""
        draws = self.draws.copy()
        for index, draw in changes.items():
            draws[index] = draw
        return self.attempt(draws, self.around(min(changes), max(changes) + 1))

    def splice(self, start: int, end: int, new: Sequence[int], within: Span | None) -> Step:
        """Try `new` in place of a block of draws."""
        return self.attempt([*self.draws[:start], *new, *self.draws[end:]], within)

    def attempt(self, draws: Sequence[int], within: Span | None, *, trusted: bool = False) -> Step:
        """Try edited draws, and keep them if they are simpler and still fail.

        They may differ from the best draws only `within` that span; None means anywhere. A
        `trusted` edit comes from the user's own shrinker, and counts as simpler without comparing
        draws.
        """
        growth = len(draws) - len(self.draws)
        span_ends = {}
        while within is not None:
            span_ends[within.number] = within.end + growth
            within = within.parent
        edited = tuple(draws)
        edit = (edited, *span_ends.items())
        step = self._tried.get(edit)
        if step is None:
            step = self._replay(edited, span_ends, trusted)
            self._tried[edit] = Step.REFUSED if step in (Step.KEPT, Step.UNCHANGED) else step
        return step

    def _replay(self, draws: tuple[int, ...], span_ends: Mapping[int, int], trusted: bool) -> Step:
        def is_needed(trace: Trace) -> bool:
            return tuple(trace.draws) not in self._built and (trusted or trace.key() < self._key)

        longest = max(len(draws), len(self.draws))
        candidate = Candidate(Example(draws, self.best.size), span_ends, longest, is_needed)
        step = self._run(candidate)
        if candidate.rejected:
            self.rejected_from[draws] = candidate.rejected_from
            return Step.UNMADE
        if candidate.draws == self.draws:
            return Step.UNCHANGED
        if candidate.needless:
            return self._built.get(tuple(candidate.draws), Step.REFUSED)
        if step and is_needed(candidate):
            self._adopt(candidate)
            self.shrinks += 1
            if self.on_step is not None:
                self.on_step(candidate.example())
            return step
        return self._built.setdefault(tuple(candidate.draws), Step.REFUSED if step else step)

    def shortens(self, index: int) -> bool:
        """Whether lowering this draw by a step makes the generator use fewer draws.

        This runs only the generator, and not the property.
        """
        draws = self.draws.copy()
        draws[index] = self.nearer(index)
        probe = Candidate(Example(tuple(draws), self.best.size), {}, len(draws), lambda _: False)
        self._run(probe)
        return probe.rejected or len(probe.draws) < len(draws)

    def _run(self, candidate: Candidate) -> Step:
        if self.replays >= self.limit or (
            self.deadline is not None and monotonic() > self.deadline
        ):
            raise OutOfBudget
        try:
            step = Step.KEPT if self.still_fails(candidate) else Step.REFUSED
        except Discarded:
            step = Step.DISCARDED
        self.replays += 1
        self.evaluations += not (candidate.rejected or candidate.needless)
        return step
