"""Starts pytest with the project's own config, less what would spoil a trial."""

import hashlib
import inspect
import marshal
import os
import textwrap
from collections.abc import Callable, Generator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest
from _pytest.assertion import rewrite

from mutator.wire.messages import Item
from mutator.wire.text import storable
from mutator.worker.context import Project
from mutator.worker.guards.shared_state import seed_randoms

# The options of pytest and its plugins that stop early, fan out, reorder, measure or prompt.
_NEUTRAL_OPTIONS: dict[str, object] = {
    "benchmark_disable": True,
    "collectonly": False,
    "continue_on_collection_errors": True,
    "cov_source": [],
    "dist": "no",
    "looponfail": False,
    "maxfail": 0,
    "numprocesses": 0,
    "prop_no_store": True,
    "random_order_enabled": False,
    "randomly_reorganize": False,
    "randomly_seed": 0,
    "stepwise": False,
    "trace": False,
    "tx": [],
    "usepdb": False,
}


class Session:
    """A pytest plugin that pauses before and after collection."""

    def __init__(
        self,
        project: Project,
        configured: Callable[[], None],
        collected: Callable[[pytest.Session], None],
    ) -> None:
        self.errors: dict[str, str] = {}
        self._project, self._configured, self._collected = project, configured, collected
        self._order: dict[pytest.Item, int] = {}

    def start(self) -> int:
        home = self._project.home
        _spare_from_rewriting(self._project)
        seed_randoms(self._project.setup.seed)
        ours = [
            f"--rootdir={self._project.root}",
            f"--basetemp={os.path.join(home, 'pytest')}",
            f"--override-ini=cache_dir={os.path.join(home, 'cache')}",
            "-W",
            "ignore::pytest.PytestAssertRewriteWarning",
        ]
        return pytest.main([*ours, *self._project.setup.pytest_args], [self])

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Generator[None]:
        _neutralize(early_config.known_args_namespace)
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, Any]:
        debug = config.option.usepdb
        _neutralize(config.option)
        config.option.usepdb = debug and self._project.setup.interactive
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection(self) -> Generator[None, Any, Any]:
        self._configured()
        seed_randoms(self._project.setup.seed)  # again, since a fork reseeds
        return (yield)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._order[item] = len(self._order)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.errors[report.nodeid or "."] = storable(report.longreprtext, 20_000)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        session.items.sort(key=lambda item: self._order.get(item, len(self._order)))
        self._collected(session)
        return True


def describe_item(item: pytest.Item, project: Project, sources: dict[object, str]) -> Item:
    function = getattr(item, "function", None)
    if function not in sources:
        sources[function] = ""
        with suppress(OSError, TypeError):
            sources[function] = storable(textwrap.dedent(inspect.getsource(function)), 20_000)  # type: ignore[arg-type]
    return Item(
        id=item.nodeid,
        file=project.relative(str(item.path)),
        line=(item.location[1] or 0) + 1,
        source=sources[function],
        weak=item.get_closest_marker("weak") is not None,
    )


def _neutralize(options: Any) -> None:
    for name, value in _NEUTRAL_OPTIONS.items():
        if hasattr(options, name):
            setattr(options, name, value)


def _spare_from_rewriting(project: Project) -> None:
    """pytest's import hook must leave the sources to ours, and rewrite each test file once."""
    should_rewrite = rewrite.AssertionRewritingHook._should_rewrite
    rewrite_test = rewrite._rewrite_test

    def should_rewrite_other(hook: Any, name: str, path: str, state: Any) -> bool:
        is_engine = name.partition(".")[0] in ("hypothesis", "mutator")
        if is_engine or project.program.name_of(path):
            return False
        return should_rewrite(hook, name, path, state)

    def rewrite_once(path: Path, config: pytest.Config) -> Any:
        key = hashlib.sha256(os.fsencode(path) + path.read_bytes()).hexdigest()
        saved = Path(project.home, f"rewritten-{key}")
        with suppress(OSError, EOFError, ValueError):
            return path.stat(), marshal.loads(saved.read_bytes())
        status, code = rewrite_test(path, config)
        saved.write_bytes(marshal.dumps(code))
        return status, code

    rewrite.AssertionRewritingHook._should_rewrite = should_rewrite_other  # type: ignore[method-assign,assignment]
    rewrite._rewrite_test = rewrite_once  # type: ignore[assignment]
