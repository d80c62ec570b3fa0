"""Stores shrunk counterexamples beside the test file, so that they run first next time.

Those of `test_x.py` go in `test_x.counterexamples`. After a version line, that file has one line
for each test, in sorted order: its name as JSON, a digest of its generators, and the example.
"""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from mutator.atomic import write_whole
from mutator.check.draws import Example

_HEADER = "# mutator counterexamples, format 1"
_TOKEN = re.compile(r"(\d{1,6}):(\d{1,4000}(?:,\d{1,4000})*)?")
_LINE = re.compile(r'(".*") ([0-9a-f]{8}) (\S+)')


class Entry(NamedTuple):
    generators: str
    token: str


def encode(example: Example) -> str:
    return f"{example.size}:{','.join(map(str, example.draws))}"


def decode(token: str) -> Example:
    match = _TOKEN.fullmatch(token)
    if match is None:
        raise ValueError(f"{token!r} is not an example, which looks like 12:1,0,3")
    return Example(tuple(map(int, match[2].split(","))) if match[2] else (), int(match[1]))


def digest(generators: object) -> str:
    return f"{crc32(repr(generators).encode(errors='backslashreplace')):08x}"


def read(path: Path) -> dict[str, Entry]:
    """The entries by test name. A file that is missing or unreadable has none."""
    try:
        header, *lines = path.read_text(encoding="utf-8").splitlines()
        return dict(map(_parse, filter(None, lines))) if header == _HEADER else {}
    except (OSError, ValueError):
        return {}


def _parse(line: str) -> tuple[str, Entry]:
    match = _LINE.fullmatch(line)
    if match is None:
        raise ValueError(f"{line!r} is not a stored counterexample")
    decode(match[3])
    return json.loads(match[1]), Entry(match[2], match[3])


def update(path: Path, changes: Mapping[str, Entry | None]) -> None:
    """Write these entries to the file, and drop those that are None.

    There is no lock, because only one process of a test run calls this.
    """
    before = read(path)
    after = {name: entry for name, entry in {**before, **changes}.items() if entry is not None}
    if not after:
        path.unlink(missing_ok=True)
    elif after != before:
        lines = [f"{json.dumps(name)} {' '.join(after[name])}" for name in sorted(after)]
        write_whole(path, "\n".join([_HEADER, *lines, ""]).encode(), draft_suffix=str(os.getpid()))
