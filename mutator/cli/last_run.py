"""Finds a mutant of the last run, and makes it again from today's sources."""

from pathlib import Path

from mutator.cli.lookup import the_one
from mutator.config import load_config
from mutator.errors import UsageError
from mutator.matrix import Matrix, Mutant
from mutator.mutation import Mutation
from mutator.output import Store
from mutator.rewrite.catalogue import load_catalogue
from mutator.trial import Plan


def find_mutant(matrix: Matrix, name: str) -> Mutant:
    by_id = {mutant.id: mutant for mutant in matrix.mutants}
    return by_id[the_one(name, list(by_id), "mutant")]


def plan_again(
    root: Path, out: Path, matrix: Matrix, mutant: Mutant, store: Store | None
) -> tuple[Plan, Mutation]:
    """The plan of the last run, and the mutant as it can be made from today's sources."""
    root = root.resolve()
    config = load_config(root)
    everything = load_catalogue(root, config, source=list(matrix.sources), only="named")
    found = everything
    if not mutant.named:
        found = load_catalogue(root, config, source=[mutant.file], only="generated", store=store)
    mutation = next((mutation for mutation in found.mutations if mutation.id == mutant.id), None)
    if mutation is None:
        raise UsageError(
            f"{mutant.file}: has changed, and {mutant.id} is no longer one of its mutants. "
            "`mutator run` again."
        )
    plan = Plan(
        root=root,
        out=out.resolve(),
        sources=everything.sources | found.sources,
        request=matrix.request,
        seed=matrix.seed,
    )
    return plan, mutation
