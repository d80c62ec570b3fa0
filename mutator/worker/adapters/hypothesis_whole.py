"""Lets a Hypothesis whose internals are unknown run each test itself, by its public interface.

It is seeded, and has no database, deadline or health check.
"""

import functools
import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import hypothesis
import pytest
from hypothesis.stateful import RuleBasedStateMachine

from mutator.wire.text import storable
from mutator.worker.context import Project
from mutator.worker.examples.as_python import LONGEST, expressions

_STEPS = re.compile(r"^state = .*^state\.teardown\(\)$", re.MULTILINE | re.DOTALL)


class WholeTests:
    def __init__(self, project: Project, items: list[pytest.Item]) -> None:
        self.notice = (
            f"Hypothesis {hypothesis.__version__} is not a version whose examples Mutator can "
            "record, so each of its tests runs whole on each mutant. That is slower, and gives no "
            "odds. Version 6.140 or newer is needed."
        )
        self._clock = project.clock
        self._failing: tuple[BaseException | None, dict[str, str]] = None, {}
        # As `--hypothesis-seed` does. It covers state machines and inner functions too.
        vars(hypothesis.core)["global_force_seed"] = project.setup.seed
        _override_all_settings(project.setup.runs)
        self._begin_a_step_with_each_machine()
        tests = {getattr(item, "function", None): item for item in items}
        for test, item in tests.items():
            if test is not None and hasattr(getattr(test, "hypothesis", None), "inner_test"):
                test.hypothesis.inner_test = self._noting_failures(test.hypothesis.inner_test, item)

    def take_failing_example(self, errors: tuple[BaseException, ...]) -> dict[str, str]:
        """The arguments that raised one of these errors, or else a state machine's steps."""
        (raised, arguments), self._failing = self._failing, (None, {})
        # A test that passes may have raised too, as on an example that is expected to fail.
        if any(error is raised for error in errors):
            return arguments
        notes = [note for error in errors for note in getattr(error, "__notes__", ())]
        steps = _STEPS.search("\n".join(notes))
        return {"steps": storable(steps[0], LONGEST)} if steps else {}

    def _begin_a_step_with_each_machine(self) -> None:
        start = RuleBasedStateMachine.__init__

        def begin_and_start(machine: RuleBasedStateMachine) -> None:
            self._clock.allow(self._clock.budget)
            start(machine)

        RuleBasedStateMachine.__init__ = begin_and_start  # type: ignore[method-assign,assignment]

    def _noting_failures(self, body: Callable[..., Any], item: pytest.Item) -> Callable[..., Any]:
        @contextmanager
        def noting(kwargs: dict[str, Any]) -> Iterator[None]:
            fixtures = {"self", *getattr(item, "fixturenames", ())}
            written = expressions({k: v for k, v in kwargs.items() if k not in fixtures})
            self._clock.allow(self._clock.budget)
            try:
                yield
            except hypothesis.errors.UnsatisfiedAssumption:
                raise
            except BaseException as error:
                self._failing = error, written
                raise

        def call(*args: Any, **kwargs: Any) -> Any:
            with noting(kwargs):
                return body(*args, **kwargs)

        async def call_async(*args: Any, **kwargs: Any) -> Any:
            with noting(kwargs):
                return await body(*args, **kwargs)

        return functools.wraps(body)(call_async if inspect.iscoroutinefunction(body) else call)


def _override_all_settings(runs: int | None) -> None:
    """On the class, so that it holds for state machines and for tests that are defined later."""
    values = {
        "database": None,
        "deadline": None,
        "derandomize": False,
        "report_multiple_bugs": False,
        "suppress_health_check": tuple(hypothesis.HealthCheck),
        **({"max_examples": runs} if runs else {}),
    }
    for name, value in values.items():
        fixed = property(lambda settings, value=value: value, lambda settings, new: None)  # type: ignore[misc]
        type.__setattr__(hypothesis.settings, name, fixed)
