"""How a trial tells whoever is waiting for it how far it has got."""

from typing import Protocol


class Progress(Protocol):
    def begin(self, phase: str, total: int) -> None: ...

    def advance(self) -> None:
        """It may be called from any thread."""

    def say(self, message: str) -> None: ...


class Silent:
    def begin(self, phase: str, total: int) -> None:
        pass

    def advance(self) -> None:
        pass

    def say(self, message: str) -> None:
        pass


def duration(seconds: float) -> str:
    """A length of time, no more exactly than an estimate deserves."""
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
