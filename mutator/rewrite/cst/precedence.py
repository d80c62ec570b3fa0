"""Adds the parentheses and spaces that new code needs to keep its meaning where it is put."""

from enum import IntEnum, auto

import libcst as cst

from mutator.rewrite.cst.tree import Place


class Binding(IntEnum):
    """Python's levels of operator precedence, from the loosest to the tightest."""

    NONE = auto()  # `yield`, `:=` and generator expressions
    TUPLE = auto()
    LAMBDA = auto()
    CONDITIONAL = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    BIT_OR = auto()
    BIT_XOR = auto()
    BIT_AND = auto()
    SHIFT = auto()
    SUM = auto()
    PRODUCT = auto()
    SIGN = auto()
    POWER = auto()
    AWAIT = auto()
    INTEGER = auto()  # `1.real` would read as a float
    ATOM = auto()


BINDING_BY_OPERATOR = {
    "or": Binding.OR,
    "and": Binding.AND,
    "|": Binding.BIT_OR,
    "^": Binding.BIT_XOR,
    "&": Binding.BIT_AND,
    **dict.fromkeys(["<<", ">>"], Binding.SHIFT),
    **dict.fromkeys(["+", "-"], Binding.SUM),
    **dict.fromkeys(["*", "/", "//", "%", "@"], Binding.PRODUCT),
    "**": Binding.POWER,
}
_BINDING_BY_TYPE: dict[type[cst.CSTNode], Binding] = {
    **dict.fromkeys([cst.Yield, cst.NamedExpr, cst.GeneratorExp], Binding.NONE),
    cst.Tuple: Binding.TUPLE,
    cst.Lambda: Binding.LAMBDA,
    cst.IfExp: Binding.CONDITIONAL,
    cst.Comparison: Binding.COMPARISON,
    cst.Await: Binding.AWAIT,
    cst.Integer: Binding.INTEGER,
}
_NEEDED_BY_PARENT: dict[type[cst.CSTNode], Binding] = {
    **dict.fromkeys([cst.Expr, cst.Assign, cst.AugAssign, cst.Return, cst.For], Binding.TUPLE),
    **dict.fromkeys([cst.CompFor, cst.CompIf, cst.FormattedStringExpression], Binding.OR),
    **dict.fromkeys([cst.Comparison, cst.ComparisonTarget], Binding.BIT_OR),
    **dict.fromkeys([cst.StarredElement, cst.StarredDictElement], Binding.BIT_OR),
    **dict.fromkeys([cst.Call, cst.Subscript, cst.Await], Binding.INTEGER),
    cst.Attribute: Binding.ATOM,
}


def binding(place: Place) -> Binding:
    """The precedence of the expression at this place. In parentheses, it is an atom."""
    node = place.node
    if place.parenthesized:
        return Binding.ATOM
    if isinstance(node, cst.BinaryOperation | cst.BooleanOperation):
        return BINDING_BY_OPERATOR[place[node.operator].text]
    if isinstance(node, cst.UnaryOperation):
        return Binding.NOT if isinstance(node.operator, cst.Not) else Binding.SIGN
    return _BINDING_BY_TYPE.get(type(node), Binding.ATOM)


def operand_bindings(operator: str) -> tuple[Binding, Binding]:
    """The precedence that the left and the right operand need to go without parentheses."""
    if operator == "**":
        return Binding.AWAIT, Binding.SIGN
    own = BINDING_BY_OPERATOR[operator]
    return own, Binding(own + 1)


def needed_at(place: Place) -> Binding:
    """The precedence that new code needs to replace this expression without new parentheses."""
    parent = place.parent.node
    if place.bare_span[0] != place.start:
        return Binding.NONE
    if isinstance(parent, cst.BinaryOperation | cst.BooleanOperation):
        left, right = operand_bindings(place[parent.operator].text)
        return left if parent.left is place.node else right
    if isinstance(parent, cst.UnaryOperation):
        return Binding.NOT if isinstance(parent.operator, cst.Not) else Binding.SIGN
    if isinstance(parent, cst.IfExp) and parent.orelse is not place.node:
        return Binding.OR
    return _NEEDED_BY_PARENT.get(type(parent), Binding.LAMBDA)


def wrapped(text: str, has: Binding, needs: Binding) -> str:
    return text if has >= needs else f"({text})"


def operand(place: Place, needs: Binding) -> str:
    return wrapped(place.text, binding(place), needs)


def spaced(source: str, start: int, end: int, text: str) -> str:
    """Add a space where `text` would merge with the source next to it.

    For example, `True` in place of the `(x)` of `if(x):` would give `ifTrue:`.
    """
    before, after = source[max(start - 1, 0) : start], source[end : end + 1]
    if _would_merge(before, (text or after)[:1]):
        text = " " + text
    return text + " " if _would_merge(text[-1:], after) else text


def _would_merge(left: str, right: str) -> bool:
    both_words = all(char.isalnum() or char == "_" for char in (left, right))
    return both_words or left + right == "{{"  # in an f-string, `{{` is a literal brace
