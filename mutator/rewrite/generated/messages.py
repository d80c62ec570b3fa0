"""Finds the text of raised errors and of warnings, which few tests are meant to pin."""

import re
from collections.abc import Iterator

import libcst as cst

from mutator.groups import grouped
from mutator.rewrite.cst.queries import STRINGS, dotted_name, last_name
from mutator.rewrite.cst.tree import Place, Tree

_ERROR_CLASS = re.compile(r"\w*(Error|Exception|Warning)")


def is_message_call(place: Place) -> bool:
    """Whether it makes an exception or gives a warning."""
    if not isinstance(node := place.node, cst.Call):
        return False
    name, parent = dotted_name(node.func), place.parent.node
    if name.endswith(".__init__"):
        classes = (up.node for up in place.ancestors() if isinstance(up.node, cst.ClassDef))
        bases = (last_name(base.value) for each in classes for base in each.bases)
        return any(map(_ERROR_CLASS.fullmatch, bases))
    is_raised = isinstance(parent, cst.Raise) and parent.exc is node
    is_warning = name in ("warn", "warnings.warn", "warnings.warn_explicit", "_warnings.warn")
    return is_raised or is_warning or bool(_ERROR_CLASS.fullmatch(last_name(node.func)))


def message_texts(tree: Tree) -> Iterator[Place]:
    """The arguments that are text, and the assignments of variables that only such calls use."""
    arguments = [
        place[argument.value]
        for place in tree.places
        if isinstance(place.node, cst.Call) and is_message_call(place)
        for argument in place.node.args
    ]
    yield from filter(_is_text, arguments)
    wanted = {each.node.value for each in arguments if isinstance(each.node, cst.Name)}
    if not wanted:
        return
    in_messages = {part for argument in arguments for part in argument.walk()}
    names = (p for p in tree.places if isinstance(p.node, cst.Name) and p.node.value in wanted)
    for mentions in grouped((p.text, p) for p in names if not p.is_label).values():
        is_global = any(place.function == "<module>" for place in mentions)
        for uses in grouped(("" if is_global else p.function, p) for p in mentions).values():
            assignments = [_text_assignment(place) for place in uses if place not in in_messages]
            if assignments and all(assignments):
                yield from filter(None, [*assignments, *uses])


def _text_assignment(target: Place) -> Place | None:
    statement = (
        target.parent.parent if isinstance(target.parent.node, cst.AssignTarget) else target.parent
    )
    node = statement.node
    if isinstance(node, cst.Assign | cst.AugAssign | cst.AnnAssign) and node.value:
        return statement if node.value is not target.node and _is_text(target[node.value]) else None
    return None


def _is_text(place: Place) -> bool:
    match node := place.node:
        case cst.BinaryOperation(operator=cst.Modulo() | cst.Add()):
            return _is_text(place[node.left]) or isinstance(node.right, STRINGS)
        case cst.Call(func=cst.Attribute(value=value, attr=cst.Name("format" | "join"))):
            return _is_text(place[value])
        case cst.Call(func=cst.Name("_" | "gettext" | "gettext_lazy" | "dedent"), args=[first]):
            return _is_text(place[first.value])
        case cst.IfExp():
            return _is_text(place[node.body])
    return isinstance(node, STRINGS)
