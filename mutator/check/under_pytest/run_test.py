"""Runs one `for_all` test: its stored counterexample first, and then new examples."""

import inspect
import os
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import NoReturn

from mutator.check.checking import Checker
from mutator.check.draws import Discarded, Example
from mutator.check.results import Exhausted, Failed, Flaky, Passed
from mutator.check.runs import GaveUp, seed_for
from mutator.check.settings import settings
from mutator.check.takeover import Property

from . import failure_text, saved_examples
from .failure_text import Arguments

__tracebackhide__ = True

_DEFAULTS = settings(shrink_seconds=30)


@dataclass
class Context:
    """The options that the pytest plugin gives a test, and the `changes` that it gets back.

    The defaults apply when the plugin is not loaded.
    """

    function: object = None  # the test that pytest is running
    name: str | None = None
    address: str | None = None  # what selects this test on pytest's command line
    seed: int = 0
    overrides: settings = field(default_factory=settings)
    replay: Example | None = None
    store_path: Path | None = None
    print_inputs: bool = False
    print_shrinks: bool = False
    print_statistics: bool = False
    echo: Callable[[str], None] = print
    changes: dict[str, saved_examples.Entry | None] = field(default_factory=dict)


active: Context | None = None


def context_for(function: Callable[..., object]) -> Context:
    if active is None:
        return Context()
    if active.function is inspect.unwrap(function):
        return active
    # Another test called this property, so it has no name to be stored or replayed under.
    return replace(active, name=None, address=None, replay=None, store_path=None, changes={})


def run(
    prop: Property, chosen: settings, context: Context, function: Callable[..., object]
) -> None:
    checker = _checker(prop, _DEFAULTS | chosen, context)
    if context.replay is not None:
        _replay(checker, context.replay, context, function)
        return
    generators = saved_examples.digest(prop.arguments)
    result: Passed | Exhausted | Failed[Arguments] | Flaky[Arguments] | None = None
    when = "on its stored counterexample"
    if context.store_path is not None and (
        entry := saved_examples.read(context.store_path).get(prop.name)
    ):
        if entry.generators == generators:
            result = _retry_stored(checker, saved_examples.decode(entry.token))
        if result is None:
            context.changes[prop.name] = None
    if result is None:
        result = checker.explore(seed_for(context.seed, prop.name))
        if isinstance(result, Passed):
            if result.classes or context.print_statistics:
                context.echo(str(result))
            return
        if isinstance(result, Exhausted):
            raise GaveUp(result.runs, prop.runs, result.discards)
        when = f"on run {result.run + 1} of {prop.runs} with seed {context.seed}"
    assert isinstance(result, Failed | Flaky)
    if isinstance(result, Failed):
        context.changes[prop.name] = saved_examples.Entry(
            generators, saved_examples.encode(result.example)
        )
    _raise(result, when, context, function)


def _checker(prop: Property, chosen: settings, context: Context) -> Checker[Arguments]:
    inputs, steps = count(1), count(1)

    def print_and_call(arguments: Arguments) -> None:
        context.echo(f"input {next(inputs)}: {failure_text.one_line(arguments)}")
        prop.call(arguments)

    def print_step(example: Example) -> None:
        context.echo(f"shrink {next(steps)}: {failure_text.one_line(checker.value(example))}")

    checker = Checker(
        prop.build,
        print_and_call if context.print_inputs else prop.call,
        chosen,
        print_step if context.print_shrinks else None,
    )
    return checker


def _retry_stored(
    checker: Checker[Arguments], example: Example
) -> Failed[Arguments] | Flaky[Arguments] | None:
    try:
        checker.value(example)
    except (Exception, Discarded):  # the generator's code has changed since
        return None
    with suppress(Discarded):
        return checker.retry(example)
    return None


def _replay(
    checker: Checker[Arguments], example: Example, context: Context, function: Callable[..., object]
) -> None:
    try:
        arguments = checker.value(example)
        shown = failure_text.one_line(arguments)
        try:
            checker.call(arguments)
        except BaseException as error:
            error.add_note(f"\nReplayed {_where(function)} with {shown}")
            raise
    except Discarded as discarded:
        raise ValueError(f"--prop-replay: this test discards the example. {discarded}") from None
    context.echo(f"replayed and passed: {shown}")


def _where(function: Callable[..., object]) -> str:
    code = inspect.unwrap(function).__code__
    file = code.co_filename.removeprefix(os.getcwd() + os.sep)
    return f"{function.__name__} ({file}:{code.co_firstlineno})"


def _raise(
    result: Failed[Arguments] | Flaky[Arguments],
    when: str,
    context: Context,
    function: Callable[..., object],
) -> NoReturn:
    """Raise the body's own error, so that pytest explains its assert, with the report added."""
    command = None
    if context.address is not None:
        option = f"--prop-replay={saved_examples.encode(result.example)}"
        command = shlex.join(["pytest", context.address, option])
    note = failure_text.describe(result, where=_where(function), when=when, command=command)
    result.error.add_note(note)
    if hasattr(result.error, "pytrace"):
        result.error.pytrace = True  # without it, pytest shows no notes of a `pytest.fail`
    raise result.error
