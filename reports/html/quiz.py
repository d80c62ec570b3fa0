"""Takes out of a property's source whatever would give away the answers of a quiz."""

import ast
import io
import textwrap
import tokenize

from mutator.compiling import parse_quietly

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def without_hints(source: str) -> str:
    """The source without docstrings, comments and `weak` marks. Empty if it cannot be parsed."""
    code = textwrap.dedent(source.replace("\r\n", "\n"))
    # A method is not dedented if a string in it starts a line.
    header = "if True:\n" if code[:1].isspace() else ""
    try:
        tree = parse_quietly(header + code)
        tokens = list(tokenize.generate_tokens(io.StringIO(header + code).readline))
    except (SyntaxError, ValueError, RecursionError, tokenize.TokenError):
        return ""
    lines = dict(enumerate((header + code).split("\n"), start=1))
    for token in tokens:
        if token.type == tokenize.COMMENT:
            number, column = token.start
            lines[number] = lines[number][:column].rstrip()
            if not lines[number]:
                del lines[number]
    for node in ast.walk(tree):
        if isinstance(node, _DEFINITIONS) and not all(_drop(hint, lines) for hint in _hints(node)):
            return ""
    return "\n".join(lines.values()).removeprefix(header)


def _hints(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> list[ast.expr]:
    marks = [each for each in node.decorator_list if _is_weak_mark(each)]
    first = node.body[0]
    if isinstance(first, ast.Expr) and ast.get_docstring(node) is not None:
        return [*marks, first.value]
    return marks


def _is_weak_mark(decorator: ast.expr) -> bool:
    mark = decorator.func if isinstance(decorator, ast.Call) else decorator
    return ast.unparse(mark).rpartition(".")[2] == "weak"


def _drop(hint: ast.expr, lines: dict[int, str]) -> bool:
    """Remove a hint's lines. It fails if other code comes before it on its first line."""
    before = lines[hint.lineno].encode()[: hint.col_offset]
    for number in range(hint.lineno, (hint.end_lineno or hint.lineno) + 1):
        lines.pop(number, None)
    return before.strip() in (b"", b"@")
