"""Adds probes to source code, so that a run can tell which parts of it ran.

A probe sets one byte of a shared table. There are two kinds: one on each *region* (a statement, or
an expression that may be skipped), and a cheaper one on the entry of each top-level function.
"""

import ast
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

Function = ast.FunctionDef | ast.AsyncFunctionDef

# Probes find the table of hits among the builtins, so a module's own names stay as they are.
HITS = "__mutator_hits__"
HIT = "__mutator_hit__"


class TopLevelFunction(NamedTuple):
    """A function or method that is inside no other function. It is swapped and cached whole."""

    classes: tuple[str, ...]
    node: Function

    @property
    def name(self) -> str:
        return ".".join((*self.classes, self.node.name))


def top_level_functions(tree: ast.Module) -> Iterator[TopLevelFunction]:
    pending: list[tuple[tuple[str, ...], ast.AST]] = [((), tree)]
    while pending:
        classes, node = pending.pop()
        if isinstance(node, Function):
            yield TopLevelFunction(classes, node)
        elif not isinstance(node, ast.expr):
            if isinstance(node, ast.ClassDef):
                classes = (*classes, node.name)
            pending += [(classes, child) for child in reversed(list(ast.iter_child_nodes(node)))]


def first_line(statement: ast.stmt) -> int:
    """The line on which a statement begins, its decorators included."""
    decorators: list[ast.expr] = getattr(statement, "decorator_list", [])
    return decorators[0].lineno if decorators else statement.lineno


def has_docstring(node: ast.AST) -> bool:
    documentable = Function | ast.ClassDef | ast.Module
    return isinstance(node, documentable) and ast.get_docstring(node, clean=False) is not None


def _placed_at(anchor: ast.stmt | ast.expr) -> dict[str, int]:
    line, column = anchor.lineno, anchor.col_offset
    return {"lineno": line, "end_lineno": line, "col_offset": column, "end_col_offset": column}


def _statement_probe(number: int, anchor: ast.stmt) -> ast.stmt:
    """`HITS[number] = 1`"""
    at = _placed_at(anchor)
    table = ast.Name(HITS, ast.Load(), **at)
    slot = ast.Subscript(table, ast.Constant(number, None, **at), ast.Store(), **at)
    return ast.Assign([slot], ast.Constant(1, None, **at), None, **at)


def _probe_entry(function: Function, number: int) -> None:
    function.body.insert(has_docstring(function), _statement_probe(number, function.body[0]))


def probe_functions(tree: ast.Module, numbers: dict[str, int]) -> ast.Module:
    """Have each top-level function report that it was entered."""
    for function in list(top_level_functions(tree)):
        if function.name in numbers:
            _probe_entry(function.node, numbers[function.name])
    return tree


Point = tuple[int, int]  # a line, and a column in UTF-8 bytes as `ast` counts them

# For each kind of node, the fields that it does not always evaluate.
_CONDITIONAL: dict[type[ast.AST], tuple[str, ...]] = {
    ast.Assert: ("msg",),
    ast.BoolOp: ("values",),
    ast.DictComp: ("key", "value"),
    ast.ExceptHandler: ("type",),
    ast.GeneratorExp: ("elt",),
    ast.IfExp: ("body", "orelse"),
    ast.Lambda: ("body",),
    ast.ListComp: ("elt",),
    ast.SetComp: ("elt",),
    ast.comprehension: ("ifs",),
    ast.match_case: ("guard",),
}


class Region(NamedTuple):
    start: Point
    end: Point
    probe: int
    is_body: bool = False  # of a function


def probe_regions(tree: ast.Module, numbers: Iterator[int]) -> list[Region]:
    """Add the probes to the tree. The regions come back sorted, outer before inner."""
    regions: list[Region] = []

    def claim(start: Point, last: ast.stmt | ast.expr, *, is_body: bool = False) -> int:
        end = (last.end_lineno or 0, last.end_col_offset or 0)
        regions.append(Region(start, end, next(numbers), is_body))
        return regions[-1].probe

    def probed_expression(node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Starred):
            return node
        return _expression_probe(claim((node.lineno, node.col_offset), node), node)

    def probed_block(block: list[ast.stmt], keep: int) -> list[ast.stmt]:
        probed = block[:keep]
        for statement in block[keep:]:
            if not (isinstance(statement, ast.ImportFrom) and statement.module == "__future__"):
                probed.append(_statement_probe(claim(start_of(statement), statement), statement))
            probed.append(statement)
        return probed

    for node in list(_evaluated_nodes(tree)):
        if isinstance(node, Function):
            entry = claim(start_of(node.body[0]), node.body[-1], is_body=True)
        for field, value in ast.iter_fields(node):
            if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                setattr(node, field, probed_block(value, field == "body" and has_docstring(node)))
            elif value and field in _CONDITIONAL.get(type(node), ()):
                if isinstance(value, list):
                    setattr(node, field, [probed_expression(part) for part in value])
                else:
                    setattr(node, field, probed_expression(value))
        if isinstance(node, Function):
            _probe_entry(node, entry)
    return sorted(regions, key=lambda r: (r.start, -r.end[0], -r.end[1], r.probe))


def start_of(statement: ast.stmt) -> Point:
    return first_line(statement), statement.col_offset


def _evaluated_nodes(tree: ast.AST) -> Iterator[ast.AST]:
    """The nodes that can take a probe, parents first.

    Annotations may become text, and the parts of f-strings have no true positions.
    """
    pending = [tree]
    while pending:
        node = pending.pop()
        yield node
        annotations = (getattr(node, "annotation", None), getattr(node, "returns", None))
        if not isinstance(node, ast.JoinedStr):
            pending += [child for child in ast.iter_child_nodes(node) if child not in annotations]


def _expression_probe(number: int, node: ast.expr) -> ast.expr:
    """`HIT(number, 1) or node`; the call gives None, so the value is the node's."""
    at = _placed_at(node)
    arguments: list[ast.expr] = [ast.Constant(number, None, **at), ast.Constant(1, None, **at)]
    call = ast.Call(ast.Name(HIT, ast.Load(), **at), arguments, [], **at)
    return ast.copy_location(ast.BoolOp(ast.Or(), [call, node]), node)


class Compiled(NamedTuple):
    """An unmutated source file, compiled with each kind of probe."""

    text: str
    stamp: tuple[int, int]  # its size and time in a private copy, which tell that it is unmutated
    function_numbers: dict[str, int]
    code: dict[str, CodeType]


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """This code, and all that it defines."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)
