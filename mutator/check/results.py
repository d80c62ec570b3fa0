"""The results of checking a property: `Passed`, `Failed`, `Flaky` and `Exhausted`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from .draws import Example

T = TypeVar("T")


@dataclass(frozen=True)
class Passed:
    """Every run passed. `classes` counts the runs under each name of `classify` and `collect`."""

    runs: int
    discards: int
    classes: Mapping[str, int] = field(hash=False)

    def __str__(self) -> str:
        lines = [f"Passed {self.runs} runs ({self.discards} discarded)."]
        for name, count in sorted(self.classes.items(), key=lambda pair: (-pair[1], pair[0])):
            share = f"{100 * count / self.runs:.1f}".removesuffix(".0")
            lines.append(f"{share:>6}% {name}")
        return "\n".join(lines)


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


@dataclass(frozen=True)
class _Found(_Unsuccessful, Generic[T]):
    run: int  # from 0, not counting discards
    seed: int  # the seed of that run alone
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
