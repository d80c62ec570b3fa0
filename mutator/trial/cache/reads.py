"""Remembers the other files that any process has read: a mutant, a subprocess or C code."""

import threading
from queue import SimpleQueue

from mutator.output import Store

from .fingerprints import Inputs
from .outside import may_be_edited


class Reads:
    """Their names are known only afterwards, so they cannot be part of a cell's key.

    Instead, a change to any of them empties the cache.
    """

    def __init__(self, store: Store, inputs: Inputs) -> None:
        self._store, self._inputs, self._around = store, inputs, inputs.around
        self._lock = threading.Lock()
        known = store.get("reads", "", "", dict[str, str])
        self._digests = known or {}
        changed = (self._around.content(name) != old for name, old in self._digests.items())
        if known is None or any(changed):
            for kind in ("finished", "mutant", "unmutated"):
                store.keep_latest(kind, 0)
            self._digests = {}
            store.put("reads", "", "", self._digests)

    def save(self, paths: SimpleQueue[str]) -> None:
        """Call it before saving any cell that these reads could have led to."""
        with self._lock:
            count = len(self._digests)
            while not paths.empty():
                path = paths.get()
                name = self._around.name_of(path)
                is_known = name in self._digests or name in self._inputs.tree
                if not is_known and name.isprintable() and may_be_edited(path):
                    self._digests[name] = self._around.content(name)
            if len(self._digests) > count:
                self._store.put("reads", "", "", self._digests)
