"""Short fingerprints of values and files."""

import functools
import hashlib
import sys
from pathlib import Path

import msgspec

_LARGEST_READ = 20_000_000


def digest(*values: object) -> str:
    encoded = msgspec.msgpack.encode(values, order="deterministic")
    return hashlib.sha256(encoded).hexdigest()[:24]


def file_digest(path: Path) -> str:
    """Empty for a file that is not there. A very large one is known by its size and time."""
    try:
        status = path.stat()
        if status.st_size > _LARGEST_READ or not path.is_file():
            return digest(status.st_size, status.st_mtime_ns) if path.is_file() else "other"
        return digest(path.read_bytes())
    except OSError:
        return ""


@functools.cache
def harness_digest() -> str:
    """Of Mutator itself, and the Python that runs it."""
    return digest(
        sys.version, [file_digest(p) for p in sorted(Path(__file__).parent.rglob("*.py"))]
    )
