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
from mutator.check.draws import Discarded, Example, Source
from mutator.check.results import Exhausted, Failed, Flaky, GaveUp, Passed, Result
from mutator.check.runs import seed_for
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
    name: str | None = None  # the property's, if it is that test
    test_name: str = ""
    called: str = ""  # the property's name, if that test calls it
    address: str | None = None  # what selects the test on pytest's command line
    seed: int = 0
    overrides: settings = field(default_factory=settings)
    replay: tuple[str, Example] | None = None  # after the `called` that it is meant for
    store_path: Path | None = None
    print_inputs: bool = False
    print_shrinks: bool = False
    print_statistics: bool = False
    echo: Callable[[str], None] = print
    # These are shared with the contexts of the properties that the test calls.
    changes: dict[str, list[saved_examples.Entry]] = field(default_factory=dict)
    calls: list[str] = field(default_factory=list)  # the `called` of each, so far
    running: list[Property] = field(default_factory=list)

    @property
    def stored_as(self) -> str:
        return self.test_name + (self.called and saved_examples.CALLS + self.called)


active: Context | None = None


def context_for(function: Callable[..., object]) -> Context:
    if active is None:
        return Context()
    if active.running:  # each run of that property calls this one, and its example covers both
        return replace(active, name=None, address=None, replay=None, store_path=None, changes={})
    if active.function is inspect.unwrap(function):
        return active
    name = function.__name__
    earlier = sum(called.partition("#")[0] == name for called in active.calls)
    active.calls.append(f"{name}#{earlier + 1}" if earlier else name)
    return replace(active, name=None, called=active.calls[-1])


def run(prop: Property, context: Context, function: Callable[..., object]) -> None:
    checker = _checker(prop, _DEFAULTS | prop.settings, context)
    context.running.append(prop)
    try:
        if context.replay is None or (context.called and not context.replay[0]):
            _check(checker, prop, context, function)
        elif context.replay[0] == context.called:
            _replay(checker, context.replay[1], context, function)
    finally:
        context.running.remove(prop)


def _check(
    checker: Checker[Arguments], prop: Property, context: Context, function: Callable[..., object]
) -> None:
    if (failed := checker.try_written(prop.written)) is not None:
        _raise(failed, "on a written example", replace(context, address=None), function)
    generators, runs = saved_examples.digest(prop.arguments), prop.runs
    stored = saved_examples.read(context.store_path) if context.store_path else {}
    kept = context.changes[context.stored_as] = list(stored.get(context.stored_as, ()))
    result: Result[Arguments] | None = None
    when = "on its stored counterexample"
    while kept and result is None:
        if kept[0].generators == generators:
            result = _retry_stored(checker, saved_examples.decode(kept[0].token))
        if not isinstance(result, Flaky):
            del kept[0]
    if result is None:
        result = checker.explore(seed_for(context.seed, prop.name), prop.find_constants())
        if isinstance(result, Passed):
            if result.classes or result.exhaustive or context.print_statistics:
                context.echo(f"{context.called}: {result}" if context.called else str(result))
            return
        if isinstance(result, Exhausted):
            raise GaveUp(result, runs)
        among = (
            "in order of size"
            if prop.settings.exhaustive
            else f"of {runs} with seed {context.seed}"
        )
        when = f"on run {result.run + 1} {among}"
    assert isinstance(result, Failed | Flaky)
    if isinstance(result, Failed):
        kept.append(saved_examples.Entry(generators, saved_examples.encode(result.example)))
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
    source = Source.replay(example)

    def shown() -> str:
        return failure_text.one_line(checker.value(example, source.logs))

    try:
        arguments = checker.build(source)
        try:
            checker.call(arguments)
        except BaseException as error:
            error.add_note(f"\nReplayed {_where(function)} with {shown()}")
            raise
    except Discarded as discarded:
        raise ValueError(f"--prop-replay: this test discards the example. {discarded}") from None
    context.echo(f"replayed and passed: {shown()}")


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
        called = context.called and f"{context.called}@"
        option = f"--prop-replay={called}{saved_examples.encode(result.example)}"
        command = shlex.join(["pytest", context.address, option])
    note = failure_text.describe(result, where=_where(function), when=when, command=command)
    result.error.add_note(note)
    if hasattr(result.error, "pytrace"):
        result.error.pytrace = True  # without it, pytest shows no notes of a `pytest.fail`
    raise result.error
