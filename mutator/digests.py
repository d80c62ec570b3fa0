"""Short hashes of values and files, which tell whether something has changed."""

import functools
import hashlib
import sys
from pathlib import Path

import msgspec

_LARGEST_READ = 20_000_000
_LENGTH = 24


def digest(*values: object) -> str:
    encoded = msgspec.msgpack.encode(values, order="deterministic")
    return hashlib.sha256(encoded).hexdigest()[:_LENGTH]


def content_digest(path: Path) -> str:
    """A hash of the file's bytes, which is the same on every machine.

    It is empty if the path is not a file, or cannot be read.
    """
    try:
        if not path.is_file():  # opening a named pipe would block
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:_LENGTH]
    except OSError:
        return ""


def file_digest(path: Path) -> str:
    """A hash that changes when the file does, or "" if there is no such file.

    To save time, a very large file is hashed by its size and modification time alone.
    """
    try:
        size = path.stat().st_size
    except OSError:
        return ""
    return stamp_digest(path) if size > _LARGEST_READ else content_digest(path) or "unread"


def stamp_digest(path: Path) -> str:
    """A hash of a file's size and modification time."""
    status = path.stat()
    return digest(status.st_size, status.st_mtime_ns)


@functools.cache
def harness_source_digest() -> str:
    """A hash of Mutator's code and of Python's major and minor version.

    It is the same however Mutator is installed. Lessons and reports do not count, since they decide
    no outcome.
    """
    package = Path(__file__).parent
    files = sorted(file.relative_to(package).parts for file in package.rglob("*.py"))
    judging = (parts for parts in files if parts[0] not in ("lessons", "reports"))
    return digest(sys.version_info[:2], [content_digest(package.joinpath(*p)) for p in judging])


def harness_digest() -> str:
    """A hash of Mutator's code and of the exact build of Python that runs it."""
    return digest(sys.version, harness_source_digest())
