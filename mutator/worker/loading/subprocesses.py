"""Gives the probes to the Python subprocesses that a test starts, and the write guard if needed.

They meet the mutant on disk either way. One that shuts `PYTHONPATH` out gets no probes, and then
its test counts as reaching all of each source that it read.
"""

import os
import pickle
import sys

from mutator.wire.messages import PROCESS_VARIABLE, Probes, Setup
from mutator.wire.shared_memory import SharedMemory
from mutator.worker.guards.files import ask_before_writes

from .import_hook import Sources

_STARTUP_FOLDER = os.path.join(os.path.dirname(__file__), "startup")
_PROBES_VARIABLE = "MUTATOR_PROBES"


def pass_on(setup: Setup, probes: Probes) -> None:
    """Give every subprocess from now on the project's import paths, and our `sitecustomize`."""
    startup = [_STARTUP_FOLDER] * (probes != "none" or not setup.kernel_guards)
    paths = [*startup, *setup.import_paths, *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    os.environ["PYTHONPATH"] = os.pathsep.join(dict.fromkeys(filter(None, paths)))
    os.environ[_PROBES_VARIABLE] = probes
    os.environ["MUTATOR_PYTHON"] = sys.implementation.cache_tag


def inherit() -> None:
    """Runs first thing in a subprocess."""
    home = os.environ[PROCESS_VARIABLE].rpartition(":")[0]
    with open(os.path.join(home, "setup"), "rb") as file:
        setup: Setup = pickle.load(file)
    ask_before_writes(setup)
    sources = Sources(setup.root, setup.scratch)
    sources.probes = os.environ.get(_PROBES_VARIABLE, "none")  # type: ignore[assignment]
    if sources.probes != "none":
        SharedMemory(home).connect_probes()
        sources.install_import_hook()
