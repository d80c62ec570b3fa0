"""Measures how sure each kill or pass is: the share of fresh examples that catch the mutant."""

from collections.abc import Callable, Mapping
from functools import partial

from msgspec.structs import replace

from mutator.groups import grouped
from mutator.matrix import Matrix, Mutant, Odds
from mutator.mutation import Mutation
from mutator.trial import StartedTrial
from mutator.trial.attempt import Attempt
from mutator.trial.programs import Programs
from mutator.trial.properties import RecordedProperty

from .more_examples import MoreExamples

_KILLS = ("killed", "crashed")

Measured = dict[tuple[str, str], Odds]  # by mutant and property


def odds_jobs(
    trial: StartedTrial,
    matrix: Matrix,
    mutations: Mapping[str, Mutation],
    more_examples: MoreExamples,
    measured: Measured,
) -> list[Callable[[Programs], None]]:
    """Jobs that add the odds of each kill, crash and pass of a generated property."""
    kills = grouped((c.mutant, c.property) for c in matrix.cells if c.outcome in _KILLS)
    passes = {m.id: [matrix.properties[n].id for n in m.passed] for m in matrix.mutants}
    wanted = set[str]().union(*kills.values(), *passes.values())
    more = more_examples.of([prop for prop in trial.unmutated.usable if prop.item.id in wanted])

    def measure(
        mutant: str, properties: list[RecordedProperty], limits: dict[str, int], programs: Programs
    ) -> None:
        attempt = Attempt(programs, trial.evidence, mutations[mutant])
        for prop, odds in attempt.measure(properties, shrink=False, **limits).odds.items():
            measured[mutant, prop.item.id] = Odds(*odds)

    jobs: list[Callable[[Programs], None]] = []
    enough = {"enough": more_examples.enough_catches}
    for cells, limits in ((kills, enough), (passes, {"tries": more_examples.tries_of_a_pass})):
        for mutant, listed in cells.items():
            ids = set(listed)
            if properties := [prop for prop in more if prop.item.id in ids]:
                own_limits = {} if mutations[mutant].named else limits
                jobs.append(partial(measure, mutant, properties, own_limits))
    return jobs


def with_odds(matrix: Matrix, measured: Measured) -> Matrix:
    def with_passed_odds(mutant: Mutant) -> Mutant:
        found = {n: measured.get((mutant.id, matrix.properties[n].id)) for n in mutant.passed}
        return replace(mutant, passed_odds={n: odds for n, odds in found.items() if odds})

    if not measured:
        return matrix
    cells = (replace(c, odds=measured.get((c.mutant, c.property), c.odds)) for c in matrix.cells)
    return replace(matrix, cells=tuple(cells), mutants=tuple(map(with_passed_odds, matrix.mutants)))
