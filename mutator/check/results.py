"""The results of checking a property: `Passed`, `Failed`, `Flaky` and `Exhausted`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from .body.statistics import Together, percentages
from .draws import Example

T = TypeVar("T")


@dataclass(frozen=True)
class Passed:
    """Every run passed. `classes` counts the runs under each name of `classify` and `collect`."""

    runs: int
    discards: int
    classes: Mapping[str, int] = field(hash=False)
    exhaustive: bool = False  # the generators can make no other example
    together: Together = field(default_factory=dict, compare=False)  # runs with several classes

    def __str__(self) -> str:
        head = f"Passed {self.runs} run{'s' * (self.runs != 1)} ({self.discards} discarded)."
        head += " It was exhaustive: the generators can make no other example." * self.exhaustive
        return "\n".join([head, *percentages(self.runs, self.classes, self.together)])


@dataclass(frozen=True)
class _Unsuccessful:
    def __bool__(self) -> bool:
        """Always False, so that `assert check(...)` fails unless the property passed."""
        return False


@dataclass(frozen=True)
class Exhausted(_Unsuccessful):
    """Only `runs` runs passed before too many were discarded."""

    runs: int
    discards: int
    classes: Mapping[str, int] = field(default_factory=dict, compare=False)  # of those runs
    together: Together = field(default_factory=dict, compare=False)
    discarded_classes: Mapping[str, int] = field(default_factory=dict, compare=False)

    def __str__(self) -> str:
        lines = [
            f"Gave up: only {self.runs} runs passed and {self.discards} were discarded, so the"
            " property was hardly tested. Generate values that meet the condition instead of"
            " assuming or filtering for it."
        ]
        if self.classes:
            lines += ["Of those that passed:", *percentages(self.runs, self.classes, self.together)]
        if self.discarded_classes:
            lines += [
                "Of those discarded:",
                *percentages(self.discards, self.discarded_classes, {}),
            ]
        return "\n".join(lines)


class GaveUp(Exception):
    """Raised where an `Exhausted` cannot be returned. It holds that, and the runs wanted."""

    def __str__(self) -> str:
        exhausted, wanted = self.args
        return str(exhausted).replace(" runs passed", f" of {wanted} runs passed", 1)


@dataclass(frozen=True)
class _Found(_Unsuccessful, Generic[T]):
    run: int  # from 0, not counting discards
    seed: int  # with `size`, it repeats that run
    size: int
    original: T
    labels: tuple[str, ...]
    error: BaseException = field(compare=False)
    example: Example = field(repr=False)


@dataclass(frozen=True)
class Flaky(_Found[T]):
    """A run failed, and did not fail in that way again on the same draws."""


@dataclass(frozen=True)
class Failed(_Found[T]):
    """A counterexample. `labels`, `error` and `example` are those of the shrunk one."""

    shrunk: T
    shrinks: int
    evaluations: int  # calls of the property while shrinking
    stopped_early: bool


Result = Passed | Failed[T] | Exhausted | Flaky[T]
