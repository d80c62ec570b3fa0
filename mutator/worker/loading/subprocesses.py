"""Carries the mutant, the probes and the guard into Python subprocesses that a test starts."""

import itertools
import os
import pickle
import re
import sys
from typing import Any

from mutator.wire.shared_memory import Board
from mutator.worker.guards.files import Guard

from .import_hook import Program

HOME_VARIABLE = "MUTATOR_TRIAL"
STARTUP_FOLDER = os.path.join(os.path.dirname(__file__), "startup")
_FLAGS = re.compile("-[bBEIOPqsSu]+")


def pass_on(home: str, import_paths: tuple[str, ...]) -> None:
    """Have every subprocess run our `sitecustomize`, whatever environment it is given."""
    import subprocess

    def with_startup(environment: Any, ours: tuple[str, ...]) -> dict[str, str]:
        variables = {os.fsdecode(key): value for key, value in environment.items()}
        theirs = os.fsdecode(variables.get("PYTHONPATH", "")).split(os.pathsep)
        paths = dict.fromkeys(filter(None, [STARTUP_FOLDER, *ours, *theirs]))
        return variables | {
            HOME_VARIABLE: home,
            "MUTATOR_PYTHON": sys.implementation.cache_tag,
            "PYTHONPATH": os.pathsep.join(paths),
        }

    start = subprocess.Popen.__init__

    def start_with_startup(self: Any, *args: Any, **kwargs: Any) -> None:
        given = kwargs.get("env")
        environment = os.environ if given is None else given
        command, flags = _without_isolation(args[0]) if args else (None, "")
        if flags:
            args = (command, *args[1:])
        if flags.replace("S", ""):
            environment = {k: v for k, v in environment.items() if os.fsdecode(k)[:6] != "PYTHON"}
        kwargs["env"] = with_startup(environment, () if "S" in flags else import_paths)
        if "S" in flags:
            kwargs["env"]["MUTATOR_WITHOUT_SITE"] = "1"
        start(self, *args, **kwargs)

    os.environ.update(with_startup(os.environ, import_paths))
    subprocess.Popen.__init__ = start_with_startup  # type: ignore[method-assign]


def _without_isolation(command: Any) -> tuple[Any, str]:
    """The command less the flags that would keep our `sitecustomize` out, and those flags.

    What `-I`, `-E` and `-S` do is then done by other means.
    """
    if not isinstance(command, list | tuple) or not command or str(command[0]) != sys.executable:
        return command, ""
    words = list(itertools.takewhile(_FLAGS.fullmatch, map(str, command[1:])))
    letters = "".join(words).replace("-", "")
    kept = [f"-{letter}" for letter in re.sub("[ES]", "", letters).replace("I", "sP")]
    return [command[0], *kept, *command[1 + len(words) :]], re.sub("[^EIS]", "", letters)


def bequeath(root: str, scratch: str, home: str, program: Program, guard: Guard) -> None:
    with open(os.path.join(home, "inheritance"), "wb") as file:
        pickle.dump((root, scratch, program.probes, program.edits, guard.writable), file)


def inherit() -> None:
    """Runs first thing in a subprocess."""
    home = os.environ[HOME_VARIABLE]
    with open(os.path.join(home, "inheritance"), "rb") as file:
        root, scratch, probes, edits, writable = pickle.load(file)
    Board(home).connect_probes()
    program = Program(root, scratch)
    program.probes, program.edits = probes, edits
    program.install()
    guard = Guard(scratch, home)
    guard.begin(writable)
    guard.install()

    def run_script(event: str, arguments: tuple[Any, ...]) -> None:
        # `python script.py` reads the file in C, and this event is the only way in.
        if event == "cpython.run_file" and (name := program.name_of(arguments[0])):
            namespace = vars(sys.modules["__main__"])
            namespace["__file__"] = arguments[0]
            exec(program.code(name), namespace)
            raise SystemExit

    sys.addaudithook(run_script)
