"""Counts the runs under the names that `classify` and `collect` gave them."""

from collections import Counter
from collections.abc import Mapping

Together = Mapping[tuple[str, ...], int]

_MOST_COMBINATIONS = 20


class Statistics:
    def __init__(self) -> None:
        self.classes: Counter[str] = Counter()
        self.together: Counter[tuple[str, ...]] = Counter()  # the runs that had several

    def add(self, names: list[str]) -> None:
        self.classes.update(names)
        if len(names) > 1:
            self.together[tuple(sorted(names))] += 1


def percentages(runs: int, classes: Mapping[str, int], together: Together) -> list[str]:
    """A line for each class, the largest first, and then one for each combination of classes."""

    def lines(counts: Mapping[str, int]) -> list[str]:
        ranked = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
        shares = ((f"{100 * count / runs:.1f}".removesuffix(".0"), name) for name, count in ranked)
        return [f"{share:>6}% {name}" for share, name in shares]

    combined = lines({", ".join(names): count for names, count in together.items()})
    if len(combined) > _MOST_COMBINATIONS:
        combined[_MOST_COMBINATIONS:] = [f"{'':8}and {len(combined) - _MOST_COMBINATIONS} more"]
    return [*lines(classes), *["Together:"] * bool(combined), *combined]
