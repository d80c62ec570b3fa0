"""A worker's shared memory: the probes that were hit, and a few numbers about what is running.

It is a mapped file, so threads, forks and subprocesses all write to the same one, and the
coordinator can read it after the process has died.
"""

import builtins
import marshal
import mmap
import os
from collections.abc import Iterator
from typing import Any

from .probes import HIT, HITS

# The slots of `SharedMemory.numbers`. The worker sets these:
STEP, TASK, SEARCH, EXAMPLE, OUT_OF_TIME = range(5)
# The coordinator counts writes to the temporary folder, other writes, and those that it stopped.
TEMPORARY_WRITES, WRITES, STOPPED_WRITES = range(5, 8)
CANCELLED = 8  # it also sets this to end a run, since an interrupt between two tests is lost
_SLOTS = 9
NO_EXAMPLE, NEW_EXAMPLE = -1, -2  # in place of a position among the recorded examples
_DRAWS_SIZE = 1 << 16

_DIGITS = bytes.maketrans(b"\0\1", b"01")


class SharedMemory:
    def __init__(self, home: str) -> None:
        self._hits = _mapped(os.path.join(home, "hits"))
        self._numbers = _mapped(os.path.join(home, "numbers"))
        self._draws = _mapped(os.path.join(home, "draws"))
        self._blank = bytes(len(self._hits))
        self.numbers = memoryview(self._numbers).cast("q")

    @staticmethod
    def create(home: str, probes: int) -> "SharedMemory":
        for name, size in (("hits", probes + 1), ("numbers", _SLOTS * 8), ("draws", _DRAWS_SIZE)):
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

    def note_new_example(self, draws: tuple[object, ...]) -> None:
        """Say that an example is running which has not been recorded, unless it is very large."""
        packed = marshal.dumps(draws)  # type: ignore[arg-type]
        if fits := len(packed) <= _DRAWS_SIZE:
            self._draws[: len(packed)] = packed
        self.numbers[EXAMPLE] = NEW_EXAMPLE if fits else NO_EXAMPLE

    def running_example(self) -> Any:
        """The position of the example that is running, or else its draws."""
        position = self.numbers[EXAMPLE]
        return marshal.loads(self._draws[:]) if position == NEW_EXAMPLE else position

    def close(self) -> None:
        """Unmap the files, which Windows cannot remove before that."""
        self.numbers.release()
        self._numbers.close()
        self._hits.close()
        self._draws.close()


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
