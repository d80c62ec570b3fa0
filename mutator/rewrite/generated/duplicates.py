"""Drops changes that do not compile, or that compile to the original or to another mutant.

Compiling the whole file for each change would take quadratic time. So only a *piece* is compiled:
the largest function, statement or expression around the change that has at most MAX_PIECE_TOKENS
tokens, wrapped in a few lines that stand in for the code around it. A change to a node that is too
large for any piece is only compared as text, and its operator is trusted to have made valid Python.
"""

import re
from dataclasses import dataclass, field

import libcst as cst

from mutator.rewrite.cst.queries import NUMBERS, enclosing_function, is_condition, is_elif
from mutator.rewrite.cst.same_bytecode import Programs
from mutator.rewrite.cst.tree import Place, Tree
from mutator.rewrite.operators.base import Change

MAX_PIECE_TOKENS = 300


@dataclass
class _Piece:
    """A part of the source, and the text to put before and after it so that it compiles."""

    start: int
    end: int
    before: str
    after: str
    seen: Programs = field(default_factory=Programs)

    def add(self, source: str, start: int, end: int, text: str) -> bool:
        """Record the piece with this edit applied, and say whether it compiles to a new program."""
        code = source[self.start : start] + text + source[end : self.end]
        return self.seen.add(self.before + code + self.after)


class Distinct:
    """Remembers a file's changes, and admits only those that give a program not seen before."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._edits: set[tuple[int, int, str]] = set()
        self._pieces: dict[Place, _Piece | None] = {}
        self._too_large = set(filter(_is_too_large, tree.places))
        nonlocals = [place for place in tree.places if type(place.node) is cst.Nonlocal]
        self._text = _as_globals(tree.source.text, nonlocals)
        self._nonlocal_names = {item.children[0].text for at in nonlocals for item in at.children}

    def admits(self, change: Change) -> bool:
        edit = start, end, text = change.start, change.end, change.text
        if edit in self._edits or self._tree.source.text[start:end] == text:
            return False
        self._edits.add(edit)
        if self._nonlocal_names and self._orphans_nonlocal(change):
            return False
        piece = self._piece(self._outermost_small(change.subject))
        if piece is None or not piece.start <= start <= end <= piece.end:
            return True
        return piece.add(self._text, *edit)

    def _outermost_small(self, place: Place) -> Place | None:
        found = None
        while place not in self._too_large:
            if _stands_alone(place):
                found = place
            place = place.parent
        return found

    def _piece(self, place: Place | None) -> _Piece | None:
        if place is None:
            return None
        if place not in self._pieces:
            piece = _cut(place)
            compiles = piece.add(self._text, piece.start, piece.start, "")
            self._pieces[place] = piece if compiles else None
        return self._pieces[place]

    def _orphans_nonlocal(self, change: Change) -> bool:
        """Whether the change removes the last binding of a name that a `nonlocal` refers to."""
        source, subject = self._tree.source.text, change.subject
        names = self._nonlocal_names.intersection(
            re.findall(r"\w+", source[change.start : change.end])
        )
        if not any(self._may_unbind(name, change) for name in names):
            return False
        functions = [up for up in subject.ancestors() if type(up.node) is cst.FunctionDef]
        if not functions:
            return False
        return not _cut(functions[-1]).add(source, change.start, change.end, change.text)

    def _may_unbind(self, name: str, change: Change) -> bool:
        """Whether the change might leave this name without a binding. This is a quick first check.

        It cannot if the name's first mention in the function binds or declares it, and is not
        edited.
        """
        subject = change.subject
        if isinstance(subject.node, cst.BaseExpression) and ":=" not in subject.text:
            return False
        first = self._tree.first_mentions.get((subject.function, name))
        if first is None or change.start <= first.start < change.end:
            return True
        return not isinstance(first.parent.node, cst.AssignTarget | cst.Param | cst.NameItem)


def _as_globals(text: str, nonlocals: list[Place]) -> str:
    """Replace each `nonlocal` with `global`, so that an inner function compiles by itself."""
    parts, done = [], 0
    for place in nonlocals:
        parts += [text[done : place.start], "global  "]
        done = place.start + len("nonlocal")
    return "".join(parts) + text[done:]


def _is_too_large(place: Place) -> bool:
    if isinstance(place.node, cst.ClassDef | cst.Module):
        return True  # whatever their size, nothing is gained by compiling neighbours together
    return place.tokens > MAX_PIECE_TOKENS and not _is_indivisible(place)


def _is_indivisible(place: Place) -> bool:
    """Whether a node must be compiled whole, however large it is.

    The keys of a mapping pattern may clash, and the compiler folds arithmetic on numbers.
    """
    node = place.node
    if isinstance(node, cst.MatchMapping | cst.MatchMappingElement):
        return True
    while isinstance(node, cst.BinaryOperation) and isinstance(node.right, NUMBERS):
        node = node.left
    return isinstance(node, NUMBERS)


def _stands_alone(place: Place) -> bool:
    if isinstance(place.node, cst.BaseStatement):
        return not is_elif(place)
    return isinstance(place.node, cst.BaseExpression | cst.MatchPattern) and not isinstance(
        place.node, cst.StarredElement | cst.MatchStar
    )


def _cut(place: Place) -> _Piece:
    """Make the piece for a statement, a pattern or an expression."""
    if isinstance(place.node, cst.BaseStatement):
        source = place.tree.source
        before, after = _scaffold(place)
        return _Piece(
            source.line_start(place.start), source.next_line_start(place.end), before, after
        )
    if isinstance(place.node, cst.MatchPattern):
        return _Piece(place.start, place.end, "match _:\n case (", "): _()")
    function = enclosing_function(place)
    header = _header(function) if function else "def _():"
    if is_condition(place):
        return _Piece(place.start, place.end, f"{header}\n if (", "): _()")
    return _Piece(place.start, place.end, f"{header}\n _ = (", ")")


def _scaffold(statement: Place) -> tuple[str, str]:
    """The text to put before and after a statement, so that it compiles as it does in its file.

    Before it goes a header for each block around it. After it goes a call wherever other code
    follows.
    """
    before, after = "", "\n"
    inner = statement
    for outer in statement.ancestors():
        if isinstance(outer.node, cst.IndentedBlock | cst.Match):
            owner = outer if isinstance(outer.node, cst.Match) else outer.parent
            before = f"{owner.indent}{_header(owner)}\n{before}"
            if _is_followed(inner):
                after += f"{inner.indent}_()\n"
        inner = outer
    return before, after


def _is_followed(statement: Place) -> bool:
    block = statement.parent
    if isinstance(block.node, cst.Match):
        return False
    owner = block.parent.node
    return statement is not block.children[-1] or isinstance(
        owner, cst.Try | cst.TryStar | cst.Finally
    )


def _header(owner: Place) -> str:
    match owner.node:
        case cst.FunctionDef(asynchronous=None):
            return "def _():"
        case cst.FunctionDef():
            return "async def _():"
        case cst.ClassDef():
            return "class _:"
        case cst.For() | cst.While():
            return "for _ in _:"
    return "if _:"
