"""Joins the shards of one run into the matrix that a single run would have given."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, zip_longest

from msgspec.structs import replace

from mutator.analysis.verdicts import conclude
from mutator.errors import UsageError
from mutator.matrix import Matrix, Mutant, Property, Shard

_RUN_ALIKE = "Run every shard from one checkout, with one command line."


def merge(shards: Mapping[str, Matrix]) -> Matrix:
    """Join the shards into one matrix. The keys are their paths, which error messages name."""
    ordered = _in_order(shards)
    mutants = _interleave(ordered)
    first = ordered[0]
    mutant_index = {mutant.id: index for index, mutant in enumerate(mutants)}
    property_index = {prop.id: index for index, prop in enumerate(first.properties)}
    cells = sorted(
        chain.from_iterable(matrix.cells for matrix in ordered),
        key=lambda cell: (mutant_index[cell.mutant], property_index[cell.property]),
    )
    return conclude(
        replace(
            first,
            shard=None,
            complete=all(matrix.complete for matrix in ordered),
            mutants=mutants,
            cells=tuple(cells),
            sources=dict(sorted(item for matrix in ordered for item in matrix.sources.items())),
            drawings=dict(sorted(item for matrix in ordered for item in matrix.drawings.items())),
            warnings=tuple(warning for matrix in ordered for warning in matrix.warnings),
        )
    )


def _in_order(shards: Mapping[str, Matrix]) -> list[Matrix]:
    if not shards:
        raise UsageError("There are no shards to merge. Name the output folder of each.")
    first_path, first = next(iter(shards.items()))
    count = _shard(first_path, first).count
    path_by_index: dict[int, str] = {}
    for path, matrix in shards.items():
        index = _shard(path, matrix).index
        if difference := next(_differences(first, matrix), None):
            raise UsageError(
                f"{first_path} and {path} are not shards of one run: {difference}. {_RUN_ALIKE}"
            )
        if index in path_by_index:
            raise UsageError(
                f"{path_by_index[index]} and {path} are both shard {index}/{count}. "
                "Give each shard once."
            )
        path_by_index[index] = path
    if missing := [f"{k}/{count}" for k in range(1, count + 1) if k not in path_by_index]:
        raise UsageError(
            f"Missing shards: {', '.join(missing)}. Run `mutator run --shard {missing[0]}`, "
            f"and give all {count} output folders."
        )
    return [shards[path] for _, path in sorted(path_by_index.items())]


def _shard(path: str, matrix: Matrix) -> Shard:
    if matrix.shard is None or not 1 <= matrix.shard.index <= matrix.shard.count:
        raise UsageError(f"{path}: not a shard. `mutator run --shard K/N` writes one.")
    return matrix.shard


def _differences(one: Matrix, other: Matrix) -> Iterator[str]:
    assert one.shard and other.shard
    if one.shard.count != other.shard.count:
        yield f"one is of {one.shard.count} shards, the other of {other.shard.count}"
    if one.seed != other.seed:
        yield f"their seeds are {one.seed} and {other.seed}"
    if one.first_kill != other.first_kill:
        yield "only one of them ran with --first-kill"
    for file, source in one.sources.items():
        if other.sources.get(file, source) != source:
            yield f"they mutated different versions of {file!r}"
    for ours, theirs in zip_longest(one.properties, other.properties):
        if not ours or not theirs or _as_recorded(ours) != _as_recorded(theirs):
            yield f"their properties differ, first at {(ours or theirs).id!r}"
    if one.shard.fingerprint != other.shard.fingerprint:
        yield "their checkouts or command lines differ"


def _as_recorded(prop: Property) -> Property:
    """The property without the fields that may differ between shards of one run."""
    # pytest's output holds addresses and temporary paths.
    return replace(prop, seconds=0.0, verdict=None, guards=(), output="")


def _interleave(ordered: Sequence[Matrix]) -> tuple[Mutant, ...]:
    """Put the mutants back in their order: shard K of N holds every Nth one, from the Kth on."""
    sizes = [len(matrix.mutants) for matrix in ordered]
    if sizes != [len(range(start, sum(sizes), len(sizes))) for start in range(len(sizes))]:
        raise UsageError(
            f"The shards hold {', '.join(map(str, sizes))} mutants, which no run deals out. "
            + _RUN_ALIKE
        )
    rounds = zip_longest(*(matrix.mutants for matrix in ordered))
    mutants = tuple(mutant for mutant in chain.from_iterable(rounds) if mutant is not None)
    for mutant_id, copies in Counter(mutant.id for mutant in mutants).most_common(1):
        if copies > 1:
            raise UsageError(f"The mutant {mutant_id!r} is in {copies} shards. {_RUN_ALIKE}")
    return mutants
