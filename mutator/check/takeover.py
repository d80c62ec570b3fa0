"""Lets a mutation run take control of `for_all` tests, and run their examples itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .body.failures import run_body
from .body.labels import take_classes
from .constants import Constants
from .draws import Discarded, Source
from .generator import Gen
from .settings import DEFAULT_RUNS, settings

__all__ = ["Discarded", "Property", "driver", "is_for_all", "take_classes"]
__tracebackhide__ = True

MARK = "_mutator_for_all"


@dataclass(frozen=True)
class Property:
    """A `for_all` test with its fixtures in place."""

    name: str  # as in its node id, without the file
    settings: settings
    arguments: Gen[dict[str, object]]
    body: Callable[[Mapping[str, Any]], object]
    written: Sequence[dict[str, object]]  # the arguments of its `example` decorators
    find_constants: Callable[[], Constants]

    @property
    def runs(self) -> int:
        return self.settings.runs or DEFAULT_RUNS

    def build(self, source: Source) -> dict[str, object]:
        """Generate the arguments, by name. This may raise `Discarded`."""
        arguments = source.draw(self.arguments)
        source.finish()
        return arguments

    def call(self, arguments: Mapping[str, object]) -> None:
        """Run the body once. It raises if the run fails or is discarded."""
        run_body(self.body, arguments, bool(self.settings.open_ok))


# While this is set, a `for_all` test only calls it with its Property, and runs no examples.
driver: Callable[[Property], None] | None = None


def is_for_all(function: object) -> bool:
    return getattr(function, MARK, False) is True
