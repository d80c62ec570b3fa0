"""The whole trial: mutants in, a Matrix out, even if it is cut short."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from mutator.digests import digest
from mutator.matrix import Matrix, Shard
from mutator.mutation import Mutation
from mutator.output import Store

from .assemble import assemble, unjudged
from .cache.cells import Cache
from .cache.fingerprints import Inputs, Watched
from .docket import Docket
from .processes.process import Stopped
from .select import Changes, affected
from .trial import Trial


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


def run_trial(trial: Trial, selection: Selection, store: Store) -> Ended:
    plan = trial.plan
    inputs = Inputs(plan)
    version = digest(selection, plan.request)
    last = store.get("finished", "", version, _Finished)
    if last and last.inputs == inputs.everything(last.watched):
        trial.progress.say("Nothing has changed since the last run: every cell is from the cache.")
        return Ended(last.matrix)
    mutations, shard, docket = selection.mutations, None, None
    try:
        if not mutations and not selection.shard:
            return Ended(replace(unjudged(plan, []), complete=True))
        mutations, shard = _select(trial, selection, inputs)
        watched = Watched.of(plan, trial.baseline)
        everything = inputs.everything(watched)
        docket = Docket(trial, Cache(store, inputs, watched, trial.layout, trial.baseline))
        docket.judge(mutations)
    except (Stopped, KeyboardInterrupt) as stop:
        matrix = assemble(trial, mutations, docket.judged) if docket else unjudged(plan, mutations)
        return Ended(
            replace(matrix, complete=False, shard=shard), isinstance(stop, KeyboardInterrupt)
        )
    if docket.cells_recalled:
        trial.progress.say(
            f"Ran {docket.cells_run:,} cells, and took {docket.cells_recalled:,} from the cache."
        )
    matrix = replace(assemble(trial, mutations, docket.judged), shard=shard)
    # What failed may have failed for a reason that no digest sees, so it is tried again.
    unsteady = any(prop.unusable not in (None, "skipped") for prop in matrix.properties)
    if not unsteady and all(cell.outcome != "flaky" for cell in matrix.cells):
        store.put("finished", "", version, _Finished(watched, everything, matrix))
    return Ended(matrix)


def _select(
    trial: Trial, selection: Selection, inputs: Inputs
) -> tuple[Sequence[Mutation], Shard | None]:
    mutations = selection.mutations
    if selection.changes:
        mutations = affected(mutations, selection.changes, trial.layout, trial.baseline)
    if not selection.shard:
        return mutations, None
    index, count = selection.shard
    plan, subjects = trial.plan, trial.baseline.subjects
    fingerprint = digest(
        {name: source.text for name, source in plan.sources.items()},
        inputs.checkout(Watched.of(plan, trial.baseline)),
        (plan.seed, plan.first_kill, plan.request),
        [mutation.id for mutation in mutations],
        [(subject.item.id, subject.recorded.digest) for subject in subjects],
    )
    return mutations[index - 1 :: count], Shard(index, count, fingerprint)
