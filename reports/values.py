"""Shortens users' values for a reader: repeats are counted, and the equal parts of two are cut."""

import ast
import re
from difflib import SequenceMatcher
from itertools import groupby, takewhile

from mutator.compiling import parse_quietly
from mutator.matrix import Arguments

from .escaping import clip

_LONGEST_PARSED = 100_000  # characters
_LONGEST_COMPARED = 3_000
_LEAST_REPEATS = 4
_REPEATED_CHARACTER = re.compile(r"((.)\2{19,})", re.DOTALL)
_TOKEN = re.compile(r"\w{1,20}|.", re.DOTALL)
_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
# An enum member, as Python code and as its `repr`. Strings are matched to be passed over.
_MEMBER = re.compile(
    rf"{_STRING}|<([A-Z]\w*)\.([A-Z][A-Z0-9_]*): (?:{_STRING}|[^<>])*>"
    r"|(?<![\w.])([A-Z]\w*[a-z]\w*)\.([A-Z][A-Z0-9_]*)(?![\w.(])"
)
_BRACKET_OR_EQUALS = re.compile(rf"{_STRING}|[][(){{}}]| == ")
_CONTEXTS = (40, 24, 12, 6, 3, 1)  # tokens kept beside a difference: the most that fits


def compact(value: str, *, bare: bool = False) -> str:
    """A Python expression with its repeats counted, as in `[UP] + [TICK] * 9`.

    With `bare`, enum members also lose their class, so the result is for reading and not for
    pasting. Text that is not Python is left as it is.
    """
    if len(value) > _LONGEST_PARSED:
        return value
    value = _counted(value) if _may_repeat(value) else value
    return without_enum_classes(value) if bare else value


def _may_repeat(value: str) -> bool:
    """Parsing is slow. Of four equal items, the middle two read the same between their commas."""
    pieces = value.split(",")
    return (
        len(set(pieces)) < len(pieces) or "\\" in value or bool(_REPEATED_CHARACTER.search(value))
    )


def _counted(value: str) -> str:
    try:
        (statement,) = parse_quietly(value).body
        counter = _Repeats()
        shorter = counter.visit(statement)
        if counter.has_counted:
            value = min(value, ast.unparse(shorter), key=len)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        pass
    return value


def compact_arguments(values: Arguments, *, bare: bool = False) -> str:
    return ", ".join(f"{name}={compact(value, bare=bare)}" for name, value in values.items())


def without_enum_classes(text: str) -> str:
    """`Command.TICK` and `<Command.TICK: 1>` become `TICK`, unless two classes have a `TICK`."""
    if len(text) > _LONGEST_PARSED:
        return text
    classes: dict[str, set[str]] = {}
    for match in _MEMBER.finditer(text):
        classes.setdefault(match[2] or match[4], set()).add(match[1] or match[3])

    def shortened(match: re.Match[str]) -> str:
        member = match[2] or match[4]
        return member if member and len(classes[member]) == 1 else match[0]

    return _MEMBER.sub(shortened, text)


