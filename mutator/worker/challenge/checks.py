"""Reads a test, with all the test code that it can lead to, for checks that could fail.

Whatever cannot be read, or is not known to be harmless, may hold a check.
"""

import ast
import builtins
import functools
import inspect
import re
import sys
from collections.abc import Iterator, Mapping, Set
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import pytest

from mutator.check.takeover import is_for_all
from mutator.wire.probes import Function, nested_code
from mutator.worker.context import Project
from mutator.worker.examples.as_python import attributes_of
from mutator.worker.loading.import_hook import module_file
from mutator.worker.syntax import nodes_of

_CHECKING_NAME = re.compile("_*(assert|fail)")
_RUN_ANYTHING = {"__import__", "eval", "exec", "getattr", "globals", "vars"} | {
    *("doctest", "importlib", "runpy", "subprocess", "unittest"),
}
# With these a test can fail on purpose, though it has no `assert` or `raise`.
_FAIL_WITHOUT_ASSERT = {
    "side_effect",
    "set_exception",
    "throw",
    "filterwarnings",
    "simplefilter",
} | {
    *("_exit", "abort", "exit", "quit"),
}
_HARMLESS_IN_ENGINES = {"assume", "classify", "collect", "event", "label", "note", "target"} | {
    *("approx", "importorskip", "skip"),
}
_HARMLESS_FIXTURES = {"capfd", "caplog", "capsys", "monkeypatch", "tmp_path", "tmp_path_factory"}
_HARMLESS_DECORATOR = re.compile(
    r"(\w+\.)*(for_all|given|settings|example|seed|fixture|composite|patch(\.\w+)?|mark\.\w+"
    r"|staticmethod|classmethod|property|wraps|cache|contextmanager)"
)
_XUNIT = re.compile("(set_?up|tear_?down)_?(module|function)", re.IGNORECASE)
_SWALLOWING = {"AssertionError", "Exception", "BaseException"}
_MOCKS = re.compile(r"(\w+\.)*(\w*Mock|patch(\.\w+)?|create_autospec)")
_NAME_FIELDS = ("id", "attr", "arg")
_MOST_VALUES = 5000

Place = tuple[str, int]


