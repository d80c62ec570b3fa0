"""Runs one cell again with pytest on the user's terminal, for its traceback or its debugger."""

from mutator.errors import UntrustedError
from mutator.matrix import Cell
from mutator.mutation import Mutation
from mutator.wire.messages import Replay, Result, Run

from .cells import repeat_of
from .processes.batches import Answer, BrokeImport, Program
from .processes.replies import LONG
from .started import StartedTrial


def show_on_terminal(trial: StartedTrial, mutation: Mutation, cell: Cell) -> Result:
    unmutated = trial.unmutated
    prop = next((prop for prop in unmutated.usable if prop.item.id == cell.property), None)
    if prop is None:
        outputs = "\n".join(prop.output for prop in unmutated.properties)
        raise UntrustedError(f"{cell.property} does not pass without the mutant:\n{outputs}")

    def run(program: Program) -> Answer:
        return program.run_one(prop, repeat_of(cell) or Replay(None, shrink=False), Run(LONG))

    try:
        answer = trial.workers.workers[0].plainly(mutation, run, "interactive")
    except BrokeImport:
        raise UntrustedError("With the mutant, its module cannot be imported.") from None
    if answer.result.outcome == "skipped" and not answer.collected:
        raise UntrustedError(f"With the mutant, pytest no longer collects {cell.property}.")
    # pytest has shown any failure that it saw itself.
    return answer.result._replace(failure="") if answer.reply.details else answer.result
