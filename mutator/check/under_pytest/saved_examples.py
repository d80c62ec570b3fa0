"""Stores shrunk counterexamples beside the test file, so that they run first next time.

Those of `test_x.py` go in `test_x.counterexamples`. After a version line, that file has one line
for each: the test's name as JSON, a digest of its generators, and the example. People edit and
merge these files, so each line is read alone, and one that is not understood is kept as it is.

Format 2 adds names for the properties that a test calls, and the recorded form of a `with_shrinker`
value. A file that needs neither is written as format 1.
"""

import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from mutator.atomic import write_whole
from mutator.check.draws import Example
from mutator.check.gen.own_shrinker import RECORDED

CALLS = " > "  # between the name of a test and that of a property which it calls

_FORMAT = 2
_HEADER = re.compile(r"#\s*mutator counterexamples,\s*format\s*(\d{1,9})", re.IGNORECASE)
_TOKEN = re.compile(r"(\d{1,6}):(\d{1,4000}(?:,\d{1,4000})*)?")
_LINE = re.compile(r'(".*")\s+([0-9a-fA-F]{8})\s+(\S+)')


class Entry(NamedTuple):
    generators: str
    token: str


class _Case(NamedTuple):
    name: str
    entry: Entry


class Unreadable(Exception):
    """Nothing in the file can be relied on, so it is neither used nor changed."""


def encode(example: Example) -> str:
    return f"{example.size}:{','.join(map(str, example.draws))}"


def decode(token: str) -> Example:
    match = _TOKEN.fullmatch(token)
    if match is None:
        raise ValueError(f"{token!r} is not an example, which looks like 12:1,0,3")
    return Example(tuple(map(int, match[2].split(","))) if match[2] else (), int(match[1]))


def decode_replay(option: str) -> tuple[str, Example]:
    """The example of `--prop-replay`, after the name of the called property that it is for."""
    called, _, token = option.rpartition("@")
    return called, decode(token)


def digest(generators: object) -> str:
    return f"{crc32(repr(generators).encode(errors='backslashreplace')):08x}"


def caller_of(name: str) -> str | None:
    """The test that calls the property which is stored under this name, if it is no test itself."""
    test, calls, called = name.rpartition(CALLS)
    return test if calls and not called.endswith("]") else None


def read(path: Path) -> dict[str, list[Entry]]:
    """The entries by name. A merge can leave several under one."""
    entries: dict[str, list[Entry]] = {}
    with suppress(Unreadable):
        for line in _lines(path).values():
            if isinstance(line, _Case):
                entries.setdefault(line.name, []).append(line.entry)
    return entries


def complaints(path: Path) -> list[str]:
    """A message for whatever in the file `read` passes over."""
    try:
        lines = _lines(path).items()
    except Unreadable as error:
        return [f"{path.name} is left alone: {error}"]
    return [
        f"{path.name}:{number} is no counterexample, and is left as it is: {line[:60]!r}"
        for number, line in lines
        if isinstance(line, str) and not line.startswith("#")
    ]


def _lines(path: Path) -> dict[int, _Case | str]:
    """By line number, all but version lines, blank lines and repeated cases."""
    try:
        content = path.read_bytes()
        text = content.decode(json.detect_encoding(content), "surrogateescape")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, UnicodeError) as error:
        raise Unreadable(getattr(error, "strerror", None) or str(error)) from None
    lines: dict[int, _Case | str] = {}
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        bare = line.replace("\ufeff", "").strip()
        if header := _HEADER.fullmatch(bare):
            if int(header[1]) > _FORMAT:
                raise Unreadable(f"it has format {header[1]}, which needs a newer Mutator.")
        elif bare and (case := _parse(bare)) not in lines.values():
            lines[number] = case or line
    return lines


def _parse(line: str) -> _Case | None:
    if (match := _LINE.fullmatch(line)) and _TOKEN.fullmatch(match[3]):
        with suppress(ValueError):
            return _Case(json.loads(match[1]), Entry(match[2].lower(), match[3]))
    return None


def update(path: Path, changes: Mapping[str, Sequence[Entry]]) -> None:
    """Give these names these entries, and no others. It raises `Unreadable` or `OSError`.

    There is no lock, because only one process of a test run calls this.
    """
    before = list(_lines(path).values())
    wanted = [_Case(name, entry) for name in sorted(changes) for entry in changes[name]]
    after = [x for x in before if isinstance(x, str) or x.name not in changes or x in wanted]
    after += [case for case in dict.fromkeys(wanted) if case not in after]
    if not after:
        path.unlink(missing_ok=True)
    elif after != before:
        cases = [line for line in after if isinstance(line, _Case)]
        # Sorting would move cases across the markers of a merge conflict, or away from a comment.
        ordered: Sequence[_Case | str] = sorted(cases) if cases == after else after
        version = _FORMAT if any(map(_needs_format_2, cases)) else 1
        lines = [f"# mutator counterexamples, format {version}", *map(_text, ordered), ""]
        content = "\n".join(lines).encode(errors="surrogateescape")
        write_whole(path, content, draft_suffix=str(os.getpid()))


def _needs_format_2(case: _Case) -> bool:
    return caller_of(case.name) is not None or RECORDED in decode(case.entry.token).draws


def _text(line: _Case | str) -> str:
    return line if isinstance(line, str) else f"{json.dumps(line.name)} {' '.join(line.entry)}"
