"""`mutator retest`: judges some mutants of the last run again, and updates that run."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from mutator.accepted import mark_accepted
from mutator.analysis.gates import distrust
from mutator.analysis.retested import undermined, with_retested
from mutator.analysis.score import survivors
from mutator.analysis.verdicts import conclude
from mutator.cli.accepted_now import accepted_among
from mutator.cli.again import plan_again, the_same
from mutator.cli.exit_status import INTERRUPTED
from mutator.cli.last_run import Run, Runs
from mutator.cli.terminal import emit, look, progress, say
from mutator.errors import UntrustedError
from mutator.matrix import Mutant
from mutator.output import Store, open_store
from mutator.reports.text.show import show_retested
from mutator.rewrite.catalogue import cores
from mutator.trial import Selection, open_trial
from mutator.trial.assemble import unjudged


def retest(root: Path, out: Path, names: Sequence[str], *, jobs: int | None) -> int:
    Runs(out)  # before anything is made in a folder that holds no run
    with open_store(out, say) as store:
        runs = Runs(out)
        chosen = runs.mutants(names) if names else {runs.last: survivors(runs.last.matrix)}
        if not any(chosen.values()):
            say("The last run has no survivors, so there is nothing to test again.")
            return 0
        try:
            return max(_retest(root, run, mutants, store, jobs) for run, mutants in chosen.items())
        except KeyboardInterrupt:
            return INTERRUPTED


def _retest(root: Path, run: Run, mutants: list[Mutant], store: Store, jobs: int | None) -> int:
    before = run.matrix
    plan, mutations = plan_again(root, run.out, before, before.sources, store)
    plan = dataclasses.replace(plan, first_kill=before.first_kill, jobs=jobs or cores())
    known = {mutant.id for mutant in before.mutants}
    now = unjudged(plan, [mutation for mutation in mutations if mutation.id in known])
    wanted = set(the_same(mutations, mutants))
    with progress() as shown, open_trial(plan, shown) as trial:
        usable = {prop.item.id: prop.item.source for prop in trial.start().unmutated.usable}
        lost = undermined(before, usable)
        selection = Selection([m for m in mutations if m in wanted or m.id in lost])
        judged, interrupted = trial.run(selection, store, lambda early: None)
    if interrupted:
        raise KeyboardInterrupt
    matrix = with_retested(before, now, judged)
    matrix = conclude(mark_accepted(matrix, accepted_among(root, plan.sources, mutations).by_id))
    run.save(matrix)
    emit(show_retested(matrix, [mutant.id for mutant in judged.mutants], **look()))
    doubts = distrust(matrix)
    for message in doubts:
        say(message)
    return UntrustedError.exit_status if doubts else 0
