"""A worker's shared memory: the probes that were hit, and the example that is running.

It is a mapped file, so threads, forks and subprocesses all write to the same one, and the
coordinator can read it after the process has died.
"""

import builtins
import mmap
import os
from collections.abc import Iterator

from .units import HIT, HITS

STEP, SEARCH, EXAMPLE, OUT_OF_TIME = range(4)  # the slots of `Board.progress`
NO_EXAMPLE = -1


class Board:
    def __init__(self, home: str) -> None:
        self._hits = _mapped(os.path.join(home, "hits"))
        self._blank = bytes(len(self._hits))
        self.progress = memoryview(_mapped(os.path.join(home, "progress"))).cast("q")

    @staticmethod
    def create(home: str, probes: int) -> "Board":
        for name, size in (("hits", probes + 1), ("progress", 4 * 8)):
            with open(os.path.join(home, name), "wb") as file:
                file.write(bytes(size))
        return Board(home)

    def connect_probes(self) -> None:
        setattr(builtins, HITS, self._hits)
        setattr(builtins, HIT, self._hits.__setitem__)

    def take(self) -> bytes:
        """A byte for each probe, set if it was hit since the last call."""
        taken = self._hits[:]
        self._hits[:] = self._blank
        return taken

    def take_probes(self) -> frozenset[int]:
        return frozenset(probes_in(self.take()))


def probes_in(taken: bytes) -> Iterator[int]:
    probe = taken.find(1)
    while probe >= 0:
        yield probe
        probe = taken.find(1, probe + 1)


def _mapped(path: str) -> mmap.mmap:
    with open(path, "r+b") as file:
        return mmap.mmap(file.fileno(), 0)
