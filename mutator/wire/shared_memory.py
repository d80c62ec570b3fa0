"""A worker's shared memory: the probes that were hit, and a few numbers about what is running.

It is a mapped file, so threads, forks and subprocesses all write to the same one, and the
coordinator can read it after the process has died.
"""

import builtins
import mmap
import os
from collections.abc import Iterator

from .probes import HIT, HITS

# The slots of `SharedMemory.numbers`. The worker sets these:
STEP, TASK, SEARCH, EXAMPLE, OUT_OF_TIME = range(5)
# The coordinator counts writes to the temporary folder, other writes, and those that it stopped.
TEMPORARY_WRITES, WRITES, STOPPED_WRITES = range(5, 8)
_SLOTS = 8
NO_EXAMPLE = -1

_DIGITS = bytes.maketrans(b"\0\1", b"01")


class SharedMemory:
    def __init__(self, home: str) -> None:
        self._hits = _mapped(os.path.join(home, "hits"))
        self._numbers = _mapped(os.path.join(home, "numbers"))
        self._blank = bytes(len(self._hits))
        self.numbers = memoryview(self._numbers).cast("q")

    @staticmethod
    def create(home: str, probes: int) -> "SharedMemory":
        for name, size in (("hits", probes + 1), ("numbers", _SLOTS * 8)):
            with open(os.path.join(home, name), "wb") as file:
                file.write(bytes(size))
        return SharedMemory(home)

    def connect_probes(self) -> None:
        setattr(builtins, HITS, self._hits)
        setattr(builtins, HIT, self._hits.__setitem__)

    def take(self) -> bytes:
        """A byte for each probe, set if it was hit since the last call."""
        taken = self._hits[:]
        self._hits[:] = self._blank
        return taken

    def take_mask(self) -> int:
        return mask_of(self.take())

    def close(self) -> None:
        """Unmap the files, which Windows cannot remove before that."""
        self.numbers.release()
        self._numbers.close()
        self._hits.close()


def mask_of(taken: bytes) -> int:
    """The same probes as a number, in which probe n is bit n."""
    return int(taken.rstrip(b"\0")[::-1].translate(_DIGITS) or b"0", 2)


def probes_in(mask: int) -> Iterator[int]:
    digits = f"{mask:b}"[::-1]
    probe = digits.find("1")
    while probe >= 0:
        yield probe
        probe = digits.find("1", probe + 1)


def _mapped(path: str) -> mmap.mmap:
    with open(path, "r+b") as file:
        return mmap.mmap(file.fileno(), 0)
