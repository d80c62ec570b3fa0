"""A pytest plugin that makes items of only a few tests, where the coordinator asks for that."""

from collections.abc import Generator
from pathlib import Path
from typing import Any
from unittest import TestLoader

import pytest
from _pytest.doctest import DoctestModule
from _pytest.unittest import UnitTestCase

from mutator.worker.context import Project


class FewTests:
    def __init__(self, project: Project) -> None:
        self._project = project

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        project = self._project
        if collection_path.is_file():
            return project.relative(str(collection_path)) not in project.only_files or None
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, name: str) -> list[Any] | None:
        return None if self._is_wanted(f"{collector.nodeid}::{name}") else []

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> Generator[None]:
        """A mutant that changes the ids keeps all its cases, which are then matched by position."""
        yield
        function = metafunc.definition.nodeid
        prefix = f"{function.partition('::')[2]}["
        wanted = [call for call in metafunc._calls if self._is_wanted(f"{function}[{call.id}]")]
        if len(wanted) == sum(name.startswith(prefix) for name in self._project.only_names) > 0:
            metafunc._calls = wanted

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, Any]:
        def is_wanted(name: str) -> bool:
            return self._is_wanted(f"{collector.nodeid}::{name}")

        with pytest.MonkeyPatch.context() as patch:
            if isinstance(collector, UnitTestCase):
                methods = list(filter(is_wanted, TestLoader().getTestCaseNames(collector.obj)))
                patch.setattr(TestLoader, "getTestCaseNames", lambda *_: methods)
            elif isinstance(collector, DoctestModule):
                from doctest import DocTestFinder

                parse = DocTestFinder._get_test  # type: ignore[attr-defined]

                def parse_if_wanted(finder: Any, thing: Any, name: str, *more: Any) -> Any:
                    return parse(finder, thing, name, *more) if is_wanted(name) else None

                patch.setattr(DocTestFinder, "_get_test", parse_if_wanted)
            return (yield)

    def _is_wanted(self, node_id: str) -> bool:
        return node_id.partition("::")[2] in self._project.only_names
