"""Finds code in a tree by its structure, whatever its layout, quotes and parentheses."""

import ast
import dataclasses
import difflib
import warnings
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import repeat

import libcst as cst

from mutator.rewrite.cst.queries import BLOCKS, NUMBERS, STRINGS, excerpt, statements
from mutator.rewrite.cst.tree import Place, deep_recursion
from mutator.rewrite.named.snippet import Snippet

Match = list[Place]  # one expression, or a run of statements
Bindings = dict[str, list[Place]]

# A name that begins with one of these is a variable of a pattern: an expression, or some arguments.
ONE, MANY = "__one_", "__many_"

_LAYOUT_FIELDS = {"lpar", "rpar", "comma", "semicolon", "header", "footer", "indent"} | {
    *("leading_lines", "lines_after_decorators", "trailing_whitespace"),
}
_NAMING_FIELDS = ("name", "key", "rest")
_COMPARED_WIDTH = 300  # characters; difflib is quadratic


def find_matches(snippet: Snippet, scopes: Sequence[Place]) -> list[Match]:
    with deep_recursion(), warnings.catch_warnings(action="ignore"):
        return [
            each for each in _candidates(snippet, scopes) if _same_run(each, _wanted(snippet), {})
        ]


def match_pattern(pattern: Snippet, candidate: Match) -> Bindings | None:
    """What each variable of the pattern stands for there, or None if it does not match."""
    bindings: Bindings = {}
    with deep_recursion(), warnings.catch_warnings(action="ignore"):
        is_possible = not pattern.expression or _is_expression(candidate[0])
        return (
            bindings if is_possible and _same_run(candidate, _wanted(pattern), bindings) else None
        )


def _wanted(snippet: Snippet) -> Match:
    return [snippet.expression] if snippet.expression else snippet.statements


def closest_match(snippet: Snippet, scopes: Sequence[Place]) -> Match | None:
    matcher = difflib.SequenceMatcher(autojunk=False)
    matcher.set_seq2(excerpt(match_text(snippet.statements), _COMPARED_WIDTH))
    best, best_ratio = None, 0.4
    for candidate in _candidates(snippet, scopes):
        matcher.set_seq1(excerpt(match_text(candidate), _COMPARED_WIDTH))
        bounds = matcher.real_quick_ratio, matcher.quick_ratio, matcher.ratio
        if all(bound() > best_ratio for bound in bounds):
            best, best_ratio = candidate, matcher.ratio()
    return best


def match_text(match: Match) -> str:
    return match[0].tree.source.text[match[0].start : match[-1].end]


def _candidates(snippet: Snippet, scopes: Sequence[Place]) -> Iterator[Match]:
    wants_expression, length = snippet.expression is not None, len(snippet.statements)
    for scope in scopes:
        for place in scope.walk():
            if wants_expression:
                if _is_expression(place):
                    yield [place]
            elif isinstance(place.node, BLOCKS):
                block = statements(place)
                for first in range(max(len(block) - length + 1, bool(block))):
                    yield block[first : first + length]


def _is_expression(place: Place) -> bool:
    """Whether this place is an expression that `find` may match.

    The names of attributes, parameters and the like are not, though libcst gives them the same
    type.
    """
    node, parent = place.node, place.parent.node
    if not isinstance(node, cst.BaseExpression) or place.is_label:
        return False
    if isinstance(parent, cst.DictElement | cst.DictComp | cst.MatchMappingElement):
        return True
    if isinstance(parent, cst.ImportFrom):
        return False
    return not any(getattr(parent, field, None) is node for field in _NAMING_FIELDS)


def _same_run(found: Sequence[Place], wanted: Sequence[Place], bindings: Bindings) -> bool:
    def many(place: Place) -> str:
        name = place[place.node.value].text if isinstance(place.node, cst.Arg) else ""
        return name if name.startswith(MANY) else ""

    fixed = next((n for n, place in enumerate(wanted) if many(place)), len(wanted))
    if len(found) < fixed or not all(map(_same_place, found, wanted[:fixed], repeat(bindings))):
        return False
    if fixed == len(wanted):
        return len(found) == fixed
    for end in range(fixed, len(found) + 1):
        tried = dict(bindings)
        if _binds(many(wanted[fixed]), found[fixed:end], tried) and _same_run(
            found[end:], wanted[fixed + 1 :], tried
        ):
            bindings |= tried
            return True
    return False


def _binds(name: str, places: Sequence[Place], bindings: Bindings) -> bool:
    """A variable that comes twice stands for the same code."""
    known = bindings.setdefault(name, list(places))
    return known == list(places) or _same_run(places, known, {})


def _same_place(a: Place, b: Place, bindings: Bindings) -> bool:
    if isinstance(b.node, cst.Name) and b.node.value.startswith(ONE):
        return isinstance(a.node, cst.BaseExpression) and _binds(b.node.value, [a], bindings)
    if isinstance(a.node, STRINGS) and isinstance(b.node, STRINGS):
        return _string_value(a) == _string_value(b)
    if isinstance(a.node, BLOCKS) and isinstance(b.node, BLOCKS):
        return _same_run(statements(a), statements(b), bindings)
    if type(a.node) is not type(b.node):
        return False
    if isinstance(a.node, NUMBERS):
        return bool(ast.literal_eval(a.bare_text) == ast.literal_eval(b.bare_text))
    if _indexes_by_tuple(a.node) != _indexes_by_tuple(b.node):
        return False
    return all(
        _same_value(getattr(a.node, field), a, getattr(b.node, field), b, bindings)
        for field in _meaningful_fields(type(a.node))
    )


def _same_value(left: object, a: Place, right: object, b: Place, bindings: Bindings) -> bool:
    if isinstance(left, cst.CSTNode) and isinstance(right, cst.CSTNode):
        return _same_place(a[left], b[right], bindings)
    if isinstance(left, tuple | list) and isinstance(right, tuple | list):
        return _same_run([a[each] for each in left], [b[each] for each in right], bindings)
    return left == right


@cache
def _meaningful_fields(node_type: type[cst.CSTNode]) -> list[str]:
    names = (field.name for field in dataclasses.fields(node_type))
    return [name for name in names if name not in _LAYOUT_FIELDS and "whitespace" not in name]


def _indexes_by_tuple(node: cst.CSTNode) -> bool:
    """Whether a subscript has a comma. That comma matters: `a[1,]` differs from `a[1]`."""
    return isinstance(node, cst.Subscript) and isinstance(node.slice[0].comma, cst.Comma)


def _string_value(place: Place) -> str:
    """A key that is equal for all spellings of a string, including f-strings and joined parts."""
    return ast.dump(ast.parse(f"({place.text})", mode="eval")).replace(", kind='u'", "")
