"""Finds the constants of some code that are worth trying as inputs. It runs nothing."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import Any

_LONGEST, _MOST_WORDS = 40, 4
_ESCAPES = {"d": "1", "w": "a", "s": " ", "D": "a", "W": "-", "S": "a", "n": "\n", "t": "\t"}


def constants_in(trees: Iterable[ast.AST]) -> list[Any]:
    """The numbers and the short strings, and text that those which may be patterns would match."""
    found: dict[str, Any] = {}
    for tree in trees:
        prose = (n for n in ast.walk(tree) if isinstance(n, ast.Raise | ast.Expr))
        skipped = {part for n in prose for part in ast.walk(n) if _is_prose(n, part)}
        for node in ast.walk(tree):
            value = node.value if isinstance(node, ast.Constant) and node not in skipped else None
            for part in [value, *(_matches(value) if isinstance(value, str) else ())]:
                if type(part) in (int, float, str, bytes) and len(repr(part)) < _LONGEST:
                    found.setdefault(repr(part), part)
    return list(found.values())


def _is_prose(statement: ast.AST, part: ast.AST) -> bool:
    is_text = isinstance(part, ast.Constant) and isinstance(part.value, str)
    return is_text and (isinstance(statement, ast.Raise) or part is getattr(statement, "value", 0))


def _matches(pattern: str) -> Iterator[str]:
    """A rough guess, by the first and by the last of all alternatives, and then its words."""
    text = re.sub(
        r"\(\?[a-zA-Z]+\)|\\[AZb]|(?<!\\)(?:\?:|\?P<\w+>|[$*+?]|\{[\d,]+\})|^\^", "", pattern
    )
    text = re.sub(r"\[\^.*?\]", "x", text)
    text = re.sub(r"\[(\\?.).*?\]", r"\1", text)
    text = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text)
    yield from (_chosen(f"({text})", choice) for choice in (0, -1))
    yield from re.findall(r"(?<![\\?])[^\W\d_]{2,}", pattern)[:_MOST_WORDS]


def _chosen(text: str, choice: int) -> str:
    fewer, count = re.subn(r"\(([^()]*)\)", lambda group: group[1].split("|")[choice], text)
    return _chosen(fewer, choice) if count else text
