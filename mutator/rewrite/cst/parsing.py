"""Parses a file with libcst, and finds the line at fault when that fails.

libcst fails on a few rare forms that Python accepts. Its errors are of many types, and come
with no line or a wrong one, so the line is found by parsing ever smaller parts of the file.
"""

import ast
from collections.abc import Sequence

import libcst as cst

from mutator.rewrite.source import OR_EXCLUDE_IT, SourceError, SourceFile, parse_quietly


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
    done = 0
    for statement in parse_quietly(text).body:
        # The comments and blank lines above a statement are tried along with it.
        end = statement.end_lineno or statement.lineno
        if _only_libcst_fails(b"".join(lines[done:end]).decode()):
            return _innermost_failure(statement, lines).lineno
        done = end
    return done + 1


def _innermost_failure(statement: ast.stmt, lines: Sequence[bytes]) -> ast.stmt | ast.expr:
    found: ast.stmt | ast.expr = statement
    pending = list(ast.iter_child_nodes(statement))[::-1]
    while pending:
        node = pending.pop()
        children = list(ast.iter_child_nodes(node))[::-1]
        if not isinstance(node, ast.stmt | ast.expr) or not _python_accepts(
            code := _standalone_code(node, lines)
        ):
            pending += children  # such as an `elif`, which cannot be tried by itself
        elif _only_libcst_fails(code):
            found = node
            pending = children if node.end_lineno != node.lineno else []
    return found


def _standalone_code(node: ast.stmt | ast.expr, lines: Sequence[bytes]) -> str:
    """The text of a statement or an expression, made into a program of its own."""
    own = list(lines[node.lineno - 1 : node.end_lineno])
    own[-1] = own[-1][: node.end_col_offset]
    if isinstance(node, ast.expr):
        # Before Python 3.12, a column within an f-string may be wrong, and split a character.
        return f"({b''.join(own)[node.col_offset :].decode(errors='replace')})"
    return ("if 1:\n" if own[0][:1].isspace() else "") + b"".join(own).decode()


def _only_libcst_fails(code: str) -> bool:
    return not isinstance(_try_to_parse(code), cst.Module) and _python_accepts(code)


def _python_accepts(code: str) -> bool:
    try:
        parse_quietly(code)
    except SyntaxError:
        return False
    return True
