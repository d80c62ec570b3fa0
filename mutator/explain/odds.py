"""Measures how sure each kill is: the share of fresh examples that catch the mutant."""

from collections.abc import Callable, Mapping
from functools import partial

from msgspec.structs import replace

from mutator.matrix import Matrix, Odds
from mutator.mutation import Mutation
from mutator.trial import StartedTrial
from mutator.trial.attempt import Attempt
from mutator.trial.programs import Programs

from .more_examples import MoreExamples

Measured = dict[tuple[str, str], Odds]  # by mutant and property


def odds_jobs(
    trial: StartedTrial,
    matrix: Matrix,
    mutations: Mapping[str, Mutation],
    more_examples: MoreExamples,
    measured: Measured,
) -> list[Callable[[Programs], None]]:
    """Jobs that add the odds of each cell in which a generated property killed or crashed."""
    kinds = {prop.id: prop.kind for prop in matrix.properties}
    killers: dict[str, set[str]] = {}
    for cell in matrix.cells:
        if cell.outcome in ("killed", "crashed") and kinds[cell.property] != "example":
            killers.setdefault(cell.mutant, set()).add(cell.property)
    if not killers:
        return []
    wanted = set().union(*killers.values())
    more = more_examples.of([prop for prop in trial.unmutated.usable if prop.item.id in wanted])

    def measure(mutant: str, programs: Programs) -> None:
        properties = [prop for prop in more if prop.item.id in killers[mutant]]
        enough = None if mutations[mutant].named else more_examples.enough_catches
        attempt = Attempt(programs, trial.evidence, mutations[mutant])
        for prop, odds in attempt.measure(properties, shrink=False, enough=enough).odds.items():
            measured[mutant, prop.item.id] = Odds(*odds)

    return [partial(measure, mutant) for mutant in killers]


def with_odds(matrix: Matrix, measured: Measured) -> Matrix:
    cells = (replace(c, odds=measured.get((c.mutant, c.property), c.odds)) for c in matrix.cells)
    return replace(matrix, cells=tuple(cells))
