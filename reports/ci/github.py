"""GitHub Actions workflow commands that annotate the survivors' lines."""

from collections.abc import Mapping, Sequence

from mutator.analysis.score import survivors
from mutator.matrix import Matrix, Mutant

from .. import wording
from ..escaping import clip, printable
from .region import region, repository_path

FILENAME = "github.txt"

MOST_ANNOTATIONS = 10  # per level in one workflow step; GitHub silently drops the rest
LONGEST_MESSAGE = 4096

_DATA_ESCAPES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_MESSAGE = str.maketrans(_DATA_ESCAPES)
_IN_PROPERTY = str.maketrans(_DATA_ESCAPES | {":": "%3A", ",": "%2C"})


def render(matrix: Matrix) -> str:
    names = wording.short_names(prop.id for prop in matrix.properties)
    alive = survivors(matrix)
    commands, left_out = [], 0
    for level, named in (("error", True), ("warning", False)):
        groups = _groups([mutant for mutant in alive if mutant.named == named])
        commands += [
            _annotation(matrix, level, group, names) for group in groups[:MOST_ANNOTATIONS]
        ]
        left_out += sum(map(len, groups[MOST_ANNOTATIONS:]))
    summary = [wording.score_sentence(matrix), *wording.caveats(matrix)]
    if left_out:
        summary.append(
            f"Not annotated, since GitHub shows only {MOST_ANNOTATIONS} of a kind: "
            f"{wording.count(left_out, 'more survivor')}. The sarif and html reports have them."
        )
    return "".join([*commands, _command("notice", {"title": "Mutator"}, summary)])


def _groups(mutants: Sequence[Mutant]) -> list[list[Mutant]]:
    """Group the survivors into annotations: one each, or one per line if there are too many."""
    if len(mutants) <= MOST_ANNOTATIONS:
        return [[mutant] for mutant in mutants]
    by_place: dict[str, list[Mutant]] = {}
    for mutant in mutants:
        by_place.setdefault(wording.place(mutant), []).append(mutant)
    return list(by_place.values())


def _annotation(
    matrix: Matrix, level: str, group: Sequence[Mutant], names: Mapping[str, str]
) -> str:
    first, place = group[0], region(group[0])
    properties: dict[str, object] = {"file": repository_path(matrix, first), "line": place.line}
    if len(group) > 1:
        properties["title"] = f"{len(group)} surviving mutants"
    else:
        properties["endLine"] = place.end_line
        if place.line == place.end_line:  # GitHub takes columns only within one line
            properties |= {"col": place.column, "endColumn": place.end_column}
        properties["title"] = "Surviving mutant"
    lines = [
        line
        for mutant in group
        for line in ("", printable(mutant.id), *wording.survivor_lines(mutant, names))
    ]
    return _command(level, properties, lines[1:])


def _command(level: str, properties: Mapping[str, object], lines: Sequence[str]) -> str:
    settings = ",".join(
        f"{name}={printable(str(value)).translate(_IN_PROPERTY)}"
        for name, value in properties.items()
    )
    message = clip("\n".join(lines), LONGEST_MESSAGE).translate(_IN_MESSAGE)
    return f"::{level} {settings}::{message}\n"
