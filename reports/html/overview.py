"""Works out what the first view of the HTML report says: the name, the score and the reasons."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from mutator.analysis.index import Grid
from mutator.analysis.score import CAUGHT
from mutator.analysis.tallies import Tally
from mutator.matrix import Matrix, Mutant

from .. import wording

# Each reason for surviving, with its name and what to do about it. The easiest to act on are first.
_REASONS = {
    "unnoticed": ("Unnoticed", "The tests see it behave differently. Add a check."),
    "untried": ("Untried", "It differs on an input that no test tries. Add that input."),
    "unlucky": ("Unlucky", "More examples catch it. Run more, or steer the generator."),
    "not_reached": ("Not reached", "No test runs this code. Write one."),
    "no_difference": ("No difference seen", "It may be equivalent. If it is, accept it."),
    "unexplained": ("Not explained", "No reason is known."),
}


class Part(NamedTuple):
    """The mutants that have one thing in common."""

    key: str
    name: str
    size: int
    advice: str = ""


def project_name(matrix: Matrix) -> str:
    """The project's name. Without one, that of its folder or of the package that was mutated."""
    tops = {PurePosixPath(file.removeprefix("src/").split("/")[0]).stem for file in matrix.sources}
    package = tops.pop() if len(tops) == 1 else ""
    return matrix.project or PurePosixPath(matrix.folder).name or package or "Mutation report"


def page_status(grid: Grid, index: int) -> str:
    """A mutant's status or, if it was caught, the strongest outcome of its cells."""
    status = grid.matrix.mutants[index].status
    return (grid.caught_how(index) or "caught") if status in CAUGHT else status


def why_of(survivor: Mutant) -> str:
    return survivor.why or ("not_reached" if survivor.status == "not_reached" else "unexplained")


def reasons(survivors: Sequence[Mutant]) -> list[Part]:
    counts = Counter(map(why_of, survivors))
    parts = (Part(why, name, counts[why], advice) for why, (name, advice) in _REASONS.items())
    return [part for part in parts if part.size]


def first_job(functions: Sequence[Tally]) -> Mutant | None:
    """The survivor to start with: the easiest to act on, in the function that has the most."""
    survivors = (mutant for tally in functions for mutant in tally.survivors)
    return min(survivors, key=lambda mutant: list(_REASONS).index(why_of(mutant)), default=None)


def score_parts(grid: Grid) -> list[Part]:
    """The mutants in the score: the caught by how they were caught, and then the survivors."""
    counts = Counter(page_status(grid, index) for index in range(len(grid.matrix.mutants)))
    names = {
        "killed": "killed by a failed check",
        "crashed": "only crashed",
        "timeout": "timed out",
        "caught": "caught by a test with no row",
        "survived": wording.STATUS["survived"],
        "not_reached": wording.STATUS["not_reached"],
    }
    return [Part(key, name, counts[key]) for key, name in names.items() if counts[key]]


def source_order(matrix: Matrix, files: Sequence[Tally]) -> list[str]:
    """The source files: those with most survivors first, and those without a mutant last."""
    by_size = sorted(files, key=lambda tally: (-len(tally.survivors), -tally.caught))
    mutated = [*(tally.file for tally in by_size), *(mutant.file for mutant in matrix.mutants)]
    return [file for file in dict.fromkeys([*mutated, *matrix.sources]) if file in matrix.sources]
