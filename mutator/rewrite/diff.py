"""A mutation as a diff that `git apply` takes, byte for byte as the files are saved."""

import codecs
import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mutator.mutation import Edit, Mutation, apply_edits
from mutator.rewrite.binary_patch import Splice, binary_patch
from mutator.rewrite.source import SourceFile

CONTEXT_LINES = 3


class _Block(NamedTuple):
    """Lines `first` up to `stop`, counted from 0 as git counts them, become `added`."""

    first: int
    stop: int
    added: list[bytes]


def mutated_bytes(source: SourceFile, edits: Iterable[Edit]) -> bytes:
    """The file as it would be saved with these edits, which must all be edits of this file.

    It keeps the file's encoding, BOM and line endings, and is what `git apply` makes of the diff.
    """
    parts, done = [], 0
    for group in _sharing_lines(source, list(edits)):
        splice = _splice(source, group)
        parts += [source.data[done : splice.start], splice.data]
        done = splice.end
    return b"".join([*parts, source.data[done:]])


def unified_diff(sources: Mapping[str, SourceFile], mutation: Mutation) -> str:
    """The diff, to be written out as UTF-8 without translating newlines."""
    return "".join(
        _file_diff(sources[path], [edit for edit in mutation.edits if edit.file == path])
        for path in mutation.files
    )


def _file_diff(source: SourceFile, edits: Sequence[Edit]) -> str:
    splices = [_splice(source, group) for group in _sharing_lines(source, edits)]
    blocks = [block for splice in splices if (block := _block(source, splice))]
    if not blocks:
        return ""
    old, new = _quoted(f"a/{source.path}"), _quoted(f"b/{source.path}")
    # No `diff --git` line: with one, git reads paths from the top of the repository, which
    # may lie above the project's root.
    tab = "\t" if " " in source.path else ""
    header = f"--- {old}{tab}\n+++ {new}{tab}\n"
    try:
        return header + b"".join(_hunks(source, blocks)).decode()
    except UnicodeDecodeError:
        return _commentary(source, blocks) + binary_patch(old, new, source.data, splices)


def _sharing_lines(source: SourceFile, edits: Sequence[Edit]) -> list[list[Edit]]:
    groups: list[list[Edit]] = []
    covered = -1
    for edit in sorted(edits, key=lambda edit: edit.start):
        start, end = _git_range(source, edit)
        if start >= covered:
            groups.append([])
        groups[-1].append(edit)
        covered = end
    return groups


def _git_range(source: SourceFile, edit: Edit) -> tuple[int, int]:
    """The bytes of the whole git lines that an edit touches."""
    starts = source.git_line_starts
    first = bisect_right(starts, source.saved_line_starts[source.line(edit.start) - 1]) - 1
    stop = bisect_right(starts, source.saved_line_starts[source.line(edit.end) - 1])
    return starts[first], starts[stop] if stop < len(starts) else len(source.data)


def _splice(source: SourceFile, edits: Sequence[Edit]) -> Splice:
    start, end = _git_range(source, edits[0])[0], _git_range(source, edits[-1])[1]
    bom = codecs.BOM_UTF8 if start == 0 and source.data.startswith(codecs.BOM_UTF8) else b""
    saved = source.data[start + len(bom) : end].splitlines(keepends=True)
    first = bisect_left(source.saved_line_starts, start)
    offset = source.line_starts[first]
    stop = first + len(saved)
    old = source.text[offset : source.line_starts[stop] if stop < len(source.line_starts) else None]
    shifted = [edit._replace(start=edit.start - offset, end=edit.end - offset) for edit in edits]
    old_lines, new_lines = _text_lines(old), _text_lines(apply_edits(old, shifted))
    saved, unread = saved[: len(old_lines)], saved[len(old_lines) :]  # Python drops a final CR
    # Lines that stay keep their own bytes, since a file may mix its line endings.
    head, tail = _common_ends(old_lines, new_lines)
    newline = _newline_at(source, first + head)
    changed = "".join(new_lines[head : len(new_lines) - tail]).replace("\n", newline)
    lines = [bom, *saved[:head], changed.encode(source.encoding), *saved[len(saved) - tail :]]
    return Splice(start, end, b"".join(lines + unread))


