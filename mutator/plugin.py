"""The pytest plugin. It loads in every pytest run, so the engine is imported only when used."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Generator, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from mutator.check.under_pytest.hooks import Changes

# A copy of `hooks.STORE_SUFFIX`. Importing it would load the whole engine, and a run with no
# properties needs the suffix only to notice files that deleted tests left behind.
_STORE_SUFFIX = ".counterexamples"
_ENGINE = "mutator.check.takeover"


class Hooks:
    """What a project's conftest.py can add to Mutator."""

    @pytest.hookspec(firstresult=True)
    def pytest_mutator_picture(
        self, item: pytest.Item, arguments: Mapping[str, object]
    ) -> Iterable[tuple[str, str]] | None:
        """Draw a counterexample, as one (caption, drawing) pair of strings for each step.

        Return None if there is no picture for this test.
        """


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(Hooks)


def _at_least(least: int, text: str) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"{text!r} must be a whole number, at least {least}")
    return int(text)


def _seed(text: str) -> int:
    if text == "random":
        return int.from_bytes(os.urandom(4))
    if not text.removeprefix("-").isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} must be a whole number or 'random'")
    return int(text)


def _example(text: str) -> str:
    from mutator.check.under_pytest.saved_examples import decode_replay

    try:
        decode_replay(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return text


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("mutator", "for_all properties").addoption
    add(
        "--prop-runs",
        type=lambda text: _at_least(1, text),
        metavar="N",
        help="runs of every property, whatever its settings say (default: 100)",
    )
    add("--prop-seed", type=_seed, default=0, metavar="N", help="a number or 'random' (default: 0)")
    add(
        "--prop-shrink-limit",
        type=lambda text: _at_least(0, text),
        metavar="N",
        help="most replays for shrinking one failure (default: 2000)",
    )
    add("--prop-replay", type=_example, metavar="EXAMPLE", help="run only this reported example")
    add("--prop-stats", action="store_true", help="print the runs and discards of every property")
    add("--prop-no-store", action="store_true", help="neither read nor write counterexample files")
    add("--prop-verbose", action="store_true", help="print every input")
    add("--prop-verbose-shrink", action="store_true", help="print every step of shrinking")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "weak: a property that is meant not to fail")
    config.pluginmanager.register(_Run(config), "mutator-properties")


class _Run:
    """Passes options to the properties, and collects their output and counterexamples.

    Under pytest-xdist each worker sends these to the controller, and only the controller writes.
    """

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.seed: int = getattr(config, "workerinput", {}).get(
            "prop_seed", config.option.prop_seed
        )
        self.uses_store = not (config.option.prop_no_store or config.option.prop_replay)
        self.changes: Changes = {}
        self.latest: Changes = {}  # those of the test that is running
        self.has_passed = True  # that test, so far
        self.stale: Changes = {}  # entries of deleted tests
        self.modules: dict[str, Path] = {}
        self.orphans: list[Path] = []  # counterexample files whose test file is gone
        self.is_filtered = False
        self.finished = 0
        self.unreported: list[str] = []
        self.output: dict[str, list[str]] = {}

    def pytest_collect_file(self, file_path: Path) -> None:
        if file_path.suffix == _STORE_SUFFIX and not file_path.with_suffix(".py").exists():
            self.orphans.append(file_path)

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if type(collector) is pytest.Module:
            self.modules[collector.nodeid] = collector.path

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:  # the module failed to load, so its tests may still exist
            self.modules.pop(report.nodeid.partition("::")[0], None)

    def pytest_deselected(self) -> None:
        self.is_filtered = True

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if _ENGINE in sys.modules:
            from mutator.check.under_pytest.hooks import allow_asyncio_mark

            allow_asyncio_mark(session.items)
        option = self.config.option
        narrowed = option.keyword or option.markexpr or getattr(option, "lf", False)
        if self.is_filtered or narrowed or any("::" in arg for arg in self.config.args):
            return
        beside = (module.with_suffix(_STORE_SUFFIX) for module in self.modules.values())
        if self.uses_store and (stores := [*filter(Path.exists, beside), *self.orphans]):
            from mutator.check.under_pytest.hooks import stale_entries

            self.stale = stale_entries(stores, session.items)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        self._note_trial()
        if _ENGINE not in sys.modules or not isinstance(item, pytest.Function):
            return (yield)
        from mutator.check.under_pytest.hooks import running

        changes = self.latest if self.uses_store else None
        with running(item, self.seed, changes, self.unreported):
            return (yield)

    def _note_trial(self) -> None:
        """Turn stored counterexamples off if a mutation run has taken over the properties."""
        if getattr(sys.modules.get(_ENGINE), "driver", None) is not None:
            self.uses_store = False

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if self.unreported:
            # pytest-xdist sends a report's attributes to the controller.
            vars(report)["prop_output"], self.unreported = self.unreported, []
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.has_passed &= report.passed
        if report.when == "teardown":
            # A test that passes has expected the failures of any properties that it called.
            self.changes |= {key: [] for key in self.latest} if self.has_passed else self.latest
            self.finished, self.latest, self.has_passed = self.finished + 1, {}, True
        if lines := getattr(report, "prop_output", None):
            self.output[report.nodeid] = lines

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.output:
            terminalreporter.section("properties")
        for nodeid, lines in self.output.items():
            terminalreporter.line(nodeid)
            for line in lines:
                terminalreporter.line(f"  {line}")

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["prop_seed"] = self.seed

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        changes, stale = getattr(node, "workeroutput", {}).get("prop_store", ({}, {}))
        self.changes |= changes
        self.stale |= stale

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._note_trial()
        self.changes |= self.latest  # of a test that was interrupted
        if not self.uses_store or not (self.changes or self.stale):
            return
        if hasattr(self.config, "workeroutput"):
            self.config.workeroutput["prop_store"] = (self.changes, self.stale)
            return
        from mutator.check.under_pytest.hooks import save

        ran_all = self.finished >= session.testscollected and not self.config.option.setuponly
        for problem in save((self.stale if ran_all else {}) | self.changes):
            self.output.setdefault("Counterexamples were not stored:", []).append(problem)
