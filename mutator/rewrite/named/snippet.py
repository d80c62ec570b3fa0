"""Parses the code in a `find` or a `replace`, however it is indented in the TOML file."""

import inspect
from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from mutator.compiling import parse_quietly
from mutator.errors import UsageError
from mutator.rewrite.cst.queries import statements
from mutator.rewrite.cst.tree import Place, Tree, deep_recursion
from mutator.rewrite.named.toml import MutantError
from mutator.rewrite.source import SourceFile, check_nesting

# Indented code is parsed as the body of this `if`. Removing the indentation instead would also
# change the lines within a multi-line string.
_OPENER = "if 'the code below is indented':\n"


class Snippet(NamedTuple):
    block: Place

    @property
    def statements(self) -> list[Place]:
        return statements(self.block)

    @property
    def opening(self) -> str:
        """What was put before the code, for it to parse."""
        return _OPENER * self.block.tree.source.text.startswith(_OPENER)

    @property
    def expression(self) -> Place | None:
        """The snippet's expression, or None if it is anything but a single expression."""
        match self.statements:
            case [Place(node=cst.Expr(value=value))]:
                return self.block[value]
        return None

    def indented(self, indent: str, step: str) -> str:
        """The snippet's code, indented for a block at `indent`.

        The first line has no indentation, since it goes where a statement already starts.
        """
        node = self.block.node
        if not self.statements or not isinstance(node, cst.Module | cst.IndentedBlock):
            return "pass"
        # libcst indents code, and knows to leave the inside of strings as it is.
        printer = cst.Module([], default_indent=step)
        parts = [cst.IndentedBlock(node.body, indent=indent)] if indent else node.body
        with deep_recursion():
            return "".join(map(printer.code_for_node, parts)).strip()


def parse_snippet(key: str, text: str) -> Snippet:
    errors = []
    for reading, added_lines in _readings(text):
        try:
            check_nesting(f"`{key}`", parse_quietly(reading))
            root = Tree(SourceFile(f"`{key}`", reading, b"")).root
        except SyntaxError as error:
            errors.append(f"{error.msg}, in its line {max((error.lineno or 1) - added_lines, 1)}")
        except (ValueError, RecursionError, MemoryError, UsageError) as error:
            errors.append(str(error).partition("\n")[0] or "it is nested too deeply")
        else:
            if not reading.startswith(_OPENER):
                return Snippet(root)
            match root.children:
                case [Place(node=cst.If(body=body, orelse=None))]:
                    return Snippet(root[body])
            errors.append("a line is indented less than the first")
    raise MutantError(
        f"`{key}` does not parse: {errors[0]}.\n"
        "  Write one expression or whole statements. For an `if` or a loop, the condition will do."
    )


def _readings(text: str) -> Iterator[tuple[str, int]]:
    """The ways to parse the text, likeliest first, each with the number of lines put before it."""
    code = [line for line in text.split("\n") if line.strip() and line.lstrip()[0] != "#"]
    if code and code[0][0] in " \t":
        yield _OPENER + text, 1
    else:
        yield text, 0
    if "\n" not in text.strip():
        yield f"({text.strip()})", 0  # `x := 1`, or a generator expression
    else:
        yield f"({text.strip()}\n)", 0  # an expression over several lines
        yield inspect.cleandoc(text), 0  # the first line follows the opening quotes
