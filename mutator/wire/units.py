"""Units: the outermost functions of a file, which is what gets swapped, and cached by."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef

# Probes find the table of hits among the builtins, so a module's own names stay as they are.
HITS = "__mutator_hits__"
HIT = "__mutator_hit__"


class Unit(NamedTuple):
    classes: tuple[str, ...]
    node: Function

    @property
    def name(self) -> str:
        return ".".join((*self.classes, self.node.name))


def units(tree: ast.Module) -> Iterator[Unit]:
    pending: list[tuple[tuple[str, ...], ast.AST]] = [((), tree)]
    while pending:
        classes, node = pending.pop()
        if isinstance(node, Function):
            yield Unit(classes, node)
        elif not isinstance(node, ast.expr):
            if isinstance(node, ast.ClassDef):
                classes = (*classes, node.name)
            pending += [(classes, child) for child in reversed(list(ast.iter_child_nodes(node)))]


def first_line(statement: ast.stmt) -> int:
    """Decorators included."""
    decorators: list[ast.expr] = getattr(statement, "decorator_list", [])
    return decorators[0].lineno if decorators else statement.lineno


def has_docstring(node: ast.AST) -> bool:
    documentable = Function | ast.ClassDef | ast.Module
    return isinstance(node, documentable) and ast.get_docstring(node, clean=False) is not None


def placed_at(anchor: ast.stmt | ast.expr) -> dict[str, int]:
    line, column = anchor.lineno, anchor.col_offset
    return {"lineno": line, "end_lineno": line, "col_offset": column, "end_col_offset": column}


def statement_probe(number: int, anchor: ast.stmt) -> ast.stmt:
    """`HITS[number] = 1`"""
    at = placed_at(anchor)
    table = ast.Name(HITS, ast.Load(), **at)
    slot = ast.Subscript(table, ast.Constant(number, None, **at), ast.Store(), **at)
    return ast.Assign([slot], ast.Constant(1, None, **at), None, **at)


def probe_entry(function: Function, number: int) -> None:
    function.body.insert(has_docstring(function), statement_probe(number, function.body[0]))


def probe_units(tree: ast.Module, numbers: dict[str, int]) -> ast.Module:
    """Have each unit report that it was entered."""
    for unit in list(units(tree)):
        if unit.name in numbers:
            probe_entry(unit.node, numbers[unit.name])
    return tree
