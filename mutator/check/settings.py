"""`settings`: how one property is run."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from .validation import require_callable, require_int

F = TypeVar("F", bound=Callable[..., object])

DEFAULT_RUNS = 100
DISCARDS_PER_RUN = 10

_ATTRIBUTE = "_mutator_settings"


@dataclass(frozen=True, kw_only=True)
class settings:
    """A decorator that sets how a property is run.

    It may go above or below `for_all`. An option that is None keeps its default.
    """

    runs: int | None = None
    shrink_limit: int | None = None
    shrink_seconds: float | None = None
    open_ok: bool | None = None
    max_size: int | None = None
    exhaustive: bool | None = None

    def __post_init__(self) -> None:
        for name, least in (("runs", 1), ("shrink_limit", 0), ("max_size", 1)):
            if (value := getattr(self, name)) is not None:
                require_int("settings", name, value, least=least)
        if self.shrink_seconds is not None and not self.shrink_seconds >= 0:
            raise ValueError(f"settings: shrink_seconds={self.shrink_seconds} must be at least 0.")

    def __call__(self, function: F) -> F:
        require_callable("settings", function)
        setattr(function, _ATTRIBUTE, settings_of(function) | self)
        return function

    def __or__(self, other: "settings") -> "settings":
        """These settings, overruled by those that `other` gives."""
        given = {name: value for name, value in vars(other).items() if value is not None}
        return replace(self, **given) if given else self


def settings_of(function: object) -> settings:
    return getattr(function, _ATTRIBUTE, None) or settings()
