"""`example`: arguments that the author writes out, and that run before any generated ones."""

from collections.abc import Callable, Collection
from typing import TypeVar

from mutator.check.validation import require_callable

F = TypeVar("F", bound=Callable[..., object])

_ATTRIBUTE = "_mutator_examples"


def example(*positional: object, **arguments: object) -> Callable[[F], F]:
    """A decorator that has a property try these arguments first. They are never shrunk.

    Give every generated parameter by name. It may go above or below `for_all`, and several times.
    """
    if positional or not arguments:
        raise TypeError("example: give the arguments by name, as in @example(x=0).")

    def decorate(function: F) -> F:
        require_callable("example", function)
        setattr(function, _ATTRIBUTE, (arguments, *getattr(function, _ATTRIBUTE, ())))
        return function

    return decorate


def examples_of(function: object, names: Collection[str] | None) -> list[dict[str, object]]:
    """The function's written examples, from the top. Each gives just these names, or any one."""
    examples = getattr(function, _ATTRIBUTE, ())
    for given in examples:
        if len(given) != 1 if names is None else given.keys() != set(names):
            wanted = "one argument" if names is None else ", ".join(names) or "no arguments"
            raise TypeError(
                f"example: it gives {', '.join(given)}, but must give what is generated for"
                f" {getattr(function, '__name__', function)}: {wanted}."
            )
    return [{name: given[name] for name in names or given} for given in examples]
