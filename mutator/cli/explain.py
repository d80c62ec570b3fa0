"""`mutator explain`: finds out why one mutant of the last run survived."""

import dataclasses
from pathlib import Path

from mutator.analysis.score import SURVIVING
from mutator.cli.formats import formats_in
from mutator.cli.last_run import find_mutant, plan_again
from mutator.cli.publish import save
from mutator.cli.terminal import emit, look, progress, say
from mutator.errors import UntrustedError
from mutator.explain import Explainer
from mutator.matrix import Matrix, load
from mutator.output import MATRIX_FILE, open_store
from mutator.reports.text.show import show_mutant
from mutator.rewrite.catalogue import cores
from mutator.trial import StartedTrial, open_trial


def explain(root: Path, out: Path, name: str, *, effort: int, jobs: int | None) -> int:
    load(out / MATRIX_FILE)  # before anything is made in a folder that holds no run
    with open_store(out, say) as store:
        matrix = load(out / MATRIX_FILE)
        mutant = find_mutant(matrix, name)
        if mutant.status in SURVIVING:
            plan, mutation = plan_again(root, out, matrix, mutant, store)
            plan = dataclasses.replace(plan, jobs=jobs or cores())
            with progress() as shown, open_trial(plan, shown) as trial:
                _refuse_changed_tests(trial.start(), matrix)
                explainer = Explainer(trial.start(), matrix, [mutation], effort)
                explainer.explain([mutant.id])
            matrix = explainer.matrix
            save(matrix, out, formats_in(out))
        else:
            say(f"{mutant.id} is no survivor, so there is nothing to find out.")
    emit(show_mutant(matrix, mutant.id, **look()))
    return 0


def _refuse_changed_tests(trial: StartedTrial, matrix: Matrix) -> None:
    """That the mutant survived is known only of the properties as they were."""
    before = {(prop.id, prop.source) for prop in matrix.properties}
    passed = {(prop.id, prop.source) for prop in matrix.properties if not prop.unusable}
    now = {(prop.item.id, prop.item.source) for prop in trial.unmutated.usable}
    if changed := (now - before) | (passed - now):
        raise UntrustedError(
            f"{min(changed)[0]}: is new, edited, gone or failing since the last run. "
            "`mutator run` again."
        )
