"""`for_all`: turns a function into a pytest test that checks it as a property."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, overload

from mutator.check import takeover
from mutator.check.body.returned import refuse_returned_match
from mutator.check.constants import Constants
from mutator.check.constants.reach import constants_of
from mutator.check.draws import Source
from mutator.check.gen.from_types import for_parameter, named_parameters
from mutator.check.generator import Gen
from mutator.check.search.written import examples_of
from mutator.check.settings import settings_of

from . import run_test

__tracebackhide__ = True

Body = Callable[..., object]
Test = Callable[..., None]


@overload
def for_all(function: Body, /) -> Test: ...
@overload
def for_all(**generators: object) -> Callable[[Body], Test]: ...
def for_all(function: Body | None = None, /, **generators: object) -> Test | Callable[[Body], Test]:
    """Check a test on generated arguments.

    Give a generator or a type for each parameter to generate, by keyword. The other parameters are
    pytest fixtures. With no keywords, every annotated parameter is generated from its annotation.
    """
    if function is None:
        return lambda body: _as_test(body, generators)
    return _as_test(function, generators)


def _as_test(function: Body, generators: Mapping[str, object]) -> Test:
    if not inspect.isfunction(function):
        raise TypeError(
            f"for_all: expected a function, got {function!r}."
            " Give generators by name, as in for_all(x=gen.integers())."
        )
    name = function.__name__
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(f"for_all: {name} yields, so calling it would check nothing.")
    if takeover.is_for_all(function):
        raise TypeError(f"for_all: {name} has it twice. Name all its generators in one.")
    signature = inspect.signature(function)
    parameters = {parameter.name: parameter for parameter in named_parameters(signature)}
    if unknown := [given for given in generators if given not in parameters]:
        raise TypeError(f"for_all: {name}{signature} has no parameter {unknown[0]!r}.")
    if generators:
        generated = [one for one in parameters.values() if one.name in generators]
    else:
        own = [one for one in parameters.values() if one.name not in ("self", "cls")]
        generated = [one for one in own if one.annotation is not one.empty] or own

    @wraps(function)
    def test(*args: Any, **fixtures: Any) -> None:
        context = run_test.context_for(function)
        chosen = settings_of(test) | context.overrides
        # Annotations are read when the test runs, because one may name a class that is defined
        # later in the file, and a bad one should fail only this test.
        gens = {
            one.name: for_parameter(function, one, generators.get(one.name, one.empty))
            for one in generated
        }
        refuse_returned_match(inspect.unwrap(function))
        arguments = _by_name(gens)

        def find_constants() -> Constants:
            rows = [fixtures[name] for name in _parametrized(test) if name in fixtures]
            return constants_of([function, arguments, *rows], [*args, *fixtures.values()])

        prop = takeover.Property(
            context.name or function.__qualname__.replace(".", "::"),
            chosen,
            arguments,
            lambda generated: function(*args, **fixtures, **generated),
            examples_of(test, list(gens)),
            find_constants,
        )
        if takeover.driver is not None:
            takeover.driver(prop)
        else:
            run_test.run(prop, context, function)

    # Hide the generated parameters, or pytest would look for fixtures with their names.
    left = [parameter for parameter in signature.parameters.values() if parameter not in generated]
    vars(test).update({"__signature__": signature.replace(parameters=left), takeover.MARK: True})
    return test


def _parametrized(test: Test) -> list[str]:
    """The parameters whose values are written in the test's own `parametrize` marks."""
    marks = (mark for mark in getattr(test, "pytestmark", ()) if mark.name == "parametrize")
    given = [mark.args[0] for mark in marks if mark.args and not mark.kwargs.get("indirect")]
    return [
        n.strip() for names in given for n in (names.split(",") if type(names) is str else names)
    ]


def _by_name(gens: Mapping[str, Gen[Any]]) -> Gen[dict[str, object]]:
    named = tuple(gens.items())

    def make(source: Source) -> dict[str, object]:
        return {name: source.draw(gen) for name, gen in named}

    return Gen(make, "for_all", *named)
