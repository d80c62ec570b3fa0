"""Sets up the fixtures of a test that is called directly, if none needs pytest's protocol."""

import functools
import inspect
import re
from collections.abc import Callable
from typing import Any

import pytest

from .run_item import Report, forget_instance

_OF_PYTEST = re.compile(r"monkeypatch|_xunit_setup_(function|method)_fixture_.*")
# Through anything else, the request may lead to more fixtures, to marks or to reports.
_OTHER_USE_OF_REQUEST = re.compile(r"\brequest\b(?!\.(?:param|addfinalizer)\b)")


def is_simple(fixture: pytest.FixtureDef[Any], owns: Callable[[str], bool]) -> bool:
    """Whether it is made anew for each test, by plain code of the project's own."""
    function = inspect.unwrap(fixture.func)
    if fixture.scope != "function" or not hasattr(function, "__code__"):
        return False
    if function.__module__.startswith("_pytest."):
        return bool(_OF_PYTEST.fullmatch(fixture.argname))
    is_async = inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)
    keeps_to_parameter = "request" not in fixture.argnames or _keeps_to_parameter(function.__code__)
    return owns(function.__code__.co_filename) and keeps_to_parameter and not is_async


def call_with_fixtures(item: Any) -> Report:
    finalizers: list[Callable[[], object]] = []
    errors = []
    item._initrequest()
    item.session._setupstate.stack[item] = finalizers, None
    try:
        item._request._fillfixtures()
        item.obj(**{name: item.funcargs[name] for name in item._fixtureinfo.argnames})
    except BaseException as error:
        errors.append(error)
    while finalizers:
        try:
            finalizers.pop()()
        except BaseException as error:
            errors.append(error)
    del item.session._setupstate.stack[item]
    item._request, item.funcargs = False, None
    forget_instance(item)
    return Report(tuple(errors))


@functools.cache
def _keeps_to_parameter(code: Any) -> bool:
    try:
        return len(_OTHER_USE_OF_REQUEST.findall(inspect.getsource(code))) == 1  # the argument
    except OSError:
        return False
