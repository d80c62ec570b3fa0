"""What a worker process knows of the project, and the instruments that it has put in place."""

import os
import site
import sys
from os.path import realpath
from random import seed as seed_random
from typing import Any
from zlib import crc32

from mutator.mutation import Edit
from mutator.wire.messages import Probes, Setup
from mutator.wire.shared_memory import SharedMemory

from .guards.files import ask_before_writes
from .guards.timeouts import Clock
from .loading import subprocesses
from .loading.import_hook import Sources, module_file, module_files
from .usage import UsageNotes

# Not the whole package, so that Mutator can be run on itself.
_WORKER = os.path.dirname(realpath(__file__))


class Project:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.root, self.home = setup.root, setup.home
        self.only_files = self.only_names = frozenset[str]()  # as in `Load`
        self.is_plain = True  # it takes no shortcut, as long as it has loaded no probes
        self.memory = SharedMemory(setup.home)
        self.sources = Sources(setup.root, setup.scratch)
        self.clock = Clock(self.memory, self.sources.name_of)
        self._relative: dict[str, str] = {}
        self._owned: dict[str, bool] = {}
        self._installed = tuple(
            f"{folder}{os.sep}" for folder in (*site.getsitepackages(), *setup.installed)
        )
        self._foreign = tuple(
            realpath(folder) + os.sep
            for folder in (*self._installed, os.path.dirname(os.__file__), _WORKER)
        )
        sys.path[:] = dict.fromkeys([*setup.import_paths, *sys.path])
        ask_before_writes(setup)
        self._environment = dict(os.environ._data)  # type: ignore[attr-defined]
        self.usage = UsageNotes(self.sources, (*self._foreign, setup.scratch), setup)

    def load(self, probes: Probes, edits: tuple[Edit, ...], *, records: bool) -> None:
        self.sources.probes, self.sources.edits = probes, edits
        if probes != "none" and self.is_plain:
            self.is_plain, self.clock.proves = False, True
            self.memory.connect_probes()
            self.sources.install_import_hook()
        self.memory.take()
        subprocesses.pass_on(self.setup, probes)
        if records:
            self.usage.begin()
        else:
            self.usage.end()

    def has_met_sources(self) -> bool:
        """Whether any source has been imported or read."""
        return bool(self.sources.served or self.usage.unprobed())

    def owns(self, path: str) -> bool:
        """Whether a file is the project's own: a source, a test or a helper."""
        if path not in self._owned:
            real = realpath(path)
            inside = real.startswith(self.setup.mirror) and not real.startswith(self._foreign)
            self._owned[path] = not path.startswith("<") and (
                inside or self.sources.name_of(real) is not None
            )
        return self._owned[path]

    def relative(self, path: str) -> str:
        """The path from the project's root, with forward slashes."""
        if name := self.sources.name_of(path):
            return name
        if path not in self._relative or not os.path.isabs(path):
            real, root = self.real_paths(realpath(path)), self.real_paths(self.root)
            self._relative[path] = os.path.relpath(real, root).replace(os.sep, "/")
        return self._relative[path]

    def real_paths(self, text: str) -> str:
        """The text with the user's own paths in place of those of the private copy."""
        return text.replace(self.setup.mirror, "")

    def modules(self) -> list[Any]:
        return [m for m in list(sys.modules.values()) if (f := module_file(m)) and self.owns(f)]

    def owns_any_module_but(self, known: frozenset[str]) -> bool:
        return any(map(self.owns, module_files() - known))

    def libraries(self) -> list[str]:
        """The imported modules that would be the same if they came before any of the project."""
        # The tests may set a variable for a library to read as it is imported.
        changed = self._environment.items() ^ os.environ._data.items()  # type: ignore[attr-defined]
        names = (os.fsdecode(name) for name, _ in changed)
        is_undisturbed = all(
            name.startswith(("PYTEST_", "MUTATOR_", "PYTHONPATH")) for name in names
        )
        if "gevent.monkey" in sys.modules or "eventlet" in sys.modules:
            return []  # they patch the standard library before the rest imports it
        return [
            name
            for name, module in list(sys.modules.items())
            if (file := module_file(module)) and not self.owns(file)
            if name.partition(".")[0] in sys.stdlib_module_names
            or (is_undisturbed and "." not in name and file.startswith(self._installed))
        ]

    def seed_randoms(self, shuffle: int, test: str = "") -> None:
        """Unseeded, NumPy's would give every fork of one host the same luck, and hide a flake.

        Each test gets a seed of its own, or two that draw a "unique" name would draw the same.
        """
        seed = self.setup.seed + shuffle + crc32(test.encode(errors="replace"))
        seed_random(seed)
        if numpy_random := sys.modules.get("numpy.random"):
            numpy_random.seed(seed % 2**32)
