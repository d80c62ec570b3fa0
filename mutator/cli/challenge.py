"""`mutator challenge`: looks for a bug that makes one property fail."""

import dataclasses
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from mutator.cli.again import plan_again, refuse_changes
from mutator.cli.last_run import Runs
from mutator.cli.terminal import emit, look, progress, say
from mutator.errors import UntrustedError
from mutator.explain import with_challenges
from mutator.matrix import Matrix
from mutator.output import Store, open_store
from mutator.reports import wording
from mutator.reports.text.show import show_challenge
from mutator.rewrite.catalogue import cores
from mutator.trial import open_trial


def challenge(root: Path, out: Path, name: str, *, effort: int, jobs: int | None) -> int:
    Runs(out)  # before anything is made in a folder that holds no run
    with open_store(out, say) as store:
        run, prop = Runs(out).property(name)
        if prop.unusable:
            raise UntrustedError(f"{prop.id} {wording.unusable_reason(prop)}")
        matrix = challenge_again(root, out, run.matrix, [prop.id], store, effort=effort, jobs=jobs)
        run.save(matrix)
    emit(show_challenge(matrix, prop.id, **look()))
    return 0


def challenge_again(
    root: Path,
    out: Path,
    matrix: Matrix,
    ids: Collection[str],
    store: Store,
    *,
    effort: int,
    jobs: int | None,
) -> Matrix:
    """The matrix of a finished run, with the answers for these properties."""
    plan, mutations = plan_again(root, out, matrix, matrix.sources, store)
    request = replace(plan.request, property_globs=tuple(ids))
    plan = dataclasses.replace(plan, request=request, jobs=jobs or cores())
    with progress() as shown, open_trial(plan, shown) as trial:
        refuse_changes(trial.start(), matrix, only=ids)
        return with_challenges(trial.start(), matrix, ids, mutations, effort)
