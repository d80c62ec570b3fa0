"""Parses a file with libcst, and finds the line at fault when that fails.

libcst fails on a few rare forms that Python accepts. Its errors are of many types, and come
with no line or a wrong one, so the line is found by parsing ever smaller parts of the file.
"""

import ast
from collections.abc import Sequence

import libcst as cst

from mutator.compiling import parse_quietly
from mutator.rewrite.source import OR_EXCLUDE_IT, SourceError, SourceFile


def parse_module(source: SourceFile) -> cst.Module:
    parsed = _try_to_parse(source.text)
    if isinstance(parsed, cst.Module):
        return parsed
    cause = parsed.message if isinstance(parsed, cst.ParserSyntaxError) else str(parsed)
    raise libcst_error(source, _line_at_fault(source.text), cause or type(parsed).__name__)


def libcst_error(source: SourceFile, line: int | None, cause: str) -> SourceError:
    return SourceError(
        source.path,
        line,
        f"Python accepts this, but libcst does not: {' '.join(cause.split()).rstrip('.')}.",
        f"Write it another way, {OR_EXCLUDE_IT}",
    )


def _try_to_parse(text: str) -> cst.Module | BaseException:
    try:
        # Without a final newline, libcst's printer would add one and then remove it again,
        # which the code that follows the printer in `tree.py` could not see.
        return cst.parse_module(text + "\n")
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in libcst's Rust parser is not an `Exception`
        return error


def _line_at_fault(text: str) -> int:
    """The first line of the smallest statement or expression that libcst fails on by itself."""
    lines = text.encode().splitlines(keepends=True)  # `ast` counts columns in UTF-8 bytes
    module = parse_quietly(text)
    if line := _innermost_failure(module, lines):
        return line
    # No statement fails by itself, so try each along with the lines between it and the last one.
    done = 0
    for statement in module.body:
        end = statement.end_lineno or statement.lineno
        if _only_libcst_fails(b"".join(lines[done:end]).decode()):
            return statement.lineno
        done = end
    return done + 1


def _innermost_failure(module: ast.Module, lines: Sequence[bytes]) -> int | None:
    """Step into the first node that fails, again and again, and give the last one's line."""
    line = None
    pending: list[ast.AST] = [module]
    while pending:
        node = pending.pop()
        children = list(ast.iter_child_nodes(node))[::-1]
        if not isinstance(node, ast.stmt | ast.expr):
            pending += children
        elif not _python_accepts(code := _standalone_code(node, lines)):
            pending += children  # such as an `elif`, which cannot be tried by itself
        elif _only_libcst_fails(code):
            line = node.lineno
            pending = children if node.end_lineno != node.lineno else []
    return line


def _standalone_code(node: ast.stmt | ast.expr, lines: Sequence[bytes]) -> str:
    """The text of a statement or an expression, made into a program of its own."""
    if decorators := getattr(node, "decorator_list", None):  # `ast` starts the node below them
        own = list(lines[decorators[0].lineno - 1 : node.end_lineno])
    else:
        own = list(lines[node.lineno - 1 : node.end_lineno]) or [b""]
    own[-1] = own[-1][: node.end_col_offset]
    # Before Python 3.12, a position within an f-string may be wrong, and split a character.
    code = b"".join(own)[node.col_offset :].decode(errors="replace")
    if isinstance(node, ast.expr):
        return f"({code})"
    before = own[0][: node.col_offset]
    return f"if 1:\n{before.decode()}{code}" if before.isspace() else code


def _only_libcst_fails(code: str) -> bool:
    return not isinstance(_try_to_parse(code), cst.Module) and _python_accepts(code)


def _python_accepts(code: str) -> bool:
    try:
        parse_quietly(code)
    except SyntaxError:
        return False
    return True
