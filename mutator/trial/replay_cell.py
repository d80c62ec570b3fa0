"""Runs one cell again with pytest on the user's terminal, for its traceback or its debugger."""

from contextlib import suppress

from mutator.errors import UntrustedError
from mutator.matrix import Cell
from mutator.mutation import Mutation
from mutator.wire.messages import Load, Replay, Result, Run, Task

from .evidence import repeat_of
from .processes.host import Host
from .processes.launcher import UNHURRIED, NotCollected
from .processes.process import Died, Limits
from .processes.stage import LONG
from .trial import Trial

_FOR_EVER = Limits(float("inf"), float("inf"))


def show_on_terminal(trial: Trial, mutation: Mutation, cell: Cell) -> Result:
    baseline, launcher = trial.baseline, trial.launchers.workers[0]
    baseline.clear_litter()
    subject = next((s for s in baseline.usable if s.item.id == cell.property), None)
    if subject is None:
        outputs = "\n".join(subject.output for subject in baseline.subjects)
        raise UntrustedError(f"{cell.property} does not pass without the mutant:\n{outputs}")
    load = Load("none", mutation.edits, writable=baseline.writable)
    try:
        host = Host(launcher, load, UNHURRIED, start="interactive")
    except (NotCollected, Died):
        raise UntrustedError("With the mutant, pytest no longer collects the tests.") from None
    position = host.positions(baseline.collected.items)[subject.position]
    if position is None:
        raise UntrustedError(f"With the mutant, pytest no longer collects {cell.property}.")
    job = repeat_of(cell) or Replay(None, shrink=False, shortcuts=False)
    task = Task(subject.recording, position, job, subject.recorded.cost)
    process = host.process()
    try:
        result: Result = process.ask(Run(LONG, (task,), baseline.writable), _FOR_EVER)
        with suppress(Died):
            process.receive(_FOR_EVER)  # pytest has printed its summary
        return result
    except Died as death:
        return Result("timeout" if death.cause == "time" else "crashed", str(death), died=True)
    finally:
        launcher.end(process, undoing=True)
