"""Follows the fixtures that several tests share: those of a class, module, package or session."""

import functools
import operator
from collections.abc import Generator
from typing import Any

import pytest

from mutator.worker.context import Project
from mutator.worker.guards.shared_state import SharedState
from mutator.worker.guards.timeouts import Seconds

from .unittest_cases import is_empty_class_set_up


class WideFixtures:
    """A pytest plugin. What a fixture's set-up reaches counts for every test that uses it."""

    def __init__(self, project: Project, state: SharedState) -> None:
        self.spent = Seconds(0.0, 0.0)  # on setting them up and tearing them down, so far
        self.allowance = 0.0  # see `Run.fixture_seconds`
        self._memory, self._clock, self._state = project.memory, project.clock, state
        self._live: dict[pytest.FixtureDef[Any], float] = {}  # with the seconds of its set-up
        self._hits_by_fixture: dict[pytest.FixtureDef[Any], int] = {}
        self._hits_of_test = 0
        self._hits_for_all = 0  # of the fixtures that changed state which any test can see

    @property
    def any_live(self) -> bool:
        return bool(self._live)

    @property
    def set_up_seconds(self) -> float:
        """What it would cost to set the live ones up again."""
        return sum(self._live.values())

    @property
    def any_parametrized(self) -> bool:
        """A test may then tear a live one down, to set it up with another parameter."""
        return any(f.cached_result and f.cached_result[1] is not None for f in self._live)

    def hand_down(self) -> int:
        """Take the live ones to cost nothing from now on. Gives the probes of all set-ups."""
        self._live = dict.fromkeys(self._live, 0.0)
        return functools.reduce(operator.or_, self._hits_by_fixture.values(), 0)

    def take_hits(self) -> int:
        """The probes that count for the test that has just run, by way of its fixtures."""
        hits, self._hits_of_test = self._hits_of_test | self._hits_for_all, 0
        return hits

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[Any], request: pytest.FixtureRequest
    ) -> Generator[None, Any, Any]:
        if fixturedef.scope == "function" or (
            fixturedef.scope == "class" and is_empty_class_set_up(fixturedef.argname, request.cls)
        ):
            return (yield)
        self._hits_of_test |= self._memory.take_mask()
        self._state.settle()
        began, value = Seconds.now(), None
        try:
            with self._clock.extended(self.allowance):
                value = yield
            return value
        finally:
            took = Seconds.now() - began
            self._live[fixturedef], self.spent = took.wall, self.spent + took
            self._hits_by_fixture[fixturedef] = hits = self._memory.take_mask()
            self._hits_of_test |= hits
            if self._state.adopt(value):
                self._hits_for_all |= hits

    def pytest_fixture_post_finalizer(self, fixturedef: pytest.FixtureDef[Any]) -> None:
        self._live.pop(fixturedef, None)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None]:
        used = getattr(getattr(item, "_request", None), "_fixture_defs", {})
        for fixturedef in used.values():
            self._hits_of_test |= self._hits_by_fixture.get(fixturedef, 0)
        if not (live := len(self._live)):
            return (yield)
        began = Seconds.now()
        try:
            with self._clock.extended(self.allowance):
                return (yield)
        finally:
            if len(self._live) < live:
                self.spent += Seconds.now() - began
