"""`mutator explain`: finds out why one mutant of the last run survived."""

import dataclasses
from pathlib import Path

from mutator.analysis.score import SURVIVING
from mutator.cli.again import plan_again, refuse_changes, the_same
from mutator.cli.last_run import Runs
from mutator.cli.terminal import emit, look, progress, say
from mutator.explain import Explainer
from mutator.output import open_store
from mutator.reports.text.show import show_mutant
from mutator.rewrite.catalogue import cores
from mutator.trial import open_trial


def explain(root: Path, out: Path, name: str, *, effort: int, jobs: int | None) -> int:
    Runs(out)  # before anything is made in a folder that holds no run
    with open_store(out, say) as store:
        run, mutant = Runs(out).mutant(name)
        matrix = run.matrix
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
            run.save(matrix)
        else:
            say(f"{mutant.id} is no survivor, so there is nothing to find out.")
    emit(show_mutant(matrix, mutant.id, **look()))
    return 0
