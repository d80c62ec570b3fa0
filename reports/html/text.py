"""Prepares users' text for the HTML report: blocks of lines, diffs and links."""

import re
from urllib.parse import urlencode

from mutator.matrix import Mutant

from ..escaping import printable_lines

_FILE_HEADER = re.compile(r"^(?:diff --git .*\n)?--- .*\n\+\+\+ (?:b/)?(.*)\n(?=@@)", re.MULTILINE)
_HUNK_HEADER = re.compile(r"@@ -(\d+)")


def block(text: str) -> str:
    """Lines of text, with nothing unprintable in them."""
    return "\n".join(printable_lines(text))


def link_key(identifier: str) -> str:
    """An id as it appears in links. Lone surrogates are escaped, since a URL cannot hold them."""
    return identifier.encode(errors="backslashreplace").decode()


def fragment(**fields: str) -> str:
    """A link within the page, in the form that scripts/route.js reads."""
    return "#" + urlencode({name: link_key(value) for name, value in fields.items()})


def hunks(diff: str) -> list[tuple[str, list[str]]]:
    """For each hunk, where it starts and its lines, each led by "-", "+" or a space."""
    found: list[tuple[str, list[str]]] = []
    _, *files_and_bodies = _FILE_HEADER.split(diff)
    for file, body in zip(files_and_bodies[::2], files_and_bodies[1::2], strict=True):
        for line in printable_lines(body):
            if header := _HUNK_HEADER.match(line):
                found.append((f"{block(file).strip()}:{header[1]}", []))
            elif found and not line.startswith("\\"):
                found[-1][1].append(line)
    return found


def in_place(mutant: Mutant, source_lines: list[str]) -> tuple[str, str, str] | None:
    """The text before the change on its first line, the new text, and the rest of its last line."""
    if not 1 <= mutant.line <= mutant.end_line <= len(source_lines):
        return None
    return (
        block(source_lines[mutant.line - 1][: mutant.column]),
        block(mutant.replacement),
        block(source_lines[mutant.end_line - 1][mutant.end_column :]),
    )
