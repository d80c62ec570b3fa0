"""Reads a source file as Python does, and refuses one that cannot be mutated."""

import ast
import io
import re
import tokenize
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path

from mutator.compiling import compile_quietly, parse_quietly
from mutator.errors import UsageError
from mutator.matrix import LeftOut
from mutator.mutation import Position

MAX_BYTES = 5_000_000
MAX_NESTING = 1_000

OR_EXCLUDE_IT = "or leave the file out with `exclude` in [tool.mutator]."


class SourceError(UsageError):
    """A source file cannot be mutated. A run may go on without that file."""

    def __init__(self, path: str, line: int | None, cause: str, fix: str) -> None:
        super().__init__(path, line, cause, fix)  # all of them, so that it can be pickled
        self.left_out = LeftOut(path, line, f"{cause} {fix}")
        self._message = str(LeftOut(path, line, f"{cause}\n  {fix}"))

    def __str__(self) -> str:
        return self._message


@dataclass(frozen=True)
class SourceFile:
    path: str  # from the project's root, with forward slashes
    text: str = field(repr=False)  # as Python decodes it: no BOM, and "\n" ends every line
    data: bytes = field(repr=False)  # as it is saved, which is what a diff must match

    @cached_property
    def encoding(self) -> str:
        """The name of the file's encoding. It is "utf-8" whether or not the file has a BOM."""
        return tokenize.detect_encoding(io.BytesIO(self.data).readline)[0].removesuffix("-sig")

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text))]

    @cached_property
    def saved_line_starts(self) -> list[int]:
        """Where each line of `text` begins in `data`."""
        return [0, *(newline.end() for newline in re.finditer(rb"\r\n?|\n", self.data))]

    @cached_property
    def git_line_starts(self) -> list[int]:
        """Where lines begin in `data` for git, which does not end one at a lone CR."""
        return [0, *(newline.end() for newline in re.finditer(b"\n", self.data))]

    @cached_property
    def git_lines(self) -> list[bytes]:
        """The lines of `data` as git counts them, each with its line ending."""
        return io.BytesIO(self.data).readlines()

    def line(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def position(self, offset: int) -> Position:
        line = self.line(offset)
        return Position(line, offset - self.line_starts[line - 1])

    def line_start(self, offset: int) -> int:
        return self.line_starts[self.line(offset) - 1]

    def next_line_start(self, offset: int) -> int:
        line = self.line(offset)
        return self.line_starts[line] if line < len(self.line_starts) else len(self.text)


def read_source(root: Path, path: str) -> SourceFile:
    """Read the file at `path` under `root`.

    Raises `SourceError` unless it is valid Python within the limits on size and nesting.
    """
    return source_of(path, _read_bytes(root, path))


def source_of(path: str, data: bytes) -> SourceFile:
    source = SourceFile(path, _decode(path, data), data)
    _check_syntax(source)
    return source


def _read_bytes(root: Path, path: str) -> bytes:
    try:
        with (root / path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SourceError(
            path, None, f"cannot be read: {error.strerror}.", f"Make it readable, {OR_EXCLUDE_IT}"
        ) from None
    if len(data) > MAX_BYTES:
        raise SourceError(
            path,
            None,
            f"larger than the limit of {MAX_BYTES:,} bytes.",
            f"Split it, {OR_EXCLUDE_IT}",
        )
    return data


def _decode(path: str, data: bytes) -> str:
    try:
        return decode_source(data)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        cause = f"byte {error.object[error.start]:#x} is not valid {error.encoding}"
    except (SyntaxError, LookupError, UnicodeError) as error:
        # Python looks for a coding line in the first two lines, and gave up there.
        line, cause = 1, f"the first two lines give no usable encoding ({error})"
    raise SourceError(
        path,
        line,
        f"cannot be decoded: {cause}.",
        "Save it as UTF-8, or name its encoding in a first line such as `# coding: latin-1`.",
    )


def _check_syntax(source: SourceFile) -> None:
    try:
        check_nesting(source.path, parse_quietly(source.text))
        compile_quietly(source.text)  # finds what the parser lets through: a stray `return`
    except (RecursionError, MemoryError):
        raise _too_deep(source.path, None) from None
    except (SyntaxError, ValueError) as error:
        # The error for a null byte is the one that comes without a line.
        line = getattr(error, "lineno", None) or source.line(max(source.text.find("\0"), 0))
        raise SourceError(
            source.path,
            line,
            f"does not parse: {getattr(error, 'msg', error)}.",
            f"Fix it, run Mutator on a Python that has this syntax, {OR_EXCLUDE_IT}",
        ) from None


def check_nesting(path: str, module: ast.Module) -> None:
    """Refuse code that is nested so deeply that libcst could crash the process on it."""
    pending: list[tuple[ast.AST, int]] = [(module, 0)]
    while pending:
        node, depth = pending.pop()
        depth += _levels(node)
        if depth > MAX_NESTING and isinstance(node, ast.expr | ast.stmt | ast.alias):
            raise _too_deep(path, node.lineno)
        pending.extend((child, depth) for child in ast.iter_child_nodes(node))


def _levels(node: ast.AST) -> int:
    """How many levels of nesting this node adds in libcst's tree.

    libcst nests some things that `ast` keeps in a flat list, such as `a or b or c`, and overflows
    the C stack if there are too many.
    """
    if isinstance(node, ast.BoolOp):
        return len(node.values) - 1
    if isinstance(node, ast.alias):
        return 1 + node.name.count(".")
    if isinstance(node, ast.ImportFrom):
        return 1 + (node.module or "").count(".")
    return 1 + len(getattr(node, "generators", ()))


def _too_deep(path: str, line: int | None) -> SourceError:
    return SourceError(
        path,
        line,
        f"nested deeper than the limit of {MAX_NESTING:,} levels, where each `elif`, "
        "operator, call or attribute in a chain is a level.",
        f"Split the chain, {OR_EXCLUDE_IT}",
    )
