"""Operators on comparisons, arithmetic, logic and literals."""

import math
from collections.abc import Iterator
from itertools import pairwise

import libcst as cst

from mutator.rewrite.cst.precedence import (
    BINDING_BY_OPERATOR,
    Binding,
    binding,
    needed_at,
    operand,
    operand_bindings,
)
from mutator.rewrite.cst.queries import STRINGS, is_condition, is_literal, is_name
from mutator.rewrite.cst.tree import Place
from mutator.rewrite.operators.base import (
    Change,
    became,
    drop_item,
    operator,
    replace,
    replace_token,
    replace_within,
)

# `<`, `<=`, `>` and `>=` each get two mutants: one moves the boundary, and one is the negation.
_COMPARISONS: dict[type[cst.BaseCompOp], tuple[str, ...]] = {
    cst.LessThan: ("<=", ">="),
    cst.LessThanEqual: ("<", ">"),
    cst.GreaterThan: (">=", "<="),
    cst.GreaterThanEqual: (">", "<"),
    cst.Equal: ("!=",),
    cst.NotEqual: ("==",),
    cst.Is: ("is not",),
    cst.IsNot: ("is",),
    cst.In: ("not in",),
    cst.NotIn: ("in",),
}
ARITHMETIC = {"+": "-", "-": "+", "*": "/", "/": "*", "//": "/", "%": "//", "**": "*", "@": "*"}
BITWISE = {"&": "|", "|": "&", "^": "|", "<<": ">>", ">>": "<<"}
_BASES = {"0x": hex, "0o": oct, "0b": bin}


@operator(
    "compare",
    cst.Comparison,
    examples={
        "a < b": ["a <= b", "a >= b"],
        "a >= b": ["a > b", "a < b"],
        "a == b != c": ["a != b != c", "a == b == c"],
        "a is not b": ["a is b"],
        "a in b": ["a not in b"],
    },
)
def compare(node: cst.Comparison, place: Place) -> Iterator[Change]:
    for target in node.comparisons:
        for other in _COMPARISONS[type(target.operator)]:
            yield replace_token(place, target.operator, other)


@operator(
    "arithmetic",
    cst.BinaryOperation,
    examples={
        "a + b": ["a - b"],
        "a % b": ["a // b"],
        "a / b ** c": ["a * b ** c", "a / (b * c)"],
        "'%d' % a": [],
    },
)
def arithmetic(node: cst.BinaryOperation, place: Place) -> Iterator[Change]:
    formats = isinstance(node.operator, cst.Modulo) and isinstance(node.left, STRINGS)
    if not formats and (other := ARITHMETIC.get(place[node.operator].text)):
        yield _with_operator(node, place, other)


@operator(
    "bitwise",
    cst.BinaryOperation,
    examples={"a << b": ["a >> b"], "a | b | c": ["a & b | c", "(a | b) & c"]},
)
def bitwise(node: cst.BinaryOperation, place: Place) -> Iterator[Change]:
    if other := BITWISE.get(place[node.operator].text):
        yield _with_operator(node, place, other)


def _with_operator(node: cst.BinaryOperation, place: Place, other: str) -> Change:
    change = replace_token(place, node.operator, other)
    left, right, own = place[node.left], place[node.right], BINDING_BY_OPERATOR[other]
    left_needs, right_needs = operand_bindings(other)
    if binding(left) >= left_needs and binding(right) >= right_needs and own >= needed_at(place):
        return change
    source = place.tree.source.text
    middle = source[left.end : change.start] + other + source[change.end : right.start]
    text = operand(left, left_needs) + middle + operand(right, right_needs)
    return replace_within(place, text, own)._replace(about=change.about)


@operator(
    "logic",
    cst.BooleanOperation,
    examples={"a and b": ["a or b"], "a or b or c": ["a and b and c"]},
)
def logic(node: cst.BooleanOperation, place: Place) -> Iterator[Change]:
    if links := _chain(place):
        old = place[node.operator].text
        other = "or" if old == "and" else "and"
        words = [place[link.operator] for link in links]
        source = place.tree.source.text
        between = [source[a.end : b.start] for a, b in pairwise(words)]
        text = other.join(["", *between, ""])
        yield Change(words[0].start, words[-1].end, text, became(old, other), place)


@operator(
    "operand",
    cst.BooleanOperation,
    examples={"a and b": ["b", "a"], "a or b or c": ["b or c", "a or c", "a or b"]},
)
def drop_operand(node: cst.BooleanOperation, place: Place) -> Iterator[Change]:
    if links := _chain(place):
        operands = [place[links[0].left], *(place[link.right] for link in links)]
        spans = [(each.start, each.end) for each in operands]
        for index, each in enumerate(operands):
            if index == 0 or each.text != operands[index - 1].text:
                yield drop_item(place, spans, index)._replace(subject=each)


def _chain(place: Place) -> list[cst.BooleanOperation]:
    """The operations in a chain such as `a or b or c`, from left to right.

    It is empty if the place is only part of a longer chain, so that each chain is mutated once.
    """
    if _continues(place.parent.node, place.node):
        return []
    links = []
    node = place.node
    while isinstance(node, cst.BooleanOperation):
        links.append(node)
        if not _continues(node, node.left):
            break
        node = node.left
    return links[::-1]


