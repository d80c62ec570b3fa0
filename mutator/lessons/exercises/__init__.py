"""Turns a lesson into an exercise: its key definitions are blanked, and a task sheet is added.

For each lesson, LESSON.toml says what takes the place of each definition, and LESSON.md is the
sheet.
"""

import ast
import textwrap
import tomllib
from collections.abc import Mapping
from importlib.resources import files

SHEET = "TASKS.md"


def as_exercise(lesson: str, contents: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files of the exercise, from those of the lesson. Both are keyed by their paths."""
    here = files(__name__)
    blanks = tomllib.loads((here / f"{lesson}.toml").read_text("utf-8"))
    exercise = {path: content for path, content in contents.items() if path != "README.md"}
    for path, replacements in blanks.items():
        source = contents[path].decode()
        for name, code in replacements.items():
            source = _blanked(source, name, code)
        exercise[path] = source.encode()
    return exercise | {SHEET: (here / f"{lesson}.md").read_bytes()}


def _blanked(source: str, name: str, code: str) -> str:
    """Put `code` in place of a function's body, below its docstring, or of an assignment."""
    lines = source.splitlines(keepends=True)
    for node in ast.parse(source).body:
        match node:
            case ast.FunctionDef() if node.name == name:
                first = node.body[bool(ast.get_docstring(node))]
                lines[first.lineno - 1 : node.end_lineno] = [textwrap.indent(code, "    ")]
                return "".join(lines)
            case ast.Assign(targets=[ast.Name() as target]) if target.id == name:
                lines[node.lineno - 1 : node.end_lineno] = [code]
                return "".join(lines)
    raise LookupError(f"The lesson does not define {name}.")
