"""What a test's process asks leave for before it acts on the world outside its memory."""

import os
from typing import Literal, NamedTuple

# "write" and "append" make the file if need be, and "create" fails if it exists. "replace" is a
# rename onto the path. "touch" changes a mode, an owner or a time.
Change = Literal["write", "append", "create", "replace", "remove", "touch"]

_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class Write(NamedTuple):
    change: Change
    path: str  # absolute, and perhaps through links
    follows: bool = False  # a link at the end of the path leads to the file that is changed


class Read(NamedTuple):
    """It is always allowed. The cache must know of it."""

    path: str


class Bind(NamedTuple):
    port: int


class Spawn(NamedTuple):
    """Another program is started."""

    pid: int | None = None


Action = Write | Read | Bind | Spawn


def opening(path: str, flags: int) -> Write | Read:
    """What opening a file with these flags can do to it."""
    if not flags & _WRITE_FLAGS:
        return Read(path)
    if flags & os.O_CREAT and flags & os.O_EXCL:
        return Write("create", path)
    only_appends = flags & os.O_APPEND and not flags & (os.O_TRUNC | os.O_RDWR)
    return Write("append" if only_appends else "write", path, follows=True)
