"""Finds today's ids for the mutants that files of format 1 name."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from mutator.errors import UsageError
from mutator.git import git_or_none
from mutator.matrix import FORMAT, Cell, Matrix, Mutant
from mutator.mutation import Mutation, module_name
from mutator.rewrite.source import SourceFile, source_of


def every_mutant(source: SourceFile) -> dict[str, Mutation]:
    """All that any config could give for the file, by their ids in format 1."""
    from mutator.rewrite.generated import by_format_1_id  # late: it loads libcst

    with suppress(UsageError):
        return by_format_1_id(source)
    return {}


def migrated(matrix: Matrix) -> Matrix:
    """The same matrix, with today's ids."""
    if matrix.format == FORMAT:
        return matrix
    files = {mutant.file for mutant in matrix.mutants if not mutant.named} & matrix.sources.keys()
    sources = (SourceFile(file, matrix.sources[file], b"") for file in files)
    new_ids = {old: new.id for source in sources for old, new in every_mutant(source).items()}

    def cell(old: Cell) -> Cell:
        return replace(old, mutant=new_ids.get(old.mutant, old.mutant))

    def mutant(old: Mutant) -> Mutant:
        known = old.explanation
        known = replace(known, kill=cell(known.kill)) if known and known.kill else known
        return replace(old, id=new_ids.get(old.id, old.id), former_id=old.id, explanation=known)

    mutants, cells = tuple(map(mutant, matrix.mutants)), tuple(map(cell, matrix.cells))
    return replace(matrix, format=FORMAT, mutants=mutants, cells=cells)


def ids_now(
    root: Path, sources: Mapping[str, SourceFile], wanted: Collection[str], written_in: str
) -> dict[str, str]:
    """Today's id for each of these that is, or in format 1 was, a mutant of these sources.

    An id of format 1 comes from the text of its line. So if that has been edited since, it is
    looked for in the source as it was when the file `written_in` was last committed.
    """
    found: dict[str, str] = {}
    for path, source in sources.items():
        module = module_name(path)
        missing = {id_ for id_ in wanted if id_.startswith((f"{module}.", f"{module}:"))}
        current = every_mutant(source) if missing - found.keys() else {}
        ids = {mutation.id for mutation in current.values()}
        found |= {id_: id_ for id_ in missing & ids}
        found |= {id_: current[id_].id for id_ in missing & current.keys()}
        for earlier in _earlier(root, source, written_in) if missing - found.keys() else ():
            then = every_mutant(earlier)
            found = {i: then[i].id for i in missing & then.keys() if then[i].id in ids} | found
    return found


def _earlier(root: Path, source: SourceFile, written_in: str) -> Iterator[SourceFile]:
    commit = git_or_none(root, "log", "-1", "--format=%H", "--", written_in) or b""
    for revision in filter(None, (commit.decode().strip(), "HEAD")):
        data = git_or_none(root, "show", f"{revision}:./{source.path}")
        if data and data != source.data:
            with suppress(UsageError):
                yield source_of(source.path, data)
