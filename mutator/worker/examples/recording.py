"""What the unmutated run keeps of a property's examples. Example n is bit n of every mask."""

import io
import os
import pickle
from typing import NamedTuple

from mutator.wire.messages import RECORDING_PREFIX, Draws
from mutator.wire.shared_memory import probes_in
from mutator.worker.adapters.base import Origin


class RecordedSearch(NamedTuple):
    draws: list[Draws]  # smallest first, then those that the author wrote out
    copies: list[bytes | None]  # pickled arguments, where a copy behaves like the real thing
    costs: list[float]
    weights: list[int]  # how many of the counted runs drew each
    parts: list[object]  # see `Case.parts`
    shapes: list[int | None]  # see `Case.shape`
    discarded: int  # a mutant may let these through, so they are replayed too
    generating: dict[int, int]  # for each probe, the examples that hit it while being built
    checking: dict[int, int]  # and while the body ran
    origin: Origin | None
    # The probes hit by examples that were not run, if a generator refused a value in any of them.
    refusing: int | None
    recipe: int | None  # see `PropertyAdapter.recipe`


class Recording(NamedTuple):
    searches: list[RecordedSearch]
    outside: int  # the probes hit by fixtures, and by the test around its examples
    entangled: bool  # one example can affect another, so none may be left out
    uses_random: bool

    def select(self, search: RecordedSearch, site: int | None) -> tuple[int, int]:
        """The examples to replay for a mutant, and those among them that it may build anew."""
        everything = (1 << len(search.draws)) - 1
        if site is None or site & self.outside:
            return everything, everything
        generating = checking = 0
        for probe in probes_in(site):
            generating |= search.generating.get(probe, 0)
            checking |= search.checking.get(probe, 0)
        if self.entangled:
            return everything, everything
        return generating | checking, generating


class Recordings:
    """One file a property, shared by all the workers."""

    def __init__(self, scratch: str) -> None:
        self._prefix = os.path.join(scratch, RECORDING_PREFIX)
        self._open = io.FileIO  # kept where a fixture that fakes the file system cannot replace it
        self._loaded = {"": Recording([], 0, entangled=False, uses_random=False)}

    def save(self, name: str, recording: Recording) -> None:
        with io.BufferedWriter(self._open(self._prefix + name, "w")) as file:
            pickle.dump(recording, file)
        self._loaded.pop(name, None)

    def get(self, name: str) -> Recording:
        """The empty name stands for a test that has no examples."""
        if name not in self._loaded:
            with self._open(self._prefix + name) as file:
                self._loaded[name] = pickle.loads(file.readall())
        return self._loaded[name]
