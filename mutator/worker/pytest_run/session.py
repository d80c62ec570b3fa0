"""Starts pytest with the project's own config, less what would spoil a trial, and ends it."""

import inspect
import os
import shlex
import sys
import textwrap
import traceback
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from mutator.wire.messages import Item
from mutator.wire.text import storable
from mutator.worker.context import Project

from .assertion_rewriting import limit_rewriting
from .few_tests import FewTests
from .like_xdist import pose_as_worker, show_worker_id_to_hooks
from .quicker_fixtures import spare_searches

# The options of pytest and its plugins that stop early, fan out, reorder, measure or prompt.
_NEUTRAL_OPTIONS: dict[str, object] = {
    "benchmark_disable": True,
    "collectonly": False,
    "continue_on_collection_errors": True,
    "cov_source": [],
    "dist": "no",
    "log_file": os.devnull,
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
    "xmlpath": None,
}
_MOST_FRAMES = 40
_TEST_PATHS = "--override-ini=testpaths="


class Callbacks(NamedTuple):
    """What the session calls on its way. `configured` and `collected` make pytest wait."""

    capturing: Callable[[], None]  # pytest has opened its own files, and loaded no conftest
    configured: Callable[[], None]
    collected: Callable[[pytest.Session], None]
    refused: Callable[[int], None]  # in a fork, collection has ended pytest with this status


class Session:
    """A pytest plugin that pauses before and after collection."""

    def __init__(self, project: Project, callbacks: Callbacks) -> None:
        self.errors: dict[str, str] = {}
        self.broke_import = False
        self.must_unwind = True  # this process began the session, so it lets pytest end it
        self.is_ending = False
        self._project, self._callbacks = project, callbacks
        self._is_fork = False
        self._wants_no_bytecode = sys.dont_write_bytecode
        self._session: pytest.Session | None = None

    def start(self) -> int:
        """Run pytest, and give its exit status."""
        project = self._project
        if not project.is_plain:
            limit_rewriting(project)
            spare_searches()
        sys.dont_write_bytecode = False  # or each collection would compile the project again
        ours = [
            f"--basetemp={os.path.join(project.home, 'tmp', 'pytest')}",
            f"--override-ini=cache_dir={os.path.join(project.home, 'tmp', 'pytest-cache')}",
            *["--no-header"] * project.setup.interactive,  # it would name the copy's folder
            *("-W", "ignore::pytest.PytestAssertRewriteWarning"),
        ]
        try:
            return int(pytest.main([*ours, *project.setup.pytest_args], [self, _Capturing(self)]))
        except BaseException as error:
            self._log(error)
            return int(pytest.ExitCode.INTERNAL_ERROR)

    def has_own_teardown_hooks(self) -> bool:
        """A fork could not tell its own part of such a hook's work from its parent's."""
        assert self._session is not None
        hook = self._session.config.hook
        hooks = (
            *hook.pytest_sessionfinish.get_hookimpls(),
            *hook.pytest_unconfigure.get_hookimpls(),
        )
        codes = (getattr(inspect.unwrap(each.function), "__code__", None) for each in hooks)
        return any(
            code is None or (self._project.owns(code.co_filename) and not _is_ours(code))
            for code in codes
        )

    def leave_teardown_to_parent(self) -> None:
        """In a new fork: forget the fixtures and clean-ups so far, which the parent will run."""
        assert self._session is not None
        self.must_unwind, self._is_fork = False, True
        config: Any = self._session.config
        name = "_cleanup_stack" if hasattr(config, "_cleanup_stack") else "_cleanup"  # before 8.4
        self._parents_cleanups = getattr(config, name)  # kept, so that nothing is finalised
        setattr(config, name, type(self._parents_cleanups)())
        stack = self._session._setupstate.stack
        self._parents_fixtures = dict(stack)
        stack.update({node: ([], error) for node, (_, error) in stack.items()})

    def tear_down_fork(self) -> None:
        """Tear down the fixtures, and run the clean-ups, that this fork has added."""
        if self._is_fork and self._session:
            with suppress(Exception):
                self._session._setupstate.teardown_exact(None)
            config: Any = self._session.config
            config._configured = False  # which skips the hooks, and leaves the clean-ups
            config._ensure_unconfigure()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Generator[None]:
        _neutralize(early_config.known_args_namespace)
        try:
            return (yield)
        except BaseException as error:
            self._note_import_failure(error)
            raise

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, Any]:
        debug = config.option.usepdb
        _neutralize(config.option)
        config.option.usepdb = debug and self._project.setup.interactive
        if config.args_source is pytest.Config.ArgsSource.INVOCATION_DIR:
            # pytest heeds `testpaths` only at its rootdir, which may lie above the project.
            for argument in self._project.setup.pytest_args:
                if argument.startswith(_TEST_PATHS):
                    config.args = shlex.split(argument.removeprefix(_TEST_PATHS))
        if reruns := sys.modules.get("pytest_rerunfailures"):
            # For xdist's sake it would start a server thread, and then nothing could be forked.
            vars(reruns)["HAS_PYTEST_HANDLECRASHITEM"] = False
        show_worker_id_to_hooks(config, self._project.owns)
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, Any, Any]:
        self._session = session
        self._callbacks.configured()
        if self.is_ending:
            pytest.exit("", returncode=0)
        if self._project.only_files:
            session.config.pluginmanager.register(FewTests(self._project))
        try:
            with pose_as_worker(session.config):
                return (yield)
        except BaseException as error:
            self._note_import_failure(error)
            if self._is_fork:  # pytest would go on to end its parent's session
                self._log(error)
                self._callbacks.refused(int(pytest.ExitCode.INTERRUPTED))
            raise

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self) -> Generator[None]:
        """Hypothesis would now read the literals of all local modules, to mix into its draws."""
        with pytest.MonkeyPatch.context() as patch:
            if providers := sys.modules.get("hypothesis.internal.conjecture.providers"):
                patch.setattr(providers, "_get_local_constants", lambda: None, raising=False)
            return (yield)

    def pytest_collectstart(self, collector: Any) -> None:
        if self._project.sources.edits and not self._project.setup.interactive:
            collector._repr_failure_py = self._brief_failure
        if self._project.clock.expired:
            pytest.exit("Collecting the tests did not end.")

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_make_collect_report(self) -> Generator[None, Any, Any]:
        report = yield
        if report.failed and (call := getattr(report, "call", None)) and call.excinfo:
            self._note_import_failure(call.excinfo.value)
        return report

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            assert self._session is not None
            name = _from_root(report.nodeid, self._session.config, self._project)
            self.errors[name] = storable(self._project.real_paths(report.longreprtext), 20_000)

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._note_import_failure(excinfo.value)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if self._project.clock.expired:
            if self._is_fork:
                self._callbacks.refused(int(pytest.ExitCode.INTERRUPTED))
            pytest.exit("Collecting the tests did not end.")
        sys.dont_write_bytecode |= self._wants_no_bytecode
        with pose_as_worker(session.config):
            self._callbacks.collected(session)
        return True

    def _brief_failure(self, excinfo: pytest.ExceptionInfo[BaseException], **_: object) -> str:
        """pytest's own account parses every file on the way, which can take seconds."""
        frames = traceback.extract_tb(excinfo.tb)
        lines = [
            f"{self._project.relative(frame.filename)}:{frame.lineno}: in {frame.name}\n"
            f"    {frame.line}"
            for frame in frames[-_MOST_FRAMES:]
            if self._project.owns(frame.filename)
        ]
        error = "".join(traceback.format_exception_only(excinfo.value))
        return "\n".join([*lines, textwrap.indent(error.rstrip(), "E   ")])

    def _note_import_failure(self, error: BaseException) -> None:
        """Whether it arose while a mutated module, or a package around one, was being imported."""
        sources = self._project.sources
        mutated = {Path(sources.paths[edit.file]) for edit in sources.edits}
        modules = mutated | {parent / "__init__.py" for file in mutated for parent in file.parents}
        self.broke_import |= any(
            isinstance(cause, SyntaxError) and Path(cause.filename or "").resolve() in mutated
            for cause in _causes(error)
        ) or any(
            frame.f_code.co_name == "<module>"
            and Path(frame.f_code.co_filename).resolve() in modules
            for cause in _causes(error)
            for frame, _ in traceback.walk_tb(cause.__traceback__)
        )

    def _log(self, error: BaseException) -> None:
        """To the file itself, since pytest may still be capturing the output."""
        with open(os.path.join(self._project.home, "log"), "a", errors="backslashreplace") as log:
            traceback.print_exception(error, file=log)


