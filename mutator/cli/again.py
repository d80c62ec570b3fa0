"""Makes the plan and the mutants of an earlier run again, from today's sources."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from mutator.config import load_config
from mutator.errors import UntrustedError, UsageError
from mutator.matrix import Matrix, Mutant
from mutator.mutation import Mutation
from mutator.output import Store
from mutator.rewrite.catalogue import Catalogue, load_catalogue
from mutator.trial import Plan, StartedTrial


def plan_again(
    root: Path, out: Path, matrix: Matrix, files: Collection[str], store: Store | None
) -> tuple[Plan, list[Mutation]]:
    """The plan of the last run, with all named mutants and the generated ones of these files."""
    root = root.resolve()
    config = load_config(root)
    named = load_catalogue(root, config, source=list(matrix.sources), only="named")
    sources, mutations = named.sources, named.mutations
    if files:
        found = load_catalogue(root, config, source=sorted(files), only="generated", store=store)
        sources, mutations = sources | found.sources, mutations + found.mutations
    plan = Plan(
        root=root, out=out.resolve(), sources=sources, request=matrix.request, seed=matrix.seed
    )
    return plan, mutations


def catalogue_again(root: Path, matrices: Iterable[Matrix]) -> Catalogue:
    """Every mutant of the sources of these runs, or without any run, of the project."""
    paths = dict.fromkeys(path for matrix in matrices for path in matrix.request.source)
    # The runs' paths are passed as config. Passed as `--source`, they would leave out the
    # named mutants of other files.
    config = load_config(root)
    config = replace(config, source=tuple(p for p in paths if (root / p).exists()) or config.source)
    return load_catalogue(root, config, strict=False)


def the_same(mutations: Sequence[Mutation], mutants: Iterable[Mutant]) -> list[Mutation]:
    """Today's form of each of these mutants of the last run."""
    by_id, found = {mutation.id: mutation for mutation in mutations}, []
    for mutant in mutants:
        if mutant.id not in by_id:
            raise UsageError(
                f"{mutant.file}: has changed, and {mutant.id} is no longer one of its mutants. "
                "`mutator run` again."
            )
        found.append(by_id[mutant.id])
    return found


def refuse_changes(trial: StartedTrial, matrix: Matrix, only: Collection[str] = ()) -> None:
    """What the last run has found is known only of the code and the properties as they were."""
    properties = [prop for prop in matrix.properties if not only or prop.id in only]
    before = {(prop.id, prop.source) for prop in properties}
    passed = {(prop.id, prop.source) for prop in properties if not prop.unusable}
    now = {(prop.item.id, prop.item.source) for prop in trial.unmutated.usable}
    now = {each for each in now if not only or each[0] in only}
    sources = trial.plan.sources
    changed = [name for name, _ in (now - before) | (passed - now)]
    changed += [n for n, text in matrix.sources.items() if n in sources and sources[n].text != text]
    if changed:
        raise UntrustedError(
            f"{min(changed)}: is new, edited, gone or failing since the last run. "
            "`mutator run` again."
        )