class Checks:
    def __init__(
        self, project: Project, item: pytest.Item, ran: Mapping[CodeType, dict[str, Any]]
    ) -> None:
        """`ran` is the code outside the sources that the test has run, with its globals."""
        self._project = project
        self._live: dict[Place, ast.AST] = {}  # the checks that could fail
        self._idle: list[str] = []  # why each of the others cannot
        self._is_all_read = isinstance(item, pytest.Function)
        self._read: dict[int, object] = {}
        self._mocks: set[str] = set()
        self._compares: list[str] = []
        self._place = f"{project.relative(str(item.path))}:{(item.location[1] or 0) + 1}"
        if isinstance(item, pytest.Function):
            self._read_item(item)
        for code, namespace in ran.items():
            is_nested = code.co_name.startswith("<") and code.co_name != "<lambda>"
            if not is_nested and code.co_flags & inspect.CO_OPTIMIZED:
                self._read_code(code, namespace)

    def why_none_can_fail(self) -> str:
        if self._live or not self._is_all_read:
            return ""
        reasons = self._idle or [f"It has no check: the test at {self._place} only runs the code."]
        return " ".join(dict.fromkeys([*reasons, *self._compares]))

    def signs(self, lines_run: Set[Place]) -> tuple[str, ...]:
        found = list(self._idle)
        for place, node in self._live.items():
            where = self._where(*place)
            if place not in lines_run and not isinstance(node, ast.Raise):
                found.append(f"The check at {where} never ran.")
            elif _compares_with_itself(node):
                found.append(f"Both sides of the check at {where} are the same.")
            elif (roots := set(_roots(node))) and roots <= self._mocks:
                found.append(f"The check at {where} looks only at a mock.")
        return tuple(dict.fromkeys([*found, *self._compares]))

    def _where(self, file: str, line: int) -> str:
        return f"{self._project.relative(file)}:{line}"

    def _read_item(self, item: Any) -> None:
        test = item.function
        body = inspect.unwrap(getattr(getattr(test, "hypothesis", None), "inner_test", test))
        if isinstance(body, FunctionType):
            self._read_function(body, checks_by_return=is_for_all(test))
        else:
            self._is_all_read = False
        marks = item.iter_markers("filterwarnings")
        self._is_all_read &= not any("error" in str(mark.args) for mark in marks)
        if item.cls:
            self._read_value(item.cls)
        self._read_value([v for n, v in vars(item.module).items() if _XUNIT.fullmatch(n)])
        self._read_value(getattr(getattr(item, "callspec", None), "params", None))
        info = item._fixtureinfo
        fixtures = [each for definitions in info.name2fixturedefs.values() for each in definitions]
        functions = {each: inspect.unwrap(each.func) for each in fixtures}
        own = [each for each in fixtures if self._project.owns(inspect.getfile(functions[each]))]
        # What an installed plugin does around every test is no check of this one's.
        wanted = {name for asker in (info, *own) for name in asker.argnames}
        wanted.update(name for mark in item.iter_markers("usefixtures") for name in mark.args)
        self._is_all_read &= "request" not in wanted
        for each, function in functions.items():
            is_harmless = function.__name__ == "get_direct_param_fixture_func"
            is_harmless |= each.argname not in wanted or each.argname in _HARMLESS_FIXTURES
            if each in own or not is_harmless:
                self._read_value(function)

    def _read_value(self, value: Any) -> None:
        """Read all the code that this value has, or could be made to run."""
        if id(value) in self._read or type(value) in (int, float, str, bytes, bool, type(None)):
            return
        if len(self._read) > _MOST_VALUES:
            self._is_all_read = False
            return
        self._read[id(value)] = value
        parts: list[object] = []
        if isinstance(value, ModuleType | type | FunctionType) or inspect.isbuiltin(value):
            parts = self._parts_of_definition(value)
        elif isinstance(value, MethodType | staticmethod | classmethod):
            parts = [value.__func__]
        elif isinstance(value, property):
            parts = [value.fget, value.fset]
        elif isinstance(value, functools.partial):
            parts = [value.func, value.args, value.keywords]
        elif not (inspect.isdatadescriptor(value) or _is_harmless_tool(value)):
            parts = [type(value), *attributes_of(value).values()]
            parts += value.values() if isinstance(value, dict) else ()
            parts += value if isinstance(value, list | tuple | set | frozenset | dict) else ()
        for part in parts:
            self._read_value(part)

    def _parts_of_definition(self, value: Any) -> list[object]:
        module = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__ or "")
        file = value.__code__.co_filename if isinstance(value, FunctionType) else None
        file = file if file and not file.startswith("<") else module_file(module)
        if file and self._project.sources.name_of(file):
            return []
        if not (file and self._project.owns(file)):
            self._is_all_read &= _is_harmless(value, getattr(module, "__name__", ""))
        elif isinstance(value, FunctionType):
            if value.__code__.co_filename == file:  # else a dataclass has generated it
                self._read_function(value)
        elif isinstance(value, type):
            own = (v for n, v in vars(value).items() if not n.startswith(("test", "pytestmark")))
            return [*own, *(base for base in value.__bases__ if base.__name__ != "TestCase")]
        else:
            self._is_all_read = False
        return []

    def _read_function(self, function: FunctionType, *, checks_by_return: bool = False) -> None:
        self._read_code(function.__code__, function.__globals__, checks_by_return=checks_by_return)
        self._read_value(function.__defaults__)
        self._read_value(function.__kwdefaults__)
        for value in inspect.getclosurevars(function).nonlocals.values():
            self._read_value(value)

    def _read_code(
        self, code: CodeType, namespace: dict[str, Any], *, checks_by_return: bool = False
    ) -> None:
        if id(code) in self._read:
            return
        self._read.update((id(each), each) for each in nested_code(code))
        local = {name for each in nested_code(code) for name in each.co_varnames + each.co_freevars}
        local -= {name for each in nested_code(code) for name in each.co_names}
        names = {name: v for name, v in (vars(builtins) | namespace).items() if name not in local}
        self._is_all_read &= bool(nodes_of(code))
        for function in nodes_of(code):
            self._is_all_read &= not _may_fail_without_assert(function)
            pending: list[tuple[ast.AST, int]] = [(function, 0)]
            while pending:
                node, swallowed_at = pending.pop()
                if not self._resolves(node, names):
                    self._judge(node, code.co_filename, swallowed_at, checks_by_return)
                    pending += _children(node, swallowed_at)

    def _resolves(self, node: ast.AST, names: dict[str, Any]) -> bool:
        """Read the value of a global name, or of an attribute of a module."""
        if found := _look_up(node, names):
            self._read_value(found[0])
        return bool(found)

    def _judge(self, node: ast.AST, file: str, swallowed_at: int, checks_by_return: bool) -> None:
        where, condition = self._where(file, getattr(node, "lineno", 0)), None
        match node:
            case ast.Assert(test) | ast.Call(ast.Attribute(_, "assertTrue"), [test, *_]):
                condition = test
            case ast.Return(value) if checks_by_return and value and ast.unparse(value) != "None":
                condition, swallowed_at = value, 0
            case ast.Call(ast.Attribute(_, name)) if _CHECKING_NAME.match(name):
                pass
            case ast.Raise():
                swallowed_at = 0
            case _:
                return self._note(node, where)
        if condition and _is_always_true(condition):
            self._idle.append(f"The check at {where} is always true.")
        elif swallowed_at:
            self._idle.append(f"If the check at {where} fails, line {swallowed_at} swallows that.")
        else:
            self._live[file, node.lineno] = node

    def _note(self, node: ast.AST, where: str) -> None:
        match node:
            case ast.Attribute(_, name) if _CHECKING_NAME.match(name):
                self._is_all_read = False  # it is not called here, but may be somewhere
            case ast.Import() | ast.ImportFrom():
                self._is_all_read = False
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                called = (d.func if isinstance(d, ast.Call) else d for d in node.decorator_list)
                self._is_all_read &= all(
                    map(_HARMLESS_DECORATOR.fullmatch, map(ast.unparse, called))
                )
            case ast.Expr(ast.Compare()):
                self._compares.append(f"The comparison at {where} is not asserted.")
            case ast.Assign([ast.Name(name)], ast.Call(maker)) | ast.withitem(
                ast.Call(maker), ast.Name(name)
            ) if _MOCKS.fullmatch(ast.unparse(maker)):
                self._mocks.add(name)


