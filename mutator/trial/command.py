"""Runs any command on the user's terminal, in a private copy that has a mutant."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import partial
from typing import NamedTuple

from mutator.mutation import Mutation
from mutator.wire.messages import PROCESS_VARIABLE
from mutator.wire.shared_memory import SharedMemory

from .copies.contents import Contents, Extent, in_mirror
from .copies.private_copy import PrivateCopy, read_sources
from .copies.scratch import open_scratch
from .guard.kernel import KernelGuard
from .guard.rules import Guard, Outside
from .plan import Plan
from .processes.strays import end_marked


class CommandEnded(NamedTuple):
    status: int  # as a shell gives it
    stopped: list[str]  # the paths outside the copy that it was kept from changing


class NotStarted(Exception):
    """Its cause is the system's error."""


def run_in_copy(plan: Plan, mutation: Mutation, command: Sequence[str]) -> CommandEnded:
    """New files that it makes outside the project stay. Others there cannot be changed."""
    with ExitStack() as stack:
        scratch = stack.enter_context(open_scratch())
        os.mkdir(home := os.path.join(scratch, "0"))
        copy = PrivateCopy(home, Contents(plan.root, scratch, {}), read_sources(plan))
        memory = stack.enter_context(closing(SharedMemory.create(home, 0)))
        guard = Guard(home, copy, memory, Outside())
        kernel = stack.enter_context(closing(KernelGuard(guard.allows)))
        extent = Extent(is_generous=not kernel.is_on)  # else nothing stops a write through a link
        copy.show(copy.mutated(copy.unmutated(extent), plan.edited(mutation), extent))
        guard.begin(is_mutated=True)
        variables = _variables(plan, copy, extent)
        folder, program = os.path.split(command[0])
        program = os.path.join(copy.interpreter.search_path(folder), program) if folder else program
        arguments = list(map(copy.redirect(extent), [program, *command[1:]]))
        # Ctrl-C reaches the command too, which decides what it means.
        stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, lambda *_: None))
        try:
            process = kernel.start(
                partial(subprocess.Popen, arguments, cwd=copy.root, env=variables)
            )
        except OSError as error:
            raise NotStarted from error
        try:
            status = process.wait()
        finally:
            process.kill()
            end_marked(variables[PROCESS_VARIABLE], 0)
            guard.journal.undo(keeping=guard.activity.shared)
        return CommandEnded(status if status >= 0 else 128 - status, sorted(guard.activity.stopped))


def _variables(plan: Plan, copy: PrivateCopy, extent: Extent) -> dict[str, str]:
    variables = copy.variables(extent)
    paths = [in_mirror(copy.mirror, path) for path in plan.import_paths]
    paths += filter(None, [variables.get("PYTHONPATH")])
    return variables | {"PYTHONPATH": os.pathsep.join(paths)}
