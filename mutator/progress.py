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
