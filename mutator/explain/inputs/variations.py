"""Proposes scripts that differ from a given one in one small way. It runs nothing.

Each comes with its oddness: 1 if it puts a value where none of that type has been seen, else 0.
"""

import ast
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from keyword import iskeyword
from typing import Any, NamedTuple

from mutator.groups import grouped
from mutator.wire.scripts import Entry, Parameter, operands

Variation = tuple[str, int]

_ODD_VALUES = ("None", "0", "1.5", "''", "'a'", "[]", "[1]")
_MOST_CONSTANTS, _MOST_SEEN, _MOST_ELEMENTS = 24, 4, 4
_LONGEST_REPEAT = 300
_SLICES = (":1", "1:", "::2", "::-1", "-1:", "1:2", ":0", "::1")


class Vocabulary(NamedTuple):
    entries: Mapping[str, Sequence[Entry]]  # by the last part of the name
    enums: Mapping[str, Sequence[str]]
    values: Mapping[str, Sequence[str]]  # seen, by the name of the parameter
    constants: Sequence[Any] = ()  # of the code under test

    def for_parameter(self, parameter: Parameter) -> list[str]:
        seen = self.values.get(parameter.name, ())[:_MOST_SEEN]
        return list(dict.fromkeys([*seen, *parameter.samples]))


def variations(script: str, vocabulary: Vocabulary) -> Iterator[list[Variation]]:
    """A list for each part of the script, and each degree of oddness."""
    lines = script.split("\n")
    tree = ast.parse(script)
    changer = _Changer(tree, lines, vocabulary)
    yield [("\n".join(lines[:n] + lines[n + 1 :]), 0) for n in range(len(lines) - 1)]
    for statement in reversed(tree.body):
        before, after = lines[: statement.lineno - 1], lines[statement.lineno :]
        line = lines[statement.lineno - 1]
        yield from grouped(
            ((node, oddness), ("\n".join([*before, replaced(line, node, text), *after]), oddness))
            for node, text, oddness in changer.changes(statement)
        ).values()


def replaced(line: str, node: ast.expr, text: str) -> str:
    data = line.encode()
    return (data[: node.col_offset] + text.encode() + data[node.end_col_offset :]).decode()


def text_of(node: ast.expr | ast.keyword, lines: Sequence[str]) -> str:
    return lines[node.lineno - 1].encode()[node.col_offset : node.end_col_offset].decode()


def _literal(node: ast.AST) -> tuple[Any] | None:
    match node:
        case ast.Constant(value):
            return (value,)
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
            return (-value,)
    return None


def _is_public_word(constant: object) -> bool:
    """Neither a private name, nor a string as the operator `string` leaves it."""
    is_word = isinstance(constant, str) and constant.isidentifier() and not iskeyword(constant)
    return is_word and not str(constant).startswith(("_", "XX"))


