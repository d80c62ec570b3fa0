"""Makes a value equal to an earlier one of the same example, whatever its type."""

from typing import Any, TypeVar

from mutator.check.draws import NODES, Drawable, Example, Replay, Source

T = TypeVar("T")

# The first promise one uniform draw, and numbers repeat themselves in every run.
NEVER_COPIED = frozenset(["below", "sampled_from", "booleans", "just", "integers"])
_RECENT = 8


class Copier:
    """Often gives a generator the draws that a like one has had in this run."""

    def __init__(self) -> None:
        self._earlier: dict[str, list[tuple[Drawable[Any], list[int]]]] = {}  # by name

    def draw(self, source: Source, gen: Drawable[T]) -> T:
        if (name := gen.name) in NEVER_COPIED:
            return gen.make(source)
        if (earlier := self._earlier.get(name)) and (draws := _to_copy(source, gen, earlier)):
            replay = Replay(Example(tuple(draws), source.size))
            replay.budget, replay.numbers = source.budget, source.numbers
            value = gen.make(replay)
            source.draws += replay.draws
            return value
        start, logs = len(source.draws), source.logs
        value = gen.make(source)
        if source.logs is logs:  # or else it goes on drawing in the body
            self._earlier.setdefault(name, []).append((gen, source.draws[start:]))
        return value


def _to_copy(
    source: Source, gen: Drawable[Any], earlier: list[tuple[Drawable[Any], list[int]]]
) -> list[int]:
    bits = source.bits()
    # A single pair is often equal, but a long list still gets many different items.
    if bits % (2 if len(earlier) < 3 else 5):
        return []
    alike = [draws for other, draws in earlier[-_RECENT:] if _are_alike(gen, other)]
    draws = alike[(bits >> 8) % len(alike)] if alike else []
    return draws if len(draws) < source.budget.get(NODES, len(draws) + 1) else []


def _are_alike(first: Any, second: Any) -> bool:
    """Whether two generators, or two of their arguments, are sure to make the same values."""
    if first is second:
        return True
    if type(first) is not type(second):
        return False
    if type(first) is tuple:
        return len(first) == len(second) and all(map(_are_alike, first, second))
    if type(first) in (int, float, str, bytes, range):
        return bool(first == second)
    return type(first).__name__ == "Gen" and _are_alike(
        (first.name, first.parts, first.target), (second.name, second.parts, second.target)
    )
