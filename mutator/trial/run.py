"""The whole trial, phase by phase: mutants in, a Matrix out, even if it is cut short."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from mutator.digests import digest
from mutator.matrix import Matrix, Shard
from mutator.mutation import Mutation
from mutator.output import Store
from mutator.progress import Progress

from .assemble import assemble, unjudged
from .cache.cells import Cache
from .cache.fingerprints import Inputs, Watched
from .cache.reads import Reads
from .check_survivors import function_of, misjudged
from .control import control
from .isolate import record_in_private
from .judge import Judge
from .plan import Plan
from .processes.launcher import Launcher
from .processes.pool import open_launchers
from .processes.process import Stopped
from .programs import Programs
from .properties import UnmutatedRun
from .select import Changes, affected
from .sites import Sites
from .started import StartedTrial

_SWITCH_SECONDS = 0.0002  # a test that opens a file waits for the guard's thread
_RECURSION_LIMIT = 10_000  # `ast` and `compile` recurse over sources that nest 1,000 deep


class Selection(NamedTuple):
    mutations: Sequence[Mutation]
    changes: Changes | None = None  # keep only the mutants that these could affect
    shard: tuple[int, int] | None = None  # K and N


class Ended(NamedTuple):
    matrix: Matrix
    interrupted: bool = False


class _Finished(Struct):
    watched: Watched
    inputs: str
    matrix: Matrix


class Trial:
    """It starts no process until `start`, which a run that is all in the cache never calls."""

    def __init__(self, plan: Plan, progress: Progress, stack: ExitStack) -> None:
        self.plan, self.progress = plan, progress
        self._stack = stack
        self._started: StartedTrial | None = None

    def start(self) -> StartedTrial:
        """Copy the project, record its tests and run the controls, unless that has been done."""
        if self._started:
            return self._started
        plan, progress = self.plan, self.progress
        sites = Sites({name: source.text for name, source in plan.sources.items()})
        launchers = self._stack.enter_context(open_launchers(plan, sites))

        def record(launcher: Launcher) -> UnmutatedRun | None:
            if launcher.number:
                launcher.warm_up()
                return None
            return record_in_private(launcher, plan, sites, progress)

        unmutated = launchers.each(record)[0]
        assert unmutated is not None
        for notice in unmutated.collected.notices:
            progress.say(notice)
        if unmutated.shares_session:
            launchers.workers[0].keep_turn()
            if plan.jobs > 1:
                progress.say("These tests cannot run side by side, so there is only one worker.")
        chosen = launchers.workers[: 1 if unmutated.shares_session else None]
        workers = launchers.of([Programs(launcher, plan, sites, unmutated) for launcher in chosen])
        control(workers, unmutated)
        self._started = StartedTrial(plan, progress, sites, unmutated, workers)
        return self._started

    def run(self, selection: Selection, store: Store) -> Ended:
        plan, inputs = self.plan, Inputs(self.plan)
        version = digest(selection, plan.request)
        reads = Reads(store, inputs)
        last = store.get("finished", "", version, _Finished)
        if last and last.inputs == inputs.everything(last.watched):
            self.progress.say(
                "Nothing has changed since the last run: every cell is from the cache."
            )
            return Ended(last.matrix)
        mutations, shard, judge = selection.mutations, None, None
        if not mutations and not selection.shard:
            return Ended(replace(unjudged(plan, []), complete=True))
        try:
            trial = self.start()
            watched = Watched.of(plan, trial.unmutated)
            everything = inputs.everything(watched)
            mutations, shard = _select(trial, selection, inputs, watched)
            judge = Judge(trial, Cache(store, inputs, watched, trial.sites, trial.unmutated), reads)
            judge.judge(mutations)
            _check_survivors(trial, judge, mutations)
        except (Stopped, KeyboardInterrupt) as stop:
            matrix = (
                assemble(trial, mutations, judge.judged) if judge else unjudged(plan, mutations)
            )
            matrix = replace(matrix, complete=False, shard=shard)
            return Ended(matrix, isinstance(stop, KeyboardInterrupt))
        if judge.cells_recalled:
            self.progress.say(
                f"Ran {judge.cells_run:,} cells, and took {judge.cells_recalled:,} from the cache."
            )
        matrix = replace(assemble(trial, mutations, judge.judged), shard=shard)
        # What failed may have failed for a reason that no digest sees, so it is tried again.
        unsteady = any(prop.unusable not in (None, "skipped") for prop in matrix.properties)
        if not unsteady and all(cell.outcome != "flaky" for cell in matrix.cells):
            judge.save_reads()
            store.put("finished", "", version, _Finished(watched, everything, matrix))
        return Ended(matrix)


@contextmanager
def open_trial(plan: Plan, progress: Progress) -> Iterator[Trial]:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    sys.setswitchinterval(_SWITCH_SECONDS)
    with ExitStack() as stack:
        yield Trial(plan, progress, stack)


def _select(
    trial: StartedTrial, selection: Selection, inputs: Inputs, watched: Watched
) -> tuple[Sequence[Mutation], Shard | None]:
    mutations = selection.mutations
    if selection.changes:
        mutations = affected(mutations, selection.changes, trial.sites, trial.unmutated)
    if not selection.shard:
        return mutations, None
    index, count = selection.shard
    plan = trial.plan
    fingerprint = digest(
        {name: source.text for name, source in plan.sources.items()},
        inputs.checkout(watched),
        (plan.seed, plan.first_kill, plan.request),
        [mutation.id for mutation in mutations],
        [(prop.item.id, prop.recorded.digest) for prop in trial.unmutated.properties],
    )
    return mutations[index - 1 :: count], Shard(index, count, fingerprint)


def _check_survivors(trial: StartedTrial, judge: Judge, mutations: Sequence[Mutation]) -> None:
    """Where plain pytest disagrees with the shortcuts, judge that function again without them."""
    unchecked = [m for m in mutations if not judge.judged[m.id].is_checked]
    missed = [mutation for mutation in unchecked if judge.judged[mutation.id].is_missed]
    if missed and trial.unmutated.runnable:
        left_state = {mutation for mutation in missed if judge.judged[mutation.id].left_state}
        if functions := misjudged(trial, missed, left_state):
            doubted = missed if trial.plan.first_kill else unchecked
            judge.judge([m for m in doubted if function_of(trial, m) in functions], plain=True)
        judge.note_checked(missed)
