"""Finds the syntax of a function that is running."""

import ast
import functools
import linecache
from types import CodeType

from mutator.compiling import parse_quietly
from mutator.wire.probes import Function, first_line


def nodes_of(code: CodeType) -> list[Function | ast.Lambda]:
    """Empty if its source cannot be found. Several lambdas may share a line."""
    return _functions(code.co_filename).get((code.co_name, code.co_firstlineno), [])


@functools.cache
def _functions(file: str) -> dict[tuple[str, int], list[Function | ast.Lambda]]:
    found: dict[tuple[str, int], list[Function | ast.Lambda]] = {}
    try:
        tree = parse_quietly("".join(linecache.getlines(file)))
    except SyntaxError:
        return found
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
        elif isinstance(node, Function):
            found[node.name, first_line(node)] = [node]
    return found
