"""Prepares users' text for the HTML report: blocks of lines, diffs and links."""

import re
from collections.abc import Sequence
from typing import TypedDict
from urllib.parse import urlencode

from mutator.matrix import Mutant

from ..escaping import clip, printable, printable_lines
from ..values import where_they_differ

_FILE_HEADER = re.compile(r"^(?:diff --git .*\n)?--- .*\n\+\+\+ (?:b/)?(.*)\n(?=@@)", re.MULTILINE)
_HUNK_HEADER = re.compile(r"@@ -(\d+)")
_CHANGE_ROOM = 14  # characters for the old code in a heading, and for the new


class Hunk(TypedDict):
    file: str
    start: int  # the number of its first line in the original
    lines: list[str]  # each led by "-", "+" or a space


def block(text: str) -> str:
    """Lines of text, with nothing unprintable in them."""
    return "\n".join(printable_lines(text))


def link_key(identifier: str) -> str:
    """An id as it appears in links. Lone surrogates are escaped, since a URL cannot hold them."""
    return identifier.encode(errors="backslashreplace").decode()


def fragment(**fields: str) -> str:
    """A link within the page, in the form that scripts/route.js reads."""
    return "#" + urlencode({name: link_key(value) for name, value in fields.items()})


def hunks(diff: str, file: str = "") -> list[Hunk]:
    """The hunks of a diff. If it changes only one file, that is `file`, however git quotes it."""
    found: list[Hunk] = []
    _, *files_and_bodies = _FILE_HEADER.split(diff)
    names, bodies = files_and_bodies[::2], files_and_bodies[1::2]
    for name, body in zip([file] if file and len(names) == 1 else names, bodies, strict=True):
        shown = printable(name.removesuffix("\t"))
        for line in body.replace("\r\n", "\n").removesuffix("\n").split("\n"):
            if header := _HUNK_HEADER.match(line):
                found.append(Hunk(file=shown, start=int(header[1]), lines=[]))
            elif found and line.startswith(("-", "+", " ")):
                found[-1]["lines"].append(line[0] + block(line[1:]))
    return found


def short_change(mutant: Mutant, source_lines: Sequence[str]) -> str:
    """A mutant in a few characters, for a heading, such as "< → <=". Else its name or operator."""
    if mutant.named or not 1 <= mutant.line <= mutant.end_line <= len(source_lines):
        return printable(mutant.id if mutant.named else mutant.operator)
    lines = list(source_lines[mutant.line - 1 : mutant.end_line])
    lines[-1] = lines[-1][: mutant.end_column]
    lines[0] = lines[0][mutant.column :]
    old, new = (" ".join(code.split()) for code in (" ".join(lines), mutant.replacement))
    if mutant.operator == "body":
        return printable(f"body → {clip(new, _CHANGE_ROOM)}")
    if not old or not new:
        return printable(f"{'no' if old else 'add'} {clip(old or new, 2 * _CHANGE_ROOM)}")
    return printable(" → ".join(where_they_differ(old, new, _CHANGE_ROOM)).replace("...", "…"))
