"""Everything outside the mutated functions that a cell could depend on, as digests."""

import ast
import os
import re
import site
import sys
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from mutator.digests import digest, file_digest, harness_digest
from mutator.discovery import project_files
from mutator.rewrite.source import parse_quietly

from .plan import Plan
from .subjects import Baseline
from .units import Function, has_docstring, units

# Prose and reports count only if a test reads them.
_PROSE = (".md", ".rst", ".txt", ".log", ".html", ".png", ".svg", ".diff", ".patch", ".coverage")
_READ_BY_LIBC_OR_PYTHON = re.compile(r"PYTHON.*|LC_.*|LANG|TZ|LD_.*")
_VOLATILE = {"_", "OLDPWD", "PWD", "SHLVL", "COLUMNS", "LINES", "PYTEST_CURRENT_TEST"}


class Watched(Struct, frozen=True):
    """What the unmutated run took from outside, by name."""

    variables: tuple[str, ...]
    files: tuple[str, ...]  # that it read or imported, from the root where they are inside it
    written: tuple[str, ...]  # and never read, so their content is of no account

    @staticmethod
    def of(plan: Plan, baseline: Baseline) -> "Watched":
        usages = [baseline.collected.usage, *(s.recorded.usage for s in baseline.subjects)]
        libraries = (os.path.dirname(os.__file__), *site.getsitepackages(), _HARNESS)
        read = {file for usage in usages for file in usage.files | usage.modules}
        read = {file for file in read if not file.startswith(libraries)}
        written = baseline.writable or frozenset()
        scratch = {path for s in baseline.subjects for path in s.traces.created}

        def names(paths: Iterable[str]) -> tuple[str, ...]:
            inside = f"{plan.root}{os.sep}"
            return tuple(sorted(path.removeprefix(inside).replace(os.sep, "/") for path in paths))

        variables = {name for usage in usages for name in usage.variables}
        unread = written - (read - scratch)
        return Watched(tuple(sorted(variables - _VOLATILE)), names(read - unread), names(unread))


_HARNESS = str(Path(__file__).resolve().parents[1])


class Inputs:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        # Read now: a file that is edited during the run must not pass for the one that ran.
        self.tree = {
            file.relative_to(plan.root).as_posix(): file_digest(file)
            for file in project_files(plan.root)
            if not file.name.endswith(_PROSE) and not file.is_relative_to(plan.out)
        }

    def everything(self, watched: Watched) -> str:
        return digest(self._settings(watched), self._files(watched))

    def context(self, watched: Watched, test_files: set[str]) -> str:
        """The same, less the bodies of the sources' functions and the tests themselves."""
        files = self._files(watched)
        for name, source in self._plan.sources.items():
            files[name] = _skeleton(source.text, is_test=False)
        for name in test_files.difference(self._plan.sources):
            if name.endswith(".py") and name in files and Path(name).stem not in self._imported:
                files[name] = _skeleton((self._plan.root / name).read_bytes(), is_test=True)
        # A new test file with nothing else in it is no change to the other tests.
        return digest(self._settings(watched), {n: d for n, d in files.items() if d})

    def _files(self, watched: Watched) -> dict[str, str]:
        outside = (name for name in watched.files if name not in self.tree)
        files = self.tree | {name: file_digest(self._plan.root / name) for name in outside}
        for name in watched.written:
            files.pop(name, None)
        return files

    def _settings(self, watched: Watched) -> object:
        plan, request = self._plan, self._plan.request
        names = {*watched.variables, *filter(_READ_BY_LIBC_OR_PYTHON.fullmatch, os.environ)}
        installed = [entry.name for folder in sys.path[1:] for entry in Path(folder).glob("*-info")]
        return (
            harness_digest(),
            (plan.seed, plan.first_kill, plan.reference, request.runs, request.pytest_args),
            {name: os.fsencode(os.environ[name]) for name in names if name in os.environ},
            sorted(set(installed)),
        )

    @cached_property
    def _imported(self) -> set[str]:
        """Every word of every line that might import a test file."""
        texts = (
            (self._plan.root / n).read_bytes()
            for n in self.tree
            if n.endswith(".py") and self.tree[n]
        )
        lines = (
            line
            for text in texts
            for line in re.findall(rb"import\s*\([^)]*\)|.*(?:import|pytest_plugins).*", text)
        )
        return {word.decode() for line in lines for word in re.findall(rb"\w+", line)}


def _skeleton(source: str | bytes, *, is_test: bool) -> str:
    """A digest of what a module does when it is imported, wherever its lines are."""
    tree = parse_quietly(source)  # type: ignore[arg-type]
    if is_test:
        tree.body = [statement for statement in tree.body if not _is_local_to_tests(statement)]
        return digest(ast.dump(tree)) if tree.body else ""
    for unit in list(units(tree)):
        yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(unit.node))
        unit.node.body = unit.node.body[: has_docstring(unit.node)] + [ast.Pass()] * yields
    return digest(ast.dump(tree))


def _is_local_to_tests(statement: ast.stmt) -> bool:
    if isinstance(statement, Function | ast.ClassDef):
        return statement.name.lower().startswith("test")
    return False
