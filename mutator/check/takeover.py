"""Lets a mutation run take control of `for_all` tests, and run their examples itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from .draws import Discarded, Source
from .failures import run_body
from .generator import Gen
from .labels import take_classes

__all__ = ["Discarded", "Property", "driver", "is_for_all", "take_classes"]
__tracebackhide__ = True

MARK = "_mutator_for_all"


@dataclass(frozen=True)
class Property:
    """A `for_all` test with its fixtures in place."""

    name: str  # as in its node id, without the file
    runs: int
    arguments: Gen[dict[str, object]]
    body: Callable[[Mapping[str, Any]], object]
    open_ok: bool

    def build(self, source: Source) -> dict[str, object]:
        """Generate the arguments, by name. This may raise `Discarded`."""
        arguments = source.draw(self.arguments)
        source.finish()
        return arguments

    def call(self, arguments: Mapping[str, object]) -> None:
        """Run the body once. It raises if the run fails or is discarded."""
        run_body(self.body, arguments, self.open_ok)


# While this is set, a `for_all` test only calls it with its Property, and runs no examples.
driver: Callable[[Property], None] | None = None


def is_for_all(function: object) -> bool:
    return getattr(function, MARK, False) is True