class _Capturing:
    """A second plugin, since one object can implement a hook only once."""

    def __init__(self, session: Session) -> None:
        self._session = session

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        self._session._callbacks.capturing()


def test_id(item: pytest.Item, project: Project) -> str:
    """Its node id, as pytest takes it at the project's root."""
    return project.real_paths(_from_root(item.nodeid, item.config, project))


def describe_items(items: Sequence[pytest.Item], project: Project) -> tuple[Item, ...]:
    sources: dict[object, str] = {}
    for function in {getattr(item, "function", None) for item in items}:
        with suppress(OSError, TypeError):
            sources[function] = storable(textwrap.dedent(inspect.getsource(function)), 20_000)  # type: ignore[arg-type]
    files = {path: project.relative(str(path)) for path in {item.path for item in items}}
    return tuple(
        Item(
            id=test_id(item, project),
            file=files[item.path],
            line=(item.location[1] or 0) + 1,
            source=sources.get(getattr(item, "function", None), ""),
            weak=item.get_closest_marker("weak") is not None,
        )
        for item in items
    )


def _from_root(node_id: str, config: pytest.Config, project: Project) -> str:
    if str(config.rootpath) == project.root:
        return node_id or "."
    path, separator, rest = node_id.partition("::")
    relative = os.path.relpath(config.rootpath / path, project.root).replace(os.sep, "/")
    return f"{relative}{separator}{rest}"


def _is_ours(code: Any) -> bool:
    """Mutator's own plugin is among the project's files when Mutator is run on itself."""
    return bool(code.co_filename.endswith(os.path.join("mutator", "plugin.py")))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _neutralize(options: Any) -> None:
    for name, value in _NEUTRAL_OPTIONS.items():
        if hasattr(options, name):
            setattr(options, name, value)
