"""`mutator challenge`: looks for a bug that makes one property fail."""

import dataclasses
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from mutator.cli.formats import formats_in
from mutator.cli.last_run import last_run, plan_again, refuse_changes
from mutator.cli.lookup import the_one
from mutator.cli.publish import save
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
    last_run(out)  # before anything is made in a folder that holds no run
    with open_store(out, say) as store:
        matrix = last_run(out)
        by_id = {prop.id: prop for prop in matrix.properties}
        prop = by_id[the_one(name, list(by_id), "property")]
        if prop.unusable:
            raise UntrustedError(f"{prop.id} {wording.unusable_reason(prop)}")
        matrix = challenge_again(root, out, matrix, [prop.id], store, effort=effort, jobs=jobs)
        save(matrix, out, formats_in(out))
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
