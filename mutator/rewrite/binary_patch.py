"""Git's binary patch: the only way for a UTF-8 diff to change lines that are not UTF-8."""

import base64
import hashlib
import string
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_LENGTH_LETTERS = string.ascii_uppercase + string.ascii_lowercase  # a line of 1 to 52 bytes
_LONGEST_INSERT = 0x7F
_COPY = b"\xff"  # followed by four bytes of offset and three of size


class Splice(NamedTuple):
    """Replace the bytes from `start` to `end` with `data`."""

    start: int
    end: int
    data: bytes


def binary_patch(old_name: str, new_name: str, old: bytes, splices: Sequence[Splice]) -> str:
    """A patch that holds the spliced bytes alone, and copies the rest from the old file."""
    new, instructions = b"", b""
    done = 0
    for start, end, data in [*splices, Splice(len(old), len(old), b"")]:
        new += old[done:start] + data
        instructions += _copy(done, start) + b"".join(_inserts(data))
        done = end
    delta = _varint(len(old)) + _varint(len(new)) + instructions
    return (
        f"diff --git {old_name} {new_name}\n"
        f"index {_blob_id(old)}..{_blob_id(new)}\n"
        f"GIT binary patch\ndelta {len(delta)}\n{''.join(_base85_lines(zlib.compress(delta)))}\n"
    )


def _copy(start: int, end: int) -> bytes:
    if start == end:
        return b""
    return _COPY + start.to_bytes(4, "little") + (end - start).to_bytes(3, "little")


def _inserts(data: bytes) -> Iterator[bytes]:
    for chunk in _chunks(data, _LONGEST_INSERT):
        yield bytes([len(chunk)]) + chunk


def _varint(number: int) -> bytes:
    rest, low = divmod(number, 0x80)
    return bytes([low | 0x80]) + _varint(rest) if rest else bytes([low])


def _base85_lines(data: bytes) -> Iterator[str]:
    for chunk in _chunks(data, len(_LENGTH_LETTERS)):
        yield f"{_LENGTH_LETTERS[len(chunk) - 1]}{base64.b85encode(chunk, pad=True).decode()}\n"


def _chunks(data: bytes, size: int) -> Iterator[bytes]:
    return (data[start : start + size] for start in range(0, len(data), size))


def _blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
