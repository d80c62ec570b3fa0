"""What recording, replaying and shrinking need of a property engine."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

from mutator.wire.messages import Draws

Arguments = dict[str, Any]

SHRINK_LIMIT = 2000


class Discard(BaseException):
    """The example does not count: an assumption failed, or the generator gave up."""


class Unneeded(BaseException):
    """The engine built this example and does not run it, say as a repeat. Let it through."""


class GaveUp(Exception):
    """Too few examples counted."""


class Case(Protocol):
    """One example, yet to be built from its draws."""

    def run(self, built: Callable[[Arguments], None]) -> None:
        """Build the arguments, show them to `built`, and run the property's body on them."""

    def draws(self) -> Draws:
        """What the run drew."""

    def parts(self) -> object:
        """What a replay has built that no mutant can change, for the next replay to reuse."""

    def shape(self) -> int | None:
        """A digest of what each draw of the run could have been; None if that is not known."""

    def order(self) -> Any:
        """A sort key that puts the smallest example first."""

    def draw_count(self) -> int: ...

    def classes(self) -> list[str]:
        """What the run was classified as."""

    def shown(self, arguments: dict[str, str]) -> dict[str, str]:
        """The written arguments, with whatever else the run drew that a reader needs."""


def build_only(case: Case, use: Callable[[Arguments], object]) -> None:
    """Show the case's arguments to `use`, and skip its body. Any error just ends it early."""

    def use_and_stop(arguments: Arguments) -> None:
        use(arguments)
        raise Discard

    with suppress(BaseException):
        case.run(use_and_stop)


class Shrunk(NamedTuple):
    draws: Draws
    shrinks: int
    stopped_early: bool


class PropertyAdapter(Protocol):
    """One call of a `for_all` or `@given` function, with its fixtures in place."""

    @property
    def kind(self) -> Literal["for_all", "hypothesis"]: ...

    @property
    def runs(self) -> int: ...

    @property
    def fixed(self) -> list[Draws]:
        """The examples that the author wrote out. They cannot be shrunk or copied."""

    def generate(self, attempt: Callable[[Case], bool], runs: int, seed: int | None) -> None:
        """Offer fresh cases until `runs` have counted. No seed means the property's own."""

    def case(self, draws: Draws, *, shown: bool = False, parts: object = None) -> Case: ...

    def recipe(self) -> int | None:
        """Equal wherever the same draws give the same arguments. None if there is no telling."""

    def check(self, arguments: Arguments) -> None:
        """Run the body on arguments that were built earlier."""

    def shrink(self, draws: Draws, still_fails: Callable[[Case], bool]) -> Shrunk:
        """`still_fails` runs the case, and lets `Discard` through."""


class Origin(NamedTuple):
    """What a property's generated examples depended on, besides its generators."""

    name: str  # from which its seed is derived
    constants: str  # a digest; empty if it drew on none
    is_exhaustive: bool
    is_foreseeable: bool  # its body neither drew nor discarded, so it had no say in them


@runtime_checkable
class Reproducible(Protocol):
    """An adapter that generates on any program just what plain pytest would."""

    def origin(self) -> Origin:
        """That of the examples which were last generated."""

    def resume(self, origin: Origin) -> None:
        """Generate as the recorded run did from now on, however the test was called."""

    def has_other_constants(self, origin: Origin) -> bool:
        """Whether the loaded program has other constants, and so gets other examples."""


Driver = Callable[[PropertyAdapter], None]