def _look_up(node: ast.AST, names: dict[str, Any]) -> tuple[object] | None:
    if isinstance(node, ast.Name) and node.id in names:
        return (names[node.id],)
    if isinstance(node, ast.Attribute) and (owner := _look_up(node.value, names)):
        members = vars(owner[0]) if isinstance(owner[0], ModuleType) else {}
        return (members[node.attr],) if node.attr in members else None
    return None


def _children(node: ast.AST, swallowed_at: int) -> list[tuple[ast.AST, int]]:
    """The parts that run, each with the line that swallows its failed assertions, or 0."""
    if isinstance(node, Function):
        return [(statement, 0) for statement in node.body]
    if isinstance(node, ast.Lambda | ast.GeneratorExp):  # it may run anywhere
        swallowed_at = 0
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.Call(ast.Attribute(owner, name)) if _CHECKING_NAME.match(name):
            children[0] = owner
    line = 0
    if isinstance(node, ast.Try):
        line = next((each.lineno for each in node.handlers if _catches_assertions(each.type)), 0)
    elif isinstance(node, ast.With) and isinstance(first := node.items[0].context_expr, ast.Call):
        suppresses = ast.unparse(first.func) in ("suppress", "contextlib.suppress")
        line = node.lineno * (suppresses and any(map(_catches_assertions, first.args)))
    body = node.body if line and isinstance(node, ast.Try | ast.With) else []
    return [(child, line if child in body else swallowed_at) for child in children]


def _may_fail_without_assert(function: ast.AST) -> bool:
    words = (getattr(node, field, None) for node in ast.walk(function) for field in _NAME_FIELDS)
    return not _FAIL_WITHOUT_ASSERT.isdisjoint(words)


def _catches_assertions(types: ast.expr | None) -> bool:
    listed = types.elts if isinstance(types, ast.Tuple) else [types]
    return any(each is None or ast.unparse(each) in _SWALLOWING for each in listed)


def _is_always_true(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value):
            return bool(value)
        case ast.Tuple(parts) | ast.List(parts):
            return any(not isinstance(part, ast.Starred) for part in parts)
        case ast.BoolOp(operator, parts):
            return (any if isinstance(operator, ast.Or) else all)(map(_is_always_true, parts))
        case ast.Compare(ast.Call(ast.Name("len")), [ast.GtE()], [ast.Constant(0)]):
            return True
    return isinstance(node, ast.Lambda | ast.GeneratorExp)


def _compares_with_itself(check: ast.AST) -> bool:
    match check:
        case (
            ast.Assert(ast.Compare(left, _, [right]))
            | ast.Return(ast.Compare(left, _, [right]))
            | ast.Call(_, [left, right, *_])
        ):
            return ast.dump(left) == ast.dump(right)
    return False


def _roots(check: ast.AST) -> Iterator[str]:
    return (node.id for node in ast.walk(check) if isinstance(node, ast.Name) and node.id != "self")


def _is_harmless(definition: Any, module: str) -> bool:
    """Whether code from outside the project is known to check nothing."""
    package = module.partition(".")[0]
    if module == "unittest.mock" or _is_harmless_tool(definition):
        return True
    is_standard = package in sys.stdlib_module_names and package not in _RUN_ANYTHING
    return is_standard and definition.__name__ not in _RUN_ANYTHING


def _is_harmless_tool(value: Any) -> bool:
    """Whether it is one of the helpers of pytest or of a property engine that check nothing."""
    for module in map(sys.modules.get, ("pytest", "hypothesis", "mutator.check")):
        if module and any(vars(module).get(name) is value for name in _HARMLESS_IN_ENGINES):
            return True
    return False
