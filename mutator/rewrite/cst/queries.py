"""Small questions about the syntax tree, shared by the operators, filters and named mutants."""

from collections.abc import Iterator

import libcst as cst

from mutator.rewrite.cst.tree import Place

STRINGS = (cst.SimpleString, cst.ConcatenatedString, cst.FormattedString)
NUMBERS = (cst.Integer, cst.Float, cst.Imaginary)
BLOCKS = (cst.Module, cst.IndentedBlock, cst.SimpleStatementSuite)


def dotted_name(node: cst.CSTNode) -> str:
    """The dotted name in an expression, without its calls: `a.b.c` for `a.b(x).c`.

    A part that has no name is left empty, so `"".join` gives `.join`.
    """
    parts = []
    while isinstance(node, cst.Attribute | cst.Call):
        if isinstance(node, cst.Attribute):
            parts.append(node.attr.value)
        node = node.value if isinstance(node, cst.Attribute) else node.func
    parts.append(node.value if isinstance(node, cst.Name) else "")
    return ".".join(reversed(parts))


def last_name(node: cst.CSTNode) -> str:
    """The last part of a name: `c` for both `c` and `a.b.c`. Other nodes give ""."""
    if isinstance(node, cst.Attribute):
        return node.attr.value
    return node.value if isinstance(node, cst.Name) else ""


def is_overload(function: cst.FunctionDef) -> bool:
    return any(last_name(each.decorator) == "overload" for each in function.decorators)


def is_name(node: cst.CSTNode | None, *names: str) -> bool:
    return isinstance(node, cst.Name) and node.value in names


def is_literal(node: cst.CSTNode) -> bool:
    if isinstance(node, cst.UnaryOperation):
        return isinstance(node.expression, NUMBERS)
    return isinstance(node, STRINGS + NUMBERS) or is_name(node, "True", "False", "None")


def is_condition(place: Place) -> bool:
    """Whether this expression is tested for truth, as by `if`, `while` or `assert`."""
    parent = place.parent.node
    if isinstance(parent, cst.MatchCase):
        return parent.guard is place.node
    tested = isinstance(parent, cst.If | cst.While | cst.IfExp | cst.CompIf | cst.Assert)
    return tested and getattr(parent, "test", None) is place.node


def is_elif(place: Place) -> bool:
    return isinstance(place.node, cst.If) and isinstance(place.parent.node, cst.If)


def is_docstring(statement: cst.CSTNode) -> bool:
    return isinstance(statement, cst.Expr) and isinstance(
        statement.value, cst.SimpleString | cst.ConcatenatedString
    )


def statements(block: Place) -> list[Place]:
    """The statements of a block, whether they share lines or not."""
    found = []
    for child in block.children:
        found += child.children if isinstance(child.node, cst.SimpleStatementLine) else [child]
    return found


def body_statements(function: Place) -> list[Place]:
    """The statements of a function after its docstring."""
    body = statements(function.children[-1])
    return body[1:] if is_docstring(body[0].node) else body


def own_places(function: Place) -> Iterator[Place]:
    """The places in a function's body, without entering nested functions, lambdas or classes."""
    pending = [function.children[-1]]
    while pending:
        place = pending.pop()
        yield place
        if not isinstance(place.node, cst.FunctionDef | cst.ClassDef | cst.Lambda):
            pending.extend(place.children)


def enclosing_function(place: Place) -> Place | None:
    return next((up for up in place.ancestors() if isinstance(up.node, cst.FunctionDef)), None)


def site_span(place: Place) -> tuple[int, int]:
    """The start and end offsets of a node, narrowed to lie within the same node of `ast`."""
    if isinstance(place.node, cst.FunctionDef | cst.ClassDef) and place.node.decorators:
        return place[place.node.name].start, place.end  # `ast` leaves the decorators out
    return place.bare_span


def excerpt(code: str, width: int = 40) -> str:
    """Shorten code to one line of at most `width` characters, for a message."""
    line = " ".join(code[: 10 * width].split())
    return line if len(line) <= width else line[: width - 3] + "..."
