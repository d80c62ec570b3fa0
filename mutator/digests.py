"""Short fingerprints of values and files."""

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
    """The same on every machine. Empty for what is not a file, or cannot be read."""
    try:
        if not path.is_file():  # opening a named pipe would block
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:_LENGTH]
    except OSError:
        return ""


def file_digest(path: Path) -> str:
    """Empty for a file that is not there. A very large one is known by its size and time."""
    try:
        status = path.stat()
    except OSError:
        return ""
    if status.st_size > _LARGEST_READ:
        return digest(status.st_size, status.st_mtime_ns)
    return content_digest(path) or "unread"


@functools.cache
def harness_source_digest() -> str:
    """Of the part of Mutator that judges, however it is installed, and of the Python version."""
    package = Path(__file__).parent
    files = sorted(file.relative_to(package).parts for file in package.rglob("*.py"))
    judging = (parts for parts in files if parts[0] not in ("lessons", "reports"))
    return digest(sys.version_info[:2], [content_digest(package.joinpath(*p)) for p in judging])


def harness_digest() -> str:
    """Of Mutator itself, and the very Python that runs it."""
    return digest(sys.version, harness_source_digest())
