"""Puts a probe on each region: each statement, and each expression that may be skipped."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from .units import HIT, Function, first_line, has_docstring, placed_at, probe_entry, statement_probe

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
                probed.append(statement_probe(claim(start_of(statement), statement), statement))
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
            probe_entry(node, entry)
    return sorted(regions, key=lambda r: (r.start, -r.end[0], -r.end[1], r.probe))


def start_of(statement: ast.stmt) -> Point:
    return first_line(statement), statement.col_offset


def _evaluated_nodes(tree: ast.AST) -> Iterator[ast.AST]:
    """Parents first. Annotations may become text, and f-strings have no true positions."""
    pending = [tree]
    while pending:
        node = pending.pop()
        yield node
        annotations = (getattr(node, "annotation", None), getattr(node, "returns", None))
        if not isinstance(node, ast.JoinedStr):
            pending += [child for child in ast.iter_child_nodes(node) if child not in annotations]


def _expression_probe(number: int, node: ast.expr) -> ast.expr:
    """`HIT(number, 1) or node`; the call gives None, so the value is the node's."""
    at = placed_at(node)
    arguments: list[ast.expr] = [ast.Constant(number, None, **at), ast.Constant(1, None, **at)]
    call = ast.Call(ast.Name(HIT, ast.Load(), **at), arguments, [], **at)
    return ast.copy_location(ast.BoolOp(ast.Or(), [call, node]), node)
