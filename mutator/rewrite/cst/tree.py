"""The libcst tree of a file, with each node's parent and its offsets in the text.

libcst's position metadata is several times slower than parsing, and it measures the code that
libcst would print, which is not always the text that it read (`except E :` loses its space).
So this module listens to the printer, through libcst's internals, and finds each token itself.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import takewhile

import libcst as cst
from libcst._nodes.internal import CodegenState

from mutator.rewrite.cst.parsing import libcst_error, parse_module
from mutator.rewrite.source import MAX_NESTING, SourceError, SourceFile

_BLANKS = " \t\f\n\\"
_GAP = re.compile(r"[ \t\f\n\\]*")
_GAP_WITH_COMMENTS = re.compile(r"(?:[ \t\f\n\\]+|#[^\n]*)*")
_STRINGS = (cst.SimpleString, cst.ConcatenatedString, cst.FormattedString)
_LAYOUT = frozenset(
    {
        cst.Comment,
        cst.EmptyLine,
        cst.Newline,
        cst.ParenthesizedWhitespace,
        cst.Semicolon,
        cst.SimpleWhitespace,
        cst.TrailingWhitespace,
    }
)


class Place:
    """A libcst node together with its parent, its children and its offsets in the text.

    `start` and `end` include the node's own parentheses, but no blanks or comments around them.
    `tokens` counts those between them that a formatter keeps: a string is one, and a parenthesis or
    a comma is none.
    """

    __slots__ = (
        *("tree", "node", "parent", "previous", "children"),
        *("start", "end", "tokens", "function"),
    )

    def __init__(self, tree: "Tree", node: cst.CSTNode, parent: "Place | None") -> None:
        self.tree = tree
        self.node = node
        self.parent: Place = parent or self  # the module is its own parent
        self.previous: Place | None = parent.children[-1] if parent and parent.children else None
        self.children: list[Place] = []
        self.start = self.end = self.tokens = 0
        self.function: str = parent.function if parent else "<module>"
        if isinstance(node, cst.FunctionDef | cst.ClassDef):
            self.function = f"{self.function}.{node.name.value}".removeprefix("<module>.")

    def __getitem__(self, node: cst.CSTNode) -> "Place":
        """The place of another node of the same tree."""
        return self.tree.place_by_id[id(node)]

    @property
    def text(self) -> str:
        return self.tree.source.text[self.start : self.end]

    @property
    def parenthesized(self) -> bool:
        return bool(getattr(self.node, "lpar", None)) and isinstance(self.node, cst.BaseExpression)

    @property
    def bare_span(self) -> tuple[int, int]:
        """The node's start and end offsets, without its own parentheses."""
        if self.parenthesized and isinstance(self.node, cst.BaseExpression):
            last_open, first_close = self[self.node.lpar[-1]], self[self.node.rpar[0]]
            starts, ends = self.tree.next_token_start, self.tree.previous_token_end
            if starts[last_open.start] != first_close.start:  # `()` has nothing within
                return starts[last_open.start], ends[first_close.start]
        return self.start, self.end

    @property
    def bare_text(self) -> str:
        start, end = self.bare_span
        return self.tree.source.text[start:end]

    @property
    def is_label(self) -> bool:
        """Whether this name is the `b` of `a.b` or of `f(b=1)`, and so is not a variable."""
        parent = self.parent.node
        if isinstance(parent, cst.Attribute):
            return parent.attr is self.node
        return isinstance(parent, cst.Arg) and parent.keyword is self.node

    @property
    def line(self) -> int:
        return self.tree.source.line(self.start)

    @property
    def indent(self) -> str:
        """The indentation of the line on which the node starts."""
        source = self.tree.source
        before = source.text[source.line_start(self.start) : self.start]
        return before[: len(before) - len(before.lstrip(" \t\f"))]

    def ancestors(self) -> Iterator["Place"]:
        place = self
        while place.parent is not place:
            place = place.parent
            yield place

    def walk(self) -> Iterator["Place"]:
        """This place and all the places within it, in source order."""
        pending = [self]
        while pending:
            place = pending.pop()
            yield place
            pending.extend(reversed(place.children))


