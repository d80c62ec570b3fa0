"""Finds the points where functions produce values, and rewrites one to produce a wrong value."""

import itertools
import re
from typing import NamedTuple

import libcst as cst

from mutator.mutation import Edit, Mutation
from mutator.rewrite.cst.precedence import Binding, binding, spaced, wrapped
from mutator.rewrite.cst.queries import enclosing_function, site_span
from mutator.rewrite.cst.tree import Place, Tree
from mutator.rewrite.generated.pragmas import Pragmas
from mutator.rewrite.operators.base import became

_NEEDED_MODULES = ("attr", "dataclasses")


class Point(NamedTuple):
    """A `return`, a `yield`, or a write to an attribute or an item."""

    statement: Place
    value: Place

    def through(self, function: str, number: int) -> Edit:
        """The edit that passes the value, after the number, through a function."""
        return self._with_value(f"{function}({number}, ({self.value.text}))")

    def sabotaged(self, code: str, hole: str, *, is_statement: bool) -> Mutation:
        """`code` gives the wrong value, or changes the right one. It has `hole` for that."""
        statement, value = self.statement, self.value
        source = statement.tree.source.text
        before = [
            f"import {module}"
            for module in _NEEDED_MODULES
            if re.search(rf"(?<![\w.]){module}\.", code)
            if not re.search(f"^import {module}$", source, re.MULTILINE)
        ]
        given = wrapped(value.text, binding(value), Binding.ATOM)
        is_used_once = code.count(hole) == 1 and not is_statement
        is_repeatable = isinstance(value.node, cst.Name) or (
            hole not in code and not re.search(r"\(|\bawait\b|\byield\b", value.text)
        )
        if not (is_used_once or is_repeatable):
            given = self._unused_name()
            before.append(f"{given} = {wrapped(value.text, binding(value), Binding.TUPLE)}")
        wrong = code.replace(hole, given)
        if is_statement:
            before, wrong = [*before, wrong], given
        edit = self._with_value(wrong)
        line = source[statement.start : edit.start] + edit.text + source[edit.end : statement.end]
        is_alone = isinstance(statement.parent.node, cst.SimpleStatementLine)
        is_alone &= statement.parent.children[0] is statement
        text = (f"\n{statement.indent}" if is_alone else "; ").join([*before, line])
        edit = edit._replace(start=statement.start, end=statement.end, text=text)
        return Mutation("", "sabotage", became(statement.text, text), statement.function, (edit,))

    def _with_value(self, text: str) -> Edit:
        source, start, end = self.statement.tree.source, self.value.start, self.value.end
        site = map(source.position, site_span(self.statement))
        return Edit(source.path, start, end, spaced(source.text, start, end, text), *site)

    def _unused_name(self) -> str:
        words = set(re.findall(r"\w+", (enclosing_function(self.statement) or self.statement).text))
        numbered = (f"result{number}" for number in itertools.count(2))
        return next(name for name in itertools.chain(["result"], numbered) if name not in words)


def production_points(tree: Tree) -> list[Point]:
    pragmas, points = Pragmas(tree), []
    for place in tree.places:
        value = _produced(place.node)
        last = tree.source.line(max(place.end - 1, 0)) if value else 0
        if value and enclosing_function(place) and not pragmas.protect(place.line, last):
            points.append(Point(place, place[value]))
    return points


def _produced(node: cst.CSTNode) -> cst.BaseExpression | None:
    match node:
        case cst.Return(value=value) | cst.Expr(value=cst.Yield(value=value)):
            return value if isinstance(value, cst.BaseExpression) else None
        case (
            cst.Assign(targets=[cst.AssignTarget(target=target)], value=value)
            | cst.AugAssign(target=target, value=value)
            | cst.AnnAssign(target=target, value=value)
        ):
            return value if isinstance(target, cst.Attribute | cst.Subscript) else None
    return None
