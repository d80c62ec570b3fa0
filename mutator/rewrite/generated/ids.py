"""Gives generated mutants ids that stay the same through edits which leave them the same mutant.

An id is made from the structure of the statement around the mutant. Layout, quotes, comments, type
hints, the names of locals and parameters, and the text of errors play no part.
"""

import ast
import functools
import hashlib
import itertools
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

import libcst as cst

from mutator.compiling import parse_quietly
from mutator.mutation import module_name
from mutator.rewrite.cst.queries import NUMBERS, STRINGS
from mutator.rewrite.cst.tree import Place, Tree
from mutator.rewrite.generated.messages import is_message_call
from mutator.rewrite.operators.base import Change
from mutator.wire.probes import first_line, top_level_functions

_HASH_DIGITS = 6
_MOST_TOKENS = 60  # of a larger statement, such as a table, only the part around the mutant counts
_UNITS = (cst.BaseStatement, cst.BaseSmallStatement, cst.Decorator, cst.MatchCase)
_UNITS += (cst.ExceptHandler, cst.ExceptStarHandler)  # type: ignore[assignment]
_IGNORED = (
    cst.LeftParen,
    cst.RightParen,
    cst.Comma,
    cst.Annotation,
    cst.AssignEqual,
    cst.BaseSuite,
)
_IGNORED += (cst.Else, cst.Finally, *_UNITS)  # type: ignore[assignment]


class Ids:
    """Call `take` in source order: mutants that would share an id are numbered as they come."""

    def __init__(self, tree: Tree) -> None:
        self._module = module_name(tree.source.path)
        self._taken: Counter[str] = Counter()
        self._read = functools.cache(self._read_unit)
        functions = [each.node for each in top_level_functions(parse_quietly(tree.source.text))]
        self._functions, self._first_lines = functions, list(map(first_line, functions))
        self._locals = functools.cache(_locals_of)

    def take(self, operator: str, place: Place, ordinal: int, change: Change) -> str:
        """`change` is what the operator proposed at `place`, after `ordinal` others."""
        function = change.subject.function
        scope = self._module if function == "<module>" else f"{self._module}.{function}"
        identity = change.identity
        if change.anchor or not identity:
            place, ordinal = (change.anchor, 0) if change.anchor else (place, ordinal)
            structure, positions = self._read(_unit_of(place))
            identity = f"{structure} {positions.get(place)} {ordinal}"
        digest = hashlib.sha256(identity.encode(errors="surrogatepass")).hexdigest()
        name = f"{scope}:{operator}-{digest[:_HASH_DIGITS]}"
        self._taken[name] += 1
        return name if self._taken[name] == 1 else f"{name}-{self._taken[name]}"

    def _read_unit(self, unit: Place) -> tuple[str, dict[Place, int]]:
        """Its structure as text, and the position of each of its parts in that."""
        places = list(itertools.islice(_parts(unit), 4 * _MOST_TOKENS))
        number = bisect_right(self._first_lines, unit.line) - 1
        is_inside = number >= 0 and unit.line <= (self._functions[number].end_lineno or 0)
        local = self._locals(self._functions[number]) if is_inside else _bound_in(places)
        seen: dict[str, int] = {}

        def word(place: Place) -> str:
            node = place.node
            if isinstance(node, cst.Name):
                is_attribute = place.is_label and isinstance(place.parent.node, cst.Attribute)
                if is_attribute or (node.value not in local and not place.is_label):
                    return node.value
                return "=" if place.is_label else f"${seen.setdefault(node.value, len(seen))}"
            if isinstance(node, NUMBERS):
                return repr(ast.literal_eval(node.value))
            if isinstance(node, STRINGS):
                return "text" if any(map(is_message_call, place.ancestors())) else _text_of(place)
            star = getattr(node, "star", "")
            return type(node).__name__ + (star if isinstance(star, str) else "")

        words, numbered = list(map(word, places)), list[Place | None](places)
        if isinstance(unit.node, cst.AnnAssign) and unit.node.value:  # read as if it had no hint
            words[:1], numbered[1:1] = ["Assign", "AssignTarget"], [None]
        return " ".join(words), {place: n for n, place in enumerate(numbered) if place is not None}


def _unit_of(place: Place) -> Place:
    while not isinstance(place.node, _UNITS):
        parent = place.parent
        # A compound statement counts without its body, so its size is no matter.
        is_compound = isinstance(parent.node, _UNITS) and not isinstance(
            parent.node, cst.BaseSmallStatement
        )
        if parent is place or (parent.tokens > _MOST_TOKENS and not is_compound):
            break
        place = parent
    return place


def _parts(unit: Place) -> Iterator[Place]:
    """In source order. A string is one part however it is split, followed by its expressions."""
    pending = [unit]
    while pending:
        place = pending.pop()
        yield place
        children = list(_formatted(place)) if isinstance(place.node, STRINGS) else place.children
        pending += [child for child in reversed(children) if not isinstance(child.node, _IGNORED)]


def _formatted(place: Place) -> Iterator[Place]:
    pending = [place]
    while pending:
        part = pending.pop()
        if isinstance(part.node, cst.FormattedStringExpression):
            yield part
        else:
            pending += reversed(part.children)


def _text_of(place: Place) -> str:
    if isinstance(place.node, cst.SimpleString) and "\\" not in place.node.value:
        return repr("b" * ("b" in place.node.prefix.lower()) + place.node.raw_value)
    (statement,) = parse_quietly(f"({place.text})").body
    value = statement.value  # type: ignore[attr-defined]
    parts = [
        each.value for each in getattr(value, "values", [value]) if isinstance(each, ast.Constant)
    ]
    return repr(
        "".join(f"b{p.decode('latin-1')}" if isinstance(p, bytes) else str(p) for p in parts)
    )


def _locals_of(function: ast.AST) -> set[str]:
    names, shared = set(), set()
    for node in ast.walk(function):
        match node:
            case ast.arg(name) | ast.Name(name, ast.Store()) | ast.ExceptHandler(name=name):
                names.add(name)
            case ast.MatchAs(name=name) | ast.MatchStar(name=name):
                names.add(name)
            case ast.Global(declared):
                shared.update(declared)
    return {name for name in names - shared if name}


def _bound_in(places: list[Place]) -> set[str]:
    """Outside any function: the parameters of lambdas and the variables of comprehensions."""
    nodes = (place.node for place in places)
    targets = (
        n.name if isinstance(n, cst.Param) else n.target
        for n in nodes
        if isinstance(n, cst.Param | cst.CompFor)
    )
    return {name for target in targets for name in re.findall(r"\w+", places[0][target].text)}