def common_length(one: str, other: str) -> int:
    """How many characters two texts have in common at their start."""
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def where_they_differ(one: str, other: str, room: int) -> tuple[str, str]:
    """Both texts in at most `room` characters each, with "..." for stretches that they share.

    If the texts differ, so do the results.
    """
    if max(len(one), len(other)) <= room or one == other:
        return clip(one, room), clip(other, room)
    start = common_length(one, other)
    skipped = max(start - _LONGEST_COMPARED // 3, 0)
    tokens = [_TOKEN.findall(text[skipped : skipped + _LONGEST_COMPARED]) for text in (one, other)]
    matcher = SequenceMatcher(None, tokens[0], tokens[1], autojunk=False)
    for context in _CONTEXTS:
        left, right = _with_context(matcher, tokens[0], tokens[1], context)
        if max(len(left), len(right)) <= room:
            break
    left, right = clip(left, room), clip(right, room)
    if left != right:
        return left, right
    start = max(start - room // 4, 0)
    lead = "..." * bool(start and room > 12)
    return clip(lead + one[start:], room), clip(lead + other[start:], room)


def compared_values(failure: str) -> tuple[str, str, str] | None:
    """Split "AssertionError: assert A == B" into the text before A, then A and B."""
    line = failure.partition("\n")[0]
    head, keyword, comparison = line.partition("assert ")
    depth, splits = 0, []
    for match in _BRACKET_OR_EQUALS.finditer(comparison[:_LONGEST_PARSED]):
        depth += (match[0] in ("(", "[", "{")) - (match[0] in (")", "]", "}"))
        if match[0] == " == " and not depth:
            splits.append(match)
    if len(splits) != 1:
        return None
    return head + keyword, comparison[: splits[0].start()], comparison[splits[0].end() :]


def short_failure(failure: str, room: int) -> str:
    """The first line of a failure in `room` characters. Two long values show where they differ."""
    line = failure.strip().partition("\n")[0]
    if len(line) > room:
        line = without_enum_classes(line)
    if len(line) > room and (compared := compared_values(line)):
        head, left, right = compared
        head = clip(head, room // 3)
        line = head + " == ".join(where_they_differ(left, right, (room - len(head) - 4) // 2))
    return clip(line, room)


def _with_context(
    matcher: SequenceMatcher[str], one: list[str], other: list[str], context: int
) -> tuple[str, str]:
    left = right = ""
    opcodes = matcher.get_opcodes()
    for position, (tag, start, end, other_start, other_end) in enumerate(opcodes):
        own, others = "".join(one[start:end]), "".join(other[other_start:other_end])
        before, after = context * (position > 0), context * (position < len(opcodes) - 1)
        if tag == "equal" and len("".join(one[start + before : max(end - after, 0)])) > 3:
            head, tail = "".join(one[start : start + before]), "".join(one[end - after : end])
            # Cut between two items where that is possible, and not within one.
            head = head[: head.rfind(", ") + 2] if ", " in head else head
            own = others = f"{head}...{tail[max(tail.find(', '), 0) :]}"
        left, right = left + own, right + others
    return left, right


class _Repeats(ast.NodeTransformer):
    """Rewrites runs of equal items in lists, tuples and strings as products."""

    has_counted = False

    def visit_List(self, node: ast.List) -> ast.expr:
        return self._sequence(node)

    def visit_Tuple(self, node: ast.Tuple) -> ast.expr:
        return self._sequence(node)

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if not isinstance(node.value, str) or not _REPEATED_CHARACTER.search(node.value):
            return node
        parts: list[ast.expr] = []
        plain, *rest = _REPEATED_CHARACTER.split(node.value)
        parts += [ast.Constant(plain)] * bool(plain)
        for run, character, plain in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            parts.append(self._times(ast.Constant(character), len(run)))
            parts += [ast.Constant(plain)] * bool(plain)
        return _sum(parts)

    def _sequence(self, node: ast.List | ast.Tuple) -> ast.expr:
        self.generic_visit(node)
        parts: list[ast.expr] = []
        for _, equal in groupby(node.elts, key=ast.dump):
            run = list(equal)
            if len(run) >= _LEAST_REPEATS:
                parts.append(self._times(type(node)(run[:1]), len(run)))
            elif parts and isinstance(parts[-1], ast.List | ast.Tuple):
                parts[-1].elts += run
            else:
                parts.append(type(node)(run))
        return _sum(parts) if parts else node

    def _times(self, item: ast.expr, times: int) -> ast.expr:
        self.has_counted = True
        return ast.BinOp(item, ast.Mult(), ast.Constant(times))


def _sum(parts: list[ast.expr]) -> ast.expr:
    total, *rest = parts
    for part in rest:
        total = ast.BinOp(total, ast.Add(), part)
    return total
