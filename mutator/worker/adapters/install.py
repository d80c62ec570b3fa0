"""Takes over the property engines that the project uses, so that their examples come to us."""

import functools
import importlib
import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pytest

from mutator.wire.messages import HYPOTHESIS_FOLDER
from mutator.worker.context import Project
from mutator.worker.examples.as_python import expressions

from .base import Driver, Search

HYPOTHESIS_MODULES = ("hypothesis", "hypothesis.strategies", "hypothesis.stateful")


class Engines:
    def __init__(self, project: Project, items: list[pytest.Item]) -> None:
        self.driver: Driver | None = None
        self.last_failing: dict[str, str] = {}  # of a Hypothesis test that ran whole
        self._project = project
        # A test may import its engine inside its body, which would be too late.
        texts = [path.read_bytes() for path in {item.path for item in items} if path.is_file()]

        def uses(module: str) -> bool:
            mentioned = any(f"from {module}".encode() in text for text in texts)
            return module in sys.modules or (mentioned and _can_import(module))

        if uses("mutator.check"):
            from . import for_all

            for_all.take_over(self._drive, project.setup.seed)
        if uses("hypothesis"):
            if knows_hypothesis():
                from . import hypothesis_given

                hypothesis_given.take_over(self._drive, project.setup.seed, self._is_source)
            else:
                # As `--hypothesis-seed` does. It covers state machines and inner functions too.
                vars(sys.modules["hypothesis"].core)["global_force_seed"] = project.setup.seed
                for item in items:
                    self._tame(item)

    @property
    def libraries(self) -> tuple[str, ...]:
        adapters = (f"{__package__}.for_all", f"{__package__}.hypothesis_given")
        return tuple(name for name in (*HYPOTHESIS_MODULES, *adapters) if name in sys.modules)

    def _drive(self, search: Search) -> None:
        assert self.driver is not None, "a property ran outside any test"
        self.driver(search)

    def _is_source(self, path: str) -> bool:
        return self._project.program.name_of(path) is not None

    def _tame(self, item: pytest.Item) -> None:
        """Let Hypothesis run the test itself: seeded, and with no database or deadline."""
        from hypothesis import HealthCheck, Phase, seed, settings

        test = getattr(item, "function", None)
        if not hasattr(test, "hypothesis") or hasattr(test, "mutator_tamed"):
            return
        assert test is not None
        test.mutator_tamed = True
        seed(self._project.setup.seed)(test)
        theirs: Any = getattr(test, "_hypothesis_internal_use_settings", settings.default)
        test._hypothesis_internal_use_settings = settings(
            theirs,
            database=None,
            deadline=None,
            max_examples=self._project.setup.runs or theirs.max_examples,
            phases=[phase for phase in theirs.phases if phase is not Phase.explain],
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        )
        test.hypothesis.inner_test = self._noting_failures(test.hypothesis.inner_test, item)

    def _noting_failures(self, body: Callable[..., Any], item: pytest.Item) -> Callable[..., Any]:
        @contextmanager
        def noting(kwargs: dict[str, Any]) -> Iterator[None]:
            fixtures = {"self", *getattr(item, "fixturenames", ())}
            written = expressions({k: v for k, v in kwargs.items() if k not in fixtures})
            self._project.clock.allow(self._project.clock.budget)
            try:
                yield
            except BaseException:
                self.last_failing = written
                raise

        def call(*args: Any, **kwargs: Any) -> Any:
            with noting(kwargs):
                return body(*args, **kwargs)

        async def call_async(*args: Any, **kwargs: Any) -> Any:
            with noting(kwargs):
                return await body(*args, **kwargs)

        return functools.wraps(body)(call_async if inspect.iscoroutinefunction(body) else call)


@functools.cache
def knows_hypothesis() -> bool:
    """Whether the installed version has the internals that the adapter needs, tried on a sample."""
    try:
        from . import hypothesis_given

        return hypothesis_given.works()
    except Exception:
        return False


def warm_hypothesis(scratch: str) -> None:
    """Do what each fork would otherwise do on its first use of Hypothesis."""
    from hypothesis.strategies import text

    knows_hypothesis()
    if os.path.isdir(os.path.join(scratch, HYPOTHESIS_FOLDER, "unicode_data")):
        text().validate()


def _can_import(module: str) -> bool:
    try:
        importlib.import_module(module)
    except ImportError:
        return False
    return True