class _Changer:
    def __init__(self, tree: ast.Module, lines: Sequence[str], vocabulary: Vocabulary) -> None:
        self._lines, self._vocabulary = lines, vocabulary
        nodes = list(ast.walk(tree))
        self._own = list({repr(v): v for each in map(_literal, nodes) for v in each or ()}.values())
        sized = (n.elts for n in nodes if isinstance(n, ast.List | ast.Tuple))
        texts = (value for value in self._own if isinstance(value, str | bytes))
        self._lengths = sorted({len(each) for each in itertools.chain(sized, texts)})[-2:]

    def changes(self, statement: ast.stmt) -> Iterator[tuple[ast.expr, str, int]]:
        pending: list[tuple[ast.AST, ast.AST]] = [(statement, statement)]
        for node, parent in pending:
            if isinstance(node, ast.expr):
                yield from ((node, text, 0) for text in self._alike(node, parent))
                yield from self._of_operands(node)
            if not (_literal(node) or isinstance(node, ast.Lambda)):
                children = list(ast.iter_child_nodes(node))
                if isinstance(node, ast.List | ast.Tuple | ast.Set):
                    children = [*dict.fromkeys(node.elts[: _MOST_ELEMENTS - 1] + node.elts[-1:])]
                pending += [(child, node) for child in children]

    def _text(self, node: ast.expr | ast.keyword) -> str:
        return text_of(node, self._lines)

    def _alike(self, node: ast.expr, parent: ast.AST) -> Iterator[str]:
        """Other values of the same type."""
        is_path = isinstance(parent, ast.BinOp) and self._text(parent.left) == "tmp_path"
        if (literal := _literal(node)) and not is_path:
            values = self._neighbours(literal[0])
            yield from dict.fromkeys(repr(v) for v in values if repr(v) != repr(literal[0]))
            if isinstance(literal[0], str | bytes) and not isinstance(parent, ast.BinOp):
                yield from (f"{literal[0][:1] or '1'!r} * {size}" for size in self._sizes())
        elif isinstance(node, ast.List | ast.Tuple | ast.Set | ast.Dict):
            yield from self._other_contents(node)
        elif isinstance(node, ast.Attribute) and self._text(node.value) in self._vocabulary.enums:
            owner = self._text(node.value)
            yield from (
                f"{owner}.{name}" for name in self._vocabulary.enums[owner][:_MOST_CONSTANTS]
            )
        elif isinstance(node, ast.Slice):
            yield from (*_SLICES, "0")
        elif isinstance(node, ast.Call):
            yield from self._other_arguments(node)

    def _neighbours(self, value: Any) -> Iterator[Any]:
        kind = type(value)
        numbers = (int, float) if kind is float else (kind,)
        constants = [c for c in self._vocabulary.constants if type(c) in numbers][:_MOST_CONSTANTS]
        own = [each for each in self._own if type(each) is kind][:_MOST_SEEN]
        if kind is bool:
            yield not value
        elif kind in (int, float):
            yield from map(kind, (0, 1, -1, 2, value - 1, value + 1, -value, *own))
            for near in (*constants, *self._lengths, *(-length for length in self._lengths)):
                yield from map(kind, (near, near - 1, near + 1))
            yield from (value * 2, value / 2, value + 0.5) if kind is float else (value // 2, 10**3)
        elif kind in (str, bytes):
            yield from self._other_texts(value, constants, own)

    def _other_texts(self, text: Any, constants: list[Any], own: list[Any]) -> Iterator[Any]:
        middle = len(text) // 2
        yield from (text[:0], text[:middle], text[middle:], text[1:], text[:-1], text * 2, *own)
        yield from (text.upper(), text.lower(), text.title(), text[::-1])
        marks = [m.encode() if isinstance(text, bytes) else m for m in " a0_-.\né"]
        yield from constants
        for part in (*constants[:_MOST_SEEN], *marks):
            yield from (text + part, part + text, text[:middle] + part + text[middle:])
            yield text[:-1] + part
        limits = (c for c in self._vocabulary.constants if type(c) is int)
        numbers = dict.fromkeys([0, 1, *(c + step for c in limits for step in (0, 1, -1))])
        runs = list(re.finditer(r"\d+", text)) if isinstance(text, str) else []
        for run in dict.fromkeys(runs[:1] + runs[-2:]):
            yield from (f"{text[: run.start()]}{n}{text[run.end() :]}" for n in numbers)

    def _sizes(self) -> list[int]:
        limits = (c for c in self._vocabulary.constants if type(c) is int)
        return sorted({c + step for c in limits if 2 < c < _LONGEST_REPEAT for step in (-1, 0, 1)})

    def _other_contents(self, node: ast.List | ast.Tuple | ast.Set | ast.Dict) -> Iterator[str]:
        if isinstance(node, ast.Dict):
            pairs = zip(node.keys, node.values, strict=True)
            items = [f"{self._text(key)}: {self._text(value)}" for key, value in pairs if key]
            words = (c for c in self._vocabulary.constants if isinstance(c, str))
            value = self._text(node.values[0]) if node.values else "1"
            new = [f"{key!r}: {value}" for key in ("key", *itertools.islice(words, _MOST_SEEN))]
        else:
            items = list(map(self._text, node.elts))
            new = items[-1:] + items[:1] + ["7"] * all(map(str.isdigit, items))
        middle = len(items) // 2
        contents = [[], items[:middle], items[middle:], items[1:], items[:-1], items[::-1]]
        contents += [items[:n] + items[n + 1 :] for n in range(1, min(len(items), _MOST_ELEMENTS))]
        contents += [[*items, each] for each in new]
        for each in dict.fromkeys(map(tuple, contents)):
            inside = ", ".join(each) + "," * (len(each) == 1 and isinstance(node, ast.Tuple))
            brackets = {ast.List: "[]", ast.Tuple: "()"}.get(type(node), "{}")
            is_empty_set = isinstance(node, ast.Set) and not each
            yield "set()" if is_empty_set else f"{brackets[0]}{inside}{brackets[1]}"
        if isinstance(node, ast.List) and items:
            yield from (f"[{items[0]}] * {size}" for size in self._sizes())

    def _other_arguments(self, call: ast.Call) -> Iterator[str]:
        """With an optional argument more, or one fewer."""
        given, callee = (
            [*map(self._text, call.args), *map(self._text, call.keywords)],
            self._text(call.func),
        )
        named = {keyword.arg for keyword in call.keywords}
        lists = [given[:n] + given[n + 1 :] for n in range(len(call.args), len(given))]
        for entry in self._entries(call):
            positional = [p for p in entry.parameters if p.passed != "keyword"]
            if len(call.args) > sum(p.is_required for p in positional):
                lists.append(given[: len(call.args) - 1] + given[len(call.args) :])
            words = (c for c in self._vocabulary.constants if _is_public_word(c) and c not in named)
            extra = [Parameter(word, False, "keyword") for word in words if entry.takes_any_keyword]
            for each in [*entry.parameters, *extra[:_MOST_SEEN]]:
                is_given = each in positional[: len(call.args)] or each.name in named
                values = self._vocabulary.for_parameter(each)
                values += ["1", "'a'", "str"] * (set(values) <= {"None"})
                if each.passed == "many":
                    lists += [
                        [*given[: len(call.args)], v, *given[len(call.args) :]] for v in values
                    ]
                elif not is_given and each.passed != "position":
                    label = f"{each.name}=" * (bool(given) or each not in positional[:1])
                    lists += [[*given, label + value] for value in values]
        yield from (f"{callee}({', '.join(arguments)})" for arguments in lists)

    def _entries(self, call: ast.Call) -> Sequence[Entry]:
        name = self._text(call.func).rpartition(".")[2]
        return self._vocabulary.entries.get(name, ())[:2]

    def _of_operands(self, node: ast.expr) -> Iterator[tuple[ast.expr, str, int]]:
        """An operand becomes another, what its parameter gets elsewhere, or an odd value."""
        parts = operands(node) if not isinstance(node, ast.Attribute | ast.UnaryOp) else []
        if "tmp_path" in map(self._text, parts):
            return
        parameters: dict[ast.expr, Parameter] = {}
        if isinstance(node, ast.Call):
            if not (entries := self._entries(node)):
                return
            by_name = {each.name: each for each in entries[0].parameters}
            parameters = dict(zip(node.args, entries[0].parameters, strict=False))
            parameters |= {k.value: by_name[k.arg] for k in node.keywords if k.arg in by_name}
        has_receiver = not isinstance(node, ast.Call) or isinstance(node.func, ast.Attribute)
        for part in parts[has_receiver:]:
            for other in parts[:_MOST_ELEMENTS]:
                is_alike = type(other) is type(part) and not _literal(other)
                if other is not part and not isinstance(other, ast.Slice):
                    yield part, self._text(other), int(not is_alike)
            if part in parameters:
                yield from ((part, v, 0) for v in self._vocabulary.for_parameter(parameters[part]))
            if isinstance(node, ast.Subscript):
                yield from ((part, text, 0) for text in _SLICES[:3])
            yield from ((part, value, 1) for value in _ODD_VALUES)
