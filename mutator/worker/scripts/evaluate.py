"""Runs one script after another, and writes down all that a test could see of each."""

import ast
import asyncio
import dis
import inspect
import io
import itertools
import os
import random
import shutil
import tempfile
import traceback
import warnings
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from pathlib import Path
from types import CodeType
from typing import Any

from mutator.wire.scripts import (
    PRINTED,
    RESULT,
    Observation,
    main_expression,
    operand_name,
    operands,
)
from mutator.worker.context import Project

from .confine import Confinement
from .facets import MOST_ITEMS, Facet, Facets
from .names import Names
from .public import class_key

_FILE = "<script>"
_SECONDS = 0.05
_FIRST_OF_MANY = 5
_MOST_FILES = 10
_RAISE = dis.opmap["RAISE_VARARGS"]
_NOT_IMPLEMENTED = ("unsupported operand", "not supported between")
_MAY_CHANGE = ast.List | ast.Dict | ast.Set | ast.Call | ast.Subscript | ast.BinOp


class Evaluator:
    def __init__(self, project: Project, names: Names, confinement: Confinement) -> None:
        self._project, self._names, self._confinement = project, names, confinement
        with confinement.confined():
            self._imported = names.namespace()
        self._folder = Path(tempfile.mkdtemp()).resolve()
        self._facets = Facets(project, names, str(self._folder))
        os.chdir(self._folder)

    def observe(self, script: str) -> Observation:
        project, confinement = self._project, self._confinement
        namespace: dict[str, Any] = {"tmp_path": self._folder}
        random.seed(hash(script))  # only an interpreter with other hashes draws otherwise
        project.memory.take()
        project.clock.allow(_SECONDS)
        try:
            with confinement.confined():
                observation = self._observe(script, namespace)
        except BaseException:
            observation = Observation("stopped")
        if confinement.was_stopped or project.clock.expired:
            observation = Observation("stopped")
        project.clock.allow(1)
        for path in self._folder.iterdir() if confinement.has_written else ():
            shutil.rmtree(path, ignore_errors=True)
            path.unlink(missing_ok=True)
        return observation._replace(hits=project.memory.take_mask(), uses_cwd=confinement.uses_cwd)

    def _observe(self, script: str, namespace: dict[str, Any]) -> Observation:
        output, form, known = io.StringIO(), "{}", {*self._imported, *namespace, "__builtins__"}
        namespace |= self._imported
        with redirect_stdout(output), warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            try:
                code, last_operands = _compiled(script)
                warned.clear()  # of the compiler
                exec(code, namespace)
                form = _form_for(namespace.get(RESULT))
                if form != "{}":
                    form, namespace[RESULT] = _consumed(form, namespace[RESULT])
            except Exception as error:
                is_meant = self._is_meant(error, script) and self._names.of(type(error))
                name = self._names.of(type(error)) or type(error).__name__
                ending = Observation("refused" if is_meant else "crashed", error=name, form=form)
                return ending._replace(warning=self._category(warned))
            printed, warning = output.getvalue(), self._category(warned)
            variables = sorted(namespace.keys() - known, key=lambda name: (name != RESULT, name))
            facets = [f for name in variables for f in self._facets.of(name, namespace[name])]
        if self._confinement.has_written or "tmp_path" in script:
            facets += self._files()
        values = [namespace.get(name) for name in last_operands]
        classes = enumerate(map(self._class_of, values))
        return Observation(
            "returned",
            warning=warning,
            facets=dict([*facets, *self._facets.of(PRINTED, printed)]),
            form=form,
            result_class=self._class_of(namespace.get(RESULT)),
            receiver=next(((index, key) for index, key in classes if key), None),
        )

    def _category(self, warned: list[warnings.WarningMessage]) -> str:
        meant = (each.category for each in warned if each.category is not ResourceWarning)
        return next((self._names.of(category) or "Warning" for category in meant), "")

    def _class_of(self, value: object) -> str:
        kind = type(value)
        with suppress(TypeError, OSError):
            if kind.__module__ != "builtins" and self._project.owns(inspect.getfile(kind)):
                return class_key(kind)
        return ""

    def _is_meant(self, error: Exception, script: str) -> bool:
        """Whether the project raised it with a `raise`, or its operator declined, at the end."""
        frames = traceback.walk_tb(error.__traceback__)
        lines = {line for frame, line in frames if frame.f_code.co_filename == _FILE}
        if lines - {script.count("\n") + 1} or isinstance(error, AssertionError | SyntaxError):
            return False
        last = error.__traceback__
        while last and last.tb_next:
            last = last.tb_next
        assert last is not None
        code = last.tb_frame.f_code
        if code.co_filename == _FILE:
            return any(words in str(error) for words in _NOT_IMPLEMENTED)
        return self._project.owns(code.co_filename) and code.co_code[last.tb_lasti] == _RAISE

    def _files(self) -> Iterator[Facet]:
        files = sorted(path for path in self._folder.rglob("*") if path.is_file())
        for path in files[:_MOST_FILES]:
            written = f"(tmp_path / {path.relative_to(self._folder).as_posix()!r})"
            content = path.read_bytes()
            if content.isascii() and b"\r" not in content:
                yield from self._facets.of(f"{written}.read_text()", content.decode())
            else:
                yield from self._facets.of(f"{written}.read_bytes()", content)
        names = sorted(os.listdir(self._folder))
        yield from self._facets.of("sorted(path.name for path in tmp_path.iterdir())", names)


class _Naming(ast.NodeTransformer):
    """Puts `(name := ...)` around those of some nodes whose values a call may change."""

    def __init__(self, names: dict[ast.expr, str]) -> None:
        self._names = names

    def visit(self, node: Any) -> Any:
        if node not in self._names:
            return self.generic_visit(node)
        named = ast.copy_location(ast.NamedExpr(_name(self._names[node], node), node), node)
        return named if isinstance(node, _MAY_CHANGE) else node


def _compiled(script: str) -> tuple[CodeType, list[str]]:
    """Code that also keeps the result, and the last line's operands, which it gives names for."""
    tree = ast.parse(script)
    last = tree.body[-1]
    parts = operands(main_expression(last))
    names = [p.id if isinstance(p, ast.Name) else operand_name(n) for n, p in enumerate(parts)]
    _Naming(dict(zip(parts, names, strict=True))).visit(last)
    if isinstance(last, ast.Expr):
        tree.body[-1] = ast.copy_location(ast.Assign([_name(RESULT, last)], last.value), last)
    return compile(tree, _FILE, "exec", dont_inherit=True), names


def _name(name: str, place: ast.AST) -> ast.Name:
    return ast.copy_location(ast.Name(name, ast.Store()), place)


def _form_for(value: object) -> str:
    if inspect.iscoroutine(value):
        return "asyncio.run({})"
    return "list({})" if isinstance(value, Iterator) and not isinstance(value, io.IOBase) else "{}"


def _consumed(form: str, value: Any) -> tuple[str, object]:
    if inspect.iscoroutine(value):
        return form, asyncio.run(asyncio.wait_for(value, _SECONDS))
    items = list(itertools.islice(value, MOST_ITEMS + 1))
    if len(items) > MOST_ITEMS:
        return f"list(islice({{}}, {_FIRST_OF_MANY}))", items[:_FIRST_OF_MANY]
    return form, items
