"""`mutator explain`: finds out why one mutant of the last run survived."""

import dataclasses
from pathlib import Path

from mutator.analysis.score import SURVIVING
from mutator.cli.formats import formats_in
from mutator.cli.last_run import find_mutant, last_run, plan_again, refuse_changes, the_same
from mutator.cli.publish import save
from mutator.cli.terminal import emit, look, progress, say
from mutator.explain import Explainer
from mutator.output import open_store
from mutator.reports.text.show import show_mutant
from mutator.rewrite.catalogue import cores
from mutator.trial import open_trial


def explain(root: Path, out: Path, name: str, *, effort: int, jobs: int | None) -> int:
    last_run(out)  # before anything is made in a folder that holds no run
    with open_store(out, say) as store:
        matrix = last_run(out)
        mutant = find_mutant(matrix, name)
        if mutant.status in SURVIVING:
            plan, mutations = plan_again(
                root, out, matrix, [mutant.file] * (not mutant.named), store
            )
            wanted = the_same(mutations, [mutant])
            plan = dataclasses.replace(plan, jobs=jobs or cores())
            with progress() as shown, open_trial(plan, shown) as trial:
                refuse_changes(trial.start(), matrix)
                explainer = Explainer(trial.start(), matrix, wanted, effort)
                explainer.explain([mutant.id])
            matrix = explainer.matrix
            save(matrix, out, formats_in(out))
        else:
            say(f"{mutant.id} is no survivor, so there is nothing to find out.")
    emit(show_mutant(matrix, mutant.id, **look()))
    return 0
