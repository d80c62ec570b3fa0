"""The lines that `# pragma: no mutate` comments protect."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

import libcst as cst

from mutator.errors import UsageError
from mutator.rewrite.cst.queries import site_span
from mutator.rewrite.cst.tree import Place, Tree

_PRAGMA = re.compile(r"#\s*pragma:.*?\bno mutate\b[:\s]*(?P<form>(?:block|start|end)\b)?")


class Pragmas:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._lines = sorted({line for lines in self._ranges() for line in lines})

    def protect(self, first: int, last: int) -> bool:
        """Whether any line from `first` to `last` is protected."""
        return bisect_left(self._lines, first) != bisect_right(self._lines, last)

    def _ranges(self) -> Iterator[range]:
        opened: list[int] = []
        for offset, comment in self._tree.comments:
            if not (pragma := _PRAGMA.search(comment)):
                continue
            line = self._tree.source.line(offset)
            match pragma["form"]:
                case "start":
                    opened.append(line)
                case "end" if opened:
                    yield range(opened.pop(), line + 1)
                case "end":
                    raise self._unpaired(line, "end", "start", "above")
                case "block":
                    yield self._block(offset)
                case _:
                    yield range(line, line + 1)
                    yield self._statement_before(offset)
        if opened:
            raise self._unpaired(opened[-1], "start", "end", "below")

    def _statement_before(self, offset: int) -> range:
        """The lines of the statement or header that ends with this comment, if one does."""
        if not (last := self._code_before(offset)):
            return range(0)
        source, owner = self._tree.source, _line_owner(last)
        if last is not owner and source.line(owner.end) != source.line(offset):
            return range(0)
        return range(source.line(site_span(owner)[0]), source.line(offset))

    def _block(self, offset: int) -> range:
        """The lines that a `no mutate block` comment protects.

        After a header, they are that clause. On a line of its own, they are the rest of its block.
        """
        source = self._tree.source
        if not (last := self._code_before(offset)):
            return range(source.line(offset), self._end_of_block(offset) + 1)
        owner = _line_owner(last)
        body = getattr(owner.node, "body", None)
        end = owner[body].end if isinstance(body, cst.BaseSuite) else owner.end
        return range(owner.line, source.line(end) + 1)

    def _end_of_block(self, offset: int) -> int:
        indent = offset - self._tree.source.line_start(offset)
        places = self._tree.places
        index = bisect_right(places, offset, key=lambda place: place.start)
        first = places[index] if index < len(places) else None
        if first is None or len(first.indent) < indent:
            return self._tree.source.line(offset)
        whole = isinstance(first.node, cst.IndentedBlock)
        return self._tree.source.line((first if whole else first.parent).end)

    def _code_before(self, comment: int) -> Place | None:
        """The innermost place that ends the code on the comment's line, if there is code."""
        start = self._tree.source.line_start(comment)
        code = self._tree.source.text[start:comment].rstrip(" \t\f;")
        return self._innermost(start + len(code) - 1) if code else None

    def _innermost(self, offset: int) -> Place:
        place = self._tree.root
        while index := bisect_right(place.children, offset, key=lambda child: child.start):
            if place.children[index - 1].end <= offset:
                break
            place = place.children[index - 1]
        return place

    def _unpaired(self, line: int, found: str, missing: str, where: str) -> UsageError:
        return UsageError(
            f"{self._tree.source.path}:{line}: `# pragma: no mutate {found}` has no partner.\n"
            f"  Add `# pragma: no mutate {missing}` {where} it, or remove it."
        )


def _line_owner(place: Place) -> Place:
    """The statement or clause, such as an `else` or `except`, that this place is part of."""
    while place.parent is not place and not isinstance(place.node, cst.BaseStatement):
        if isinstance(getattr(place.node, "body", None), cst.BaseSuite):
            break
        place = place.parent
    return place
