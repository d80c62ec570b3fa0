"""The commands that go back to one mutant of the last run: `replay` and `explain`."""

import dataclasses
from pathlib import Path

from msgspec.structs import replace

from mutator.analysis.score import SURVIVING
from mutator.cli.formats import formats_in
from mutator.cli.lookup import the_one
from mutator.cli.publish import save
from mutator.cli.terminal import emit, look, progress, say
from mutator.config import load_config
from mutator.errors import UntrustedError, UsageError
from mutator.explain.inquiry import Inquiry
from mutator.matrix import CATCHES, Cell, Matrix, Mutant, load
from mutator.mutation import Mutation
from mutator.output import MATRIX_FILE, Store, open_store
from mutator.reports import wording
from mutator.reports.escaping import log_safe, printable_lines
from mutator.reports.text.show import show_mutant
from mutator.rewrite.catalogue import cores, load_catalogue
from mutator.trial.plan import Plan
from mutator.trial.progress import Silent
from mutator.trial.replay_cell import show_on_terminal
from mutator.trial.trial import Trial, open_trial


def explain(root: Path, out: Path, name: str, *, effort: int, jobs: int | None) -> int:
    load(out / MATRIX_FILE)  # before anything is made in a folder that holds no run
    with open_store(out, say) as store:
        matrix = load(out / MATRIX_FILE)
        mutant = _find(matrix, name)
        if mutant.status in SURVIVING:
            plan, mutation = _restage(root, out, matrix, mutant, store)
            plan = dataclasses.replace(plan, jobs=jobs or cores())
            with progress() as shown, open_trial(plan, shown) as trial:
                _refuse_changed_tests(trial, matrix)
                inquiry = Inquiry(trial, matrix, [mutation], effort)
                inquiry.explain([mutant.id])
            matrix = inquiry.matrix
            save(matrix, out, formats_in(out))
        else:
            say(f"{mutant.id} is no survivor, so there is nothing to find out.")
    emit(show_mutant(matrix, mutant.id, **look()))
    return 0


def replay(root: Path, out: Path, name: str, prop: str | None, *, pdb: bool) -> int:
    matrix = load(out / MATRIX_FILE)
    mutant = _find(matrix, name)
    cell = _cell(matrix, mutant, prop)
    plan, mutation = _restage(root, out, matrix, mutant, None)
    request = replace(
        plan.request,
        property_globs=(cell.property,),
        pytest_args=("--pdb",) * pdb + plan.request.pytest_args,
    )
    heading = [f"{mutant.id} against {cell.property}", *wording.changed_lines(mutant)]
    heading += [f"{name} = {value}" for name, value in cell.counterexample.items()]
    emit(log_safe("".join(f"{line}\n" for text in heading for line in printable_lines(text))))
    with open_trial(dataclasses.replace(plan, request=request), Silent()) as trial:
        result = show_on_terminal(trial, mutation, cell)
    if result.ending == "passed":
        raise UntrustedError(
            "It passes now. Has the test changed since the run? `mutator run` again."
        )
    say(f"Outcome: {result.ending}. {result.failure if result.died else ''}".strip())
    return 0


def _refuse_changed_tests(trial: Trial, matrix: Matrix) -> None:
    """That the mutant survived is known only of the properties as they were."""
    before = {(prop.id, prop.source) for prop in matrix.properties}
    passed = {(prop.id, prop.source) for prop in matrix.properties if not prop.unusable}
    now = {(subject.item.id, subject.item.source) for subject in trial.baseline.usable}
    if changed := (now - before) | (passed - now):
        raise UntrustedError(
            f"{min(changed)[0]}: is new, edited, gone or failing since the last run. "
            "`mutator run` again."
        )


def _find(matrix: Matrix, name: str) -> Mutant:
    by_id = {mutant.id: mutant for mutant in matrix.mutants}
    return by_id[the_one(name, list(by_id), "mutant")]


def _cell(matrix: Matrix, mutant: Mutant, prop: str | None) -> Cell:
    cells = [cell for cell in matrix.cells if cell.mutant == mutant.id]
    if mutant.explanation and mutant.explanation.kill:
        cells.append(mutant.explanation.kill)
    if prop is not None:
        prop = the_one(prop, [each.id for each in matrix.properties], "property")
    catches = [c for c in cells if c.outcome in CATCHES and prop in (None, c.property)]
    if not catches:
        raise UsageError(
            f"{prop or 'No property'} {'did not catch' if prop else 'caught'} {mutant.id}, so "
            f"there is no counterexample to replay. See `{wording.command('show', mutant.id)}`."
        )
    return min(catches, key=lambda cell: CATCHES.index(cell.outcome))


def _restage(
    root: Path, out: Path, matrix: Matrix, mutant: Mutant, store: Store | None
) -> tuple[Plan, Mutation]:
    """The plan of the last run, and the mutant as it can be made from today's sources."""
    root = root.resolve()
    config = load_config(root)
    everything = load_catalogue(root, config, source=list(matrix.sources), only="named")
    found = everything
    if not mutant.named:
        found = load_catalogue(root, config, source=[mutant.file], only="generated", store=store)
    mutation = next((mutation for mutation in found.mutations if mutation.id == mutant.id), None)
    if mutation is None:
        raise UsageError(
            f"{mutant.file}: has changed, and {mutant.id} is no longer one of its mutants. "
            "`mutator run` again."
        )
    plan = Plan(
        root=root,
        out=out.resolve(),
        sources=everything.sources | found.sources,
        request=matrix.request,
        seed=matrix.seed,
    )
    return plan, mutation
