"""`mutator replay`: runs one cell of the last run again, on the terminal."""

import dataclasses
from pathlib import Path

from msgspec.structs import replace

from mutator.cli.again import plan_again, the_same
from mutator.cli.last_run import Runs
from mutator.cli.lookup import the_one
from mutator.cli.terminal import emit, say
from mutator.errors import UntrustedError, UsageError
from mutator.matrix import CATCHES, Cell, Matrix, Mutant
from mutator.progress import Silent
from mutator.reports import wording
from mutator.reports.escaping import log_safe, printable_lines
from mutator.trial import open_trial, show_on_terminal


def replay(root: Path, out: Path, name: str, prop: str | None, *, pdb: bool) -> int:
    run, mutant = Runs(out).mutant(name, prop)
    matrix = run.matrix
    cell = _cell(matrix, mutant, prop)
    plan, mutations = plan_again(root, out, matrix, [mutant.file] * (not mutant.named), None)
    (mutation,) = the_same(mutations, [mutant])
    request = replace(
        plan.request,
        property_globs=(cell.property,),
        pytest_args=("--pdb",) * pdb + plan.request.pytest_args,
    )
    heading = [f"{mutant.id} against {cell.property}", *wording.changed_lines(mutant)]
    heading += [f"{name} = {value}" for name, value in cell.counterexample.items()]
    emit(log_safe("".join(f"{line}\n" for text in heading for line in printable_lines(text))))
    with open_trial(dataclasses.replace(plan, request=request), Silent()) as trial:
        result = show_on_terminal(trial.start(), mutation, cell)
    if result.outcome == "passed":
        raise UntrustedError(
            "It passes now. Has the test changed since the run? `mutator run` again."
        )
    say(f"Outcome: {result.outcome}. {result.failure}".strip())
    return 0


def _cell(matrix: Matrix, mutant: Mutant, prop: str | None) -> Cell:
    cells = [cell for cell in matrix.cells if cell.mutant == mutant.id]
    if mutant.explanation and mutant.explanation.kill:
        cells.append(mutant.explanation.kill)
    if prop is not None:
        prop = the_one(prop, [each.id for each in matrix.properties], "property")
    catches = [c for c in cells if c.outcome in CATCHES and prop in (None, c.property)]
    if not catches and mutant.caught_by and prop is None:
        raise UsageError(f"No property has a cell to replay. {mutant.note}")
    if not catches:
        raise UsageError(
            f"{prop or 'No property'} {'did not catch' if prop else 'caught'} {mutant.id}, so "
            f"there is no counterexample to replay. See `{wording.command('show', mutant.id)}`."
        )
    return min(catches, key=lambda cell: CATCHES.index(cell.outcome))
