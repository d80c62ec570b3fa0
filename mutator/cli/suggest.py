"""`mutator suggest`: prints a module of tests that kill survivors of the last run."""

import dataclasses
from pathlib import Path

from mutator.analysis.score import survivors
from mutator.cli.again import plan_again, the_same
from mutator.cli.last_run import Runs
from mutator.cli.terminal import emit, progress, say
from mutator.explain.suggest import suggest
from mutator.output import open_store
from mutator.reports.wording import count
from mutator.rewrite.catalogue import cores
from mutator.trial import open_trial


def suggest_tests(root: Path, out: Path, *, effort: int, jobs: int | None) -> int:
    matrix = Runs(out).last.matrix
    if not (alive := survivors(matrix)):
        say("The last run has no survivors, so there is nothing to suggest.")
        return 0
    with open_store(out, say) as store:
        plan, mutations = plan_again(root, out, matrix, {mutant.file for mutant in alive}, store)
    wanted = the_same(mutations, alive)
    plan = dataclasses.replace(plan, jobs=jobs or cores())
    with progress() as shown, open_trial(plan, shown) as trial:
        suggestion = suggest(trial.start(), wanted, effort)
    emit(suggestion.module)
    say(
        f"{count(suggestion.tests, 'test')} to kill {len(suggestion.killed):,} of "
        f"{count(len(alive), 'survivor')}. `mutator explain MUTANT` says more of any other."
    )
    return 0
