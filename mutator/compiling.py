"""Parses and compiles Python in the same way whatever this process's warning filters."""

import ast
import warnings
from types import CodeType


def parse_quietly(text: str | bytes) -> ast.Module:
    """Parse it without showing or raising warnings, such as for an invalid escape."""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def compile_quietly(
    source: str | ast.Module, path: str = "<mutant>", *, heeds_flags: bool = False
) -> CodeType:
    """Python's `-O` flags count only with `heeds_flags`, which is for code that will run."""
    with warnings.catch_warnings(action="ignore"):
        code: CodeType = compile(source, path, "exec", dont_inherit=True, optimize=-heeds_flags)
    return code
