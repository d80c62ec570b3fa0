"""Works out arithmetic on constants, such as `-5` or `24 * HOUR`, without running the program."""

import ast
import operator
from collections.abc import Callable
from typing import Any

from .literals import SCALARS, Dotted, dotted

# Gives the expression that a name stands for, and the function that does so for the names in that.
Definitions = Callable[[Dotted], tuple[ast.expr, Any] | None]

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitOr: operator.or_,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}
_DEEPEST = 12
_LARGEST_EXPONENT = 1024


def evaluate(formula: ast.expr, definitions: Definitions) -> object:
    """The value of a number, or of a list of literals as a tuple. None if it is not constant."""
    try:
        if isinstance(formula, ast.List | ast.Tuple):
            items = tuple(ast.literal_eval(formula))
            return items if all(type(item) in SCALARS for item in items) else None
        return _number(formula, definitions, _DEEPEST)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return None


def _number(node: ast.expr, definitions: Definitions, depth: int) -> int | float:
    value: Any = None
    match node:
        case _ if not depth:
            pass
        case ast.Constant():
            value = node.value
        case ast.UnaryOp(sign, operand):
            value = _OPERATORS[type(sign)](_number(operand, definitions, depth - 1))
        case ast.BinOp(left, sign, right):
            first, second = (_number(side, definitions, depth - 1) for side in (left, right))
            if not isinstance(sign, ast.Pow | ast.LShift) or second <= _LARGEST_EXPONENT:
                value = _OPERATORS[type(sign)](first, second)
        case _ if (name := dotted(node)) and (found := definitions(name)):
            value = _number(*found, depth - 1)
    if type(value) not in (int, float) or abs(value) > 2**_LARGEST_EXPONENT:
        raise ValueError("It is no constant number.")
    return value  # type: ignore[no-any-return]
