"""Finds the mutants of an earlier run, or of the accepted file, among today's."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from mutator.compiling import parse_quietly
from mutator.groups import grouped
from mutator.matrix import Matrix
from mutator.mutation import module_name

_ID = re.compile(r"(?P<scope>.*?)(?P<function>\w+):(?P<change>.+-[0-9a-f]{6})(?:-\d+)?")


class Known(NamedTuple):
    id: str
    file: str
    code: str  # the line that it edits; empty if that is not known
    alike: int = 0  # how many mutants shared its id but for the number; 0 if that is not known


def mutants_of(matrix: Matrix) -> list[Known]:
    lines = {file: text.split("\n") for file, text in matrix.sources.items()}
    return [
        Known(m.id, m.file, "".join(lines.get(m.file, [])[m.line - 1 : m.line]).strip())
        for m in matrix.mutants
    ]


def counterparts(
    now: Iterable[Known], before: Iterable[Known], is_gone: Callable[[Known, str], bool]
) -> dict[str, str]:
    """For each id of today, the earlier id of the same mutant, if it had one.

    `is_gone` says whether an earlier mutant's file no longer has a function of some name there.
    """
    old = grouped((_stem(each.id), each) for each in before)
    new = grouped((_stem(each.id), each) for each in now)
    moved = grouped(
        (_anywhere(stem), stem)
        for stem, (first, *_) in old.items()
        if stem not in new and _ID.fullmatch(stem) and is_gone(first, stem.partition(":")[0])
    )
    found: dict[str, str] = {}
    for stem, twins in new.items():
        origins = moved.get(_anywhere(stem), []) if stem not in old else [stem]
        found |= _paired(twins, old[origins.pop(0)] if origins else [])
    return found


def counted(mutants: Iterable[Known]) -> list[Known]:
    """With `alike` filled in."""
    every = list(mutants)
    counts = Counter(_stem(each.id) for each in every)
    return [each._replace(alike=counts[_stem(each.id)]) for each in every]


def reshuffled(now: Iterable[Known], before: Iterable[Known]) -> set[str]:
    """Mutants of statements that read alike, if any of these has changed.

    `counterparts` can tell them apart only if it is given them all.
    """
    old = grouped((_stem(each.id), each) for each in before)
    new = grouped((_stem(each.id), each) for each in now)
    changed = (twins for stem, twins in new.items() if twins[1:] and twins != old.get(stem))
    return {each.id for twins in changed for each in twins}


def gone_from(
    sources: Mapping[str, str], exists: Callable[[str], bool]
) -> Callable[[Known, str], bool]:
    """An `is_gone` for today's sources. Of another file that `exists`, nothing is known."""
    scopes: dict[str, set[str]] = {}

    def is_gone(known: Known, scope: str) -> bool:
        if known.file not in sources:
            return not exists(known.file)
        if known.file not in scopes:
            with suppress(SyntaxError):
                tree = parse_quietly(sources[known.file])
                scopes[known.file] = set(_scopes(tree, module_name(known.file)))
        return scope not in scopes.get(known.file, {scope})

    return is_gone


def _scopes(node: ast.AST, scope: str) -> Iterator[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        scope = f"{scope}.{node.name}"
    yield scope
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _scopes(child, scope)


def _stem(id_: str) -> str:
    """Without the number that tells apart mutants of statements that read alike."""
    return re.sub(r"(?<=-[0-9a-f]{6})-\d+$", "", id_)


def _anywhere(stem: str) -> str:
    parts = _ID.fullmatch(stem)
    return f"{parts['function']}:{parts['change']}" if parts else stem


def _paired(new: list[Known], old: list[Known]) -> dict[str, str]:
    """Those on lines that read the same come first, and then those of one number.

    A number alone means nothing once such a statement has been added or removed.
    """

    def line(known: Known) -> str:
        return re.sub(r"""[\s'"]""", "", known.code)

    def number(known: Known) -> str:
        return known.id.removeprefix(_stem(known.id))

    found: dict[str, str] = {}
    for key in (lambda each: f"{line(each)} {number(each)}", line, number):
        taken = set(found.values())
        usable = (each for each in old if key is not number or each.alike in (0, len(new)))
        free = grouped((key(each), each.id) for each in usable if each.id not in taken)
        for each in new:
            if each.id not in found and free.get(key(each)):
                found[each.id] = free[key(each)].pop(0)
    return found
