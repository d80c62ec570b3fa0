"""Applies a mutant's edits to a file as it is saved, and describes them as a unified diff.

Edits count characters in the decoded text. Both results keep the file's encoding, BOM and line
endings, and take time in proportion to the edits, apart from copying the file's bytes.
"""

import codecs
import io
import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from mutator.mutation import Edit, Mutation
from mutator.rewrite.source import SourceFile

CONTEXT_LINES = 3


class _ByteEdit(NamedTuple):
    """Replace the saved bytes from `start` to `end` with `data`."""

    start: int
    end: int
    data: bytes


@dataclass
class _Region:
    """Edits that are near each other, and the lines that they touch, counted from 0."""

    first: int
    stop: int
    edits: list[_ByteEdit]


def mutated_bytes(source: SourceFile, edits: Iterable[Edit]) -> bytes:
    """The file as it would be saved with these edits, which must all be edits of this file.

    This is what `git apply` makes of the diff.
    """
    return _apply(source.data, _byte_edits(source, edits), 0, len(source.data))


def unified_diff(sources: Mapping[str, SourceFile], mutation: Mutation) -> str:
    """The mutant's changes to all its files, as a unified diff.

    `git apply` takes it once it is saved in the files' encoding, with its line ends as they are.
    """
    return "".join(
        _file_diff(sources[path], [edit for edit in mutation.edits if edit.file == path])
        for path in mutation.files
    )


def _byte_edits(source: SourceFile, edits: Iterable[Edit]) -> list[_ByteEdit]:
    return [
        _ByteEdit(
            _byte_offset(source, edit.start),
            _byte_offset(source, edit.end),
            edit.text.replace("\n", _newline_at(source, edit.start)).encode(source.encoding),
        )
        for edit in sorted(edits, key=lambda edit: edit.start)
    ]


def _byte_offset(source: SourceFile, offset: int) -> int:
    """Where the character at `offset` of the text begins in the saved bytes."""
    line_start = source.saved_line_starts[source.line(offset) - 1]
    if line_start == 0 and source.data.startswith(codecs.BOM_UTF8):
        line_start = len(codecs.BOM_UTF8)
    return line_start + len(source.text[source.line_start(offset) : offset].encode(source.encoding))


def _newline_at(source: SourceFile, offset: int) -> str:
    """The line ending of the line at `offset`, or of the line before if it has none."""
    starts = source.saved_line_starts
    end = starts[min(source.line(offset), len(starts) - 1)]
    if source.data.endswith(b"\r\n", 0, end):
        return "\r\n"
    return "\r" if source.data.endswith(b"\r", 0, end) else "\n"


def _apply(data: bytes, edits: Iterable[_ByteEdit], start: int, end: int) -> bytes:
    """`data[start:end]` after edits that lie within it and are in order."""
    parts = []
    for edit in edits:
        parts += [data[start : edit.start], edit.data]
        start = edit.end
    return b"".join([*parts, data[start:end]])


def _file_diff(source: SourceFile, edits: Sequence[Edit]) -> str:
    hunks = b"".join(_hunks(source, _byte_edits(source, edits)))
    if not hunks:
        return ""
    old, new = _quoted(f"a/{source.path}"), _quoted(f"b/{source.path}")
    # With a `diff --git` line, git would read the paths from the top of the repository, which
    # may lie above the project's root.
    tab = "\t" if " " in source.path else ""
    return f"--- {old}{tab}\n+++ {new}{tab}\n{hunks.decode(source.encoding, errors='replace')}"


def _regions(source: SourceFile, edits: Iterable[_ByteEdit]) -> list[_Region]:
    """Group the edits, so that the context of one region never overlaps that of the next."""
    regions: list[_Region] = []
    for edit in edits:
        first = bisect_right(source.git_line_starts, edit.start) - 1
        stop = bisect_right(source.git_line_starts, edit.end)
        if not regions or first - regions[-1].stop > 2 * CONTEXT_LINES:
            regions.append(_Region(first, stop, []))
        regions[-1].stop = stop
        regions[-1].edits.append(edit)
    return regions


def _hunks(source: SourceFile, edits: Iterable[_ByteEdit]) -> Iterator[bytes]:
    """Compare the lines of each region, and take the context from the file around it.

    Given the context too, difflib could match a changed line with an equal line of the context.
    The hunk might then end without context, which git accepts only at the end of a file.
    """
    lines, growth = source.git_lines, 0
    for region in _regions(source, edits):
        old, start = lines[region.first : region.stop], source.git_line_starts[region.first]
        edited = _apply(source.data, region.edits, start, start + sum(map(len, old)))
        new = io.BytesIO(edited).readlines()
        for group in SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT_LINES):
            changes = [opcode for opcode in group if opcode[0] != "equal"]
            done = first = max(region.first + changes[0][1] - CONTEXT_LINES, 0)
            body, grown = [], 0
            for _, old_start, old_stop, new_start, new_stop in changes:
                body += _marked(b" ", lines[done : region.first + old_start])
                body += _marked(b"-", old[old_start:old_stop])
                body += _marked(b"+", new[new_start:new_stop])
                done = region.first + old_stop
                grown += (new_stop - new_start) - (old_stop - old_start)
            after = lines[done : done + CONTEXT_LINES]
            length = done + len(after) - first
            yield b"@@ -%d,%d +%d,%d @@\n" % (first + 1, length, first + 1 + growth, length + grown)
            yield from (*body, *_marked(b" ", after))
            growth += grown


def _marked(mark: bytes, lines: Iterable[bytes]) -> list[bytes]:
    return [
        mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")
        for line in lines
    ]


def _quoted(path: str) -> str:
    """The path as git writes it: in C quotes, if it could be misread bare."""
    if path.isprintable() and '"' not in path and "\\" not in path:
        return path
    escaped = re.sub(rb'[^ -~]|["\\]', lambda byte: b"\\%03o" % ord(byte[0]), os.fsencode(path))
    return f'"{escaped.decode()}"'
