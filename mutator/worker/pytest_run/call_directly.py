"""Calls a test function directly, where pytest's protocol would do nothing else that matters.

The protocol costs several times what a small test does. Such an item has only simple fixtures, no
mark that acts at run time and no plugin that might step in. Recording and the plain path always
take the protocol.
"""

import inspect
import os
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from types import SimpleNamespace
from typing import Any

import pytest
from _pytest.logging import LogCaptureHandler, catching_logs
from _pytest.unittest import TestCaseFunction
from _pytest.warnings import catch_warnings_for_item

from mutator.worker.failures import is_skip

from .run_item import Report
from .simple_fixtures import call_with_fixtures, is_simple
from .unittest_cases import is_empty_class_set_up, is_ordinary, run_case

_RUN_HOOKS = (
    *("pytest_runtest_protocol", "pytest_runtest_setup", "pytest_runtest_call"),
    *("pytest_runtest_teardown", "pytest_runtest_makereport", "pytest_pyfunc_call"),
    *("pytest_fixture_setup", "pytest_assertion_pass"),
)
# What these do around a plain function has no bearing on whether it passes.
_KNOWN_PLUGINS = {
    *("_pytest", "_hypothesis_pytestplugin", "anyio", "mutator", "pytest_asyncio"),
    *("pytest_cov", "pytest_rerunfailures", "pytest_timeout", "xdist"),
}
_ACTIVE_MARKS = {
    *("anyio", "asyncio", "filterwarnings", "flaky", "skip", "skipif", "usefixtures", "xfail")
}
# In place of the hooks that would be told of each warning, only to list it.
_NOBODY = SimpleNamespace(pytest_warning_recorded=SimpleNamespace(call_historic=lambda **_: None))

Call = Callable[[Any], Report]


class Direct:
    def __init__(self, config: pytest.Config, owns: Callable[[str], bool]) -> None:
        self._owns = owns
        self._capture: Any = config.pluginmanager.get_plugin("capturemanager")
        self._logging: Any = config.pluginmanager.get_plugin("logging-plugin")
        self._handler = LogCaptureHandler()  # it raises on a message that cannot be formatted
        self._is_possible = config.pluginmanager.has_plugin("warnings")
        self._is_possible &= not config.getoption("reruns", None)
        self._is_possible &= not _raises_warnings(config) and all(
            hook.function.__module__.partition(".")[0] in _KNOWN_PLUGINS
            for name in _RUN_HOOKS
            for hook in getattr(config.hook, name).get_hookimpls()
        )
        self._calls: dict[object, Call | None] = {}  # by test function

    def suits(self, item: pytest.Item) -> bool:
        if not self._is_possible or type(item) not in (pytest.Function, TestCaseFunction):
            return False
        assert isinstance(item, pytest.Function)
        function = item.parent, item.originalname
        if function not in self._calls:
            self._calls[function] = _way_to_call(item, self._owns)
        return self._calls[function] is not None and not any(
            mark.name in _ACTIVE_MARKS for mark in item.own_markers
        )

    def run(self, item: Any, *, stops_early: bool) -> Report:
        call = self._calls[item.parent, item.originalname]
        assert call is not None
        logs: AbstractContextManager[object] = nullcontext()
        if self._logging:
            self._handler.reset()
            logs = catching_logs(self._handler, level=self._logging.log_level)
        os.environ["PYTEST_CURRENT_TEST"] = f"{item.nodeid} (call)".replace("\0", "(null)")
        if self._capture:
            self._capture.resume_global_capture()
        try:
            with catch_warnings_for_item(item.config, _NOBODY, "runtest", None), logs:
                report = run_case(item, stops_early=stops_early) if call is run_case else call(item)
        except BaseException as error:
            report = Report((error,))
        finally:
            os.environ.pop("PYTEST_CURRENT_TEST", None)
            if self._capture:
                self._capture.suspend_global_capture()
        if report.errors and all(map(is_skip, report.errors)):
            return Report(skipped=f"Skipped: {report.errors[0]}")
        return report

    def drop_output(self) -> None:
        """Empty the file into which all the forks of one process capture their output."""
        if self._capture:
            self._capture.read_global_capture()


def _way_to_call(item: pytest.Function, owns: Callable[[str], bool]) -> Call | None:
    assert item.parent is not None
    is_marked = any(mark.name in _ACTIVE_MARKS for mark in item.parent.iter_markers())
    if is_marked or inspect.iscoroutinefunction(inspect.unwrap(item.function)):
        return None
    info = item._fixtureinfo
    fixtures = [
        fixture
        for name, definitions in info.name2fixturedefs.items()
        for fixture in definitions
        if not (_is_parameter(fixture) and name in info.argnames)
        if not (_is_loop_policy(fixture) and name not in info.argnames)
        if not is_empty_class_set_up(name, item.cls)
    ]
    if type(item) is TestCaseFunction:
        return run_case if is_ordinary(item) and not fixtures else None
    if not set(info.argnames) <= info.name2fixturedefs.keys() or "request" in info.argnames:
        return None
    if not fixtures:
        return _call_with_parameters
    # Setting up all of them would include pytest-asyncio's, which lasts for the session.
    every = (fixture for definitions in info.name2fixturedefs.values() for fixture in definitions)
    are_simple = all(
        is_simple(each, owns) or (_is_parameter(each) and each.scope == "function")
        for each in every
    )
    return call_with_fixtures if are_simple else None


def _call_with_parameters(item: Any) -> Report:
    item.obj(**{name: item.callspec.params[name] for name in item._fixtureinfo.argnames})
    return Report()


def _is_parameter(fixture: pytest.FixtureDef[Any]) -> bool:
    return getattr(fixture.func, "__name__", "") == "get_direct_param_fixture_func"


def _is_loop_policy(fixture: pytest.FixtureDef[Any]) -> bool:
    """pytest-asyncio gives every test one."""
    return fixture.func.__module__ == "pytest_asyncio.plugin"


def _raises_warnings(config: pytest.Config) -> bool:
    """Then the warnings that pytest itself gives around a test can fail it."""
    configured = [*config.getini("filterwarnings"), *(config.option.pythonwarnings or ())]
    actions = [*(text.strip() for text in configured), *(entry[0] for entry in warnings.filters)]
    return any(action.startswith("e") for action in actions)
