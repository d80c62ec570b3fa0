"""Whether two texts compile to the same code, wherever their lines happen to break."""

import ast
import dis
import hashlib
import marshal
import warnings
from collections.abc import Callable
from functools import cache, cached_property
from itertools import compress
from types import CodeType
from typing import Any

from mutator.rewrite.source import compile_quietly, parse_quietly
from mutator.rewrite.tree import deep_recursion

# The compiler keeps a NOP for a line that has no other code, and that moves the jumps.
_PADDING = bytes(dis.opmap[name] for name in ("NOP", "EXTENDED_ARG", "CACHE"))
_KEEPS_ARGUMENT = bytes(opcode not in (*_PADDING, *dis.hasjrel) for opcode in range(256))


class _Program:
    def __init__(self, text: str) -> None:
        self.text = text
        self.code = compile_quietly(text)

    @cached_property
    def as_written(self) -> bytes:
        return _digest(self.code, _everything)

    @cached_property
    def on_one_line(self) -> bytes:
        return _digest(_compile_on_one_line(self.text), _everything)

    def equals(self, other: "_Program") -> bool:
        return self.as_written == other.as_written or self.on_one_line == other.on_one_line


class Programs:
    """A set of programs. Most differ in outline, which is far cheaper than an exact answer."""

    def __init__(self) -> None:
        self._texts_by_outline: dict[bytes, list[str]] = {}
        self._compiled = cache(_Program)  # only those that were compared are kept compiled

    def add(self, text: str) -> bool:
        """Whether the text compiles, and to a program that was not here before."""
        try:
            program = _Program(text)
            alike = self._texts_by_outline.setdefault(_digest(program.code, _outline), [])
            if any(program.equals(self._compiled(other)) for other in alike):
                return False
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
        alike.append(text)
        return True


def _compile_on_one_line(text: str) -> CodeType:
    module = parse_quietly(text)
    for node in ast.walk(module):
        if "lineno" in vars(node):
            vars(node).update(lineno=1, end_lineno=1, col_offset=0, end_col_offset=0)
    with deep_recursion(), warnings.catch_warnings(action="ignore"):
        return compile(module, "<mutant>", "exec", dont_inherit=True, optimize=0)


def _digest(code: CodeType, describe: Callable[[CodeType], Any]) -> bytes:
    constants = [_digest(c, describe) if type(c) is CodeType else (c,) for c in code.co_consts]
    # Marshalled, 1, 1.0 and True differ. Version 2 does not record which objects are shared.
    return hashlib.sha256(marshal.dumps((describe(code), constants), 2)).digest()


def _outline(code: CodeType) -> object:
    opcodes, arguments = code.co_code[::2], code.co_code[1::2]
    kept = opcodes.translate(_KEEPS_ARGUMENT)
    order = opcodes.translate(None, _PADDING)  # has the kinds of jump, but not their targets
    return order, bytes(compress(arguments, kept)), code.co_names


def _everything(code: CodeType) -> object:
    return code.replace(co_consts=(), co_linetable=b"")