class Tree:
    def __init__(self, source: SourceFile) -> None:
        self.source = source
        self.places: list[Place] = []  # in source order, each parent before its children
        self.place_by_id: dict[int, Place] = {}
        self.comments: list[tuple[int, str]] = []  # offset and text
        self.next_token_start: dict[int, int] = {}  # by the offset of a `(`
        self.previous_token_end: dict[int, int] = {}  # by the offset of a `)`
        with deep_recursion():
            self.module = parse_module(source)
            locator = _Locator(self)
            try:
                self.module._codegen(locator)
            except SourceError:
                raise
            except Exception as error:  # libcst's printer checks some nodes only now
                raise libcst_error(source, source.line(locator.cursor), str(error)) from None
        self.root: Place = self.places[0]

    @cached_property
    def first_mentions(self) -> dict[tuple[str, str], Place]:
        """The first place that uses each variable, keyed by function and variable name."""
        return {
            (place.function, place.node.value): place
            for place in reversed(self.places)
            if isinstance(place.node, cst.Name) and not place.is_label
        }

    @cached_property
    def holds_only_yield(self) -> set[Place]:
        """Each `yield` that is the only one in its function, and the places that contain it.

        Removing one of them would stop the function from being a generator.
        """
        yields: defaultdict[Place, list[list[Place]]] = defaultdict(list)
        for place in self.places:
            if isinstance(place.node, cst.Yield):
                around = [place, *takewhile(_is_within_function, place.ancestors())]
                yields[around[-1].parent].append(around)
        return {place for found in yields.values() if len(found) == 1 for place in found[0]}


def _is_within_function(place: Place) -> bool:
    return not isinstance(place.node, cst.FunctionDef | cst.Lambda)


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Raise the recursion limit, since libcst uses several frames for each level of nesting."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + 20 * MAX_NESTING)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


class _Locator(CodegenState):
    """Builds the places of a tree while libcst prints it.

    It receives each token that the printer would write, and finds that token in the source text.
    """

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree.module.default_indent, "\n")
        self.tree = tree
        self.text = tree.source.text
        self.current: Place | None = None
        self.unstarted: list[Place] = []  # entered, and still waiting for their first token
        self.layout_depth = 0
        self.cursor = 0
        self.token_start = self.token_end = self.token_count = 0

    def before_codegen(self, node: cst.CSTNode) -> None:
        if type(node) in _LAYOUT:
            self.layout_depth += 1
            return
        place = Place(self.tree, node, self.current)
        place.tokens = self.token_count
        if self.current:
            self.current.children.append(place)
        self.tree.places.append(place)
        self.tree.place_by_id[id(node)] = self.current = place
        self.unstarted.append(place)

    def after_codegen(self, node: cst.CSTNode) -> None:
        if type(node) in _LAYOUT:
            self.layout_depth -= 1
        elif place := self.current:
            if self.unstarted:
                self.unstarted.pop().start = self.token_end
            place.end = self.token_end
            if isinstance(node, _STRINGS):
                self.token_count = place.tokens + 1
            place.tokens = self.token_count - place.tokens
            self.current = place.parent

    def add_indent_tokens(self) -> None:
        """Indentation is skipped with the other blanks."""

    def add_token(self, value: str) -> None:
        token = value.strip(_BLANKS)
        if not token:
            return
        start = self._find(token)
        self.cursor = start + len(token)
        if self.layout_depth:
            if token != ";":
                self.tree.comments.append((start, token))
            return
        if self.text[self.token_start] == "(":
            self.tree.next_token_start[self.token_start] = start
        if token == ")":
            self.tree.previous_token_end[start] = self.token_end
        for place in self.unstarted:
            place.start = start
        self.unstarted.clear()
        self.token_start, self.token_end = start, self.cursor
        self.token_count += token not in ("(", ")", ",")

    def _find(self, token: str) -> int:
        for gap in _GAP, _GAP_WITH_COMMENTS:
            skipped = gap.match(self.text, self.cursor)
            if skipped and self.text.startswith(token, skipped.end()):
                return skipped.end()
        source = self.tree.source
        raise libcst_error(source, source.line(self.cursor), f"it misreads {token[:40]!r}.")
