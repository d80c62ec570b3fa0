"""What a worker process knows of the project, and the instruments that it has put in place."""

import os
import site
import sys
from typing import Any

from mutator.wire.messages import Setup, Usage
from mutator.wire.shared_memory import Board

from .guards.files import Guard
from .guards.timeouts import Clock
from .loading import subprocesses
from .loading.import_hook import Program, module_file, module_files
from .patterns import new_patterns

_HARNESS = os.path.dirname(os.path.realpath(__file__))


class Project:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.root, self.home = setup.root, setup.home
        self.board = Board(setup.home)
        self.program = Program(setup.root, setup.scratch)
        self.program.shows_mutant = setup.interactive
        self.clock = Clock(self.board, self.program.name_of)
        self.guard = Guard(setup.scratch, setup.home)
        self._variables: set[str] = set()
        self._owned: dict[str, bool] = {}
        self._foreign = tuple(
            os.path.realpath(folder) + os.sep
            for folder in (*site.getsitepackages(), os.path.dirname(os.__file__), _HARNESS)
        )

    def install(self) -> None:
        sys.path[:0] = self.setup.import_paths
        self.board.connect_probes()
        self.program.install()
        self.guard.install()
        subprocesses.pass_on(self.home, self.setup.import_paths)
        self._environment = dict(os.environ._data)  # type: ignore[attr-defined]
        self._note_variables()

    def owns(self, path: str) -> bool:
        """Whether a file is the project's own: a source, a test or a helper."""
        if path not in self._owned:
            real = os.path.realpath(path)
            inside = real.startswith(self.root + os.sep) and not real.startswith(self._foreign)
            self._owned[path] = not path.startswith("<") and (
                inside or self.program.name_of(real) is not None
            )
        return self._owned[path]

    def relative(self, path: str) -> str:
        real = os.path.realpath(path)
        return self.program.name_of(real) or os.path.relpath(real, self.root).replace(os.sep, "/")

    def modules(self) -> list[Any]:
        return [m for m in list(sys.modules.values()) if (f := module_file(m)) and self.owns(f)]

    def libraries(self) -> list[str]:
        """The imported modules that would be the same if they came before any of the project."""
        # The tests may set a variable for a library to read as it is imported.
        changed = self._environment.items() ^ os.environ._data.items()  # type: ignore[attr-defined]
        is_undisturbed = all(os.fsdecode(name).startswith("PYTEST_") for name, _ in changed)
        installed = tuple(site.getsitepackages())
        return [
            name
            for name, module in list(sys.modules.items())
            if (file := module_file(module)) and not self.owns(file)
            if name.partition(".")[0] in sys.stdlib_module_names
            or (is_undisturbed and "." not in name and file.startswith(installed))
        ]

    def bequeath(self) -> None:
        subprocesses.bequeath(self.root, self.setup.scratch, self.home, self.program, self.guard)

    def usage(self, known_modules: frozenset[str] = frozenset()) -> Usage:
        """All that was used since the last call."""
        elsewhere = (*self._foreign, self.setup.scratch, "/proc/", "/sys/", "/dev/")
        files = map(os.path.realpath, self.guard.files_read)
        usage = Usage(
            frozenset(self._variables),
            frozenset(f for f in files if not f.startswith(elsewhere) and "__pycache__" not in f),
            frozenset(map(os.path.realpath, module_files() - known_modules)),
            new_patterns(),
        )
        self._variables.clear()
        self.guard.files_read.clear()
        return usage

    def _note_variables(self) -> None:
        """A cached cell must not outlive a change to a variable that a test reads."""
        look_up = type(os.environ).__getitem__

        def note_and_look_up(environment: Any, name: Any) -> Any:
            value_name = os.fsdecode(name) if isinstance(name, bytes) else name
            self._variables.add(value_name)
            return look_up(environment, name)

        type(os.environ).__getitem__ = note_and_look_up  # type: ignore[method-assign]
