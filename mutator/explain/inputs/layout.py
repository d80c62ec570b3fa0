"""Lays a line of a suggested test out as formatters do: double quotes, and at most 88 columns."""

import re
from itertools import pairwise

_WIDTH = 88
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\bfor\b|[][(){},]""")


def laid_out(line: str) -> str:
    return _wrapped(_TOKEN.sub(_requoted, line))


def _requoted(token: re.Match[str]) -> str:
    text = token[0]
    return f'"{text[1:-1]}"' if text[0] == "'" and '"' not in text else text


def _wrapped(line: str) -> str:
    """Put each item within the widest pair of brackets on a line of its own."""
    widest: list[int] = []  # where the pair opens, where its commas are, and where it closes
    marks, depth, is_loop = list[int](), 0, False
    for token in _TOKEN.finditer(line) if len(line) > _WIDTH else ():
        is_loop |= token[0] == "for"
        if token[0] in "([{":
            depth += 1
            marks = [token.start()] if depth == 1 else marks
        elif token[0] in ",)]}" and depth:
            marks += [token.start()] * (depth == 1)
            depth -= token[0] != ","
            if not depth and marks[-1] - marks[0] > (widest[-1] - widest[0] if widest else 1):
                widest = marks
    if not widest:
        return line
    indent = " " * (len(line) - len(line.lstrip()))
    items = [line[start + 1 : end].strip() for start, end in pairwise(widest)]
    comma = "," * (len(items) > 1 and not is_loop and bool(items[-1]))
    inside = [f"{indent}    {item}," for item in items[:-1]]
    inside += [f"{indent}    {items[-1]}{comma}"] * bool(items[-1])
    parts = [line[: widest[0] + 1], *inside, indent + line[widest[-1] :]]
    return "\n".join(map(_wrapped, parts))