def _continues(outer: cst.CSTNode, inner: cst.CSTNode) -> bool:
    return (
        isinstance(outer, cst.BooleanOperation)
        and isinstance(inner, cst.BooleanOperation)
        and type(outer.operator) is type(inner.operator)
        and not inner.lpar
    )


@operator(
    "condition",
    cst.If,
    cst.IfExp,
    cst.CompIf,
    cst.While,
    cst.MatchCase,
    examples={
        "if a: f()": ["if True: f()", "if False: f()"],
        "a if b else c": ["a if True else c", "a if False else c"],
        "[a for a in b if a]": ["[a for a in b if True]", "[a for a in b if False]"],
        "while a: f()": ["while False: f()"],
        "match a:\n case 1 if b: f()": [
            "match a:\n case 1 if True: f()",
            "match a:\n case 1 if False: f()",
        ],
    },
)
def condition(
    node: cst.If | cst.IfExp | cst.CompIf | cst.While | cst.MatchCase, place: Place
) -> Iterator[Change]:
    test = node.guard if isinstance(node, cst.MatchCase) else node.test
    if test is None:
        return
    # A loop that never ends would only cost a timeout, which any property notices.
    if not isinstance(node, cst.While) and not is_literal(test):
        yield replace(place[test], "True")
    yield replace(place[test], "False")


@operator(
    "negation",
    cst.UnaryOperation,
    cst.If,
    cst.IfExp,
    cst.CompIf,
    cst.While,
    examples={
        "not a": ["a"],
        "-a": ["a"],
        "~a": ["a"],
        "+a": ["-a"],
        "if a: f()": ["if not a: f()"],
        "if a < b: f()": [],
    },
)
def negation(
    node: cst.UnaryOperation | cst.If | cst.IfExp | cst.CompIf | cst.While, place: Place
) -> Iterator[Change]:
    if not isinstance(node, cst.UnaryOperation):
        # Comparisons and the like are skipped: other operators already negate them, or nearly so.
        test = place[node.test]
        plain = isinstance(test.node, cst.Name | cst.Attribute | cst.Call | cst.Subscript)
        if plain and not is_literal(test.node):
            yield replace_within(test, f"not {test.bare_text}", Binding.NOT)
    elif isinstance(node.operator, cst.Plus):
        yield replace_token(place, node.operator, "-")
    else:
        inner = place[node.expression]
        about = became(place.bare_text, inner.text)
        yield Change(place[node.operator].start, inner.start, "", about, place)


@operator("boolean", cst.Name, examples={"a = True": ["a = False"], "f(False)": ["f(True)"]})
def boolean(node: cst.Name, place: Place) -> Iterator[Change]:
    if is_name(node, "True", "False"):
        yield replace(place, "False" if node.value == "True" else "True")


@operator(
    "number",
    cst.Integer,
    cst.Float,
    cst.Imaginary,
    examples={
        "a = 7": ["a = 8"],
        "a = 0xff": ["a = 0x100"],
        "a = 0.5": ["a = 1.5"],
        "a = 1e100": ["a = 5e+99"],
        "a = 2j": ["a = 3j"],
        "a < 10": ["a < 11", "a < 9"],
        "while 1: f()": [],
    },
)
def number(node: cst.Integer | cst.Float | cst.Imaginary, place: Place) -> Iterator[Change]:
    if is_condition(place):
        return
    if isinstance(node, cst.Integer):
        yield shifted_integer(node, place, +1)
        if isinstance(place.parent.node, cst.Comparison | cst.ComparisonTarget):
            yield shifted_integer(node, place, -1)  # a threshold can be off either way
    elif math.isfinite(value := float(node.value.rstrip("jJ"))):
        other = value + 1 if value + 1 != value else value / 2
        text = repr(other) if isinstance(node, cst.Float) else repr(other * 1j)
        yield replace_within(place, text, Binding.ATOM)


def shifted_integer(node: cst.Integer, place: Place, step: int) -> Change:
    value = int(node.value, 0) + step
    text = _BASES.get(node.value[:2].lower(), str)(value)
    return replace_within(place, text, Binding.SIGN if value < 0 else Binding.INTEGER)


@operator(
    "string",
    *STRINGS,
    examples={
        "a = 'up'": ["a = 'XXupXX'"],
        "a = b''": ["a = b'XX'"],
        "a = 'up' 'down'": ["a = 'XXupXX' 'down'"],
        "a = f'{b} m'": ["a = f'XX{b} mXX'"],
        "a = '''up\ndown'''": ["a = '''XXup\ndown'''"],
    },
)
def string(
    node: cst.SimpleString | cst.ConcatenatedString | cst.FormattedString, place: Place
) -> Iterator[Change]:
    if isinstance(place.parent.node, cst.ConcatenatedString) or is_condition(place):
        return
    first = node.left if isinstance(node, cst.ConcatenatedString) else node
    start, end = place[first].bare_span
    old = place[first].bare_text
    opening = len(first.prefix) + len(first.quote)
    content = old[opening : -len(first.quote)]
    if content and "\n" not in content:
        new = f"{old[:opening]}XX{content}XX{first.quote}"
        yield Change(start, end, new, became(old, new), place)
    else:
        about = became(old, f"{old[:opening]}XX{old[opening:]}")
        yield Change(start + opening, start + opening, "XX", about, place)


OPERATORS = (
    compare,
    arithmetic,
    bitwise,
    logic,
    condition,
    drop_operand,
    negation,
    boolean,
    number,
    string,
)
