"""Whether two texts compile to the same code, wherever their lines happen to break."""

import ast
import dis
import hashlib
import marshal
import warnings
from collections.abc import Callable
from itertools import compress
from types import CodeType

from mutator.rewrite.source import compile_quietly, parse_quietly
from mutator.rewrite.tree import deep_recursion

# The compiler keeps a NOP for a line that has no other code, and that moves the jumps.
_PADDING = bytes(dis.opmap[name] for name in ("NOP", "EXTENDED_ARG", "CACHE"))
_KEEPS_ARGUMENT = bytes(opcode not in (*_PADDING, *dis.hasjrel) for opcode in range(256))


class Programs:
    """A set of programs. Most differ in outline, which is far cheaper than an exact answer."""

    def __init__(self) -> None:
        self._texts_by_outline: dict[bytes, list[str]] = {}
        self._exact_by_text: dict[str, bytes] = {}

    def add(self, text: str) -> bool:
        """Whether the text compiles, and to a program that was not here before."""
        try:
            alike = self._texts_by_outline.setdefault(_digest(compile_quietly(text), _outline), [])
            if any(self._exact(text) == self._exact(other) for other in alike):
                return False
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
        alike.append(text)
        return True

    def _exact(self, text: str) -> bytes:
        if text not in self._exact_by_text:
            self._exact_by_text[text] = _digest(_compile_on_one_line(text), _everything)
        return self._exact_by_text[text]


def _compile_on_one_line(text: str) -> CodeType:
    module = parse_quietly(text)
    for node in ast.walk(module):
        if "lineno" in vars(node):
            vars(node).update(lineno=1, end_lineno=1, col_offset=0, end_col_offset=0)
    with deep_recursion(), warnings.catch_warnings(action="ignore"):
        return compile(module, "<mutant>", "exec", dont_inherit=True, optimize=0)


def _digest(code: CodeType, describe: Callable[[CodeType], object]) -> bytes:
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
