"""The whole trial, phase by phase: mutants in, a Matrix out, even if it is cut short."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from mutator.digests import digest
from mutator.matrix import Matrix, Shard
from mutator.mutation import Mutation
from mutator.output import Store
from mutator.progress import Progress, Silent, duration

from .assemble import assemble, unjudged
from .cache.cells import SETTINGS_KEPT, Cache
from .cache.fingerprints import Inputs, Watched
from .cache.reads import Reads
from .cache.unmutated import Keeper, KeptAnswers, keep_nothing
from .control import control
from .costs import dominant_cost, slow_paths
from .isolate import record_in_private
from .judging_order import Judging, shuffled
from .plan import Plan
from .processes.launcher import Launcher
from .processes.pool import open_launchers
from .processes.process import Stopped
from .programs import Programs
from .since.changes import Changes
from .since.earlier_kills import unsettled
from .since.select import affected, reached_before
from .sites import Sites
from .started import StartedTrial

_SWITCH_SECONDS = 0.0002  # a test that opens a file waits for the guard's thread
_RECURSION_LIMIT = 10_000  # `ast` and `compile` recurse over sources that nest 1,000 deep


class Selection(NamedTuple):
    mutations: Sequence[Mutation]
    changes: Changes | None = None  # keep only the mutants that these could affect
    shard: tuple[int, int] | None = None  # K and N
    sample: int | None = None  # keep only this many, picked at random
    baseline: Matrix | None = None  # with `changes`, also keep those that could fail its gate


class Ended(NamedTuple):
    matrix: Matrix
    interrupted: bool = False


class _Chosen(NamedTuple):
    mutations: Sequence[Mutation]
    shard: Shard | None = None
    sampled_from: int | None = None

    def label(self, matrix: Matrix) -> Matrix:
        return replace(matrix, shard=self.shard, sampled_from=self.sampled_from)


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
        self.was_interrupted = False  # in an early start
        self._failure: Exception | None = None  # likewise
        self._saved: tuple[Inputs, Reads, KeptAnswers] | None = None

    def start_early(self, store: Store) -> None:
        """Start before the mutants are known. Any error comes only once the trial is needed."""
        try:
            self.start(self._saved_in(store)[2].of_phase)
        except KeyboardInterrupt:
            self.was_interrupted = True
        except Exception as error:
            self._failure = error

    def start(self, keeper: Keeper = keep_nothing) -> StartedTrial:
        """Copy the project, record its tests and run the controls, unless that has been done."""
        if self._failure:
            raise self._failure
        if self._started:
            return self._started
        plan, progress = self.plan, self.progress
        sites = Sites({name: source.text for name, source in plan.sources.items()})
        launchers = self._stack.enter_context(open_launchers(plan, sites))

        launchers.each(Launcher.warm_up)
        (unmutated,) = launchers.of([launchers], []).each(
            partial(record_in_private, plan=plan, sites=sites, progress=progress, keeper=keeper)
        )
        for notice in (*unmutated.collected.notices, *dominant_cost(unmutated)):
            progress.say(notice)
        if unmutated.shares_session:
            launchers.workers[0].keep_turn()
            if plan.jobs > 1:
                progress.say("These tests cannot run side by side, so there is only one worker.")
        chosen = launchers.workers[: 1 if unmutated.shares_session else None]
        workers = launchers.of([Programs(each, plan, sites, unmutated) for each in chosen], [])
        control(workers, unmutated)
        for notice in slow_paths(unmutated):
            progress.say(notice)
        if _allows_spares(workers.workers[0]):
            workers.spares = [Programs(each, plan, sites, unmutated) for each in launchers.spares]
            if unmutated.mostly_waits:
                workers.workers += workers.spares[: plan.jobs]
                del workers.spares[: plan.jobs]
        self._started = StartedTrial(plan, progress, sites, unmutated, workers)
        return self._started

    def run(
        self, selection: Selection, store: Store, on_statuses: Callable[[Matrix], None]
    ) -> Ended:
        """`on_statuses` gets the matrix so far, if a long run has settled every status first."""
        if self.was_interrupted:
            return Ended(replace(unjudged(self.plan, selection.mutations), complete=False), True)
        plan, (inputs, reads, kept) = self.plan, self._saved_in(store)
        version = digest(selection, plan.request, plan.first_kill)
        last = store.get("finished", version, version, _Finished)
        if last and last.inputs == inputs.everything(last.watched):
            self.progress.say(
                "Nothing has changed since the last run: every cell is from the cache."
            )
            return Ended(last.matrix)
        chosen, judging = _Chosen(selection.mutations), None
        if not chosen.mutations and not selection.shard:
            return Ended(replace(unjudged(plan, []), complete=True))

        def so_far() -> Matrix:
            mutations = chosen.mutations
            known = assemble(trial, mutations, judging.judged) if judging else None
            return chosen.label(replace(known or unjudged(plan, mutations), complete=False))

        try:
            trial = self.start(kept.of_phase)
            watched = Watched.of(plan, trial.unmutated.usages, trial.unmutated.mirror)
            everything = inputs.everything(watched)
            chosen = _select(trial, selection, inputs, watched)
            cache = Cache(store, inputs, watched, trial.sites, trial.unmutated)
            judging = Judging(trial, cache, reads)
            judging.judge(chosen.mutations, lambda: on_statuses(so_far()))
        except (Stopped, KeyboardInterrupt) as stop:
            return Ended(so_far(), isinstance(stop, KeyboardInterrupt))
        kept.discard()
        _report(self.progress, judging, chosen)
        matrix = chosen.label(assemble(trial, chosen.mutations, judging.judged))
        # What failed may have failed for a reason that no digest sees, so it is tried again.
        unsteady = any(prop.unusable not in (None, "skipped") for prop in matrix.properties)
        if not unsteady and all(cell.outcome != "flaky" for cell in matrix.cells):
            judging.final.save_reads()
            store.put("finished", version, version, _Finished(watched, everything, matrix))
            store.keep_latest("finished", SETTINGS_KEPT)
        return Ended(matrix)

    def _saved_in(self, store: Store) -> tuple[Inputs, Reads, KeptAnswers]:
        if self._saved is None:
            reads = Reads(store, inputs := Inputs(self.plan))
            self._saved = inputs, reads, KeptAnswers(store, inputs, reads)
        return self._saved


@contextmanager
def open_trial(plan: Plan, progress: Progress) -> Iterator[Trial]:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    sys.setswitchinterval(_SWITCH_SECONDS)
    with ExitStack() as stack:
        yield Trial(plan, progress, stack)


@contextmanager
def _started(plan: Plan) -> Iterator[StartedTrial]:
    with open_trial(plan, Silent()) as trial:
        yield trial.start()


def _allows_spares(programs: Programs) -> bool:
    """Whether a worker more is cheap, and no test could mind its number."""
    unmutated = programs.unmutated
    if not programs.original.forks or unmutated.has_slow_fixtures or unmutated.shares_anything:
        return False
    numbers = {"MUTATOR_WORKER", "PYTEST_XDIST_WORKER"}
    return not any(usage.spawned or numbers & usage.variables for usage in unmutated.usages)


def _select(trial: StartedTrial, selection: Selection, inputs: Inputs, watched: Watched) -> _Chosen:
    mutations = selection.mutations
    if selection.changes:
        changes, baseline = selection.changes, selection.baseline
        kept = affected(mutations, changes, trial) | (
            unsettled(mutations, baseline, changes, trial, inputs)
            if baseline
            else reached_before(mutations, changes, trial, _started)
        )
        mutations = [mutation for mutation in mutations if mutation in kept]
    sampled_from = None
    if selection.sample and selection.sample < len(mutations):
        sample = set(shuffled(mutations, trial.plan.seed)[: selection.sample])
        mutations, sampled_from = [m for m in mutations if m in sample], len(mutations)
    if not selection.shard:
        return _Chosen(mutations, None, sampled_from)
    index, count = selection.shard
    plan = trial.plan
    fingerprint = digest(
        {name: source.text for name, source in plan.sources.items()},
        inputs.checkout(watched),
        (plan.seed, plan.first_kill, plan.request),
        [mutation.id for mutation in mutations],
        [(prop.item.id, prop.recorded.digest) for prop in trial.unmutated.properties],
    )
    return _Chosen(mutations[index - 1 :: count], Shard(index, count, fingerprint), sampled_from)


def _report(progress: Progress, judging: Judging, chosen: _Chosen) -> None:
    judges = judging.final, judging.statuses
    ran, recalled = sum(j.cells_run for j in judges), sum(j.cells_recalled for j in judges)
    if recalled:
        progress.say(f"Ran {ran:,} cells, and took {recalled:,} from the cache.")
    elif chosen.sampled_from and chosen.mutations:
        seconds = judging.seconds * chosen.sampled_from / len(chosen.mutations)
        progress.say(f"All {chosen.sampled_from:,} mutants would take about {duration(seconds)}.")
