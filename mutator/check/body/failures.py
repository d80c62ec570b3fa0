"""What counts as a failed run, and when two runs fail in the same way."""

import sys
from collections.abc import Awaitable, Callable
from traceback import walk_tb
from typing import NamedTuple, TypeVar

from .labels import forget_labels, labels_of
from .leaks import guarded
from .returned import NotABoolean, as_boolean

__tracebackhide__ = True

T = TypeVar("T")


class ReturnedFalse(AssertionError):
    """Raised for a property that failed by returning False."""


class Failure(NamedTuple):
    error: BaseException
    labels: tuple[str, ...]
    identity: object  # equal for two runs that fail the same check, or with the same exception type


def run_body(body: Callable[[T], object], argument: T, open_ok: bool) -> None:
    """Run a property's body once, awaiting it if need be. Every kind of failure raises."""
    forget_labels()
    result = body(argument) if open_ok else guarded(body, argument)
    if result is None or result is True:
        return
    if isinstance(result, Awaitable):
        from .coroutines import complete

        run_body(lambda awaitable: complete(awaitable, open_ok=open_ok), result, open_ok)
    elif not as_boolean(result):
        raise ReturnedFalse("The property returned False.")


def as_failure(error: BaseException) -> Failure | None:
    """Describe an error as a failure, or return None if it should end the test instead.

    A skip, an expected failure, an interrupt and a wrongly written body all end the test.
    """
    if isinstance(error, NotABoolean):
        return None
    # No need to import these: a module that is not loaded cannot have raised the error.
    pytest, unittest = sys.modules.get("pytest"), sys.modules.get("unittest")
    if pytest and isinstance(error, pytest.xfail.Exception | pytest.exit.Exception):
        return None
    if unittest and isinstance(error, unittest.SkipTest):
        return None
    is_check = isinstance(error, AssertionError) or (
        pytest is not None and isinstance(error, pytest.fail.Exception)
    )
    if not is_check and not isinstance(error, Exception | SystemExit | BaseExceptionGroup):
        return None
    labels = labels_of(None if isinstance(error, ReturnedFalse) else error)
    return Failure(error, labels, (type(error), _place(error), labels) if is_check else type(error))


_ENGINE_PACKAGES = ("mutator.check.", "asyncio.", "concurrent.futures.")


def _place(error: BaseException) -> list[tuple[str, int]]:
    """Where an error came from: the line of the body, and the line that raised.

    The frames between them are left out, because the depth of a recursion varies with the example.
    """
    lines = [
        (frame.f_code.co_filename, line)
        for frame, line in walk_tb(error.__traceback__)
        if not f"{frame.f_globals.get('__package__')}.".startswith(_ENGINE_PACKAGES)
    ]
    return lines[:1] + lines[-1:]
