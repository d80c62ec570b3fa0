"""Takes over the property engines that the project uses, so that their examples come to us."""

import functools
import importlib
import os
import sys
from typing import Any

import pytest

from mutator.wire.messages import HYPOTHESIS_FOLDER
from mutator.worker.context import Project

from .base import Driver, PropertyAdapter

HYPOTHESIS_MODULES = ("hypothesis", "hypothesis.strategies", "hypothesis.stateful")


class Engines:
    def __init__(self, project: Project, items: list[pytest.Item]) -> None:
        self.driver: Driver | None = None
        self.notices: tuple[str, ...] = ()
        self._whole: Any = None  # for a Hypothesis that runs its tests itself
        self._project = project
        # A test may import its engine inside its body, which would be too late.
        texts = [path.read_bytes() for path in {item.path for item in items} if path.is_file()]

        def uses(module: str) -> bool:
            mentioned = any(f"from {module}".encode() in text for text in texts)
            return module in sys.modules or (mentioned and _can_import(module))

        if uses("mutator.check"):
            from . import for_all

            for_all.take_over(self._drive, project.setup.seed, project.sources)
        if uses("hypothesis"):
            if knows_hypothesis():
                from . import hypothesis_given

                hypothesis_given.take_over(self._drive, project.setup.seed, self._is_source)
            else:
                from .hypothesis_whole import WholeTests

                self._whole = WholeTests(project, items)
                self.notices = (self._whole.notice,)

    @property
    def libraries(self) -> tuple[str, ...]:
        adapters = (f"{__package__}.for_all", f"{__package__}.hypothesis_given")
        return tuple(name for name in (*HYPOTHESIS_MODULES, *adapters) if name in sys.modules)

    def failing_example(self, errors: tuple[BaseException, ...]) -> dict[str, str]:
        """The arguments on which a test failed, if its engine ran it whole."""
        return self._whole.take_failing_example(errors) if self._whole else {}

    def _drive(self, search: PropertyAdapter) -> None:
        assert self.driver is not None, "a property ran outside any test"
        self.driver(search)

    def _is_source(self, path: str) -> bool:
        return self._project.sources.name_of(path) is not None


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
