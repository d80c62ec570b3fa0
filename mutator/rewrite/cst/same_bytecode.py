"""Tells whether two texts compile to the same bytecode, apart from their line numbers."""

import ast
import dis
import hashlib
import marshal
import sys
import warnings
from functools import cache, cached_property
from itertools import compress
from types import CodeType
from typing import Any

from mutator.compiling import compile_quietly, parse_quietly
from mutator.rewrite.cst.tree import deep_recursion

# The compiler keeps a NOP for a line that has no other code, and that moves the jumps.
_PADDING = bytes(dis.opmap[name] for name in ("NOP", "EXTENDED_ARG", "CACHE"))
_KEEPS_ARGUMENT = bytes(opcode not in (*_PADDING, *dis.hasjrel) for opcode in range(256))


class _Program:
    def __init__(self, text: str) -> None:
        self.text = text
        self.code = compile_quietly(text)

    @cached_property
    def as_written(self) -> bytes:
        return _digest(_without_lines(self.code))

    @cached_property
    def on_one_line(self) -> bytes:
        return _digest(_without_lines(_compile_on_one_line(self.text)))

    def equals(self, other: "_Program") -> bool:
        return self.as_written == other.as_written or self.on_one_line == other.on_one_line


class Programs:
    """A set of programs, in which two texts are equal if they compile to the same bytecode.

    An exact comparison is slow, so it is made only between programs with the same `_outline`.
    """

    def __init__(self) -> None:
        self._texts_by_outline: dict[bytes, list[str]] = {}
        self._compiled = cache(_Program)  # only those that were compared are kept compiled

    def add(self, text: str) -> bool:
        """Add a program, and say whether it is new. Text that does not compile gives False."""
        try:
            program = _Program(text)
            alike = self._texts_by_outline.setdefault(_digest(_outline(program.code)), [])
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


def _digest(description: Any) -> bytes:
    # Unlike `==`, marshal tells 1, 1.0 and True apart. Its version 2 does not record which objects
    # are shared, so equal values give equal bytes.
    return hashlib.sha256(marshal.dumps(description, 2)).digest()


def _outline(code: CodeType) -> object:
    """A cheap summary of bytecode, made of the parts that line breaks cannot change."""
    opcodes, arguments = code.co_code[::2], code.co_code[1::2]
    order = opcodes.translate(None, _PADDING)  # has the kinds of jump, but not their targets
    if "__firstlineno__" in code.co_names:  # since 3.13, a class has its line as a constant
        return order, [_outline(each) for each in code.co_consts if type(each) is CodeType]
    kept = bytes(compress(arguments, opcodes.translate(_KEEPS_ARGUMENT)))
    constants = [_outline(each) if type(each) is CodeType else each for each in _constants(code)]
    return order, kept, code.co_names, constants


def _constants(code: CodeType) -> list[Any]:
    """Its constants, in a form that marshal's version 2 takes, and that ignores an unused one."""
    constants = [("slice", repr(each)) if type(each) is slice else each for each in code.co_consts]
    # Since 3.14 the first stays even if folding has left it unused, as the 1 in `1 + 2`.
    if sys.version_info >= (3, 14) and constants and type(constants[0]) is not str:
        instructions = zip(code.co_code[::2], code.co_code[1::2], strict=True)
        if (dis.opmap["LOAD_CONST"], 0) not in instructions:
            constants[0] = None
    return constants


def _without_lines(code: CodeType) -> CodeType:
    constants = (_without_lines(c) if type(c) is CodeType else c for c in _constants(code))
    return code.replace(co_consts=tuple(constants), co_linetable=b"", co_firstlineno=1)
