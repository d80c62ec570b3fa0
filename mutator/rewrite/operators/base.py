"""The `Operator` and `Change` records, and the helpers that operators build changes with."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile, zip_longest
from typing import Any, NamedTuple

import libcst as cst

from mutator.rewrite.cst.precedence import Binding, needed_at, wrapped
from mutator.rewrite.cst.queries import excerpt
from mutator.rewrite.cst.tree import Place

_CONTEXT, _LONGEST_COMPARED = 12, 20_000  # in characters
_NOT_LAYOUT = re.compile(r"""[^ '",]""")
_LEADER = re.compile(r"[ \t]*(and|or|\|)?[ \t]*")
_TRAILER = re.compile(r"[ \t]*(,)?[ \t]*(#.*)?\n")


class Change(NamedTuple):
    """Replace the source from `start` to `end` with `text`."""

    start: int
    end: int
    text: str
    about: str
    subject: Place  # the node that is changed
    site: Place | None = None  # what must run for the change to matter, if not the subject
    identity: str | None = None  # what its id is made from, if not the edited statement
    anchor: Place | None = None  # or what it is made from, if that makes only this one change


Propose = Callable[[Any, Place], Iterator[Change]]


class Operator(NamedTuple):
    """One kind of mutant. It must propose only changes that are valid Python."""

    name: str
    node_types: tuple[type[cst.CSTNode], ...]
    propose: Propose  # called with each node of those types, and its place
    examples: Mapping[str, Sequence[str]]  # maps code to every mutant that the operator makes of it


def operator(
    name: str, *node_types: type[cst.CSTNode], examples: Mapping[str, Sequence[str]]
) -> Callable[[Propose], Operator]:
    return lambda propose: Operator(name, node_types, propose, examples)


def became(old: str, new: str) -> str:
    """Long code is shown from shortly before the first difference that is more than layout."""
    old, new = (" ".join(code[:_LONGEST_COMPARED].split()) for code in (old, new))
    starts = _first_difference(old, new)
    if min(starts) > 2 * _CONTEXT and any(excerpt(code).endswith("...") for code in (old, new)):
        old, new = f"...{old[starts[0] - _CONTEXT :]}", f"...{new[starts[1] - _CONTEXT :]}"
    return f"`{excerpt(old)}` became `{excerpt(new)}`"


def _first_difference(old: str, new: str) -> tuple[int, int]:
    """Where it is in each text. Spaces, quotes and commas count only if nothing else differs."""
    for one, other in zip_longest(_NOT_LAYOUT.finditer(old), _NOT_LAYOUT.finditer(new)):
        if not (one and other and one[0] == other[0]):
            return one.start() if one else len(old), other.start() if other else len(new)
    same = len(list(takewhile(bool, map(str.__eq__, old, new))))
    return same, same


def dropped(code: str) -> str:
    return f"`{excerpt(code)}` was dropped"


def replace(place: Place, text: str) -> Change:
    """Replace the place and its parentheses with text that needs none: a statement or an atom."""
    return Change(place.start, place.end, text, became(place.bare_text, text), place)


def replace_within(place: Place, text: str, has: Binding) -> Change:
    """Replace the expression within the place's parentheses, adding new ones if `text` needs them.

    `has` is the precedence of `text`.
    """
    fitted = wrapped(text, has, needed_at(place))
    return Change(*place.bare_span, fitted, became(place.bare_text, text), place)


def replace_token(place: Place, token: cst.CSTNode, text: str) -> Change:
    """Replace one token of the place, such as its operator."""
    old = place[token]
    return Change(old.start, old.end, text, became(old.text, text), place)


def drop_item(owner: Place, items: Sequence[tuple[int, int]], index: int) -> Change:
    """Remove one of two or more items, along with the comma or operator beside it."""
    source = owner.tree.source
    start, end = items[index]
    about = dropped(source.text[start:end])
    first, stop = source.line_start(start), source.next_line_start(end)
    # An item on lines of its own is removed with those lines, so its neighbours keep their
    # comments.
    leader = _LEADER.fullmatch(source.text, first, start)
    trailer = _TRAILER.fullmatch(source.text, end, stop)
    continued = source.text.endswith("\\\n", 0, first)
    if leader and trailer and not continued and _has_separator(owner, index, leader, trailer):
        return Change(first, stop, "", about, owner)
    if index + 1 < len(items):
        return Change(start, items[index + 1][0], "", about, owner)
    return Change(items[index - 1][1], end, "", about, owner)


def _has_separator(owner: Place, index: int, leader: re.Match[str], trailer: re.Match[str]) -> bool:
    """Whether the item's lines hold exactly one separator, and it belongs to the item's list."""
    if isinstance(owner.node, cst.Call | cst.Tuple):
        return not leader[1] and bool(trailer[1])
    return index > 0 and bool(leader[1]) and not trailer[1]


def drop_lines(place: Place, about: str) -> Change:
    """Remove a place that has its lines to itself, along with those lines."""
    source = place.tree.source
    return Change(
        source.line_start(place.start), source.next_line_start(place.end), "", about, place
    )
