"""Finds functions and assignments in source files.

Constants come from the source and not from the running program. Its bytecode holds whatever pytest
or a coverage tool has added, and its variables whatever earlier tests have left in them.
"""

import ast
import linecache
import os
import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from types import CodeType

from .literals import Function, Mentions, bound_name

Binding = ast.expr | ast.Import | ast.ImportFrom

_ENGINE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_COMPREHENSIONS = ("<listcomp>.", "<setcomp>.", "<dictcomp>.", "<genexpr>.")

# A mutation run sets this, to give the text of the files that it mutates. It gets a path, and the
# code that is looked for there, if any. For other files it returns None.
supplied_text: Callable[[str, CodeType | None], str | None] | None = None


class Outline:
    """The functions of one file, and what each of its scopes binds names to.

    A scope is named as in a `__qualname__`: "" for the module, "Shop." or "price.<locals>.".
    """

    def __init__(self, tree: ast.Module) -> None:
        self._bindings: dict[str, dict[str, list[Binding]]] = defaultdict(lambda: defaultdict(list))
        self._entered: set[str] = set()
        self._functions: dict[str, list[Function]] = defaultdict(list)
        self._mentions: dict[ast.AST, Mentions] = {}
        self._unread: dict[str, list[ast.AST]] = defaultdict(list, {"": [*tree.body]})

    def mentions(self, node: ast.AST, *, is_called: bool = False) -> Mentions:
        if node not in self._mentions:
            is_function = is_called and isinstance(node, Function)
            read = Mentions.of_function if is_function else Mentions.of_value
            self._mentions[node] = read(node)  # type: ignore[arg-type]
        return self._mentions[node]

    def bindings(self, scope: str) -> Mapping[str, list[Binding]]:
        self._enter(scope)
        return self._bindings[scope]

    def bound(self, scope: str, name: str) -> list[Binding]:
        return self.bindings(scope).get(name, [])

    def functions(self, code: CodeType) -> list[Function]:
        """The definition of this code, or several if they cannot be told apart."""
        name = qualified_name(code)
        self._enter(name[: name.rfind(".") + 1])
        found = self._functions.get(name, [])
        if len(found) > 1 or code.co_name == "<lambda>":
            found = [node for node in found if _first_line(node) == code.co_firstlineno]
        if len(found) > 1:  # lambdas on one line
            starts = {(line, column) for line, _, column, _ in code.co_positions()}
            found = [node for node in found if _holds_any(node, starts)] or found
        return found

    def _enter(self, scope: str) -> None:
        """Read a scope and those around it. The others stay unread, to save time."""
        if scope in self._entered:
            return
        self._entered.add(scope)
        for end in range(len(scope) + 1):
            pending = self._unread.pop(scope[:end], [])
            while pending:
                pending += self._read(pending.pop(), scope[:end])

    def _read(self, node: ast.AST, scope: str) -> list[ast.AST]:
        """Note what a node defines, and return its parts that are in the same scope."""
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                name = scope + getattr(node, "name", "<lambda>")
                self._functions[name].append(node)
                body = [node.body] if isinstance(node, ast.Lambda) else node.body
                self._unread[f"{name}.<locals>."] += body
                return [node.args, *getattr(node, "decorator_list", ())]
            case ast.ClassDef(name):
                self._unread[f"{scope}{name}."] += node.body
                return []
            case ast.Assign(targets, value):
                self._bind(scope, targets, value)
            case ast.AnnAssign(target, value=ast.expr() as value):
                self._bind(scope, [target], value)
            case ast.AugAssign(target, value=value):
                self._bind(scope, [target], value)
            case ast.Import(aliases) | ast.ImportFrom(names=aliases):
                for alias in aliases:
                    self._bindings[scope][bound_name(alias)].append(node)
        return list(ast.iter_child_nodes(node))

    def _bind(self, scope: str, targets: list[ast.expr], value: ast.expr) -> None:
        for target in targets:
            match target, value:
                case ast.Name(name) | ast.Subscript(ast.Name(name)), _:
                    self._bindings[scope][name].append(value)
                case ast.Tuple(names), ast.Tuple(values) if len(names) == len(values):
                    for one_name, one_value in zip(names, values, strict=True):
                        self._bind(scope, [one_name], one_value)
                case ast.Tuple(names), _:
                    self._bind(scope, names, value)


def outline_of(path: str, code: CodeType | None = None) -> Outline | None:
    """The outline of a file, or None if its source is not to be had."""
    if supplied_text is not None and (text := supplied_text(path, code)) is not None:
        return _parsed(text)
    try:
        status = os.stat(path)
    except (OSError, ValueError):  # a notebook keeps its cells in `linecache`
        return _parsed("".join(linecache.getlines(path))) if path in linecache.cache else None
    return _read_file(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=256)
def _read_file(path: str, *version: int) -> Outline | None:
    try:
        with open(path, "rb") as file:
            return _parsed(file.read())
    except OSError:
        return None


@lru_cache(maxsize=256)
def _parsed(text: str | bytes) -> Outline | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return Outline(ast.parse(text))
    except (SyntaxError, ValueError, RecursionError):
        return None


@cache
def is_project_file(path: str) -> bool:
    """Whether it is the user's own: not Python's, an installed package's or this engine's."""
    if path.startswith((_ENGINE, _STANDARD_LIBRARY, "<frozen ", "<attrs ")):
        return False
    return {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))


def qualified_name(code: CodeType) -> str:
    name = code.co_qualname
    if "<" in name:
        for part in _COMPREHENSIONS:
            name = name.replace(part, "")
    return name


def _first_line(node: Function) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def _holds_any(node: Function, starts: set[tuple[int | None, int | None]]) -> bool:
    parts = (part for part in ast.walk(node) if isinstance(part, ast.expr) and part is not node)
    return any((part.lineno, part.col_offset) in starts for part in parts)