def _text_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this does not end a line at a form feed."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _git_lines(data: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def _newline_at(source: SourceFile, line: int) -> str:
    """How that line ends, or the one before if it is the last and has no ending."""
    starts = source.saved_line_starts
    end = starts[min(line + 1, len(starts) - 1)]
    if source.data.endswith(b"\r\n", 0, end):
        return "\r\n"
    return "\r" if source.data.endswith(b"\r", 0, end) else "\n"


def _common_ends(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    """How many lines are the same at the head, and how many more at the tail."""
    most = min(len(old), len(new))
    head = next((i for i in range(most) if old[i] != new[i]), most)
    tail = next((i for i in range(most - head) if old[-1 - i] != new[-1 - i]), most - head)
    return head, tail


def _block(source: SourceFile, splice: Splice) -> _Block | None:
    old, new = _git_lines(source.data[splice.start : splice.end]), _git_lines(splice.data)
    if old == new:
        return None
    first = bisect_left(source.git_line_starts, splice.start)
    head, tail = _common_ends(old, new)
    return _Block(first + head, first + len(old) - tail, new[head : len(new) - tail])


def _lines(source: SourceFile, first: int, stop: int) -> list[bytes]:
    starts = source.git_line_starts
    if first >= len(starts):
        return []
    return _git_lines(source.data[starts[first] : starts[stop] if stop < len(starts) else None])


def _hunks(source: SourceFile, blocks: Sequence[_Block]) -> Iterator[bytes]:
    groups = [[blocks[0]]]
    for block in blocks[1:]:
        if block.first - groups[-1][-1].stop > 2 * CONTEXT_LINES:
            groups.append([])
        groups[-1].append(block)
    growth = 0
    for group in groups:
        first, stop = group[0].first, group[-1].stop
        before = _utf8_head(_lines(source, max(first - CONTEXT_LINES, 0), first)[::-1])[::-1]
        following = _lines(source, stop, stop + CONTEXT_LINES)
        # Git takes a hunk without trailing context to be at the end of the file.
        after = _utf8_head(following) or following[:1]
        start, length = first - len(before) + 1, len(before) + stop - first + len(after)
        grown = sum(len(block.added) - (block.stop - block.first) for block in group)
        yield b"@@ -%d,%d +%d,%d @@\n" % (start, length, start + growth, length + grown)
        yield _marked(b" ", before) + _changes(source, group) + _marked(b" ", after)
        growth += grown


def _changes(source: SourceFile, blocks: Sequence[_Block]) -> bytes:
    parts = []
    done = blocks[0].first
    for block in blocks:
        parts.append(_marked(b" ", _lines(source, done, block.first)))
        parts.append(_marked(b"-", _lines(source, block.first, block.stop)))
        parts.append(_marked(b"+", block.added))
        done = block.stop
    return b"".join(parts)


def _marked(mark: bytes, lines: Sequence[bytes]) -> bytes:
    return b"".join(
        mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")
        for line in lines
    )


def _utf8_head(lines: list[bytes]) -> list[bytes]:
    """The lines before the first one that a UTF-8 diff cannot hold."""
    for count, line in enumerate(lines):
        if line.decode(errors="ignore").encode() != line:
            return lines[:count]
    return lines


def _commentary(source: SourceFile, blocks: Sequence[_Block]) -> str:
    """The change for people to read. Git skips it, since it has no header."""
    return "".join(
        f"# {_quoted(source.path)}:{block.first + 1}, saved as {source.encoding}\n"
        + _changes(source, [block]).decode(source.encoding, errors="replace")
        for block in blocks
    )


def _quoted(path: str) -> str:
    """The path as git writes it: in C quotes, if it could be misread bare."""
    if path.isprintable() and '"' not in path and "\\" not in path:
        return path
    escaped = re.sub(rb'[^ -~]|["\\]', lambda byte: b"\\%03o" % ord(byte[0]), os.fsencode(path))
    return f'"{escaped.decode()}"'
